"""Pictures of a volume, from any direction."""

import dataclasses

import numpy as np

from ..fluid.domain import Domain
from ..fluid.simulate import VolumeFrame
from ..image.layers import LightLayers
from ..sparse import SparseField
from ..threads import across_threads
from . import march
from .shadows import shadow_depth
from .shear import Shear
from .shutter import Shutter
from .view import OrthographicView

_LIGHT = 0.72, 1.0, -1.0  # the way that smoke's light shines: to the viewer's right, away from them, and down
_SHADOW_DENSITY = 0.75  # Light that scatters on through the smoke makes its shadows thinner than it is.


@dataclasses.dataclass(frozen=True)
class Optics:
    body: float = 0  # light from inside the flame, as a share of its sheet's
    extinction: float = 0  # per metre, in a soot of 1
    shutter: float = 0  # seconds


@dataclasses.dataclass(frozen=True)
class Luminosity:
    """Light per metre of sheet, on the cells, as (x, y, z)."""

    yellow: np.ndarray
    blue: np.ndarray | None = None


class Renderer:
    def __init__(self, domain: Domain, view: OrthographicView, optics: Optics) -> None:
        self._view, self._optics, self._shear = view, optics, Shear.plan(view, domain.fuel_lattice)
        self._cells, shear = domain.lattice(1), self._shear
        fuel, smooth = shear.slicing(domain.fuel_lattice, 1), shear.slicing(self._cells, 4 if domain.refine > 3 else 2)
        soot = shear.slicing(domain.soot_lattice, domain.soot_coarsening) if optics.extinction else fuel
        self._slicings, self._nothing = (fuel, smooth, smooth, soot, soot), SparseField.empty(self._cells)
        extinction = optics.extinction * abs(shear.step) * domain.soot_coarsening
        self._march = march.March(shear.axes, shear.step < 0, domain.wraps, float(optics.body), float(extinction))
        self._shutter = Shutter(view, optics.shutter) if optics.shutter else None
        right = view.axes[0]
        self._light = np.array([right, [-right[1], right[0], 0], [0, 0, 1]]).T @ _LIGHT

    def render(self, frame: VolumeFrame, luminosity: Luminosity) -> LightLayers:
        shear, optics, soot = self._shear, self._optics, frame.soot if self._optics.extinction else None
        yellow, blue = (
            None if cells is None else SparseField.from_dense(self._cells, cells * np.float32(abs(shear.step)))
            for cells in (luminosity.yellow, luminosity.blue)
        )
        shadow = shadow_depth(soot, self._light, _SHADOW_DENSITY * optics.extinction) if soot else None
        given = (field or self._nothing for field in (frame.fuel, yellow, blue, soot, shadow))
        fields = tuple(
            march.Field(field.table, field.pool, how) for field, how in zip(given, self._slicings, strict=True)
        )
        out = np.zeros((4 if soot else 2 if blue else 1, len(shear.rows), len(shear.columns)), np.float32)
        across_threads(march.march_tiles, fields, self._march, out, parts_each=4, share=0.5, scratch=march.new_scratch)
        glow = LightLayers(out[march.GLOW], out[march.BLUE_GLOW] if blue else None).map(shear.unshear)
        if self._shutter:
            glow = self._shutter.streaked(glow, frame)
        if not soot:
            return glow
        return LightLayers(glow.heat, glow.blue, shear.unshear(out[march.COVER]), shear.unshear(out[march.SHADE]))
