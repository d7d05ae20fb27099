"""Everything that a solve needs, read from the scene: meshes at the first frame, and motion over the range."""

import dataclasses
import functools
from collections.abc import Mapping

import bpy
import numpy as np

from ... import __version__
from ...errors import InputError
from ...settings.flame_look import KEYED
from ...settings.materials import (
    MOST_OBJECTS,
    MOST_VERTICES,
    BurnSettings,
    MaterialSettings,
    ObjectSettings,
    ToolSettings,
)
from ...settings.schema import Values, as_values
from ...worker.requests import BodyFields, ExtinguisherFields, IgniterFields, ObstacleFields, SolveBurn
from ..access import present
from ..stamps import DATA_VERSION, version_of
from ..timeline import frame_range
from ..units import metres_per_unit
from . import claims, held_fit, parts
from .burnable import Burnable, fire_modifier, is_editable, what_stays_unburnt, why_not_burnable
from .digests import digest_of
from .fuel_groups import why_fuel_is_lost
from .igniters import is_aimed, lost_target_message
from .instancing import mean_scale
from .meshes import Mesh, MeshReader
from .motion import STILL, MotionReader
from .motion_sources import has_keyed_visibility
from .pacing import Slice, Steps
from .properties import object_fire
from .readings import Readings
from .surroundings import read_surroundings
from .templates import template_source
from .wind import wind_fields

_READING = "Reading the scene"
SHAPING = "deformation_min", "deformation_max"
# These only set inputs of nodes, so changing one needs no solve.
_LOOK_ONLY = {
    "deformation_min", "deformation_max", "heat_min", "heat_max", "emissiveness_min", "emissiveness_max",
    "base_colour", "base_roughness", "base_metallic", "base_grain", "cracks", "ash", "melt", "viewport_share",
    *KEYED,
}  # fmt: skip


def needs_solve(setting: str) -> bool:
    return setting not in _LOOK_ONLY


@dataclasses.dataclass(frozen=True)
class Tool:
    obj: bpy.types.Object
    settings: ToolSettings


@dataclasses.dataclass(frozen=True)
class Participants:
    """What takes part in a scene's burn."""

    scene: bpy.types.Scene
    settings: BurnSettings
    burnables: list[Burnable]
    igniters: list[Tool]
    extinguishers: list[Tool]


@dataclasses.dataclass
class Snapshot:
    meshes: list[tuple[Burnable, Mesh]] = dataclasses.field(default_factory=list)  # as the request's bodies
    igniters: list[Tool] = dataclasses.field(default_factory=list)  # as the request's
    paths: dict[bpy.types.Object, np.ndarray] = dataclasses.field(default_factory=dict)
    skipped: dict[bpy.types.Object, str] = dataclasses.field(default_factory=dict)
    warnings: list[str] = dataclasses.field(default_factory=list)
    request: SolveBurn | None = None  # None where nothing is lit
    fit_basis: held_fit.Basis | None = None
    body_digests: list[str] = dataclasses.field(default_factory=list)  # of all that was read of each
    digest: str = ""  # equal for two snapshots that give the same solve


@functools.lru_cache(maxsize=256)
def _solved_values(settings: MaterialSettings | ObjectSettings | BurnSettings) -> Values:
    return {key: value for key, value in as_values(settings).items() if needs_solve(key)}


