"""A burning object's surface as it is rendered, with the burn that is stored for it."""

import dataclasses
from typing import cast

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ...core.maths import vector
from ...core.scene_fire.model import MeshBurn, SceneMesh
from ...errors import InputError
from ...nodes.burn_surface import solved
from ...settings.materials import NEVER, MaterialSettings
from .. import compat
from ..access import mesh_of, present
from ..arrays import read_attribute, read_positions, read_triangles
from ..burning.burnable import fire_modifier
from ..burning.look import linear
from ..burning.parts import stored_burns
from ..burning.properties import object_fire
from ..burning.sampler import Sampler
from .surfaces import Surfaces

SOLVED_COLUMNS = "ignition", "burnout", "spent", "offset"
_RAGGED_HOLES = 0.3  # how much sooner than the average a hole may open, as a share of the fuel


@dataclasses.dataclass(frozen=True)
class BurningSurface:
    mesh: SceneMesh
    opaque: np.ndarray  # those of its triangles that hide what is behind them

    def for_shot(self) -> SceneMesh:
        burn = present(self.mesh.burn)
        burn = dataclasses.replace(burn, hole_margin=_RAGGED_HOLES if burn.burn_away else 0)
        return dataclasses.replace(self.mesh, triangles=self.opaque, burn=burn, is_solid=True)


def show_unburnt(sampler: Sampler, obj: bpy.types.Object, as_in_render: bool) -> None:
    level = compat.modifier_input(present(fire_modifier(obj)), "Render Level" if as_in_render else "Level")
    sampler.show_unburnt(obj, {"Level": level}, as_in_render)


def _stored_columns(obj: bpy.types.Object, positions: np.ndarray) -> dict[str, np.ndarray]:
    """As in the Fire modifier, a mesh that has changed since the solve takes the nearest solved vertex."""
    stored = [data for data in map(mesh_of, stored_burns(obj)) if solved("ignition") in data.attributes]
    if not stored:
        raise InputError(f"'{obj.name}' has lost its stored burn. Press Solve.")
    data = min(reversed(stored), key=lambda item: len(item.vertices) != len(positions))
    columns = {name: read_attribute(data, solved(name)) for name in SOLVED_COLUMNS}
    if len(data.vertices) == len(positions):
        return columns
    tree = KDTree(len(data.vertices))
    for index, place in enumerate(read_positions(data).tolist()):
        tree.insert(place, index)
    tree.balance()
    nearest = np.array([tree.find(place)[1] for place in positions.tolist()], int)
    return {name: values[nearest] for name, values in columns.items()}


def read_surface(obj: bpy.types.Object, unburnt: bpy.types.Object, stretch: float, opaque: Surfaces) -> BurningSurface:
    """`unburnt` is the evaluated object. `stretch` is the animation's frames for each of the playhead's."""
    positions, triangles = read_positions(mesh_of(unburnt)), read_triangles(mesh_of(unburnt))
    if not np.isfinite(positions).all():
        raise InputError(f"'{obj.name}' has a vertex whose position is not a number.")
    columns, material = _stored_columns(obj, positions), cast(MaterialSettings, object_fire(obj))
    ignition, burnout = (
        np.where(columns[name] < NEVER, columns[name] / np.float32(stretch), np.float32(NEVER))
        for name in ("ignition", "burnout")
    )
    deforms = bool(material.deformation_min or material.deformation_max) and columns["offset"].any()
    burn = MeshBurn(
        ignition, burnout, columns["spent"], columns["offset"] if deforms else None, material.deformation_min,
        material.deformation_max, material.burn_away, material.flame_size, material.smoke,
        vector(linear(material.smoke_colour)), material.embers,
    )  # fmt: skip
    return BurningSurface(SceneMesh(obj.name, positions, triangles, burn=burn), opaque.kept(unburnt, triangles))


def burning_vertices(burn: MeshBurn, frames: range) -> np.ndarray:
    """A mask of those that flame at some time in the frames."""
    return np.asarray((burn.ignition <= frames[-1]) & (burn.burnout >= frames[0]))
