"""Images to arrays and back."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Image

from ..errors import InputError


def size_of(image: Image) -> tuple[int, int]:
    """Width and height in pixels. Both are 0 if the file is missing."""
    return cast(tuple[int, int], tuple(cast(Iterable[int], image.size)))


def set_pixels(image: Image, pixels: np.ndarray) -> None:
    image.pixels.foreach_set(pixels.ravel())  # type: ignore[arg-type]


def load_packed(path: Path) -> Image:
    """A new image that lives inside the .blend, so that moving the project cannot break it."""
    if not path.is_file():
        raise InputError(f"There is no image at {path}.")
    try:
        image = bpy.data.images.load(str(path))
    except RuntimeError:
        raise InputError(f"{path}: Blender cannot read this file.") from None
    if not min(size_of(image)) or image.source != "FILE":
        bpy.data.images.remove(image)
        raise InputError(f"{path}: this is not a still image that Blender can read.")
    image.pack()
    return image


def read_pixels(image: Image) -> np.ndarray:
    """Floats of shape (height, width, channels), bottom row first."""
    width, height = size_of(image)
    if not width * height:
        raise InputError(f"The image '{image.name}' has no pixels. Its file may be missing.")
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def write_pixels(image: Image, pixels: np.ndarray) -> None:
    """Replace an image's pixels, and let every editor and render engine know."""
    set_pixels(image, pixels)
    image.update()
    image.update_tag()
