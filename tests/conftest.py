"""Fixtures for every test. Nothing here touches the real user folder."""

import atexit
import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fire_addon.worker.kernel_cache import use_kernel_cache
from support.places import CACHE

HOME = Path(tempfile.mkdtemp(prefix="fire-tests-"))
os.environ["FIRE_ADDON_HOME"] = str(HOME / "user")
os.environ["BLENDER_USER_RESOURCES"] = str(HOME / "blender")
os.environ["NUMBA_CACHE_DIR"] = str(CACHE)
# Mesa's software driver can spend twenty minutes optimising the burn's shader for EEVEE.
os.environ.setdefault("GALLIVM_PERF", "nopt")
use_kernel_cache(HOME)

try:
    importlib.import_module("bpy")
except ImportError:
    sys.modules["bpy"] = None  # A wheel that lacks its system libraries then skips tests, as a missing one does.

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--first-cases", action="store_true", help="run only the first case of each test that uses bpy")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    firsts, later = {}, set()
    for item in items:
        if "addon" in item.fixturenames:
            item.add_marker("blender")
        if item.get_closest_marker("blender") and firsts.setdefault((item.path, item.originalname), item) is not item:
            later.add(item)
    if config.getoption("--first-cases"):
        config.hook.pytest_deselected(items=list(later))
        items[:] = [item for item in items if item not in later]


def pytest_unconfigure():
    shutil.rmtree(HOME, ignore_errors=True)


def pytest_sessionfinish(exitstatus):
    """The bpy 4.5 wheel at times hangs as it shuts down, so the process ends before that."""
    if sys.modules["bpy"]:
        atexit.register(os._exit, int(exitstatus))
        atexit.register(sys.stdout.flush)


@pytest.fixture(scope="session")
def addon():
    """The add-on, registered in real Blender."""
    pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")
    import fire_addon

    fire_addon.register()
    yield fire_addon
    fire_addon.unregister()


@pytest.fixture
def scene(addon):
    """An empty, unsaved file."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture(scope="session")
def one_shot(tmp_path_factory):
    """A tiny bake that every engine's tests export."""
    from support.charts import bake_one_shot

    return bake_one_shot(tmp_path_factory.mktemp("bakes") / "one shot")
