import os
import subprocess
import sys

import numpy as np
import pytest

from fire_addon.files.caches import writable_cache
from support.places import ROOT

# One small kernel of ours, started as the worker and the command line start.
SCRIPT = """
import sys
from pathlib import Path
from fire_addon.worker.kernel_cache import use_kernel_cache
use_kernel_cache(Path(sys.argv[1]))
import numpy as np
from fire_addon.core.spread.surface import _average
starts, fans = np.array([0, 1, 2, 3], np.int32), np.array([[1, 2], [0, 2], [0, 1]], np.int32)
means = _average(starts, fans, np.array([1, 2, 6], sys.argv[2]))
print(means[0], "loaded" if _average.stats.cache_hits else "compiled")
"""


def start(user, kind="f4", **environment):
    inherited = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", SCRIPT, user, kind]
    return subprocess.Popen(command, cwd=ROOT, env=inherited | environment, stdout=subprocess.PIPE, text=True)


def answer(process):
    return process.communicate()[0].strip()


def test_two_processes_that_compile_at_once_both_keep_their_kernel(tmp_path):
    for expected in "3.0 compiled", "3.0 loaded":
        assert [answer(process) for process in [start(tmp_path, "f4"), start(tmp_path, "f8")]] == [expected] * 2


def test_a_new_process_mends_a_truncated_kernel(tmp_path):
    answer(start(tmp_path))
    (path,) = (path for path in tmp_path.rglob("*") if path.is_file())
    path.write_bytes(path.read_bytes()[:1000])
    assert [answer(start(tmp_path)) for _ in range(2)] == ["3.0 compiled", "3.0 loaded"]


def total(values):
    return values[0] + values[1]


def fresh_kernel_was_loaded():
    from fire_addon.core.jit import kernel

    compiled = kernel(total)
    assert compiled(np.array([2.0, 3.0])) == 5
    return bool(compiled.stats.cache_hits)


@pytest.fixture
def kernel_file(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert not fresh_kernel_was_loaded() and fresh_kernel_was_loaded()
    (path,) = (path for path in tmp_path.rglob("*") if path.is_file())
    return path


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[::-1],
        lambda data: data[:999] + b"fire" + data[1003:],
    ],
    ids=["empty", "truncated", "garbage", "changed machine code"],
)
def test_a_damaged_kernel_is_compiled_again(kernel_file, damage):
    kernel_file.write_bytes(damage(kernel_file.read_bytes()))
    assert not fresh_kernel_was_loaded() and fresh_kernel_was_loaded()


def test_a_kernel_that_cannot_be_saved_still_runs(kernel_file):
    kernel_file.unlink()
    kernel_file.mkdir()
    assert not fresh_kernel_was_loaded() and list(kernel_file.parent.iterdir()) == [kernel_file]


def test_where_the_users_folder_cannot_be_written_kernels_go_among_the_temporary_files(tmp_path):
    (tmp_path / "a file").touch()
    found = [answer(start(tmp_path / "a file" / "user", TMPDIR=str(tmp_path))) for _ in range(2)]
    assert found == ["3.0 compiled", "3.0 loaded"] and list(tmp_path.glob("fire-addon-cache*/**/*.nbc"))


@pytest.mark.skipif(sys.platform == "win32", reason="each user has a temporary folder of their own")
def test_a_temporary_folder_that_others_can_write_is_not_trusted(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "a file").touch()
    usual = writable_cache(tmp_path / "a file" / "kernels").parent
    usual.chmod(0o777)
    assert usual not in writable_cache(tmp_path / "a file" / "kernels").parents
