"""Build and validate the extension zips: python tools/build_extension.py --out DIR [--platform linux-x64]

With --repository, DIR also becomes a static repository, from which Blender installs and updates.
Needs only Python and pip. Blender's own builder is taken from the bpy wheel, which is downloaded if not installed.
"""

import argparse
import importlib.util
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DOWNLOADS = ROOT / "build" / "wheels"
PYTHONS = ("3.11", "3.13")  # Blender 4.3 to 5.0, and 5.1 onwards
SHARED = ("openexr==3.5.5", "pillow==13.0.0", "tomli-w==1.2.0")
NUMBA = ("numba==0.68.1", "llvmlite==0.50.0")
NUMBA_ON_INTEL_MACS = ("numba==0.62.1", "llvmlite==0.45.1")
PIP_PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
    "macos-arm64": ("macosx_12_0_arm64",),
    "macos-x64": ("macosx_11_0_x86_64",),
}
# numba's wheels for Windows on Arm begin with this Python, which came with this Blender.
ARM_PYTHON, ARM_BLENDER = (3, 13), "5.1.0"
BUILDER = "scripts/addons_core/bl_pkg/cli/blender_ext.py"


def download(folder: Path, platform: str, python: str, requirements: tuple[str, ...]) -> list[Path]:
    """Wheels for another Python or system, kept until the requirements change."""
    stamp = folder / "requirements.txt"
    if not stamp.exists() or stamp.read_text().split() != list(requirements):
        shutil.rmtree(folder, ignore_errors=True)
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
        command += [f"--platform={tag}" for tag in PIP_PLATFORMS[platform]]
        subprocess.run([*command, f"--python-version={python}", f"--dest={folder}", *requirements], check=True)
        stamp.write_text("\n".join(requirements))
    return sorted(folder.glob("*.whl"))


def find_builder() -> Path:
    installed = importlib.util.find_spec("bpy")
    if installed and installed.origin and (found := sorted(Path(installed.origin).parent.glob(f"*/{BUILDER}"))):
        return found[-1]
    builder = DOWNLOADS / "blender_ext.py"
    if not builder.exists():
        [wheel] = download(DOWNLOADS / "bpy", "linux-x64", "3.11", ("bpy==4.5.*",))
        with zipfile.ZipFile(wheel) as archive:
            builder.write_bytes(archive.read(next(name for name in archive.namelist() if name.endswith(BUILDER))))
        shutil.rmtree(wheel.parent)
    return builder


def pythons_for(platform: str, wanted: list[str] | None) -> list[str]:
    if platform == "windows-arm64":
        return [python for python in wanted or PYTHONS if tuple(map(int, python.split("."))) >= ARM_PYTHON]
    # Blender builds for Intel Macs ended before it moved to Python 3.13.
    return wanted or list(PYTHONS[:1] if platform == "macos-x64" else PYTHONS)


def stage(folder: Path, platform: str, pythons: list[str]) -> None:
    """Blender wants `__init__.py` beside the manifest."""
    shutil.copytree(ROOT / "fire_addon", folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "presets", folder / "presets")
    shutil.copy(ROOT / "LICENSE", folder)
    (folder / "wheels").mkdir()
    requirements = (*(NUMBA_ON_INTEL_MACS if platform == "macos-x64" else NUMBA), *SHARED)
    for python in pythons:
        for wheel in download(DOWNLOADS / f"{platform}-{python}", platform, python, requirements):
            shutil.copy(wheel, folder / "wheels")
    wheels = json.dumps([f"./wheels/{wheel.name}" for wheel in sorted((folder / "wheels").iterdir())])
    changed = {"platforms": f'platforms = ["{platform}"]\nwheels = {wheels}'}
    if platform == "windows-arm64":
        changed["blender_version_min"] = f'blender_version_min = "{ARM_BLENDER}"'
    lines = (ROOT / "blender_manifest.toml").read_text("utf-8").splitlines()
    lines = [changed.get(line.partition(" ")[0], line) for line in lines]
    (folder / "blender_manifest.toml").write_text("\n".join(lines) + "\n", "utf-8")


def zip_name(platform: str) -> str:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    return f"{manifest['id']}-{manifest['version']}-{platform.replace('-', '_')}.zip"


def build(platform: str, pythons: list[str], out: Path) -> Path:
    target = out / zip_name(platform)
    builder = [sys.executable, str(find_builder())]
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "source"
        stage(source, platform, pythons)
        subprocess.run([*builder, "build", f"--source-dir={source}", f"--output-filepath={target}"], check=True)
    subprocess.run([*builder, "validate", str(target)], check=True)
    return target


def write_index(out: Path) -> Path:
    """Lists this version's zips alone. Blender cannot choose between two versions for one platform."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in map(zip_name, PIP_PLATFORMS):
            if (out / name).exists():
                shutil.copy(out / name, scratch)
        command = [sys.executable, str(find_builder()), "server-generate", f"--repo-dir={scratch}", "--html"]
        subprocess.run(command, check=True)
        for name in "index.html", "index.json":
            shutil.copy(Path(scratch, name), out)
    return out / "index.json"


def python_version(text: str) -> str:
    if not re.fullmatch(r"3\.\d+(\.\d+)?", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a Python version, such as {PYTHONS[-1]}")
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the folder for the zips")
    parser.add_argument("--platform", action="append", choices=PIP_PLATFORMS, help="default: all")
    versions = f"Blender's Python version; default: {' and '.join(PYTHONS)}"
    parser.add_argument("--python", action="append", type=python_version, help=versions)
    parser.add_argument("--repository", action="store_true", help="also write index.json and index.html")
    arguments = parser.parse_args()
    pythons = {platform: pythons_for(platform, arguments.python) for platform in arguments.platform or PIP_PLATFORMS}
    if pythons.get("windows-arm64") == []:
        reason = "numba has no wheel for windows-arm64 before Python {}.{}".format(*ARM_PYTHON)
        if arguments.platform:
            parser.error(reason)
        print(f"One zip is left out: {reason}.", file=sys.stderr)
        del pythons["windows-arm64"]
    out, subject = arguments.out.absolute(), ""
    out.mkdir(parents=True, exist_ok=True)
    try:
        for platform in pythons:
            subject = f"for {platform}"
            print(build(platform, pythons[platform], out))
        if arguments.repository:
            subject = "the repository"
            print(write_index(out))
    except subprocess.CalledProcessError as error:
        print(f"Cannot build {subject}: {' '.join(error.cmd[1:4])} failed; see above.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
