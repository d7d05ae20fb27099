"""Where and when a simulation runs: a box of coarse cells with finer voxels in it, and a clock."""

import dataclasses
import functools
import math

import numpy as np

from ..lanes import WIDTH
from ..maths import Bounds, Vector, aligned_empty, vector
from ..slabwise import assign
from ..sparse import BRICK, Index, Lattice

GHOSTS = 2  # layers of cells around a coarse field. Along z there are more after them, to fill a vector.
EDDY_CELLS = 16  # the eddies repeat after this many cells


@dataclasses.dataclass(frozen=True)
class Domain:
    """The sides and the top are open air. The gas lives on cells, and depends on nothing finer."""

    corner: Vector  # metres
    shape: Index  # cells along x, y and z
    cell: float  # metres
    refine: float = 4  # fuel voxels along a cell: 2 or more, in halves
    soot_coarsening: int = 2  # fuel voxels along a soot voxel: 1 or 2
    ground: bool = True  # the bottom is a floor, and not open air
    wraps: bool = False  # what leaves at one end of x comes in at the other

    def __post_init__(self) -> None:
        if min(self.shape) < WIDTH or self.shape[2] % WIDTH:
            raise ValueError(f"A domain is at least {WIDTH} cells a side, and a multiple of that high")
        if self.refine < 2 or self.refine % 0.5 or self.soot_coarsening not in (1, 2):
            raise ValueError("A domain's refine is 2 or more, in halves, and its soot_coarsening is 1 or 2")
        if self.wraps and (self.shape[0] % EDDY_CELLS or self.refine % 1):
            raise ValueError(f"A domain that wraps is a multiple of {EDDY_CELLS} cells wide, with a whole refine")

    @classmethod
    def around(cls, bounds: Bounds, cell: float, ground: bool = True, wraps: bool = False) -> "Domain":
        """The smallest that holds `bounds`. If it wraps, the cells change size to fit its width."""
        if wraps:
            cell = bounds.size[0] / (EDDY_CELLS * max(1, round(bounds.size[0] / cell / EDDY_CELLS)))
        x, y, z = (max(WIDTH, math.ceil(side / cell - 1e-6)) for side in bounds.size)
        corner = vector([*(bounds.centre[:2] - 0.5 * cell * np.array([x, y])), bounds.low[2]])
        return cls(corner, (x, y, -(-z // WIDTH) * WIDTH), float(cell), ground=ground, wraps=wraps)

    @functools.cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.corner, vector(np.add(self.corner, np.multiply(self.shape, self.cell))))

    def lattice(self, per_cell: float) -> Lattice:
        x, y, z = (math.ceil(cells * per_cell / BRICK) for cells in self.shape)
        return Lattice(self.corner, self.cell / per_cell, (x, y, z), self.wraps)

    @property
    def fuel_lattice(self) -> Lattice:
        return self.lattice(self.refine)

    @property
    def soot_lattice(self) -> Lattice:
        return self.lattice(self.refine / self.soot_coarsening)

    def axes(self) -> list[np.ndarray]:
        """The cells' centres along x, y and z."""
        return [axis[:cells] for axis, cells in zip(self.lattice(1).axes(), self.shape, strict=True)]

    def field(self, *channels: int, value: float = 0) -> np.ndarray:
        """float32 of (*channels, x, y, z), with ghost layers."""
        x, y, z = self.shape
        return assign(aligned_empty((*channels, x + 2 * GHOSTS, y + 2 * GHOSTS, z + WIDTH), GHOSTS), value)


def interior(field: np.ndarray) -> np.ndarray:
    return field[..., GHOSTS:-GHOSTS, GHOSTS:-GHOSTS, GHOSTS : GHOSTS - WIDTH]


@dataclasses.dataclass(frozen=True)
class Clock:
    """Step n ends at `time(n)`. Frames are steps 0, `steps_per_frame` and so on; earlier steps are a warm-up."""

    frame_seconds: float
    frames: int
    steps_per_frame: int = 1
    gas_substeps: int = 2  # steps of the gas in one step of the fuel
    warm_up: int = 0  # steps
    period: int = 0  # steps after which time starts again; 0 is never
    time_lapse: float = 1  # above 1, a step simulates that many times less than passes. A steady flame looks the same

    @property
    def steps(self) -> range:
        return range(-self.warm_up, (self.frames - 1) * self.steps_per_frame + 1)

    @property
    def step_seconds(self) -> float:
        """What a step simulates."""
        return self.frame_seconds / self.steps_per_frame / self.time_lapse

    def phase(self, step: float) -> float:
        return step % self.period if self.period else step

    def time(self, step: int) -> float:
        return self.phase(step) * self.frame_seconds / self.steps_per_frame
