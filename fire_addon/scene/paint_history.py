"""Undo and saving for painted flowmaps.

Blender's undo restores an image's properties but not its pixels. So each stroke leaves a token on the image and a
snapshot here, and after an undo the image gets the snapshot that its token names.
"""

import dataclasses
import uuid
from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Image

from ..core.flow.encoding import red_green
from .access import present
from .images import read_pixels, set_pixels, size_of, write_pixels

_TOKEN = "fire_stroke"
_BAND = 16  # rows. Snapshots share the bands that a stroke left alone.
_MOST_BYTES = 512 << 20


@dataclasses.dataclass
class _History:
    shown: str
    snapshots: dict[str, list[np.ndarray]] = dataclasses.field(default_factory=dict)

    def size(self) -> int:
        return sum({id(band): band.nbytes for bands in self.snapshots.values() for band in bands}.values())

    def keep(self, token: str, pixels: np.ndarray) -> None:
        colours, earlier = red_green(pixels), self.snapshots.get(self.shown, [])
        bands = []
        for index, band in enumerate(np.split(colours, range(_BAND, len(colours), _BAND))):
            is_same = index < len(earlier) and np.array_equal(band, earlier[index])
            bands.append(earlier[index] if is_same else band.copy())
        self.snapshots.pop(token, None)
        self.snapshots[token], self.shown = bands, token
        maximum = present(bpy.context.preferences).edit.undo_steps + 2
        while len(self.snapshots) > 2 and (len(self.snapshots) > maximum or self.size() > _MOST_BYTES):
            del self.snapshots[next(iter(self.snapshots))]


_histories: dict[int, _History] = {}  # by the image's session_uid


def _painted() -> Iterator[tuple[Image, _History]]:
    for image in bpy.data.images if _histories else ():
        if image.session_uid in _histories:
            yield image, _histories[image.session_uid]


def before_stroke(image: Image, pixels: np.ndarray) -> None:
    token = image.get(_TOKEN, "")
    _histories.setdefault(image.session_uid, _History(token)).keep(token, pixels)


def after_stroke(image: Image, pixels: np.ndarray) -> None:
    image[_TOKEN] = uuid.uuid4().hex
    image.use_fake_user = True  # A painting is kept even while no material uses it.
    _histories[image.session_uid].keep(image[_TOKEN], pixels)


def token_of(image: Image) -> str:
    return str(image.get(_TOKEN, ""))


def follow_undo() -> None:
    for image, history in _painted():
        token = token_of(image)
        if token != history.shown and token in history.snapshots:
            colours = np.concatenate(history.snapshots[token])
            if colours.shape == size_of(image)[::-1]:
                pixels = read_pixels(image)
                red_green(pixels)[:] = colours
                write_pixels(image, pixels)
            history.shown = token


def pack_paintings() -> None:
    """Put what has been painted into the .blend. An undo may have brought back an older packed file."""
    for image, _ in _painted():
        if image.has_data:
            set_pixels(image, read_pixels(image))  # Only an image marked as changed packs its pixels.
            image.pack()


def forget() -> None:
    _histories.clear()
