"""Sparse grids to write, and the real OpenVDB library to read them back."""

import numpy as np
import pytest

from fire_addon.core.voxel_grid import VoxelGrid


def openvdb():
    pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries").utils.expose_bundled_modules()
    import openvdb

    return openvdb


def read_grids(path):
    return {grid.name: grid for grid in openvdb().readAll(str(path))[0]}


def as_array(grid):
    """A library grid's active box as an array, and the place of its first voxel in metres."""
    low, _ = grid.evalActiveVoxelBoundingBox()
    values = np.zeros((*grid.evalActiveVoxelDim(), *np.shape(grid.background)), np.float32)
    grid.copyToArray(values, low)
    return values, np.array(grid.transform.indexToWorld(low))


def sparse(name, dense, voxel_size=0.1, origin=(0.0, 0.0, 0.0), first_leaf=(0, 0, 0)):
    """A grid of a dense array whose sides are multiples of 8."""
    x, y, z = (side // 8 for side in dense.shape[:3])
    blocks = dense.reshape(x, 8, y, 8, z, 8, -1).transpose(0, 2, 4, 1, 3, 5, 6).reshape(-1, 8, 8, 8, *dense.shape[3:])
    leaves = np.indices((x, y, z)).reshape(3, -1).T + first_leaf
    return VoxelGrid(name, voxel_size, origin, leaves.astype(np.int32), blocks.astype(np.float32))
