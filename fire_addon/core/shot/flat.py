"""Layers, composited into pictures of the camera's frame."""

import numpy as np

from ..jit import lean_kernel
from ..threads import across_threads
from .raster import Raster
from .solids import reaches


@lean_kernel
def _add(
    part: int, parts: int, pixels: np.ndarray, within: np.ndarray, depths: np.ndarray, depth: float,
    through: np.ndarray, dims: bool, out: np.ndarray,
) -> None:  # fmt: skip
    height, width = pixels.shape[:2]
    for row in range(part, out.shape[0], parts):
        y = within[1] + row * within[2]
        if not -0.5 <= y <= height - 0.5:
            continue
        top, v = int(max(y, 0)), np.float32(max(y, 0) % 1)
        above, below = pixels[top], pixels[min(top + 1, height - 1)]
        for column in range(out.shape[1]):
            x = within[0] + column * within[2]
            if not -0.5 <= x <= width - 0.5:
                continue
            left, seen, value = int(max(x, 0)), 0, np.float32(0)
            right, u = min(left + 1, width - 1), np.float32(max(x, 0) - left)
            for sample in range(len(depths)):
                seen += depths[sample, row, column] >= depth
            weight = through[row, column] * np.float32(seen / len(depths))
            for channel in range(4):
                upper = above[left, channel] + (above[right, channel] - above[left, channel]) * u
                lower = below[left, channel] + (below[right, channel] - below[left, channel]) * u
                value = upper + (lower - upper) * v
                out[row, column, channel] += value * weight
            if dims:
                through[row, column] *= np.float32(1) - value


class Flat:
    """Takes layers from front to back. Solids hide those behind them, as they will in the scene."""

    def __init__(self, raster: Raster, solids: np.ndarray, near: float, far: float, count: int) -> None:
        self._raster, self._near, self._far = raster, near, far
        self._depths = reaches(raster, solids, near, far, is_smooth=count > 1)
        self._through = np.ones((raster.height, raster.width), np.float32)
        self.pictures = np.zeros((count, raster.height, raster.width, 4), np.float32)

    def add(self, raster: Raster, front: float, *parts: np.ndarray) -> None:
        """One part for each picture. The last is the whole layer."""
        within, share = self._raster.within(raster), float((front - self._near) / (self._far - self._near))
        for index, (pixels, out) in enumerate(zip(parts, self.pictures, strict=True)):
            if len(pixels):
                across_threads(_add, pixels, within, self._depths, share, self._through, index == len(parts) - 1, out)
