"""Roughly what a frame of a simulation costs, from the sizes of its grids. `benchmarks.simulation` checks it."""

from typing import NamedTuple

MOST_PLUME_CELLS = 600_000
# Measured. Processor seconds for a cell in a substep, for a voxel in a step, and to store a voxel.
_CELL_SECONDS, _VOXEL_SECONDS, _STORING_SECONDS = 1.2e-7, 2e-8, 1e-8
_FLAME_BYTES, _SMOKE_BYTES, _CELL_BYTES = 1.6, 1.2, 1.0
_PLUME_VOLUME, _SMOKY_SHARE = 14.0, 0.08  # cubic flame heights for each that smoke rises; and of that, which holds any


class Effort(NamedTuple):
    seconds: float  # of processor time, to simulate
    storing_seconds: float
    bytes: float


def flame_effort(cells: float, voxels: float, steps: int, substeps: int) -> Effort:
    seconds = steps * (cells * substeps * _CELL_SECONDS + voxels * _VOXEL_SECONDS)
    return Effort(
        seconds, cells * _CELL_SECONDS / 2 + voxels * _STORING_SECONDS, voxels * _FLAME_BYTES + cells * _CELL_BYTES
    )


def plume_effort(cells_per_flame: float, smoke_height: float, refine: int, steps: int) -> Effort:
    cells = min(_PLUME_VOLUME * smoke_height * cells_per_flame**3, MOST_PLUME_CELLS)
    voxels = _SMOKY_SHARE * cells * refine**3
    seconds = steps * (cells * _CELL_SECONDS + voxels * _VOXEL_SECONDS)
    return Effort(seconds, voxels * _STORING_SECONDS, voxels * _SMOKE_BYTES + cells * _CELL_BYTES)
