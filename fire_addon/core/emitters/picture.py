"""A shape that burns: an image, a line of text or an object's silhouette, standing upright."""

import dataclasses

import numpy as np

from ..image.masks import place_mask
from .beds import Bed
from .character import Character

_RICHNESS = 0.62


class Picture(Bed):
    @property
    def character(self) -> Character:
        return dataclasses.replace(super().character, eddy_gain=1.3, eddies_at_source=1, bed_expansion=1, burning=0.8)

    @property
    def _picture(self) -> np.ndarray:
        assert self.mask is not None
        return self.mask

    @property
    def height(self) -> float:
        return float(self.settings.size * self._picture.shape[0] / max(self._picture.shape))

    @property
    def depth(self) -> float:
        return 0.2 * self.settings.flame_height

    def bed(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        depth = _RICHNESS * np.clip(1.5 - 1.5 * (y / max(0.5 * self.depth, thinnest)) ** 2, 0, 1).astype(np.float32)
        return place_mask(self._picture, z, x, self.settings.size, 0).T[:, None] * depth[:, None]

    def _spark_places(self, random: np.random.Generator, count: int) -> np.ndarray:
        rows, columns = np.nonzero(self._picture[::-1] >= 0.5 * self._picture.max())
        picks, pixel = random.integers(len(rows), size=count), self.settings.size / max(self._picture.shape)
        return np.stack([columns[picks] - 0.5 * self._picture.shape[1], np.zeros(count), rows[picks]]) * pixel
