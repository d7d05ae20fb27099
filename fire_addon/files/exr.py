"""OpenEXR files, through the library of that name. Not every Blender has OpenImageIO's Python module."""

import functools
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Literal

import numpy as np

from ..errors import FireError
from .exr_layers import Layer, chosen_first, ranked_layers

_BRIGHTEST = 65504


@functools.cache
def _find_its_dll() -> None:
    """Blender 4.3 does not move a wheel's data up beside its module, as pip and later versions do."""
    if sys.platform == "win32" and (spec := importlib.util.find_spec("OpenEXR")) and spec.origin:
        for folder in Path(spec.origin).parent.glob("openexr-*.data/platlib"):
            os.add_dll_directory(str(folder))


def _library() -> ModuleType:
    _find_its_dll()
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


def within_range(light: np.ndarray) -> np.ndarray:
    """Float RGBA of (height, width, 4), finite and fit for half floats."""
    return np.asarray(np.nan_to_num(light).clip(0, np.array([_BRIGHTEST] * 3 + [1], np.float32)))


def _layers(path: Path) -> list[Layer]:
    parts = _library().File(str(path), header_only=True).parts
    flat = ((index, part.header) for index, part in enumerate(parts) if "deep" not in str(part.header.get("type", "")))
    return ranked_layers(
        (index, header.get("name", ""), [channel.name for channel in header["channels"]]) for index, header in flat
    )


def layer_note(path: Path, layer: str = "") -> list[str]:
    """Says which layer `read_exr` takes, where that is a guess."""
    chosen, *others = chosen_first(_layers(path), layer)
    if layer or not any(other.standing == chosen.standing and other.is_colour for other in others):
        return []
    names = ", ".join(other.name for other in others[:8])
    return [f"The layer '{chosen.name}' of the EXR was used. Layer (--layer) chooses another: {names}."]


def _from_chroma(light: np.ndarray) -> None:
    """Red, green and blue hold RY, Y and BY."""
    luminance = light[..., 1].copy()
    light[..., ::2] = (light[..., ::2] + 1) * luminance[..., None]
    light[..., 1] = (luminance - 0.2126 * light[..., 0] - 0.0722 * light[..., 2]) / 0.7152


def read_exr(path: Path, layer: str = "") -> np.ndarray:
    """That layer, or else the picture, as finite float32 RGBA of (height, width, 4), top row first."""
    (width, height), chosen = exr_size(path), chosen_first(_layers(path), layer)[0]
    parts = _library().File(str(path), separate_channels=True).parts
    if chosen.part >= len(parts):  # The library drops a part that it cannot decode.
        raise ValueError("its pixels are damaged")
    part = parts[chosen.part]
    left, top = part.header["dataWindow"][0] - part.header["displayWindow"][0]  # A renderer may store only a region.
    light = np.zeros((height, width, 4), np.float32)
    light[..., 3] = not chosen.channels[3]
    for index, name in enumerate(chosen.channels):
        if name:
            values, down, across = (channel := part.channels[name]).pixels, channel.ySampling, channel.xSampling
            values = values if down == across == 1 else values.repeat(down, 0).repeat(across, 1)
            values = values[max(-top, 0) :, max(-left, 0) :]
            into = light[max(top, 0) :, max(left, 0) :, index][: values.shape[0], : values.shape[1]]
            into[:] = values[: into.shape[0], : into.shape[1]]
    if chosen.has_chroma:
        _from_chroma(light)
    return within_range(light)
