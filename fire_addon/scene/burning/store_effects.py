"""Overwrites an object's flames and lamps with a solve. Nothing here makes, frees or points to a data-block."""

from collections.abc import Sequence
from typing import cast

import bpy
import numpy as np
from mathutils import Matrix

from ...nodes.burn_effects import FIRST_FRAME, LAST_FRAME, burn_effects
from ...nodes.burn_instances import emitter
from ...nodes.burn_plume import SMOKE_LINGERS
from ...settings.materials import NEVER
from ...worker.requests import BodyFields
from ...worker.results import SolvedBody, SolvedLamp
from ..access import mesh_of, present
from ..modifiers import modifier_of, update_inputs
from .digests import digest_of
from .effect_tables import overwrite_solved, wind_columns
from .emitter_motion import motion_columns
from .lamp_keys import note_makeup, note_parent_path, overwrite_curves, weave
from .meshes import Mesh
from .motion_sources import world_matrix
from .parts import flames_of, lamps_of
from .properties import assign, object_fire

# On the flames' mesh, once its heights are for a Flame Size of 1. An older file's pattern was seeded by its height
# with the size that it then had, which this keeps.
PATTERN_SIZE = "fire_pattern_size"
_GRAVITY = 9.81
_MOST_PLUMES, _CELLS_A_PLUME = 8, 4
_MOST_SMOKING = 48  # objects at once, in a viewport that shows only a share


def is_unit_sized(flames: bpy.types.Object) -> bool:
    return mesh_of(flames).get(PATTERN_SIZE) is not None


def _plumes(mesh: Mesh, result: SolvedBody, metres: float) -> float:
    """How many columns of smoke the fire is wide enough for, at its widest."""
    found = result["emitters"]
    births, deaths = found["birth"], found["death"]
    cells = mesh.in_world(mesh.positions[found["vertex"]])[:, :2] * metres // (2 * result["height"] or 1)
    cells = cells[:, 0] + 1j * cells[:, 1]
    if len(np.unique(cells[births < NEVER])) <= _CELLS_A_PLUME:
        return 1.0
    moments = np.quantile(births[births < NEVER], (0.25, 0.5, 0.75, 1))
    most = max(len(np.unique(cells[(births <= moment) & (deaths > moment)])) for moment in moments)
    return float(np.clip(most / _CELLS_A_PLUME, 1, _MOST_PLUMES))


def _span(result: SolvedBody) -> dict[str, float]:
    """The frames between which its emitters give off anything."""
    births, deaths, doused = (result["emitters"][key] for key in ("birth", "death", "doused"))
    ends = np.minimum(deaths + (deaths - births) * SMOKE_LINGERS + result["cooling"], doused)[births < NEVER]
    return {FIRST_FRAME: float(births.min(initial=NEVER)), LAST_FRAME: float(ends.max(initial=-NEVER))}


def quiet_bodies(bodies: Sequence[SolvedBody]) -> np.ndarray:
    """Which of them have no smoke or embers in such a viewport. Those cost more than an object's few flames."""
    firsts, lasts = np.sort([(body["first_frame"], body["last_frame"]) for body in bodies], axis=0).T
    alight = np.asarray(np.searchsorted(firsts, firsts, "right") - np.searchsorted(lasts, firsts))
    peak = alight[firsts < NEVER].max(initial=1)
    sizes = np.array([body["size"] for body in bodies])
    # The larger an object, the likelier it is to keep them.
    return np.asarray(
        np.arange(len(bodies)) * 0.6180339887 % 1 >= _MOST_SMOKING / peak * np.maximum(sizes / sizes.mean(), 1) ** 2
    )


def store_flames(
    obj: bpy.types.Object,
    mesh: Mesh,
    result: SolvedBody,
    path: np.ndarray,
    frames: np.ndarray,
    metres: float,
    request: BodyFields | None = None,
    is_quiet: bool = False,
) -> None:
    """`path` holds the object's matrix at each of `frames`, or its only one."""
    flames = flames_of(obj)
    if not (flames and (modifier := modifier_of(flames, burn_effects))):
        return
    found, columns = result["emitters"], {}
    if len(found["vertex"]):
        found = found | {"height": found["height"] / metres}
        found["normal"] = found["normal"] @ np.linalg.pinv(mesh.matrix[:3, :3]).T
        columns = {"position": mesh.positions[found["vertex"]]} | {emitter(key): data for key, data in found.items()}
        if object_fire(obj).timing_rules > 1:  # An older file's fire rides along in a steady wind, as it did.
            columns |= motion_columns(mesh, result, frames[: len(path)], path, request, metres)
            columns |= wind_columns(result["winds"]) if "winds" in result else {}
    overwrite_solved(flames, columns)
    pattern_size = mesh_of(flames)[PATTERN_SIZE] = mesh_of(flames).get(PATTERN_SIZE, 1.0)
    inputs = {
        "Vertices": len(mesh.positions),
        "Render Vertices": len((mesh.for_render or mesh).positions),
        "Solid": result["is_solid"],
        "Most Alight": result["crowd"],
        "Lean": result["lean"].tolist(),
        "Height": result["height"] / metres,
        "Pattern": result["height"] * pattern_size / metres,
        "Plumes": _plumes(mesh, result, metres) if object_fire(obj).timing_rules > 1 else 1.0,
        "Gravity": _GRAVITY / metres,
        "Cooling Frames": result["cooling"],
        "Quiet": is_quiet,
        **_span(result),
    }
    update_inputs(modifier, inputs)
    assign(object_fire(flames), result=digest_of(inputs))


def _darken(lamp: bpy.types.Object) -> None:
    overwrite_curves(present(lamp.data), "energy", np.zeros(1), np.zeros((1, 1)))
    note_makeup(lamp, 0.0, None, {})


def _store_lamp(
    lamp: bpy.types.Object, result: SolvedLamp, to_parent: np.ndarray, metres: float, guests: Sequence[str]
) -> None:
    """`to_parent` is one matrix, or one for each key."""
    light, frames, radius = cast(bpy.types.Light, lamp.data), result["frames"], result["radius"] / metres
    places = (to_parent @ np.insert(result["places"] / metres, 3, 1, axis=1)[..., None])[:, :3, 0]
    overwrite_curves(light, "energy", frames, result["watts"][:, None] / metres**2)
    overwrite_curves(lamp, "location", frames, places)
    makeup = np.column_stack([frames, result["lifts"] / metres, result["flicker"] / (1, metres, metres, metres)])
    note_makeup(lamp, radius, makeup, dict(zip(guests, result["shares"], strict=True)))


def _cancel_parent(lamp: bpy.types.Object, rest: np.ndarray) -> None:
    """So that the object's scale does not become the lamp's."""
    inverse = Matrix(rest.tolist()).inverted(Matrix())
    if object_fire(lamp).result != (digest := digest_of(rest)):
        lamp.matrix_parent_inverse, object_fire(lamp).result = inverse, digest


def store_lamps(
    obj: bpy.types.Object,
    results: Sequence[SolvedLamp],
    path: np.ndarray,
    frames: np.ndarray,
    metres: float,
    bodies: Sequence[bpy.types.Object],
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
        _store_lamp(lamp, result, np.linalg.pinv(above), metres, [bodies[guest].name for guest in result["guests"]])
    for lamp in lamps[len(results) :]:
        _darken(lamp)
    for lamp in lamps:
        weave(lamp)


def clear_effects(obj: bpy.types.Object) -> None:
    if flames := flames_of(obj):
        overwrite_solved(flames, {})
    for lamp in lamps_of(obj):
        _darken(lamp)
        weave(lamp)
