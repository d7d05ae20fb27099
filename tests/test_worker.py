import logging
import subprocess
import sys
import time
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fire_addon.errors import Cancelled, FireError, InputError
from fire_addon.settings.export import ExportSettings
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.folders import user_folder
from fire_addon.worker.client import Worker
from fire_addon.worker.kernel_cache import roomy_path
from fire_addon.worker.log import NAME as LOG
from fire_addon.worker.log import logging_to
from fire_addon.worker.messages import take_message, write_message
from fire_addon.worker.requests import BakeFlames, DraftFlames
from support.flames import bake, contents
from support.places import ROOT

QUICK = FlameSettings(solver="classic", width=32, height=32, frames=4)
SLOW = FlameSettings(solver="classic", frames=1024)


@pytest.fixture
def worker():
    worker = Worker(user_folder())
    yield worker
    worker.stop()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("ending", ["cancelled", "killed"])
def test_a_stopped_bake_says_why_and_keeps_the_previous_one(ending, worker, tmp_path):
    def start(settings):
        return worker.submit(BakeFlames(settings=settings, folder=tmp_path))

    start(QUICK).wait()
    before, job = contents(tmp_path), start(SLOW)
    wait_for(lambda: job.poll() or job.progress.seconds_left)
    assert "s left" in str(job.progress)
    job.cancel() if ending == "cancelled" else worker.process.kill()
    with pytest.raises(Cancelled if ending == "cancelled" else FireError, match=f"(?i){ending}"):
        job.wait()
    assert contents(tmp_path).items() >= before.items()
    start(QUICK).wait()
    assert contents(tmp_path) == before


def test_errors_cross_over_and_the_same_process_goes_on(worker):
    with pytest.raises(InputError, match="'size'"):
        worker.submit(DraftFlames(settings=FlameSettings(size=-1), side=32, count=1)).wait()
    process = worker.process
    assert worker.submit(DraftFlames(settings=QUICK, side=20, count=2)).wait()["frames"].shape == (2, 20, 20, 4)
    assert worker.process is process


def test_the_worker_ends_when_its_parent_is_killed(tmp_path):
    script = f"""
import sys, time
from pathlib import Path
from fire_addon.settings.flames import FlameSettings
from fire_addon.worker.requests import BakeFlames
from fire_addon.settings.folders import user_folder
from fire_addon.worker.client import Worker
worker = Worker(user_folder())
job = worker.submit(BakeFlames(settings={SLOW}, folder=Path(sys.argv[1])))
while not (job.poll() or job.progress.fraction):
    time.sleep(0.01)
print(worker.process.pid, flush=True)
job.wait()
"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=ROOT, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def has_ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(has_ended)
    assert not (tmp_path / "bake.json").exists()


def test_a_broken_numba_is_reported_with_the_cure(worker, tmp_path, monkeypatch):
    (tmp_path / "numba.py").write_text("raise OSError('libllvmlite.so is damaged')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(FireError, match=r"numba cannot be loaded.*libllvmlite.*Reinstall"):
        worker.submit(DraftFlames(settings=QUICK, side=32, count=1)).wait()


@given(st.integers(0, 700), st.binary(max_size=6), st.booleans())
def test_a_damaged_message_is_whole_or_refused(tmp_path, at, damage, cut):
    path = tmp_path / "message"
    write_message(path, {"text": "火", "nested": [{"array": np.arange(6).reshape(2, 3)}]})
    data = path.read_bytes()
    path.write_bytes(data[:at] + damage + (b"" if cut else data[at + len(damage) :]))
    try:
        message = take_message(path)
    except FireError as error:
        assert "damaged" in str(error)
    else:
        assert message["text"] == "火" and message["nested"][0]["array"].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_a_request_arrives_as_it_was_sent(tmp_path):
    export, obstacle = ExportSettings(target="web"), np.ones((2, 3, 3), np.float32)
    write_message(
        tmp_path / "a", BakeFlames(settings=QUICK, folder=tmp_path / "火", export=export, obstacles=[obstacle])
    )
    request = take_message(tmp_path / "a")
    assert (type(request), request.settings, request.export) == (BakeFlames, QUICK, export)
    assert request.folder == tmp_path / "火" and np.array_equal(request.obstacles, [obstacle])


def test_the_worker_logs_each_job_and_the_traceback_of_a_surprise(tmp_path):
    worker = Worker(tmp_path)
    with pytest.raises(FireError, match="Unexpected ValueError"):
        worker.submit(DraftFlames(settings=QUICK, side=32, count=0)).wait()
    worker.stop()
    log = (tmp_path / LOG).read_text("utf-8")
    assert "DraftFlames(settings=FlameSettings(solver='classic'" in log and "Traceback" in log and "numba 0." in log


def test_the_command_line_logs_and_works_where_it_cannot(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FIRE_ADDON_HOME", str(tmp_path / "user"))
    assert bake(tmp_path / "out", "--set", "wnid=1") == 2
    log = (tmp_path / "user" / LOG).read_text("utf-8")
    assert "--set wnid=1" in log and "Did you mean 'wind'" in log
    monkeypatch.setenv("FIRE_ADDON_HOME", str(tmp_path / "user" / LOG / "below a file"))
    assert bake(tmp_path / "out") == 0 and "Traceback" not in capsys.readouterr().err


def test_the_log_stays_small_and_keeps_the_latest(tmp_path):
    with logging_to(tmp_path):
        for number in range(40):
            logging.getLogger("fire_addon.worker").info("%s line %d", "x" * 100_000, number)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1 << 20
    assert (tmp_path / LOG).read_text("utf-8").endswith("line 39\n")


def test_a_deep_cache_folder_is_spelt_so_that_windows_takes_long_names():
    deep = "x" * 140
    assert roomy_path(PureWindowsPath("C:/Users/me")) == r"C:\Users\me"
    assert roomy_path(PureWindowsPath("C:/", deep)) == rf"\\?\C:\{deep}"
    assert roomy_path(PureWindowsPath("//server/share", deep)) == rf"\\?\UNC\server\share\{deep}"
    assert roomy_path(PureWindowsPath(rf"\\?\C:\{deep}")) == rf"\\?\C:\{deep}"
    assert roomy_path(PurePosixPath("/", deep)) == f"/{deep}"
