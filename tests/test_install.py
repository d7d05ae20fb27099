"""What users get: the zip in a Blender without numba, the wheel, and the project from a git URL."""

import json
import os
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

import fire_addon
from support.places import ROOT
from support.window import extension_zip


def run(*command, cwd, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_python(folder, *borrowed):
    """A fresh environment that has only the `borrowed` packages of this one."""
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env", cwd=folder)
    packages = next((folder / "env").glob("lib/*/site-packages"))
    for name in borrowed:
        for path in Path(sysconfig.get_path("purelib")).glob(f"{name}*"):
            (packages / path.name).symlink_to(path)
    return folder / "env" / "bin" / "python"


IN_BLENDER = """
import importlib.util, sys, threading, bpy
assert not importlib.util.find_spec("numba")
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
assert "bl_ext.user_default.fire_addon" in bpy.context.preferences.addons
bpy.context.scene.fire.export.format = "EXR"
bpy.ops.fire.bake(preset="logo", directory=sys.argv[2], width=48, height=48, frames=4)
assert "Logo" in bpy.data.objects and "numba" not in sys.modules and threading.active_count() == 1
"""


@pytest.mark.install
@pytest.mark.skipif(sys.platform != "linux", reason="installs the Linux zip")
def test_the_zip_bakes_in_a_blender_that_has_no_numba(addon, tmp_path):
    python = new_python(
        tmp_path, "bpy", "numpy", "requests", "urllib3", "idna", "certifi", "charset", "attr", "cattr", "typing_ext"
    )
    run(python, "-c", IN_BLENDER, extension_zip(), tmp_path / "out", cwd=tmp_path, BLENDER_USER_RESOURCES=str(tmp_path))
    assert (tmp_path / "out" / "sheet.exr").exists()


@pytest.mark.install
@pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX environment's layout")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_a_command_that_bakes(source, tmp_path):
    pip, python = [sys.executable, "-m", "pip"], new_python(tmp_path)
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT, cwd=tmp_path)
    elif not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(*pip, "--python", python, "install", "--no-compile", package, cwd=tmp_path)
    run(
        python.with_name("fire-addon"),
        "bake",
        "classic",
        "--out",
        "out",
        "--size",
        "32",
        "--frames",
        "4",
        "--format",
        "exr",
        cwd=tmp_path,
    )
    assert json.loads((tmp_path / "out" / "bake.json").read_text())["frames"] == 4
    assert (tmp_path / "out" / "sheet.exr").exists()


def test_the_add_on_enables_without_its_packages_and_the_script_can_exit(addon):
    script = """
import sys, bpy
sys.modules.update(numba=None, llvmlite=None, PIL=None, tomli_w=None)
import fire_addon
fire_addon.register()
from fire_addon.ui.flames.panels import missing_package
print(missing_package())
"""
    assert "numba" in run("timeout", "60", sys.executable, "-c", script, cwd=ROOT)


def test_the_manifest_and_the_package_agree_on_the_version():
    assert tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"] == fire_addon.__version__
