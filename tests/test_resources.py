"""Work that is too large for the computer is refused, with both figures."""

import subprocess
import sys

import psutil
import pytest

from fire_addon.errors import InputError
from fire_addon.worker.resources import free_memory, require_disk, require_memory
from support.places import ROOT


def test_free_memory_is_a_part_of_what_is_installed():
    assert 100e6 < free_memory() <= psutil.virtual_memory().total


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
def test_a_limit_on_the_process_counts():
    script = "import resource; resource.setrlimit(resource.RLIMIT_AS, (200_000_000, -1))\n"
    script += "from fire_addon.worker.resources import free_memory; print(free_memory())"
    assert 100e6 < int(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT)) < 195e6


def test_only_what_does_not_fit_is_refused(tmp_path):
    require_memory(1e6, "It", "Shrink it.")
    require_disk(tmp_path / "not" / "yet", 1e6, "It", "Shrink it.")
    with pytest.raises(InputError, match=r"It needs about 1,000,000.0 GB of memory, and [\d.,]+ [MG]B is free. Shrink"):
        require_memory(1e15, "It", "Shrink it.")
    with pytest.raises(InputError, match=r"needs about 1,000,000,000.0 GB in .*yet, and [\d.,]+ [MG]B is free"):
        require_disk(tmp_path / "not" / "yet", 1e18, "It", "Shrink it.")
