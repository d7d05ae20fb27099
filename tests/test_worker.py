import contextlib
import logging
import os
import shutil
import subprocess
import sys
import time
import types
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import psutil
import pytest

from fire_addon.errors import Cancelled, FireError, InputError
from fire_addon.settings.export import ExportSettings
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.folders import user_folder
from fire_addon.worker.client import Worker
from fire_addon.worker.kernel_cache import roomy_path
from fire_addon.worker.log import NAME as LOG
from fire_addon.worker.log import logging_to
from fire_addon.worker.requests import BakeFlames, DraftFlames, ExportBake, PrepareTemplate, SolveBurn
from support.flames import bake, contents
from support.places import ROOT

QUICK = FlameSettings(solver="classic", width=32, height=32, frames=4)
SLOW = FlameSettings(solver="classic", frames=1024)
WEB = ExportSettings(target="web")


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


@contextlib.contextmanager
def held(process):
    """Stands the process still, so that whatever it does takes as long as the test needs."""
    psutil.Process(process.pid).suspend()
    try:
        yield
    finally:
        psutil.Process(process.pid).resume()


def grids_to_solve(count):
    """Squares that lie well apart, of which the first is lit."""
    corners, triangles = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], np.float32), [(0, 1, 2), (0, 2, 3)]
    alike = {"triangles": np.array(triangles, np.int32), "wind": np.zeros(3), "material": {}, "settings": {}}
    return SolveBurn(
        bodies=[{"positions": corners + np.float32(9 * index), **alike} for index in range(count)],
        igniters=[{"places": np.zeros((1, 3)), "frame": 1}],
        extinguishers=[], settings={}, frame_start=1, frame_end=100, fps=24, frames=np.ones(1),
    )  # fmt: skip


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


def test_the_time_left_leaves_out_the_compiling(monkeypatch):
    from fire_addon.worker import progress

    times = iter([0, 1, 100, 102])
    told = progress.Progress()
    monkeypatch.setattr(progress, "time", types.SimpleNamespace(monotonic=lambda: next(times)))
    for fraction, activity in (0.1, "Work"), (0.1, progress.COMPILING), (0.1, "Work"), (0.2, "Work"):
        told.advance(fraction, activity)
    assert str(told) == "Work, 16 s left"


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


def draft(worker):
    return worker.submit(DraftFlames(settings=QUICK, side=32, count=1))


def test_a_neighbour_of_the_package_hides_no_module_from_the_worker(tmp_path):
    shutil.copytree(ROOT / "fire_addon", tmp_path / "fire_addon")
    for name in "queue", "numba":
        (tmp_path / f"{name}.py").write_text("raise SystemExit('another extension')")
    script = f"""
import sys, fire_addon
sys.path.remove("")  # An extension's folder is not on the search path.
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.folders import user_folder
from fire_addon.worker.client import Worker
from fire_addon.worker.requests import DraftFlames
print(Worker(user_folder()).submit(DraftFlames(settings={QUICK}, side=20, count=1)).wait()["frames"].shape)
"""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    told = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert told.strip() == "(1, 20, 20, 4)"


def test_a_worker_that_cannot_start_is_quoted(worker, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit('its last words')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(FireError, match=r"stopped with status 1\. its last words"):
        draft(worker).wait()


def test_a_crash_on_windows_gives_its_code_and_does_not_blame_the_memory(worker, monkeypatch):
    job = draft(worker)
    worker.process.kill()
    worker.process.wait()
    monkeypatch.setattr(worker.process, "returncode", 0xC0000135)
    with pytest.raises(FireError, match=r"crashed with Windows' code 0xC0000135\. Try again"):
        job.wait()


def test_where_blender_knows_no_python_one_is_found_or_its_lack_is_named(worker, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", None)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    with monkeypatch.context() as without, pytest.raises(FireError, match=r"no Python program. Install python3\.\d+"):
        without.setattr(sys, "base_prefix", str(tmp_path))
        draft(worker)
    assert list(tmp_path.iterdir()) == []
    assert draft(worker).wait()["frames"].any()


def test_a_draft_a_template_and_a_solve_go_ahead_of_a_long_bake(worker, tmp_path):
    dropped = draft(worker)
    dropped.cancel()
    baking = worker.submit(BakeFlames(settings=SLOW, folder=tmp_path / "bake"))
    with held(worker.process):
        exporting = worker.submit(ExportBake(folder=tmp_path / "bake", out=tmp_path / "web", export=WEB))
        assert len(worker.processes) == 1
        template = PrepareTemplate(settings=QUICK, folder=tmp_path / "template")
        for request in DraftFlames(settings=QUICK, side=32, count=1), template, grids_to_solve(1):
            wait_for((job := worker.submit(request)).poll)
            assert job.wait()
        assert not (baking.poll() or exporting.poll()) and len(worker.processes) == 2


def test_a_spare_process_ends_when_idle_and_loses_no_job_by_it(tmp_path):
    worker = Worker(user_folder(), spare_seconds=0.01)
    worker.submit(BakeFlames(settings=SLOW, folder=tmp_path))
    with held(worker.process):
        job, spare = draft(worker), worker.processes[1]
        wait_for(spare.mailbox.result(job.number).exists)
        time.sleep(0.2)  # Blender is busy, and does not fetch the result.
        assert job.wait()["frames"].any()
        wait_for(lambda: not spare.mailbox.folder.exists())
        assert spare.popen.wait() == 0 and draft(worker).wait()["frames"].any()
    worker.stop()


def test_a_killed_spare_fails_its_own_job_alone(worker, tmp_path):
    baking = worker.submit(BakeFlames(settings=QUICK, folder=tmp_path))
    job = draft(worker)
    worker.processes[1].popen.kill()
    with pytest.raises(FireError, match=r"killed|stopped"):
        job.wait()
    assert baking.wait() == {"warnings": []}


def test_with_little_memory_jobs_queue_in_one_process(worker, tmp_path, monkeypatch):
    monkeypatch.setattr("fire_addon.worker.client.free_memory", lambda: 100e6)
    worker.submit(BakeFlames(settings=QUICK, folder=tmp_path))
    draft(worker)
    assert len(worker.processes) == 1


def test_stopping_does_not_wait_for_a_busy_process_which_tidies_up(worker, tmp_path):
    job = worker.submit(BakeFlames(settings=SLOW, folder=tmp_path))
    wait_for(lambda: job.poll() or job.progress.fraction)
    (process,) = worker.processes
    with held(process.popen):
        worker.stop()
        assert process.popen.poll() is None and worker.process is None and isinstance(job.outcome, Cancelled)
    assert process.popen.wait() == 0 and not process.mailbox.folder.exists() and not contents(tmp_path)


def test_a_large_solve_travels_over_many_polls_and_can_be_cancelled_on_its_way(worker, monkeypatch):
    monkeypatch.setattr("fire_addon.worker.client._SECONDS_PER_CALL", 0)
    dropped = worker.submit(grids_to_solve(200))
    dropped.cancel()
    assert isinstance(dropped.outcome, Cancelled)
    bodies = worker.submit(grids_to_solve(200)).wait()["bodies"]
    assert [body["reached"] for body in bodies] == pytest.approx([1] + [0] * 199)
    assert not list(worker.processes[0].mailbox.jobs.iterdir())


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
