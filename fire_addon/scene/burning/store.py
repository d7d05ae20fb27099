"""Overwrites a burnable object's parts with a solve. Nothing here makes, frees or points to a data-block."""

import functools
from collections.abc import Mapping, Sequence
from typing import cast

import bpy
import numpy as np
from mathutils import Matrix

from ...nodes.burn_effects import burn_effects
from ...nodes.burn_instances import emitter
from ...nodes.burn_surface import OVERLAY, solved
from ...settings.materials import NEVER
from ...worker.results import SolvedBody, SolvedLamp
from ..access import mesh_of, present
from ..arrays import write_attribute
from ..modifiers import modifier_of, update_inputs
from ..stamps import set_unless_edited
from .burnable import Burnable
from .digests import digest_of
from .lamp_keys import note_parent_path, overwrite_curves, weave
from .meshes import Mesh, most_faces
from .motion_sources import world_matrix
from .pacing import Steps
from .parts import RESULT, burns_of, flames_of, lamps_of
from .properties import assign, object_fire

# From the first ignition to the last, in linear light.
_FALSE_COLOURS = np.array([(1, 0.95, 0.3), (1, 0.3, 0.01), (0.6, 0.02, 0.12), (0.12, 0.01, 0.35), (0.01, 0.06, 0.3)])
_NEVER_COLOUR = (0.35, 0.35, 0.35)
_BANDS = 12
STORING = "Storing the burn"
Columns = Mapping[str, np.ndarray]


def _overwrite_points(part: bpy.types.Object, columns: Columns, digest: str) -> None:
    """Make the part's mesh bare vertices with these attributes, unless it holds them already."""
    mesh = mesh_of(part)
    if mesh.get(RESULT, "") == digest and bool(mesh.vertices) == bool(columns):
        return
    mesh.clear_geometry()
    if columns:
        mesh.vertices.add(len(columns["position"]))
    for name, values in columns.items():
        write_attribute(mesh, name, values)
    if OVERLAY in columns:
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = OVERLAY
    mesh[RESULT] = digest
    mesh.update_tag()


@functools.cache
def _palette() -> np.ndarray:
    """Every other band is a little darker, so that the front's shape shows at each moment."""
    steps, stops = np.linspace(0, 1, 255), np.linspace(0, 1, len(_FALSE_COLOURS))
    palette = np.ones((256, 4), np.float32)
    palette[:255, :3] = np.column_stack([np.interp(steps, stops, channel) for channel in _FALSE_COLOURS.T])
    palette[:255, :3] *= 0.86 + 0.14 * np.cos(2 * np.pi * _BANDS * steps)[:, None]
    palette[255, :3] = _NEVER_COLOUR
    return palette


def burn_columns(mesh: Mesh, result: Columns, metres: float, span: tuple[float, float]) -> Steps[tuple[Columns, str]]:
    """The attributes of a stored burn, and their digest. `span` is the scene's first and last ignition."""
    to_local = np.linalg.pinv(mesh.matrix[:3, :3] * metres).astype(np.float32)
    columns = {"position": mesh.positions} | {solved(key): values for key, values in result.items()}
    columns[solved("offset")] = result["offset"] @ to_local.T
    yield STORING, 0.0
    frames = result["ignition"]
    index = np.where(frames < NEVER, (frames - span[0]) * np.float32(254 / (span[1] - span[0])), 255).clip(0, 255)
    sums = []
    for values in columns.values():
        sums.append(digest_of(values))
        yield STORING, 0.0
    return columns | {OVERLAY: _palette().take(index.astype(np.uint8), axis=0)}, digest_of(sums, span)


def refine(item: Burnable, mesh: Mesh, size: float = 0.0) -> None:
    """`size` is in Blender's units."""
    size = size or mesh.size()
    inputs = {
        "Level": mesh.level,
        "Render Level": (mesh.for_render or mesh).level,
        "Most Faces": most_faces(item.settings.detail),
        "Detail Scale": (np.linalg.norm(mesh.matrix[:3, :3], axis=0) / size).tolist(),
        "Size": size,
    }
    update_inputs(item.modifier, inputs)


