"""A user's image sequence: finding its frames, and reading them."""

import itertools
import re
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import InputError
from ..settings.flames import FlameSettings
from ..settings.schema import specs
from .exr import exr_size, read_exr

_FORMATS = ("PNG", "JPEG", "TGA", "TIFF", "WEBP", "BMP")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".tif", ".tiff", ".webp", ".bmp", ".exr")
_NUMBERED = re.compile(r"(.*?)([0-9]+)([^0-9]*)", re.DOTALL)
_SIDE, _FRAMES = specs(FlameSettings)["width"], specs(FlameSettings)["frames"]


def _sequences(folder: Path) -> dict[tuple[str, str], list[tuple[int, Path]]]:
    found = defaultdict(list)
    for path in folder.iterdir():
        parts = _NUMBERED.fullmatch(path.stem)
        if parts and path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.is_file():
            found[parts[1], parts[3] + path.suffix.lower()].append((int(parts[2]), path))
    return found


def find_frames(path: Path) -> list[Path]:
    """The frames in order, given their folder or any one of them."""
    if not path.exists():
        raise InputError(f"There is no footage at {path}.")
    found = list(_sequences(path if path.is_dir() else path.parent).values())
    if not path.is_dir():
        found = [frames for frames in found if any(file.name == path.name for _, file in frames)]
    if not found:
        kinds = ", ".join(suffix[1:] for suffix in _SUFFIXES)
        raise InputError(f"{path}: found no numbered pictures, such as fire_0001.png. Frames may be {kinds}.")
    if len(found) > 1:
        examples = ", ".join(sorted(min(frames)[1].name for frames in found)[:3])
        raise InputError(f"{path} holds {len(found)} sequences ({examples}). Name a frame of the one to use.")
    frames = sorted(found[0])
    for (number, file), (next_number, next_file) in itertools.pairwise(frames):
        if next_number == number:
            raise InputError(f"{file} and {next_file.name} are both frame {number}. Move one away.")
        if next_number > number + 1:
            gap = (
                f"frame {number + 1} is"
                if next_number == number + 2
                else f"frames {number + 1} to {next_number - 1} are"
            )
            raise InputError(f"The footage has a gap in its numbering: {gap} missing after {file}.")
    if len(frames) > _FRAMES.high:
        raise InputError(f"{path}: the footage has {len(frames)} frames, and the limit is {_FRAMES.high}.")
    return [file for _, file in frames]


def _opened(path: Path) -> Image.Image:
    with warnings.catch_warnings(action="ignore"):
        return Image.open(path, formats=_FORMATS)


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: cannot read this frame ({error}).")


_READ_ERRORS = OSError, ValueError, SyntaxError, RuntimeError, Image.DecompressionBombError


def _size(path: Path) -> tuple[int, int]:
    try:
        if path.suffix.lower() == ".exr":
            return exr_size(path)
        with _opened(path) as image:
            return image.size
    except _READ_ERRORS as error:
        raise _unreadable(path, error) from None


def common_size(frames: list[Path]) -> tuple[int, int]:
    """The width and height that all frames share, from their headers alone."""
    width, height = _size(frames[0])
    if not _SIDE.low <= min(width, height) <= max(width, height) <= _SIDE.high:
        raise InputError(f"{frames[0]} is {width}x{height}. A frame's side must be {_SIDE.allowed()}.")
    for path in frames[1:]:
        if (size := _size(path)) != (width, height):
            raise InputError(
                f"The footage has mixed sizes: {path} is {size[0]}x{size[1]}, but {frames[0].name} is {width}x{height}."
            )
    return width, height


def read_frame(path: Path) -> np.ndarray:
    """RGBA of (height, width, 4), top row first: premultiplied linear floats from an EXR, or straight sRGB bytes."""
    try:
        if path.suffix.lower() == ".exr":
            return read_exr(path)
        with _opened(path) as image:
            if image.mode.startswith("I"):  # Pillow would clip deep greys, not scale them.
                return np.array(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
            return np.array(image.convert("RGBA"))
    except _READ_ERRORS as error:
        raise _unreadable(path, error) from None
