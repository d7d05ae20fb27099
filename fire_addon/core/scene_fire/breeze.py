"""The air round the fire: the scene's force fields, and a draught that sways flames and lets smoke wander."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from .clock import GasClock
from .forces import air_velocity
from .paths import Paths
from .plan import FirePlan

_SWAY = 0.035  # flame heights a life
_FRAMES_KEPT = 12
_PERIODS = np.array([0.37, 0.61, 1.1, 2.3, 4.7])  # seconds, for a flame of 1 m. A room's draughts ignore a smaller one.


class Breeze:
    def __init__(self, plan: FirePlan, paths: Paths, clock: GasClock) -> None:
        self._plan, self._clock = plan, clock
        self._fields = functools.lru_cache(_FRAMES_KEPT)(lambda frame: paths.instant(frame).fields)
        self._phases = np.random.default_rng([plan.settings.seed, 3]).random((2, len(_PERIODS)))
        self._periods = _PERIODS * math.sqrt(max(plan.flame_height, 0.5))
        sway = _SWAY * min(plan.settings.turbulence, 1)
        self._amplitudes = sway * plan.flame_height / plan.life * np.sqrt(2 * _PERIODS / _PERIODS.sum())

    def read_ahead(self, frame: int) -> None:
        """The gases ask later, when the scenery would have to read the frame again."""
        self._fields(frame - 1)
        self._fields(frame)

    def __call__(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, frame: int) -> Sequence[np.ndarray | float]:
        seconds, fields = float(self._clock.at(frame)) * self._plan.frame_seconds, self._fields(frame)
        along, across = (np.sin(2 * np.pi * (seconds / self._periods + self._phases)) * self._amplitudes).sum(1)
        u, v, w = air_velocity(fields, x, y, z, seconds) if fields else (0.0, 0.0, 0.0)
        return u + along, v + across, w
