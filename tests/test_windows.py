"""The Windows zip in the Windows bpy, under Wine."""

import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from fire_addon.files.exr import read_exr
from support import installing
from support.flames import bake
from support.places import ROOT

WINE = ROOT / "tools" / "wine"
BLENDER = [WINE, "run"]
PYTHON = "3.11" if os.environ.get("WINE_BPY", "4.5").startswith("4.") else "3.13"
pytestmark = pytest.mark.wine


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    if sys.platform != "linux" or subprocess.run([WINE, "ready"], check=False).returncode:
        pytest.skip("needs Wine: run `tools/wine setup` as root on Debian")
    return installing.build_repository(tmp_path_factory.mktemp("repository"), "windows-x64", PYTHON)


@pytest.fixture(scope="module")
def home(repository, tmp_path_factory):
    """Of a Blender that has the extension. No code page of Windows can spell its name."""
    folder = tmp_path_factory.mktemp("windows") / "Feu d'été 火 огонь"
    installing.run_scenario(BLENDER, folder, "install", f"file:///Z:{repository}/index.json")
    return folder


def run(home, *scenario):
    installing.run_scenario(BLENDER, home, *scenario)


@pytest.fixture
def wheels_as_in_blender_4_3(home):
    """It leaves the DLL of OpenEXR in the wheel's data folder. Later versions move it up."""
    (record,) = home.glob("extensions/.local/lib/*/site-packages/openexr-*.dist-info")
    below = record.with_suffix(".data") / "platlib"
    below.mkdir(parents=True, exist_ok=True)
    moved = [path.rename(below / path.name) for path in record.parent.glob("*.dll")]
    assert list(below.glob("*.dll"))
    yield
    for path in moved:
        path.rename(record.parent / path.name)


def test_it_bakes_the_same_fire_as_on_linux(home, wheels_as_in_blender_4_3, tmp_path):
    run(home, "bakes")
    run(home, "opens_a_volume")
    assert bake(tmp_path, "--size", 48, "--format", "exr", name="campfire") == 0
    here, there = (read_exr(folder / "sheet.exr") for folder in (tmp_path, home / "bakes" / "campfire"))
    assert np.abs(there - here).mean() < 0.001 * here.mean()


def test_it_solves_a_burn_and_puts_flames_on_it(home):
    run(home, "solves")


def test_a_simulation_survives_a_kill_is_replaced_while_it_shows_and_is_freed(home):
    run(home, "simulates")


def test_a_cancelled_or_killed_bake_says_so_and_keeps_the_earlier_one(home):
    run(home, "cancels_and_kills")


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def processes_naming(word):
    """Wine's processes are not children of the one that started them."""
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if any(word in part for part in process.info["cmdline"] or ())]


def test_a_killed_blender_leaves_no_worker(home):
    started = home / "started"
    with installing.start_scenario(BLENDER, home, "bakes_until_killed") as blender:
        try:
            wait_for(lambda: started.exists() or blender.poll() is not None)
            assert started.exists(), installing.output_of(home)
            mailbox = started.read_text()
            assert len(processes_naming(mailbox)) == 1 and (home / "temp" / mailbox).exists()
        finally:
            blender.kill()
    wait_for(lambda: not processes_naming(mailbox))
    assert list((home / "orphaned").iterdir()) == [] and not (home / "temp" / mailbox).exists()
    wait_for(lambda: not list((home / "temp").glob("fire-output-*")))


def test_blender_updates_it_while_the_worker_runs(home, repository, tmp_path):
    installing.build_repository(repository, "windows-x64", PYTHON, installing.next_release(tmp_path))
    run(home, "update", installing.NEXT_VERSION)