def store_burn(
    item: Burnable, mesh: Mesh, tables: Sequence[tuple[Columns, str]], result: SolvedBody, metres: float
) -> None:
    """`tables` come from `burn_columns`, for the mesh and for any render mesh."""
    for part, (columns, digest) in zip(burns_of(item.obj), (*tables, ({}, "")), strict=False):
        _overwrite_points(part, columns, digest)
    material = item.material
    inputs = {
        "Ignition Temperature": material.ignition_temperature if material.combustible else material.peak_temperature,
        "Rise Frames": result["rise"],
        "Cooling Frames": result["cooling"],
    }
    update_inputs(item.modifier, inputs)
    refine(item, mesh, result["size"] / metres)
    assign(object_fire(item.obj), result=digest_of(tables[0][1], inputs, result["size"]))


def store_flames(obj: bpy.types.Object, mesh: Mesh, result: SolvedBody, metres: float) -> None:
    flames = flames_of(obj)
    if not (flames and (modifier := modifier_of(flames, burn_effects))):
        return
    found, columns = result["emitters"], {}
    if len(found["vertex"]):
        found = found | {"height": found["height"] / metres}
        found["normal"] = found["normal"] @ np.linalg.pinv(mesh.matrix[:3, :3]).T
        columns = {"position": mesh.positions[found["vertex"]]} | {emitter(key): data for key, data in found.items()}
    _overwrite_points(flames, columns, digest_of(columns))
    inputs = {
        "Vertices": len(mesh.positions),
        "Render Vertices": len((mesh.for_render or mesh).positions),
        "Solid": result["is_solid"],
        "Most Alight": result["crowd"],
        "Lean": result["lean"].tolist(),
        "Height": result["height"] / metres,
        "Cooling Frames": result["cooling"],
    }
    update_inputs(modifier, inputs)
    assign(object_fire(flames), result=digest_of(inputs))


def _darken(lamp: bpy.types.Object) -> None:
    overwrite_curves(present(lamp.data), "energy", np.zeros(1), np.zeros((1, 1)))


def _store_lamp(lamp: bpy.types.Object, result: SolvedLamp, to_parent: np.ndarray, metres: float) -> None:
    """`to_parent` is one matrix, or one for each key."""
    light, frames, radius = cast(bpy.types.Light, lamp.data), result["frames"], result["radius"] / metres
    places = (to_parent @ np.insert(result["places"] / metres, 3, 1, axis=1)[..., None])[:, :3, 0]
    overwrite_curves(light, "energy", frames, result["watts"][:, None] / metres**2)
    overwrite_curves(lamp, "location", frames, places)
    if light.get(RESULT) != digest_of(radius):
        for name, value in ("shadow_soft_size", radius), ("shadow_maximum_resolution", radius / 12):
            if hasattr(light, name):  # The user may have made it another kind of lamp.
                set_unless_edited(light, name, value)
        light[RESULT] = digest_of(radius)


def _cancel_parent(lamp: bpy.types.Object, rest: np.ndarray) -> None:
    """So that the object's scale does not become the lamp's."""
    inverse = Matrix(rest.tolist()).inverted(Matrix())
    if object_fire(lamp).result != (digest := digest_of(rest)):
        lamp.matrix_parent_inverse, object_fire(lamp).result = inverse, digest


def store_lamps(
    obj: bpy.types.Object, results: Sequence[SolvedLamp], path: np.ndarray, frames: np.ndarray, metres: float
) -> None:
    """`path` holds the object's matrix at each of `frames`, or its only one. Lamps that are not needed go dark."""
    lamps = lamps_of(obj)
    for lamp, result in zip(lamps, results, strict=False):
        above = np.eye(4)
        if lamp.parent == obj:
            _cancel_parent(lamp, path[0])
            nearest = np.interp(result["frames"], frames[: len(path)], np.arange(len(path))).round().astype(int)
            above = path[nearest] @ np.array(lamp.matrix_parent_inverse)
            note_parent_path(lamp, frames[: len(path)], path @ np.array(lamp.matrix_parent_inverse))
        elif lamp.parent:
            above = np.array(world_matrix(lamp.parent) @ lamp.matrix_parent_inverse)
        _store_lamp(lamp, result, np.linalg.pinv(above), metres)
    for lamp in lamps[len(results) :]:
        _darken(lamp)
    for lamp in lamps:
        weave(lamp)


def clear_burn(obj: bpy.types.Object) -> None:
    for part in filter(None, (*burns_of(obj), flames_of(obj))):
        _overwrite_points(part, {}, "")
    for lamp in lamps_of(obj):
        _darken(lamp)
        weave(lamp)
    assign(object_fire(obj), result="")
