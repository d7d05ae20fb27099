"""What an emitter's bed does to the gas, and the gas to the bed."""

import math

import numpy as np

from .domain import Domain, interior
from .inputs import Emitter
from .physics import BedModel

_THINNEST = 1.2  # cells
_MOST_FLARE = 0.75


class HotBed:
    """It gives hot gas at a fixed rate, so heat builds up over it until a puff carries that off."""

    def __init__(self, emitter: Emitter, domain: Domain, model: BedModel) -> None:
        self._emitter, self._model, (x, y, z) = emitter, model, domain.axes()
        shape = emitter.hot_bed(x, y, z, _THINNEST * domain.cell)
        self._cells = tuple(slice(used.min(), used.max() + 1) if len(used) else slice(0) for used in shape.nonzero())
        self._shape, self._x, self._y = shape[self._cells].astype(np.float32), x[self._cells[0]], y[self._cells[1]]
        self._supply, self._usual_flames = self._shape, 0.0
        self._seen = np.clip(1 - np.abs(2 * z / model.view_height - 1), 0, 1) if model.view_height else 0 * z

    def open(self, time: float) -> None:
        if self._shape.size:
            self._supply = self._shape * self._emitter.heat_supply(self._x, self._y, time)[:, :, None]

    def feed(self, heat: np.ndarray, expansion: np.ndarray, seconds: float) -> None:
        """Both are fields with ghosts."""
        heated, swelling = interior(heat)[self._cells], interior(expansion)[self._cells]
        heated -= np.expm1(self._supply * np.float32(-self._model.heating * seconds)) * (1 - heated)
        np.maximum(swelling, self._supply * np.float32(self._model.expansion * seconds), out=swelling)

    def flare(self, heat: np.ndarray, seconds: float) -> float:
        """How many times its usual fuel the bed gives: the flames just above it shine on it, and drive the fuel out."""
        flames = float((interior(heat)[self._cells[:2]].sum((0, 1)) * self._seen).sum())
        self._usual_flames += (flames - self._usual_flames) * -math.expm1(-seconds / self._model.soak_seconds)
        excess = flames / self._usual_flames - 1 if self._usual_flames else 0
        return 1 + _MOST_FLARE * math.tanh(self._model.feedback * excess / _MOST_FLARE)
