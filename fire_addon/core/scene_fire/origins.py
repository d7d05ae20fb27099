"""Which materials the gas in a place has come from, and so how much smoke it makes, and of what colour."""

import numpy as np

from .model import Scenery

_TRACE = 1e-5  # of the mean material, which counts where no other gas has come


class Origins:
    """Carried channels: how much gas has come from the sources, times their smoke, and times that smoke's colour."""

    def __init__(self, scenery: Scenery) -> None:
        self._table = np.zeros((len(scenery.meshes), 5), np.float32)
        for row, mesh in zip(self._table, scenery.meshes, strict=True):
            if mesh.burn and mesh.burn.flame_size:
                smoke = mesh.burn.smoke / 4  # Carried values stay below 2.
                row[:] = 1, smoke, *np.multiply(mesh.burn.smoke_colour, smoke)
        kinds = np.unique(self._table[self._table[:, 0] > 0], axis=0)
        self.channels, self._mean = 5 * (len(kinds) > 1), kinds.mean(0)
        self.has_smoke = bool(self._mean[1] > 0)

    def stamp(self, carried: np.ndarray, cells: np.ndarray, meshes: np.ndarray) -> None:
        """`cells` are flat indices into a channel."""
        for channel, values in zip(carried, self._table.T, strict=False):
            channel.ravel()[cells] = values[meshes]

    def _mean_of(self, carried: np.ndarray, channel: int, over: int) -> np.ndarray:
        if not self.channels:
            return np.full(carried.shape[1:], self._mean[channel] / self._mean[over])
        trace = _TRACE * self._mean
        return np.asarray((carried[channel] + trace[channel]) / (carried[over] + trace[over]))

    def smoke(self, carried: np.ndarray) -> np.ndarray:
        """The setting Smoke, from (channels, ...)."""
        return np.asarray(4 * np.minimum(self._mean_of(carried, 1, 0), self._table[:, 1].max()))

    def colours(self, carried: np.ndarray) -> np.ndarray:
        """(3, ...), from (channels, ...)."""
        return np.stack([self._mean_of(carried, channel, 1) for channel in (2, 3, 4)]).clip(1e-3, 1)
