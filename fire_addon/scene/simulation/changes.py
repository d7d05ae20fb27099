"""Tells what has changed since a scene was read, without reading it again. The record's notes hold the digests."""

import dataclasses
import json
from collections.abc import Iterable, Sequence
from typing import cast

import bpy
import numpy as np

from ...files.simulation.record import Record
from ...nodes.burn_surface import solved
from ...settings.materials import MaterialSettings
from ..access import mesh_of
from ..arrays import read_attribute
from ..burning.digests import digest_of
from ..burning.pacing import Steps
from ..burning.parts import stored_burns
from ..burning.properties import object_fire
from ..burning.store_fall import read_fall
from ..units import metres_per_unit
from .burns import SOLVED_COLUMNS
from .directing import GAS_KEYS, SHADING_KEYS
from .fields import scene_fields
from .fingerprints import Fingerprints
from .properties import shot_settings, simulation_of, simulation_settings
from .reading import fire_owners, solid_owners
from .roles import Sources, in_order, in_render, is_alight, obstacle_mode
from .surfaces import is_opaque, is_volume_only
from .views import cuts, frame_seconds, scene_lamps

_COMPARING = "Looking for changes"
_REACH, _SHOT_REACH, _LOOKS = "reach", "shot_reach", "looks"
_OF_A_MATERIAL = "deformation_min", "deformation_max", "burn_away", "flame_size", "smoke", "embers"
_OF_THE_RENDER = "resolution_x", "resolution_y", "resolution_percentage", "pixel_aspect_x", "pixel_aspect_y"
_WORDS = {
    "burn": "the burn", "obstacles": "obstacles", "fields": "force fields",
    "camera": "the camera", "lamps": "the lighting", "cover": "objects in view", "shot": "the look",
}  # fmt: skip


@dataclasses.dataclass(frozen=True)
class Changes:
    """In words."""

    to_simulation: Sequence[str] = ()
    to_pictures: Sequence[str] = ()


def _of_each(prints: Fingerprints, objects: Iterable[bpy.types.Object]) -> Steps[dict[bpy.types.Object, str]]:
    found = {}
    for obj in objects:
        found[obj] = prints.of(obj)
        yield _COMPARING, 0.0
    return found


def _of_burn(prints: Fingerprints, obj: bpy.types.Object) -> str:
    """The solve's own digest would also change with the cards and the lamps.

    What format 1 lacks counts only where it is used, so that such a simulation stays up to date.
    """
    material, keyed = cast(MaterialSettings, object_fire(obj)), prints.keyed(obj, GAS_KEYS)
    stored = [mesh for mesh in map(mesh_of, stored_burns(obj)) if solved("ignition") in mesh.attributes]
    names = [solved(name) for name in (*SOLVED_COLUMNS, "wet", "hold")]
    columns = [read_attribute(mesh, name) for mesh in stored for name in names if name in mesh.attributes]
    settings = [None if key in keyed else getattr(material, key) for key in _OF_A_MATERIAL]
    directed = (
        [prints.of_look(obj, GAS_KEYS)] if keyed or (material.flame_height, material.flame_speed) != (1, 1) else []
    )
    falls = filter(None, (read_fall(obj, len(mesh.vertices)) for mesh in stored))
    directed += [digest_of(vars(fall)) for fall in falls]
    return digest_of(settings, None if keyed else material.smoke_colour[:], columns, *directed)


def _burning(scene: bpy.types.Scene, sources: Sources) -> list[bpy.types.Object]:
    fires = fire_owners(scene, sources)
    return in_order(filter(is_alight, set(fires).union(*map(sources.instanced_by, fires))))