def _wind(item: Burnable, winds: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """From one for each frame, the wind that the front starts in, and keys of (frame, wind) if it changes."""
    differs = np.abs(np.diff(winds, axis=0)).max(axis=1) > STILL
    if not differs.any():
        return winds[0], None
    keys = np.column_stack([frames, winds])[np.r_[True, differs] | np.r_[differs, False]]
    return winds[0] if item.settings.timing_rules >= 2 else winds.mean(axis=0), keys


def _middles(snapshot: Snapshot) -> Steps[np.ndarray]:
    """(frames or 1, objects, 3): where each feels the wind."""
    middles = []
    for item, mesh in snapshot.meshes:
        path = snapshot.paths[item.obj][: None if item.settings.timing_rules >= 2 else 1]
        middles.append((path @ np.r_[mesh.positions.mean(axis=0), 1])[:, :3])
        yield _READING, 0.0
    count = max(map(len, middles))
    return np.stack([np.broadcast_to(middle, (count, 3)) for middle in middles], axis=1)


def _body(item: Burnable, mesh: Mesh, path: np.ndarray, wind: np.ndarray, to_metres: np.ndarray) -> BodyFields:
    placed = dataclasses.replace(mesh, matrix=to_metres @ mesh.matrix)
    body: BodyFields = {
        "positions": placed.in_world(),
        "triangles": mesh.triangles,
        "fuel": mesh.fuel,
        "wind": wind,
        "material": _solved_values(item.material),
        "settings": _solved_values(item.settings),
        "lamps": len(parts.lamps_of(item.obj)),
        "shares_light": not (item.obj.hide_render or has_keyed_visibility(item.obj)),
    }
    if item.settings.falling:  # A piece falls in the shape that it has by then.
        body["material"] = {**body["material"], **{key: getattr(item.material, key) for key in SHAPING}}
    if len(path) > 1:
        body["poses"] = to_metres @ path @ np.linalg.pinv(placed.matrix)
    if mesh.scatter is not None:
        body["scatter"] = mesh.scatter * mean_scale(placed.matrix)
    if mesh.for_render:
        body["render_positions"] = placed.in_world(mesh.for_render.positions)
    return body


def _places(tool: Tool, snapshot: Snapshot, frames: np.ndarray, to_metres: np.ndarray) -> np.ndarray:
    """One for each frame for a torch. An igniter that only rides along on a burnable object is none."""
    path, parent = snapshot.paths[tool.obj], tool.obj.parent
    places = (to_metres @ path)[:, :3, 3]
    rides = (
        fire_modifier(parent) and np.ptp(np.linalg.pinv(snapshot.paths[present(parent)]) @ path, axis=0).max() < 1e-3
    )
    if len(places) > 1 and (rides or np.ptp(places, axis=0).max() < STILL):
        return places[None, np.abs(frames - tool.settings.frame).argmin()]
    return np.asarray(places)


def _igniters(
    participants: Participants, snapshot: Snapshot, frames: np.ndarray, to_metres: np.ndarray
) -> list[IgniterFields]:
    numbers = {item.obj: number for number, (item, _) in enumerate(snapshot.meshes)}
    burnable, found = {item.obj for item in participants.burnables}, []
    for tool in participants.igniters:
        settings, places = tool.settings, _places(tool, snapshot, frames, to_metres)
        last_frame = settings.frame + (settings.torch_frames or 1e9)
        fields = IgniterFields(places=places, frame=settings.frame, reach=settings.torch_reach, last_frame=last_frame)
        target = object_fire(tool.obj).target
        if len(places) == 1 and is_aimed(tool.obj):
            if target not in numbers:
                snapshot.warnings += [lost_target_message(tool.obj)] if target not in burnable else []
                continue
            fields["body"] = numbers[target]
        found.append(fields)
        snapshot.igniters.append(tool)
    return found


def _extinguisher(tool: Tool, path: np.ndarray, to_metres: np.ndarray) -> ExtinguisherFields:
    matrices = to_metres @ path @ np.diag([*[tool.obj.empty_display_size] * 3, 1])
    return {"matrices": matrices, "frame": tool.settings.frame, "is_box": tool.obj.empty_display_type == "CUBE"}


def _named(objects: Mapping[bpy.types.Object, object]) -> str:
    first = next(iter(objects))
    return f"'{first.name}'" + (f" and {len(objects) - 1} more" if len(objects) > 1 else "")


def _solvable(participants: Participants, snapshot: Snapshot) -> Steps[list[Burnable]]:
    """Linked objects play their own file's burn, and those alight in another scene play that one's."""
    scene = participants.scene
    if len(participants.burnables) > MOST_OBJECTS:
        count = len(participants.burnables)
        raise InputError(f"The scene has {count} burnable objects, and the limit is {MOST_OBJECTS}.")
    own_id = claims.burn_id(scene)
    elsewhere = claims.burning_elsewhere(scene, (item.obj for item in participants.burnables))
    if elsewhere:
        other = next(iter(elsewhere.values())).name
        snapshot.warnings.append(f"The burn of {_named(elsewhere)} belongs to the scene '{other}', and was left alone.")
    shown, items = {obj for layer in scene.view_layers for obj in layer.objects}, []
    noted = (item.obj for item in participants.burnables if item.settings.catch_mode != "auto")
    has_fire = participants.igniters or any(object_fire(obj).burn_scene in ("", own_id) for obj in noted)
    for item in participants.burnables:
        obj = item.obj
        yield _READING, 0.0
        # A burn that came with the object stays until this scene has a fire of its own.
        is_brought = not has_fire and object_fire(obj).burn_scene not in ("", own_id)
        is_brought &= item.settings.catch_mode == "auto"
        if obj in elsewhere or is_brought or not is_editable(obj):
            continue
        if any(version_of(data) > DATA_VERSION for data in parts.stored_burns(obj)):
            raise InputError("This burn was solved by a newer release of Fire. Update the add-on to change it.")
        if reason := why_not_burnable(obj) or ("" if obj in shown else "its collection is excluded"):
            snapshot.skipped[obj] = reason
        else:
            items.append(item)
    return items


def _request(participants: Participants, snapshot: Snapshot, motion: MotionReader) -> Steps[SolveBurn | None]:
    scene, meshes = participants.scene, {item.obj: mesh for item, mesh in snapshot.meshes}
    to_metres = np.diag([*[metres_per_unit(scene)] * 3, 1])
    igniters = _igniters(participants, snapshot, motion.frames, to_metres)
    if not meshes or not (igniters or any(item.settings.catch_mode != "auto" for item, _ in snapshot.meshes)):
        return None
    shape_frames, shapes = yield from motion.shapes(
        meshes, {item.obj: item.settings.detail for item, _ in snapshot.meshes}
    )
    winds, bodies = np.zeros((1, len(meshes), 3)), []
    if fields := wind_fields(scene):
        winds = yield from motion.winds(fields, (yield from _middles(snapshot)))
    for number, (item, mesh) in enumerate(snapshot.meshes):
        wind, keys = _wind(item, winds[:, number], motion.frames)
        bodies.append(body := _body(item, mesh, snapshot.paths[item.obj], wind, to_metres))
        if keys is not None:
            body["winds"] = keys
        if item.obj in shapes:
            placed = dataclasses.replace(mesh, matrix=to_metres @ mesh.matrix)
            body["shapes"], body["shape_frames"] = placed.in_world(shapes[item.obj]), shape_frames
        yield _READING, len(bodies) / len(meshes)
    settings = participants.settings
    is_still = not shapes and all(len(path) == 1 for path in snapshot.paths.values())
    first, last = frame_range(scene)
    request = SolveBurn(
        bodies=bodies,
        igniters=igniters,
        extinguishers=[_extinguisher(tool, snapshot.paths[tool.obj], to_metres) for tool in participants.extinguishers],
        settings=_solved_values(dataclasses.replace(settings, time_scale=1) if settings.fit_to_range else settings),
        frame_start=first,
        frame_end=last,
        fps=scene.render.fps / scene.render.fps_base,
        frames=motion.frames[:1] if is_still else motion.frames,
    )
    snapshot.fit_basis = held_fit.basis_of(scene, request)
    is_held = settings.fit_to_range and held_fit.holds(scene, snapshot.fit_basis)
    return dataclasses.replace(request, fitted_scale=settings.time_scale) if is_held else request


def _obstacles(
    scene: bpy.types.Scene, request: SolveBurn, motion: MotionReader, readings: Readings, warnings: list[str]
) -> Steps[list[ObstacleFields]]:
    if not (falling := [body for body in request.bodies if body["settings"]["falling"]]):
        return []
    to_metres = np.diag([*[metres_per_unit(scene)] * 3, 1])
    return (yield from read_surroundings(scene, falling, motion, readings, to_metres, warnings))


def _digest(snapshot: Snapshot) -> Steps[str]:
    fields = dict(vars(snapshot.request)) if snapshot.request else {}
    fields.pop("fitted_scale", None)  # It is what the last solve found.
    bodies = fields.pop("bodies", None) or [(mesh.positions, mesh.matrix, mesh.level) for _, mesh in snapshot.meshes]
    sums = []
    for (item, mesh), body in zip(snapshot.meshes, bodies, strict=True):
        sums.append(digest_of(item.obj.name_full, template_source(item.obj), body))
        refining = mesh.level, (mesh.for_render or mesh).level, mesh.instancing
        snapshot.body_digests.append(digest_of(__version__, sums[-1], refining, mesh.matrix, snapshot.paths[item.obj]))
        yield _READING, 1.0
    names = [tool.obj.name_full for tool in snapshot.igniters], [obj.name_full for obj in snapshot.skipped]
    return digest_of(__version__, sums, fields, names, list(snapshot.skipped.values()), snapshot.warnings)


def take_snapshot(participants: Participants, readings: Readings, time_slice: Slice) -> Steps[Snapshot]:
    """What cannot burn is skipped with the reason."""
    scene, snapshot = participants.scene, Snapshot()
    items = yield from _solvable(participants, snapshot)
    motion = MotionReader(scene, readings, time_slice)
    tools = *participants.igniters, *participants.extinguishers
    carriers = [present(tool.obj.parent) for tool in participants.igniters if fire_modifier(tool.obj.parent)]
    followed = *(item.obj for item in items), *(tool.obj for tool in tools), *carriers
    snapshot.paths = yield from motion.paths(list(dict.fromkeys(followed)))
    matrices = {obj: path[0] for obj, path in snapshot.paths.items()}
    found = yield from MeshReader(scene, motion.frames[0], readings, time_slice).read(items, matrices, len(items))
    for item, mesh in zip(items, found, strict=True):
        if isinstance(mesh, str):
            snapshot.skipped[item.obj] = mesh
        else:
            snapshot.meshes.append((item, mesh))
            snapshot.warnings += filter(
                None, [why_fuel_is_lost(item, mesh), what_stays_unburnt(item, mesh.scatter is not None)]
            )
    if (vertices := sum(len(mesh.positions) for _, mesh in snapshot.meshes)) > MOST_VERTICES:
        raise InputError(f"The burnable objects have {vertices:,} vertices in all, and the limit is {MOST_VERTICES:,}.")
    snapshot.request = yield from _request(participants, snapshot, motion)
    if request := snapshot.request:
        obstacles = yield from _obstacles(scene, request, motion, readings, snapshot.warnings)
        snapshot.request = dataclasses.replace(request, obstacles=obstacles)
    snapshot.digest = yield from _digest(snapshot)
    readings.drop_unused()
    return snapshot
