"""Simulating and rendering a prepared folder: in this process, in the worker, by command and on a farm."""

import errno
import json
import os
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest
from PIL import Image

from fire_addon.cli.main import main
from fire_addon.errors import Cancelled, FireError, InputError
from fire_addon.files.exr import read_exr
from fire_addon.files.simulation import frames as frame_files
from fire_addon.files.simulation import names
from fire_addon.files.simulation import pictures as picture_files
from fire_addon.files.simulation.folder import newest, shown
from fire_addon.settings.export import ExportSettings
from fire_addon.settings.folders import user_folder
from fire_addon.worker.client import Worker
from fire_addon.worker.jobs import shot as shot_job
from fire_addon.worker.requests import ExportBake, RenderFlames, SimulateFlames
from support.places import ROOT
from support.simulation_folders import contents, prepare, prepare_shot

FRAMES = range(9, 17)  # with checkpoints at 11 and 14


def run(request, stop_at=None):
    """What the job said that it did, in order."""
    told = []

    def report(fraction, activity):
        assert 0 <= fraction < 1 and fraction >= max((earlier for earlier, _ in told), default=0)
        if activity == stop_at:
            raise Cancelled("Cancelled.")
        told.append((fraction, activity))

    if stop_at:
        with pytest.raises(Cancelled):
            request.run(report)
    else:
        request.run(report)
    return list(dict.fromkeys(activity for _, activity in told))


def simulated(told):
    return [int(activity.split()[-1]) for activity in told if activity.startswith("Simulating")]


def results(folder):
    return {name: data for name, data in contents(folder).items() if name not in (names.RECORD, names.PREVIEW)}


def written_at(folder, pattern):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.glob(pattern)}


