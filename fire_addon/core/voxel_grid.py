"""A named sparse grid, as volume files store it."""

import dataclasses

import numpy as np


@dataclasses.dataclass(frozen=True)
class VoxelGrid:
    """Voxel (i, j, k) has its centre at `origin + voxel_size * (i, j, k)`, in metres with Z up. Zero is empty."""

    name: str
    voxel_size: float
    origin: tuple[float, float, float]
    leaves: np.ndarray  # int32 (count, 3): each leaf's first voxel, divided by 8
    values: np.ndarray  # float32 (count, 8, 8, 8) along x, y and z; vectors have a last axis of 3
