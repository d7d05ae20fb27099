"""An earlier commit to measure against. It needs a git clone."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "2b045f9"


def unpacked(commit: str, folder: Path) -> Path:
    subprocess.run(["git", "archive", "--output", folder / "earlier.tar", commit], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "earlier.tar", folder / "earlier")
    return folder / "earlier"
