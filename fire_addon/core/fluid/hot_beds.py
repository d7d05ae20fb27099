"""What an emitter's bed does to the gas, and the gas to its burning."""

import math

import numpy as np

from .domain import Domain, interior
from .inputs import Emitter
from .physics import BedModel

_THINNEST = 1.2  # cells


class HotBed:
    """It gives hot gas at a fixed rate, so heat builds up over it until a puff carries that off."""

    def __init__(self, emitter: Emitter, domain: Domain, model: BedModel) -> None:
        self._emitter, self._model, (x, y, z) = emitter, model, domain.axes()
        shape = emitter.hot_bed(x, y, z, _THINNEST * domain.cell)
        self._cells = tuple(slice(used.min(), used.max() + 1) if len(used) else slice(0) for used in shape.nonzero())
        self._shape, self._x, self._y = shape[self._cells].astype(np.float32), x[self._cells[0]], y[self._cells[1]]
        self.supply, self._usual_puff = self._shape, 0.0
        self._counted = np.clip(1 - np.abs(2 * z / model.puff_height - 1), 0, 1) if model.puff_height else 0 * z

    def supply_at(self, time: float) -> np.ndarray:
        if not self._shape.size:
            return self._shape
        return np.asarray(self._shape * self._emitter.heat_supply(self._x, self._y, time)[:, :, None])

    def feed(self, heat: np.ndarray, expansion: np.ndarray, seconds: float) -> None:
        """Both are fields with ghosts."""
        heated, swelling = interior(heat)[self._cells], interior(expansion)[self._cells]
        heated -= np.expm1(self.supply * np.float32(-self._model.heating * seconds)) * (1 - heated)
        np.maximum(swelling, self.supply * np.float32(self._model.expansion * seconds), out=swelling)

    def air(self, heat: np.ndarray, seconds: float) -> float:
        """How many times its usual air the fire gets: less while a puff swells over the bed, more as it pinches off."""
        puff = float((interior(heat)[self._cells[:2]].sum((0, 1)) * self._counted).sum())
        self._usual_puff += (puff - self._usual_puff) * -math.expm1(-seconds / self._model.usual_seconds)
        excess = puff / self._usual_puff - 1 if self._usual_puff else 0
        return 1 - math.tanh(self._model.starving * excess)
