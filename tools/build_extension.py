"""Build and validate the extension zips: python tools/build_extension.py --out DIR [--platform linux-x64]

Needs only Python and pip. Blender's own builder is taken from the bpy wheel, which is downloaded if not installed.
"""

import argparse
import importlib.util
import json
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
    "macos-arm64": ("macosx_12_0_arm64",),
    "macos-x64": ("macosx_11_0_x86_64",),
}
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
    lines = (ROOT / "blender_manifest.toml").read_text("utf-8").splitlines()
    lines = [
        f'platforms = ["{platform}"]\nwheels = {wheels}' if line.startswith("platforms") else line for line in lines
    ]
    (folder / "blender_manifest.toml").write_text("\n".join(lines) + "\n", "utf-8")


def build(platform: str, pythons: list[str], out: Path) -> Path:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    target = out / f"{manifest['id']}-{manifest['version']}-{platform.replace('-', '_')}.zip"
    builder = [sys.executable, str(find_builder())]
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "source"
        stage(source, platform, pythons)
        subprocess.run([*builder, "build", f"--source-dir={source}", f"--output-filepath={target}"], check=True)
    subprocess.run([*builder, "validate", str(target)], check=True)
    return target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the folder for the zips")
    parser.add_argument("--platform", action="append", choices=PIP_PLATFORMS, help="default: all")
    parser.add_argument("--python", action="append", help=f"Blender's Python version; default: {' and '.join(PYTHONS)}")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for platform in arguments.platform or PIP_PLATFORMS:
        # Blender builds for Intel Macs ended before it moved to Python 3.13.
        pythons = arguments.python or list(PYTHONS[:1] if platform == "macos-x64" else PYTHONS)
        try:
            print(build(platform, pythons, arguments.out.absolute()))
        except subprocess.CalledProcessError as error:
            print(f"Cannot build for {platform}: {' '.join(error.cmd[1:4])} failed; see above.", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
