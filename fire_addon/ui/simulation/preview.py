"""The latest frame of a running job, as an icon."""

import contextlib

import bpy.utils.previews
import numpy as np

from ...files.simulation import names
from .state import Contents


def _square(pixels: np.ndarray) -> np.ndarray:
    """An icon is square, so it shows the part round the flames."""
    side, light = min(pixels.shape[:2]), (pixels[..., 0] / 255) ** 4 + 1e-9
    middle = np.average(np.indices(light.shape).reshape(2, -1), axis=1, weights=light.ravel())
    top, left = np.clip(middle - side / 2, 0, np.subtract(light.shape, side)).astype(int)
    return pixels[top : top + side, left : left + side]


class Preview:
    def __init__(self) -> None:
        self._icons: bpy.utils.previews.ImagePreviewCollection | None = None
        self._contents, self._icon = Contents(), 0

    def icon(self, contents: Contents) -> int:
        """0 while there is no picture. Blender's own loader would leave a thumbnail on disk for each frame."""
        if contents is not self._contents:
            self._contents, self._icon = contents, 0
            with contextlib.suppress(ImportError, OSError):
                self._icon = self._load(contents)
        return self._icon

    def _load(self, contents: Contents) -> int:
        from PIL import Image

        if not contents.newest:
            return 0
        with Image.open(contents.newest.path(names.PREVIEW)) as picture:
            pixels = np.ascontiguousarray(_square(np.asarray(picture.convert("RGBA")))[::-1])
        if self._icons is None:
            self._icons = bpy.utils.previews.new()
        self._icons.clear()  # Blender would go on drawing the pixels that an icon had.
        icon = self._icons.new("latest")
        icon.image_size = pixels.shape[1], pixels.shape[0]  # type: ignore[assignment]
        icon.image_pixels.foreach_set(pixels.view(np.int32).ravel())  # type: ignore[arg-type]
        return int(icon.icon_id)

    def close(self) -> None:
        if self._icons is not None:
            bpy.utils.previews.remove(self._icons)
        self._icons, self._contents, self._icon = None, Contents(), 0


PREVIEW = Preview()
