"""How brightly the flames' sheet shines from place to place, and how much of that is blue."""

import numpy as np

from ..fluid.domain import interior
from ..maths import aligned_empty, smoothstep
from ..render.renderer import Luminosity
from ..slabwise import slabwise
from ..sparse import BRICK
from .boxes import BLOCK
from .cell_kernels import blurred, enlarged
from .fine_fields import FineBox
from .gases import FlameBox
from .plan import FirePlan

_LUMINOSITY = 1.08  # for each flame height of sheet
# Soot shines far more in hot gas. Near a source the sheet is thin, so it needs more light to show as much as a tip's.
_IN_COLD_GAS, _PER_HEAT_SQUARED, _IN_OLD_FUEL, _PER_FRESHNESS = 0.4, 1.6, 0.5, 2.5
# Flames absorb each other's light, so a deep fire is little brighter than a lone tongue.
_LONE, _ABSORBING, _DEPTH = 0.025, 0.8, 0.16  # the light round a lone tongue; an exponent; and flame heights
_SIZE_POWER = 0.25  # Large flames are thick with soot, and brighter for it.
_CALM_GAIN, _BLUE, _YOUNG = 1.3, 0.22, (0.25, 0.7)


def _light_around(item: FineBox, sheets: np.ndarray, shining: np.ndarray, plan: FirePlan) -> np.ndarray:
    """The mean light within some distance of each block, with one more on each side."""
    bricks, blocks = item.field.live(), np.zeros(np.floor_divide(item.box.shape, BLOCK), np.float32)
    cells = (bricks * BRICK + BRICK // 2) // plan.refine
    light = sheets * shining[*cells.T]
    np.add.at(blocks, tuple((cells // BLOCK).T), light * np.float32((BRICK / BLOCK / plan.refine) ** 3))
    return blurred(blocks, _DEPTH * plan.flame_height / plan.cell / BLOCK)


def _shine(out: np.ndarray, heat: np.ndarray, fresh: np.ndarray) -> None:
    """In place, since fresh memory would cost more than the sums."""
    np.square(np.minimum(heat, 1, out=out), out=out)
    out *= np.float32(_PER_HEAT_SQUARED)
    out += np.float32(_IN_COLD_GAS)
    by_age = np.minimum(fresh, 1, out=aligned_empty(out.shape))
    by_age *= np.float32(_PER_FRESHNESS)
    by_age += np.float32(_IN_OLD_FUEL)
    out *= by_age


def luminosity_of(item: FineBox, sheets: np.ndarray, flame: FlameBox, plan: FirePlan) -> Luminosity:
    """`sheets` is the mean light of the sheet in each live brick."""
    calm, gains = plan.calmness, item.domain.field()
    slabwise(_shine, shining := aligned_empty(flame.heat.shape), flame.heat, flame.fresh, nanoseconds=1.5)
    around = _light_around(item, sheets, shining, plan) + np.float32(_LONE)
    gain = np.float32(
        _LUMINOSITY * (1 + _CALM_GAIN * calm) / plan.flame_height * max(plan.flame_height, 1) ** _SIZE_POWER
    )
    enlarged(np.ascontiguousarray(gain * around ** np.float32(-_ABSORBING)), BLOCK, gains)
    if not calm:
        return Luminosity(np.multiply(shining, interior(gains), out=shining))
    # Soot takes a while to form, which shows only in a small flame.
    young = smoothstep(*_YOUNG, flame.youth[0]) * np.float32(calm)
    return Luminosity(shining * interior(gains) * (1 - young) ** 2, young**2 * interior(gains) * np.float32(_BLUE))
