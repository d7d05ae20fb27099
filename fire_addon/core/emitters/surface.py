"""Fuel from points on surfaces, which may move and deform."""

import dataclasses
from collections.abc import Callable

import numpy as np

from ..fluid.inputs import FUEL, PLACE, RADIUS, VELOCITY, Emitter, new_parcels

FULL_RATE = 500.0  # kW/m2: about a wood crib or a pool of spirit, which give a fuel of 1
_LIFTED = 0.6  # of a ball's radius. Fuel within a voxel or two of a wall would burn off in one step


@dataclasses.dataclass(frozen=True)
class SurfacePoints:
    """Arrays of (count, 3), and `rates` of (count,)."""

    places: np.ndarray
    normals: np.ndarray  # of length 1, toward the air
    velocities: np.ndarray  # of the surface, in m/s
    rates: np.ndarray  # heat given off, in kW/m2


class Surface(Emitter):
    """Each point feeds a ball of radius `thickness` before it. Points closer than that make one even layer."""

    def __init__(
        self, points: Callable[[float], SurfacePoints], thickness: float, outflow: float = 0, patchiness: float = 0.5
    ) -> None:
        """`points` is a function of time. `outflow` is the gas's speed along the normal at the full rate, in m/s."""
        self._points, self._thickness, self._outflow, self._patchiness = points, thickness, outflow, patchiness

    @property
    def patchiness(self) -> float:
        return self._patchiness

    def parcels(self, time: float, seconds: float) -> np.ndarray:
        points = self._points(time)
        burns = points.rates > 0
        richness, normals = np.sqrt(points.rates[burns] / FULL_RATE), points.normals[burns]
        parcels = new_parcels(len(richness))
        parcels[:, PLACE] = points.places[burns] + normals * (_LIFTED * self._thickness)
        parcels[:, VELOCITY] = points.velocities[burns] + normals * (self._outflow * richness[:, None])
        parcels[:, RADIUS], parcels[:, FUEL] = self._thickness, richness
        # A fast point would leave a row of beads, so it also feeds the way that it came.
        way = points.velocities[burns] * seconds
        beads = np.ceil(np.linalg.norm(way, axis=1) / self._thickness).astype(int).clip(1)
        behind = (np.arange(beads.sum()) - np.repeat(beads.cumsum() - beads, beads)) / np.repeat(beads, beads)
        parcels = np.repeat(parcels, beads, 0)
        parcels[:, PLACE] -= np.repeat(way, beads, 0) * behind[:, None]
        return parcels
