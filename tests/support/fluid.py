"""Small set-ups for the gas solver, and meshes to stand in them."""

import dataclasses

import numpy as np
from hypothesis import Phase, settings

from fire_addon.core.emitters.surface import Surface, SurfacePoints
from fire_addon.core.fluid.domain import Clock, Domain, interior
from fire_addon.core.fluid.gas import Gas
from fire_addon.core.fluid.meshes import Surfaces
from fire_addon.core.fluid.physics import Decay, EddyModel, GasModel, Physics, SootModel
from fire_addon.core.maths import Bounds

HOT = GasModel(lightness=3, cooling=1, confinement=2)
EDDIES = EddyModel(speed=0.15, size=0.2)
SMOKY = Physics(HOT, Decay(mixing=2, loss=1), EDDIES, SootModel(10, eddies=EDDIES))


def few(examples):
    """For a slow property, whose failures are not worth shrinking."""
    return settings(max_examples=examples, phases=[Phase.explicit, Phase.generate])


def domain(low=(-0.6, -0.6, 0), high=(0.6, 0.6, 1.2), cell=0.05, **changes):
    return dataclasses.replace(Domain.around(Bounds(low, high), cell), **{"refine": 3} | changes)


def clock(frames, **changes):
    return Clock(1 / 30, frames, **changes)


def gas_in(box, obstacles=(), forces=(), emitters=(), model=HOT):
    return Gas(box, clock(1), model, emitters, Surfaces(obstacles) if obstacles else None, forces)


def faces(gas):
    """The staggered velocity in metres a second: three arrays, each one longer along its own axis."""
    x, y, z = gas.domain.shape
    state = gas.state[:3, 2:, 2:, 2:] * (gas.domain.cell / gas.seconds)
    return state[0, : x + 1, :y, :z], state[1, :x, : y + 1, :z], state[2, :x, :y, : z + 1]


def outflow(gas):
    """The share of its volume that each cell loses in a substep, beyond what it is meant to."""
    spread = sum(np.diff(part, axis=axis) for axis, part in enumerate(faces(gas)))
    return spread * (gas.seconds / gas.domain.cell) - interior(gas.expansion)


def burner(centre=(0, 0, 0.1), radius=0.12, normal=(0, 0, 1), velocity=(0, 0, 0), rate=500.0, until=np.inf, **more):
    """A round patch of burning points."""
    across = np.linalg.svd([normal])[2][1:]
    grid = np.mgrid[-radius:radius:13j, -radius:radius:13j].reshape(2, -1).T
    places = centre + grid[np.hypot(*grid.T) <= radius] @ across

    def points(time):
        normals, velocities = (np.tile(np.asarray(one, float), (len(places), 1)) for one in (normal, velocity))
        return SurfacePoints(
            places + velocities * time, normals, velocities, np.full(len(places), rate * (time < until))
        )

    return Surface(points, 0.05, **more)


def voxels(field):
    """The places (count, 3) and values of the voxels that hold something."""
    dense = field.dense()
    return np.add(field.lattice.corner, (np.argwhere(dense) + 0.5) * field.lattice.voxel), dense[dense != 0]


def amount(field):
    return field.values().sum(dtype=float) * field.lattice.voxel**3


def quad(centre, first, second):
    corners = np.array(centre) + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ np.array([first, second], float)
    return corners[[[0, 1, 2], [0, 2, 3]]]


def box(centre, half, turn=np.eye(3)):  # noqa: B008
    """Closed, with its normals outward."""
    axes = turn.T * np.broadcast_to(half, 3)[:, None]
    return np.concatenate(
        [quad(centre + side * axes[c], side * axes[c - 2], axes[c - 1]) for c in range(3) for side in (1, -1)]
    )


def sphere(centre, radius):
    triangles = box(np.zeros(3), 1)
    for _ in range(4):
        middles = (triangles + np.roll(triangles, -1, 1)) / 2
        triangles = np.concatenate([middles, *np.stack([triangles, middles, np.roll(middles, 1, 1)], 2).swapaxes(0, 1)])
    return centre + radius * triangles / np.linalg.norm(triangles, axis=2, keepdims=True)
