import shutil
import subprocess
import sys

import pytest

from fire_addon.errors import Cancelled
from fire_addon.files.locks import lock_in_turn
from fire_addon.settings.flames import FlameSettings
from fire_addon.worker.jobs import run_job
from fire_addon.worker.jobs.templates import WAITING
from fire_addon.worker.requests import BakeFlames, PrepareTemplate
from support.flames import contents
from support.places import ROOT

QUICK = FlameSettings(solver="classic", width=32, height=32, frames=4)


def prepare(folder, report=lambda *_: None):
    run_job(PrepareTemplate(settings=QUICK, folder=folder), report)


@pytest.fixture(scope="module")
def plain_bake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    run_job(BakeFlames(settings=QUICK, folder=folder), lambda *_: None)
    return folder


@pytest.fixture
def cached(plain_bake, tmp_path):
    return shutil.copytree(plain_bake, tmp_path / "template")


def rewritten(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


DAMAGE = {
    "truncated": rewritten(lambda data: data[: len(data) // 2]),
    "end cut off": rewritten(lambda data: data[:-3]),
    "empty": rewritten(lambda data: b""),
    "garbage": rewritten(lambda data: data[::-1]),
    "zeros inside": rewritten(lambda data: data[:99] + bytes(8) + data[107:]),
    "missing": lambda path: path.unlink(),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("name", ["bake.json", "sheet.png"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_template_is_baked_afresh(name, damage, cached, plain_bake):
    DAMAGE[damage](cached / name)
    DAMAGE[damage](cached / "frames" / "frame_0002.png")
    prepare(cached)
    assert contents(cached) == contents(plain_bake)


def test_what_a_killed_bake_left_is_cleared(cached, plain_bake):
    (cached / ".fire-staging" / "new").mkdir(parents=True)
    (cached / "sheet.png").rename(cached / ".fire-staging" / "new" / "sheet.png")
    (cached / ".fire-staging" / "swapping").write_text('["bake.js')
    cached.with_name("template.lock").write_text("left over")
    prepare(cached)
    assert contents(cached) == contents(plain_bake)


def test_a_file_in_place_of_the_folder_is_replaced(tmp_path, plain_bake):
    (tmp_path / "template").write_text("garbage")
    prepare(tmp_path / "template")
    assert contents(tmp_path / "template") == contents(plain_bake)


def test_a_sound_template_is_not_baked_again(cached):
    activities = []
    prepare(cached, lambda _, activity: activities.append(activity))
    assert not activities


def test_it_waits_for_the_lock_and_can_be_cancelled_meanwhile(tmp_path):
    activities = []

    def give_up_at_the_third(_, activity):
        activities.append(activity)
        if len(activities) == 3:
            raise Cancelled("Cancelled.")

    with lock_in_turn(tmp_path / "template.lock", pytest.fail), pytest.raises(Cancelled):
        prepare(tmp_path / "template", give_up_at_the_third)
    assert activities == [WAITING] * 3 and not (tmp_path / "template").exists()


def test_of_two_processes_one_bakes_and_the_other_waits(tmp_path, plain_bake):
    script = f"""
import sys
from pathlib import Path
from fire_addon.settings.flames import FlameSettings
from fire_addon.worker.requests import PrepareTemplate
PrepareTemplate(settings={QUICK}, folder=Path(sys.argv[1])).run(lambda _, activity: print(activity, flush=True))
"""
    command = [sys.executable, "-c", script, tmp_path / "template"]
    with lock_in_turn(tmp_path / "template.lock", pytest.fail):
        both = [subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) for _ in range(2)]
        assert [process.stdout.readline().strip() for process in both] == [WAITING] * 2
    assert sorted("Baking" in process.communicate()[0] for process in both) == [False, True]
    assert [process.returncode for process in both] == [0, 0]
    assert contents(tmp_path / "template") == contents(plain_bake)
