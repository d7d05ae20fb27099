"""Burning scenes as plain arrays."""

import numpy as np

from fire_addon.core.scene_fire.model import Instant, MeshBurn, SceneMesh, Scenery
from fire_addon.core.scene_fire.plan import plan_fire
from fire_addon.core.scene_fire.simulate import simulate_scene
from fire_addon.settings.simulation import SimulationSettings


def sheet(middle, along, across, cuts=1):
    """Positions and triangles. It faces along the cross product of its sides."""
    u, v = np.meshgrid(*[np.linspace(-0.5, 0.5, cuts + 1)] * 2, indexing="ij")
    positions = np.array(middle) + u.reshape(-1, 1) * along + v.reshape(-1, 1) * across
    first = (np.arange(cuts)[:, None] * (cuts + 1) + np.arange(cuts)).reshape(-1, 1)
    return positions, np.concatenate([first + [0, cuts + 1, cuts + 2], first + [0, cuts + 2, 1]])


def joined(parts):
    starts = np.cumsum([0, *(len(positions) for positions, _ in parts)])
    triangles = [triangles + start for (_, triangles), start in zip(parts, starts, strict=False)]
    return np.concatenate([positions for positions, _ in parts]), np.concatenate(triangles)


def box(middle, size, cuts=1):
    edges = np.diag(np.array(size, float))
    return joined(
        [
            sheet(middle + side * edges[axis] / 2, side * edges[axis - 2], edges[axis - 1], cuts)
            for axis in range(3)
            for side in (-1, 1)
        ]
    )


def solid(shape, **more):
    return SceneMesh("Solid", shape[0].astype(np.float32), shape[1].astype(np.int32), **more)


def burning(shape, ignition=-1000.0, frames=6000.0, **material):
    """By default it is at its fiercest throughout."""
    ignition = np.broadcast_to(ignition, len(shape[0])).astype(np.float32)
    return solid(shape, burn=MeshBurn(ignition, ignition + frames, np.ones_like(ignition), **material))


def floor():
    return solid(sheet((0, 0, 0), (400, 0, 0), (0, 400, 0)))


def scenery_of(meshes, move=lambda index, frame: (0, 0, 0), fields=lambda frame: ()):
    def instant(frame):
        poses = np.tile(np.eye(4), (len(meshes), 1, 1))
        poses[:, :3, 3] = [move(index, frame) for index in range(len(meshes))]
        return Instant(poses, np.ones(len(meshes), bool), fields=fields(frame))

    return Scenery(meshes, range(-200, 1000), 1 / 24, instant)


def simulated(scenery, frames, **settings):
    return list(simulate_scene(scenery, plan_fire(scenery, frames, SimulationSettings(**settings))))


def voxels(frame, name):
    """The (count, 3) places of a grid's voxels that hold something, and their values."""
    grid = next((grid for grid in frame.grids if grid.name == name), None)
    if grid is None:
        return np.empty((0, 3)), np.empty(0)
    leaf, *within = np.nonzero(grid.values if grid.values.ndim == 4 else grid.values.any(4))
    return (8 * grid.leaves[leaf] + np.transpose(within)) * grid.voxel_size + grid.origin, grid.values[leaf, *within]
