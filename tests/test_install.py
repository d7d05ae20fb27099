"""What users get: the zip in a Blender without numba, the wheel, and the project from a git URL."""

import json
import os
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest

import fire_addon
from support import installing
from support.places import ROOT
from support.window import extension_zip

BUILD = ROOT / "tools" / "build_extension.py"
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
OF_BLENDER = "bpy", "numpy", "requests", "urllib3", "idna", "certifi", "charset", "attr", "cattr", "typing_ext"
WHEEL_TAGS = {
    "linux-x64": "x86_64",
    "windows-x64": "win_amd64",
    "windows-arm64": "win_arm64",
    "macos-arm64": "_0_arm64",
    "macos-x64": "x86_64",
}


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
    python = new_python(tmp_path, *OF_BLENDER)
    run(python, "-c", IN_BLENDER, extension_zip(), tmp_path / "out", cwd=tmp_path, BLENDER_USER_RESOURCES=str(tmp_path))
    assert (tmp_path / "out" / "sheet.exr").exists()


@pytest.mark.install
@pytest.mark.release
@pytest.mark.skipif(sys.platform != "linux", reason="installs the Linux zip")
def test_blender_installs_and_updates_from_a_static_repository(addon, tmp_path):
    blender, version = [new_python(tmp_path, *OF_BLENDER)], "{}.{}".format(*sys.version_info)
    repository = installing.build_repository(tmp_path / "repository", "linux-x64", version)
    with installing.serving(repository) as url:
        installing.run_scenario(blender, tmp_path / "home", "install", url)
        installing.build_repository(repository, "linux-x64", version, installing.next_release(tmp_path / "next"))
        installing.run_scenario(blender, tmp_path / "home", "update", installing.NEXT_VERSION)
    listed = json.loads((repository / "index.json").read_text())["data"]
    assert [item["version"] for item in listed] == [installing.NEXT_VERSION] and len(
        list(repository.glob("*.zip"))
    ) == 2


@pytest.mark.install
@pytest.mark.parametrize("chosen", ["windows-arm64", pytest.param(None, marks=pytest.mark.release, id="all")])
def test_one_command_builds_the_zips_and_their_repository(chosen, tmp_path):
    options = ["--platform", chosen] if chosen else []
    run(sys.executable, BUILD, "--out", tmp_path, "--repository", *options, cwd=tmp_path)
    listed = {item["platforms"][0]: item for item in json.loads((tmp_path / "index.json").read_text())["data"]}
    assert set(listed) == ({chosen} if chosen else set(MANIFEST["platforms"]))
    for platform, item in listed.items():
        with zipfile.ZipFile(tmp_path / item["archive_url"]) as archive:
            wheels = [name for name in archive.namelist() if name.startswith("wheels/numba")]
        assert len(wheels) == len(item["python_versions"]) and all(WHEEL_TAGS[platform] in name for name in wheels)
        assert item["copyright"] and item["blender_version_min"] == (
            "5.1.0" if platform == "windows-arm64" else "4.3.0"
        )
    assert (tmp_path / "index.html").read_text().count("fire_addon-") >= len(listed)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--python", "3.11"], "no wheel for windows-arm64 before Python 3.13"), (["--python", "new"], "'new' is not")],
)
def test_a_zip_that_cannot_be_built_is_refused_with_the_cause(options, cause, tmp_path):
    command = [sys.executable, BUILD, "--out", tmp_path, "--platform", "windows-arm64", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and cause in done.stderr and list(tmp_path.iterdir()) == []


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
    assert MANIFEST["version"] == fire_addon.__version__
