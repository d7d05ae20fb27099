"""What a scene's simulation is given and what it yields. Metres, with Z up; times are the frames that files bear."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

import numpy as np

from ..maths import Vector
from ..voxel_grid import VoxelGrid

WARM_UP_SECONDS = 3.0  # A simulation starts up to this long before its first frame, or it would open on a mushroom.

# The grids of a frame. All share the origin of their voxels' corners.
FLAME, BLUE = "flame", "blue"  # light for each metre
TEMPERATURE = "temperature"  # kelvin
DENSITY = "density"  # the smoke's extinction for each metre
VELOCITY = "vel"  # m/s of the flames and the smoke, on coarse voxels
EMBERS = "embers"  # light for each metre
SMOKE_COLOUR = "smoke_colour"  # the smoke's linear albedo, on coarse voxels that reach beyond all smoke
# `flame` is `sheet_light` of the fuel, times the luminosity. A march of these two is crisper than a voxel.
FUEL, LUMINOSITY, BLUE_LUMINOSITY = "fuel", "luminosity", "blue_luminosity"
BODY = 0.05  # the `body` of that `sheet_light`

# The columns of an ember. Its light is in the unit of a ray's sum of `flame`, over a disc of its radius.
EMBER_PLACE, EMBER_VELOCITY, EMBER_RADIUS, EMBER_LIGHT = slice(0, 3), slice(3, 6), 6, 7
# The columns of a glow: the flames in one block of space. Its light is `flame` summed over that volume, in m2.
GLOW_PLACE, GLOW_RADIUS, GLOW_LIGHT, GLOW_KELVIN = slice(0, 3), 3, 4, 5
WATTS_PER_GLOW = 36.0  # of a Blender lamp that stands in for a glow's light


@dataclasses.dataclass(frozen=True)
class MeshBurn:
    """A solved burn and its material. Arrays are of (vertices,), and `NEVER` stands for never."""

    ignition: np.ndarray
    burnout: np.ndarray
    spent: np.ndarray  # the share of the fuel that is gone by burn-out
    offset: np.ndarray | None = None  # (vertices, 3), before the pose: the burn's deformation at an amount of 1
    deformation_min: float = 0
    deformation_max: float = 0
    burn_away: float = 0
    flame_size: float = 1
    smoke: float = 0.4
    smoke_colour: Vector = (0.26, 0.25, 0.25)  # linear
    embers: float = 0.6
    hole_margin: float = 0  # Triangles go once the fuel is this far from where holes open on average.


@dataclasses.dataclass(frozen=True)
class SceneMesh:
    name: str
    positions: np.ndarray  # float32 (vertices, 3), before the pose
    triangles: np.ndarray  # int32 (count, 3)
    is_solid: bool = True  # in a simulation it stops the gas, and in a shot it hides what lies behind it
    burn: MeshBurn | None = None


@dataclasses.dataclass(frozen=True)
class ForceField:
    """One of Blender's force fields, in the words of its `FieldSettings`. Distances are in Blender's units."""

    kind: Literal["WIND", "TURBULENCE", "VORTEX"]
    matrix: np.ndarray  # (4, 4), into the world in metres
    strength: float
    unit: float = 1  # the metres in one of Blender's units
    shape: str = "POINT"
    falloff_type: str = "SPHERE"
    z_direction: str = "BOTH"
    falloff_power: float = 0
    distance_min: float = 0
    distance_max: float | None = None
    radial_falloff: float = 0
    radial_min: float = 0
    radial_max: float | None = None
    size: float = 0  # of turbulence
    use_global_coords: bool = False
    noise: float = 0  # gusts
    seed: int = 0


@dataclasses.dataclass(frozen=True)
class Instant:
    """The scene at one frame. Keys are indices of meshes."""

    poses: np.ndarray  # (meshes, 4, 4): into the world, in metres
    present: np.ndarray  # bool (meshes,): false while it is hidden
    shapes: Mapping[int, np.ndarray] = dataclasses.field(default_factory=dict)  # in place of `positions`
    triangles: Mapping[int, np.ndarray] = dataclasses.field(default_factory=dict)  # of an unburnt mesh that is remade
    fields: Sequence[ForceField] = ()


@dataclasses.dataclass(frozen=True)
class Scenery:
    """Instants are asked for one by one, so that a long shot needs no more memory than a short one."""

    meshes: Sequence[SceneMesh]
    frames: range  # that have an instant. Before and after them, the scene stands still
    frame_seconds: float
    instant: Callable[[int], Instant]

    def at(self, frame: int) -> Instant:
        return self.instant(min(max(frame, self.frames[0]), self.frames[-1]))


State = dict[str, np.ndarray]


@dataclasses.dataclass(frozen=True)
class FireFrame:
    """A grid that would be empty may be absent, except `flame`."""

    frame: int
    grids: tuple[VoxelGrid, ...]
    embers: np.ndarray  # float32 (count, 8)
    glows: np.ndarray  # float32 (count, 6): a few hundred at most
    state: State | None = None  # from which the simulation can go on, to the same frames as if it had never stopped