def full_disk(*arguments):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    monkeypatch.setattr("fire_addon.worker.jobs.simulation.CHECKPOINT_EVERY", 3)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A simulation that was never stopped."""
    folder = prepare(tmp_path_factory.mktemp("whole"), FRAMES).folder
    told = run(SimulateFlames(folder))
    assert told[0] == "Warming up" and simulated(told) == list(FRAMES)
    return folder


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


def test_each_frame_has_a_volume_glows_and_pictures(whole):
    simulation = shown(whole)
    assert simulation.volume_frames() == simulation.picture_frames() == list(FRAMES)
    assert set(contents(whole)) - set(simulation.record.listed()) == {names.RECORD}
    assert not (whole / "checkpoints").exists() and simulation.glows(15)[:, 4].sum() > 0
    preview = np.array(Image.open(whole / names.PREVIEW)).reshape(-1, 3).astype(int)
    assert (preview[:, 0] - preview[:, 2]).max() > 80


def test_a_cancelled_simulation_resumes_from_its_checkpoint_to_the_same_files(whole, tmp_path):
    prepare(tmp_path, FRAMES)
    run(SimulateFlames(tmp_path), stop_at="Simulating frame 14")
    assert shown(tmp_path).record.finished == range(9, 14)
    before = written_at(tmp_path, "volume/*")
    prepare(tmp_path, FRAMES)
    assert simulated(run(SimulateFlames(tmp_path))) == list(range(12, 17))
    assert results(tmp_path) == results(whole) and before.items() < written_at(tmp_path, "volume/*").items()


def test_many_cores_draw_frames_at_once_and_a_cancel_still_loses_none(whole, tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 12)
    meeting, make_pictures = threading.Barrier(2, timeout=60), shot_job.make_pictures

    def together(simulation, shot, frame):
        if frame in (9, 10):
            meeting.wait()
        make_pictures(simulation, shot, frame)

    monkeypatch.setattr("fire_addon.worker.jobs.simulation.make_pictures", together)
    prepare(tmp_path, FRAMES)
    run(SimulateFlames(tmp_path), stop_at="Simulating frame 15")
    assert shown(tmp_path).record.finished == range(9, 15)
    assert simulated(run(SimulateFlames(tmp_path))) == [15, 16] and results(tmp_path) == results(whole)


def test_a_damaged_checkpoint_gives_way_to_the_one_before(whole, tmp_path):
    prepare(tmp_path, FRAMES)
    run(SimulateFlames(tmp_path, pictures=False), stop_at="Simulating frame 16")
    data = bytearray((latest := tmp_path / names.CHECKPOINTS[1]).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 400] = b"\x55" * 400
    latest.write_bytes(data)
    assert simulated(run(SimulateFlames(tmp_path, pictures=False)))[0] == 12
    assert contents(tmp_path, "volume/*") == contents(whole, "volume/*") and not (tmp_path / "camera").exists()


def test_deleted_and_damaged_files_are_made_again_and_no_others(whole, copy):
    stamp = shown(copy).stamp
    (copy / "volume/fire_0010.vdb").unlink()
    (copy / "camera/layout_0015.exr").unlink()
    for name in "volume/fire_0012.vdb", "points/points_0013.npz", "camera/layers_0016.exr":
        os.truncate(copy / name, 200)
    with pytest.raises(InputError, match=r"fire_0012\.vdb cannot be read: it is cut short\. Simulate again"):
        run(RenderFlames(copy, [12]))
    before = written_at(copy, "[cv]*/*")
    assert simulated(run(SimulateFlames(copy))) == [9, 10, 11, 12, 13]
    remade = {name for name, _ in written_at(copy, "[cv]*/*").items() - before.items()}
    assert {int(name[-8:-4]) for name in remade} == {10, 12, 13, 15, 16}
    assert results(copy) == results(whole) and shown(copy).stamp != stamp


def test_a_full_disk_loses_nothing_and_the_new_simulation_then_takes_over(whole, tmp_path, monkeypatch):
    run(SimulateFlames(prepare(tmp_path, range(7, 10), seed=1).folder))
    earlier, write_vdb = contents(tmp_path, "[cv]*/*"), frame_files.write_vdb
    prepare(tmp_path, FRAMES)
    with monkeypatch.context() as patch, pytest.raises(FireError, match="No space left on device"):
        patch.setattr(
            frame_files, "write_vdb", lambda path, grids: (full_disk if "0012" in path.name else write_vdb)(path, grids)
        )
        run(SimulateFlames(tmp_path))
    assert contents(tmp_path, "[cv]*/*") == earlier
    assert shown(tmp_path).is_next and list(shown(tmp_path).record.finished) == shown(tmp_path).picture_frames() == [
        9,
        10,
        11,
    ]
    run(SimulateFlames(tmp_path))
    assert results(tmp_path) == results(whole)


def test_too_little_disk_is_refused_before_any_work(tmp_path, monkeypatch):
    prepare(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda path, usage=shutil.disk_usage: usage(path)._replace(free=100))
    with pytest.raises(InputError, match=r"The simulation needs about .* is free"):
        run(SimulateFlames(tmp_path))
    assert not (tmp_path / "volume").exists()


def test_a_new_shot_replaces_pictures_one_frame_at_a_time_and_no_volume(whole, copy, monkeypatch):
    stamp, volumes, before = shown(copy).stamp, written_at(copy, "volume/*"), contents(copy, "camera/*")
    prepare_shot(copy, x=0.2, passes=True)
    with monkeypatch.context() as patch, pytest.raises(FireError, match="No space left on device"):
        patch.setattr(picture_files, "write_exr", full_disk)
        run(RenderFlames(copy, [15]))
    assert contents(copy, "camera/*") == before
    run(RenderFlames(copy, range(13, 16)), stop_at="Rendering frame 15")
    changed = {name for name, data in contents(copy, "camera/*").items() if data != before[name]}
    assert changed == {f"camera/{kind}_00{frame}.exr" for kind in ("layers", "layout") for frame in (13, 14)}
    assert shown(copy).stamp != stamp and written_at(copy, "volume/*") == volumes
    assert run(RenderFlames(copy, range(13, 16), only_missing=True)) == ["Rendering frame 15"]
    passes = {name: read_exr(copy / f"passes/{name}_0015.exr") for name in names.PASSES}
    assert passes["flame"].shape == (36, 48, 4) and passes["flame"][..., 0].max() > 0.2
    prepare_shot(copy)
    run(RenderFlames(copy, [15, 14, 13]))
    assert results(copy) == results(whole)


def test_the_worker_simulates_beside_other_jobs_and_a_kill_loses_no_frame(whole, tmp_path):
    folder, worker = prepare(tmp_path / "fire", FRAMES).folder, Worker(user_folder())
    try:
        job, deadline = worker.submit(SimulateFlames(folder)), time.monotonic() + 600
        while len(newest(folder).record.finished) < 2:
            assert not job.poll() and time.monotonic() < deadline
            time.sleep(0.002)
        process = psutil.Process(worker.process.pid)
        process.suspend()
        with pytest.raises(InputError, match="cannot read the bake"):  # It does not wait in the queue.
            worker.submit(ExportBake(folder=tmp_path, out=tmp_path, export=ExportSettings(target="web"))).wait()
        process.kill()
        with pytest.raises(FireError, match="killed"):
            job.wait()
    finally:
        worker.stop()
    finished = {name: at for name, at in written_at(folder, "volume/*").items() if name <= "fire_0010.vdb"}
    run(SimulateFlames(folder))
    assert len(finished) == 2 and finished.items() < written_at(folder, "volume/*").items()
    assert {name: data for name, data in results(folder).items() if names.WORK not in name} == results(whole)


def test_the_commands_say_the_cost_first_and_name_what_is_wrong(tmp_path, capsys):
    folder = str(prepare(tmp_path / "fire").folder)
    blind = str(prepare(tmp_path / "blind", has_shot=False).folder)
    refusals = {
        ("simulate", str(tmp_path / "none")): "holds no simulation",
        ("render", folder): "Frame 9 of",
        ("render", folder, "--frames", "1-999999999"): "has the frames 9 to 11, not 1",
        ("render", folder, "--frames", "11-9"): "--frames must be",
        ("render", blind): "has no shot",
    }
    for command, cause in refusals.items():
        assert main(command) == 2 and cause in capsys.readouterr().err
    assert not (tmp_path / "none").exists()
    assert main(["simulate", folder, "--no-pictures"]) == 0
    said = capsys.readouterr()
    assert said.out.startswith("3 frames of 3 to simulate: about ") and "Simulating frame 11" in said.err
    assert main(["render", folder, "--frames", "10-11"]) == 0 and newest(tmp_path / "fire").picture_frames() == [10, 11]


def test_processes_render_one_folder_at_once(whole, copy):
    shutil.rmtree(copy / "camera")
    command = [sys.executable, "-m", "fire_addon", "render", copy, "--frames"]
    processes = [subprocess.Popen([*command, frames], cwd=ROOT) for frames in ("12-16", "9-14")]
    assert [process.wait() for process in processes] == [0, 0] and results(copy) == results(whole)


@pytest.mark.skipif(sys.platform == "win32", reason="the command on the path is a shell script")
def test_a_farm_runs_the_template_of_a_moved_folder(tmp_path):
    prepare(tmp_path / "here", range(9, 11))
    folder = (tmp_path / "here").rename(tmp_path / "a farm's $HOME; {{Param.Frames}} é")
    (command := tmp_path / "fire-addon").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m fire_addon "$@"\n')
    command.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    template = json.loads((folder / names.TEMPLATE).read_text())
    assert [step.get("dependencies") for step in template["steps"]] == [None, [{"dependsOn": "Simulate"}]]
    for action in "check", "run":
        ran = subprocess.run(
            [sys.executable, "-m", "openjd", action, folder / names.TEMPLATE],
            cwd=tmp_path, env=environment, capture_output=True, text=True,
        )  # fmt: skip
        assert ran.returncode == 0, ran.stdout + ran.stderr
    assert shown(folder).picture_frames() == [9, 10] and shown(folder).frames_to_render() == []
