"""OpenEXR files, through the library of that name. Not every Blender has OpenImageIO's Python module."""

import importlib
from pathlib import Path
from types import ModuleType
from typing import Literal

import numpy as np

from ..errors import FireError

_BRIGHTEST = 65504


def _library() -> ModuleType:
    try:
        return importlib.import_module("OpenEXR")
    except ImportError as error:
        advice = "Reinstall the zip that matches your system, or run 'pip install OpenEXR'."
        raise FireError(f"OpenEXR cannot be loaded ({error}). {advice}") from error


def _write(path: Path, channels: dict[str, np.ndarray], compression: str = "ZIP") -> None:
    exr = _library()
    header = {"compression": getattr(exr, f"{compression}_COMPRESSION"), "type": exr.scanlineimage}
    try:
        exr.File(header, channels).write(str(path))
    except RuntimeError as error:
        raise OSError(str(error).rstrip(".")) from error


def write_exr(path: Path, light: np.ndarray, compression: Literal["ZIP", "PIZ"] = "ZIP") -> None:
    """Write premultiplied linear RGBA of (height, width, 4), top row first, as half floats."""
    _write(path, {"RGBA": np.ascontiguousarray(light, np.float16)}, compression)


def write_table(path: Path, numbers: np.ndarray) -> None:
    """Write (height, width, 3), top row first, as 32-bit floats."""
    _write(path, {"RGB": np.ascontiguousarray(numbers, np.float32)})


def exr_size(path: Path) -> tuple[int, int]:
    """The width and the height, from the header alone."""
    low, high = _library().File(str(path), header_only=True).header()["displayWindow"]
    return int(high[0] - low[0] + 1), int(high[1] - low[1] + 1)


def read_exr(path: Path) -> np.ndarray:
    """The main layer as finite float32 RGBA of (height, width, 4), top row first."""
    (width, height), file = exr_size(path), _library().File(str(path), separate_channels=True)
    channels = {name: channel.pixels for name, channel in file.channels().items()}
    left, top = file.header()["dataWindow"][0] - file.header()["displayWindow"][0]  # A renderer may store only a part.
    colours = [name[:-1] for name in channels if name == "R" or name.endswith(".R")]
    if not colours:
        raise ValueError("it has no channel R")
    layer = min(colours, key=lambda name: (bool(name), "Combined" not in name))
    light = np.zeros((height, width, 4), np.float32)
    light[..., 3] = layer + "A" not in channels
    for index, name in enumerate("RGBA"):
        if layer + name in channels:
            part = channels[layer + name][max(-top, 0) :, max(-left, 0) :]
            into = light[max(top, 0) :, max(left, 0) :, index][: part.shape[0], : part.shape[1]]
            into[:] = part[: into.shape[0], : into.shape[1]]
    return np.nan_to_num(light).clip(0, np.array([_BRIGHTEST] * 3 + [1], np.float32))
