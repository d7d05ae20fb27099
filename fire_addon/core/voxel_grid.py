"""A named sparse grid, as volume files store it."""

import dataclasses

import numpy as np

COOLEST, HOTTEST = 0.55, 1.1  # the range of the grid `temperature`, as shares of the setting of that name


@dataclasses.dataclass(frozen=True)
class VoxelGrid:
    """Voxel (i, j, k) has its centre at `origin + voxel_size * (i, j, k)`, in metres with Z up. Zero is empty."""

    name: str
    voxel_size: float
    origin: tuple[float, float, float]
    leaves: np.ndarray  # int32 (count, 3): each leaf's first voxel, divided by 8
    values: np.ndarray  # float32 (count, 8, 8, 8) along x, y and z; vectors have a last axis of 3

    def scaled(self, factor: float) -> "VoxelGrid":
        return dataclasses.replace(self, values=self.values * np.float32(factor))

    def plus(self, other: "VoxelGrid") -> "VoxelGrid":
        """The sum with a grid of the same voxels."""
        leaves, slots = np.unique(np.concatenate([self.leaves, other.leaves]), axis=0, return_inverse=True)
        values, slots = np.zeros((len(leaves), *self.values.shape[1:]), np.float32), slots.ravel()
        values[slots[: len(self.leaves)]] = self.values
        values[slots[len(self.leaves) :]] += other.values
        return dataclasses.replace(self, leaves=leaves, values=values)
