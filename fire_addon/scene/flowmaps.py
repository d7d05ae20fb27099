"""Flowmap images: float, Non-Color and packed."""

import bpy
import numpy as np
from bpy.types import Image

from ..core.flow.encoding import as_pixels
from ..errors import InputError
from ..settings.flowmaps import LARGEST_FLOWMAP
from .access import present
from .images import read_pixels, size_of, write_pixels

_STAMP, _VERSION = "fire_flowmap", 1
_BYTE_NEUTRALS = 127, 128


def is_flowmap(image: Image | None) -> bool:
    return image is not None and bool(image.get(_STAMP))


def is_data(image: Image) -> bool:
    return bool(present(image.colorspace_settings).is_data)


def _new_image(name: str, pixels: np.ndarray) -> Image:
    height, width, _ = pixels.shape
    image = bpy.data.images.new(name, width, height, alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode, image[_STAMP] = "CHANNEL_PACKED", _VERSION
    write_pixels(image, pixels)
    image.pack()
    return image


def new_flowmap(name: str, flow: np.ndarray) -> Image:
    return _new_image(name, as_pixels(flow))


def blank_flowmap(name: str, width: int, height: int) -> Image:
    return new_flowmap(name, np.zeros((height, width), np.complex64))


def stored_values(image: Image) -> np.ndarray:
    """The RGBA numbers in an image's file, whatever colour space it was opened in."""
    if image.source not in ("FILE", "GENERATED") or image.type in ("RENDER_RESULT", "COMPOSITING", "MULTILAYER"):
        raise InputError(f"'{image.name}' is not a single still image, so it cannot be a flowmap.")
    if max(size_of(image)) > LARGEST_FLOWMAP:
        raise InputError(f"'{image.name}' is too large for a flowmap: the limit is {LARGEST_FLOWMAP} pixels a side.")
    pixels = read_pixels(image)
    if image.channels != 4:
        raise InputError(f"'{image.name}' has {image.channels} channels, and a flowmap needs RGBA.")
    if not image.is_float:
        # 8 bits cannot hold 0.5, and a picture would drift where it should be still.
        pixels[..., :2][np.isin(np.round(pixels[..., :2] * 255), _BYTE_NEUTRALS)] = 0.5
    elif present(image.colorspace_settings).name == "sRGB":
        linear = pixels[..., :3].clip(0)
        pixels[..., :3] = np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.nan_to_num(pixels, copy=False, nan=0.5, posinf=1, neginf=0)


def paintable(image: Image) -> Image:
    """The image itself if it is a sound flowmap of ours. Otherwise a copy that is, and the user's stays as it is."""
    if is_flowmap(image) and image.is_float and is_data(image) and not image.library:
        return image
    return _new_image(f"{image.name} Flow", stored_values(image))
