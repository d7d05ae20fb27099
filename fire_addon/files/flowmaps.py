"""Flowmaps on disk, and the small frames that a fire's flow is measured from."""

import os
from pathlib import Path

import numpy as np

from ..errors import FireError, InputError
from .png import write_png
from .sheet_reader import read_cells

_MOST_MEASURED_FRAMES = 128


def check_destination(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as flow.png.")
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: a flowmap is written as a 16-bit PNG, so its name must end in .png.")


def write_flowmap(path: Path, pixels: np.ndarray) -> None:
    """Write floats of (height, width, 4), bottom row first, as a 16-bit RGB PNG. An earlier file outlives a failure."""
    check_destination(path)
    levels = (pixels[::-1, :, :3].clip(0, 1) * 65535 + 0.5).astype(np.uint16)
    aside = path.with_name(f".flowmap-{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            write_png(aside, levels)
            aside.replace(path)
        finally:
            aside.unlink(missing_ok=True)
    except OSError as error:
        raise FireError(f"Cannot write {path}: {error.strerror}.") from None


def small_frames(source: Path | bytes, columns: int, rows: int, frames: int, size: int) -> np.ndarray:
    """The brightness of a sheet's frames, as floats of shape (frames, size, size), bottom row first."""
    from PIL import Image  # Slow to import, and Blender's process never needs it.

    small = []
    for cell in map(Image.fromarray, read_cells(source, columns, rows, min(frames, _MOST_MEASURED_FRAMES))):
        light = Image.alpha_composite(Image.new("RGBA", cell.size, "black"), cell)
        small.append(np.asarray(light.convert("F").resize((size, size), Image.Resampling.BILINEAR))[::-1])
    return np.array(small) / np.float32(255)