def look_notes(scene: bpy.types.Scene, meshes: dict[int, str] | None = None) -> Steps[dict[str, str]]:
    """Empty while all flames have their template's colours at full brightness."""
    prints, found = Fingerprints({} if meshes is None else meshes), []
    for obj in _burning(scene, Sources()):
        material = cast(MaterialSettings, object_fire(obj))
        if prints.keyed(obj, SHADING_KEYS) or (material.palette.lower(), material.brightness) != ("template", 1):
            found.append((prints.of(obj), prints.of_look(obj, SHADING_KEYS)))
        yield _COMPARING, 0.0
    return {_LOOKS: digest_of(sorted(found)) if found else ""}


def simulation_notes(
    scene: bpy.types.Scene, reach: np.ndarray, meshes: dict[int, str] | None = None
) -> Steps[dict[str, str]]:
    prints, sources = Fingerprints({} if meshes is None else meshes), Sources()
    fires = yield from _of_each(prints, fire_owners(scene, sources))
    solids = yield from _of_each(
        prints, (obj for obj in solid_owners(scene, sources, reach, False) if obj not in fires)
    )
    fields = yield from _of_each(prints, scene_fields(in_render(scene)))
    burns = []
    for obj in _burning(scene, sources):
        burns.append(_of_burn(prints, obj))
        yield _COMPARING, 0.0
    timing = frame_seconds(scene), metres_per_unit(scene)
    blocking = [
        (digest, [is_volume_only(slot.material) for slot in obj.material_slots].count(True))
        for obj, digest in solids.items()
    ]
    return {
        _REACH: json.dumps(reach.tolist()),
        "burn": digest_of(sorted(fires.values()), sorted(burns), timing),
        "obstacles": digest_of(sorted(blocking), [obstacle_mode(obj) == "NEVER" for obj in fires]),
        "fields": digest_of(sorted(fields.values())),
    }


def shot_notes(
    scene: bpy.types.Scene, reach: np.ndarray, meshes: dict[int, str] | None = None
) -> Steps[dict[str, str]]:
    prints, render = Fingerprints({} if meshes is None else meshes), scene.render
    solids = yield from _of_each(prints, solid_owners(scene, Sources(), reach, True))
    lamps = yield from _of_each(prints, scene_lamps(scene))
    cameras = [(frame, prints.of(camera)) for frame, camera in cuts(scene)] or (
        scene.camera and prints.of(scene.camera)
    )
    blur = render.use_motion_blur and (render.motion_blur_shutter, render.motion_blur_position)
    cover = [
        (digest, [is_opaque(slot.material) for slot in obj.material_slots].count(False))
        for obj, digest in solids.items()
    ]
    return {
        _SHOT_REACH: json.dumps(reach.tolist()),
        "camera": digest_of(cameras, [getattr(render, key) for key in _OF_THE_RENDER], blur),
        "lamps": digest_of(sorted(lamps.values()), scene.world and prints.of(scene.world)),
        "cover": digest_of(sorted(cover)),
        "shot": digest_of(dataclasses.astuple(shot_settings(scene))),
    }


def changes_since(scene: bpy.types.Scene, record: Record, meshes: dict[int, str]) -> Steps[Changes]:
    """`meshes` is as for `Fingerprints`."""
    notes = record.notes

    def differing(now: dict[str, str]) -> list[str]:
        return [word for key, word in _WORDS.items() if key in now and now[key] != notes.get(key)]

    found, pictured = ["the settings"] if simulation_settings(scene) != record.settings else [], []
    if _REACH in notes:
        found += differing((yield from simulation_notes(scene, np.array(json.loads(notes[_REACH])), meshes)))
    if _SHOT_REACH in notes:
        pictured = differing((yield from shot_notes(scene, np.array(json.loads(notes[_SHOT_REACH])), meshes)))
    if "burn" in notes and (yield from look_notes(scene, meshes))[_LOOKS] != notes.get(_LOOKS, ""):
        # Render Flames would leave the Volume display. Simulate Flames keeps every volume.
        (found if simulation_of(scene).display == "VOLUME" else pictured).append("the flames' color or brightness")
    return Changes(found, pictured)
