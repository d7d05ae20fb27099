"""Reads a solved scene for a simulation, or for its shot: the meshes once, and then one instant after another."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Iterator, Sequence

import bpy
import numpy as np

from ...core.scene_fire.model import WARM_UP_SECONDS, Instant, MeshBurn, SceneMesh
from ...core.scene_fire.placing import world_positions
from ...core.shot.looks import PLAIN, Looks
from ...core.shot.model import View
from ...errors import InputError
from ...files.simulation.preparing import check_frames
from ...settings.flames import FlameSettings
from ...settings.simulation import MOST_TRIANGLES
from ..access import mesh_of, present
from ..arrays import read_positions
from ..burning import templates
from ..burning.keyed_look import Look, read_looks
from ..burning.motion import STILL, unburnt_positions
from ..burning.motion_sources import has_keyed_visibility, may_deform, may_move, still_matrix
from ..burning.pacing import Slice, Steps
from ..burning.sampler import Sampler
from ..obstacles import can_block
from ..timeline import remapping
from ..units import metres_per_unit
from . import burns, directing, reach
from .fields import read_field, scene_fields
from .following import Follower, Stage
from .roles import Sources, in_order, in_render, is_alight, may_render, obstacle_mode
from .solids import Shape, Solids, show_as_in_render
from .surfaces import Surfaces
from .views import frame_seconds

AUTO_TRIANGLES = 2_000_000  # for the obstacles that are chosen automatically
_SURVEY_FRAMES, _AT_ONCE = 48, 25
_READING, _SURVEYING, _FOLLOWING = "Reading meshes", "Looking for obstacles", "Following motion"
Object = bpy.types.Object


@dataclasses.dataclass
class Member:
    """A mesh of the scenery, with where it comes from."""

    mesh: SceneMesh
    owner: Object
    pose: np.ndarray
    source: Object | None = None  # the burning object that it shows: the owner, or one that this instances
    instance: Hashable = None
    within: np.ndarray | None = None  # the boxes that an obstacle's instances must touch
    is_always_present: bool = False
    is_scatter: bool = False


@dataclasses.dataclass
class Cast:
    """All that a simulation or a shot holds."""

    members: list[Member]
    solids: Solids
    fields: Sequence[Object] = ()
    warnings: list[str] = dataclasses.field(default_factory=list)

    @property
    def meshes(self) -> list[SceneMesh]:
        return [member.mesh for member in self.members]


def fire_owners(scene: bpy.types.Scene, sources: Sources) -> list[Object]:
    """The rendered objects that burn, or instance what does."""
    shown = (obj for obj in in_render(scene) if can_block(obj) and may_render(obj))
    return in_order(obj for obj in shown if is_alight(obj) or any(map(is_alight, sources.instanced_by(obj))))


def solid_owners(scene: bpy.types.Scene, sources: Sources, boxes: np.ndarray, for_shot: bool) -> Iterator[Object]:
    """Those that may stop the gas, or hide the fire, within the boxes. Only what is plainly elsewhere is left out."""
    shown, to_metres = in_render(scene, directly=True), np.diag([*[metres_per_unit(scene)] * 3, 1])
    for obj in in_order(filter(can_block, scene.objects)):
        mode = "AUTO" if for_shot else obstacle_mode(obj)
        if mode == "ALWAYS":
            yield obj
        elif mode == "AUTO" and obj in shown and may_render(obj) and obj.visible_camera:
            is_plain = not (sources.has_instances(obj) or obj.modifiers or sources.may_change(obj))
            matrix = still_matrix(obj) if is_plain else None
            if matrix is None or not reach.gap(reach.posed(_mesh_box(obj), to_metres @ np.array(matrix)), boxes):
                yield obj


def _mesh_box(obj: Object) -> np.ndarray:
    """Blender's own box is out of date for an object that it does not evaluate."""
    return reach.box_of(
        np.array(obj.bound_box) if obj.visible_get() or not mesh_of(obj).vertices else read_positions(mesh_of(obj))
    )


def _instance_key(source: Object, instance: bpy.types.DepsgraphObjectInstance) -> Hashable:
    return source.session_uid, np.array(instance.persistent_id).tobytes()


def _batches(objects: Sequence[Object], time_slice: Slice) -> Iterator[Sequence[Object]]:
    size = _AT_ONCE if time_slice.seconds < math.inf else 40 * _AT_ONCE
    return (objects[start : start + size] for start in range(0, len(objects), size))


class SceneReader:
    """`frames` are the playhead's. Call `find_fires` first. It holds Blender data, so any edit or undo ends it."""

    def __init__(self, scene: bpy.types.Scene, frames: range, time_slice: Slice) -> None:
        check_frames(frames)
        self.scene, self.frames, self.frame_seconds = scene, frames, frame_seconds(scene)
        # Blender's playhead stops at 0.
        self.with_warm_up = range(max(frames[0] - math.ceil(WARM_UP_SECONDS / self.frame_seconds), 0), frames[-1] + 3)
        self.follower = Follower(scene, time_slice)
        self._sources = self.follower.sources
        self._surfaces: dict[Object, burns.BurningSurface] = {}
        self._keyed: dict[Object, Look] = {}
        self._fires: list[Member] = []
        self._fire_boxes = self.reach = self.shot_reach = np.empty((0, 2, 3))

    def _survey_frames(self, frames: range) -> list[int]:
        return sorted({round(frame) for frame in np.linspace(frames[0], frames[-1], _SURVEY_FRAMES)})

    def _prepare(self, sampler: Sampler, obj: Object) -> None:
        if obj in self._surfaces:
            burns.show_unburnt(sampler, obj, as_in_render=not self._has_simulated_shape(obj))
        else:
            show_as_in_render(sampler, obj)

    def _has_simulated_shape(self, obj: Object) -> bool:
        """That is known only as the viewport has it."""
        return may_deform(obj) and self.follower.steps_through_frames(obj)

    def _read_surfaces(self, objects: Sequence[Object]) -> Steps[None]:
        opaque = Surfaces(only_opaque=True)

        def prepare(sampler: Sampler, obj: Object) -> None:
            burns.show_unburnt(sampler, obj, as_in_render=not self._has_simulated_shape(obj))

        for batch in _batches(objects, self.follower.time_slice):

            def take(frame: int, stage: Stage, batch: Sequence[Object] = batch) -> None:
                for obj in batch:
                    self._surfaces[obj] = burns.read_surface(self.scene, obj, stage.evaluated(obj), opaque)

            yield from self.follower.follow(_READING, batch, (), [self.scene.frame_start], take, prepare, False)

    def _read_keys(self) -> Steps[None]:
        frames = np.array(self.with_warm_up) * remapping(self.scene)
        self._keyed = yield from read_looks(self.scene, list(self._surfaces), frames, self.follower.time_slice)
        for owner, (obj, surface) in enumerate(self._surfaces.items()):

            def direct(burn: MeshBurn, look: Look = self._keyed[obj], owner: int = owner) -> MeshBurn:
                burn = directing.with_keys(burn, look, self.with_warm_up[0], self.frames[0])
                return dataclasses.replace(burn, owner=owner)

            self._surfaces[obj] = surface.directed(direct)
            yield _READING, 1.0

    def _find_members(self, owners: Sequence[Object]) -> Steps[None]:
        found: dict[tuple[Object, Hashable, bool], Member] = {}
        instancers = [obj for obj in owners if any(map(is_alight, self._sources.instanced_by(obj)))]

        def add(owner: Object, source: Object, key: Hashable, pose: np.ndarray) -> None:
            is_solid = "NEVER" not in (obstacle_mode(owner), obstacle_mode(source))
            mesh = dataclasses.replace(self._surfaces[source].mesh, is_solid=is_solid)
            found.setdefault((owner, key, False), Member(mesh, owner, pose, source, key))
            if scatter := self._surfaces[source].scatter:
                found.setdefault((owner, key, True), Member(scatter, owner, pose, source, key, is_scatter=True))

        def take(frame: int, stage: Stage) -> None:
            for obj in filter(is_alight, owners):
                add(obj, obj, None, stage.pose(obj))
            for owner, source, instance, pose in stage.instances(instancers):
                if source != owner and source in self._surfaces:
                    add(owner, source, _instance_key(source, instance), pose)

        changes = any(map(self._sources.may_change, instancers))
        frames = self._survey_frames(self.with_warm_up) if changes else self.with_warm_up[:1]
        yield from self.follower.follow(_READING, instancers, owners, frames, take, self._prepare)
        self._fires = [member for member in found.values() if len(member.mesh.triangles)]

    def _find_reach(self) -> Steps[None]:
        meshes = {(member.source, member.is_scatter): member.mesh for member in self._fires}
        masks = {key: burns.burning_vertices(present(mesh.burn), self.with_warm_up) for key, mesh in meshes.items()}
        alight = [member for member in self._fires if masks[member.source, member.is_scatter].any()]
        paths: list[list[np.ndarray]] = [[] for _ in alight]
        still = {key: reach.box_of(meshes[key].positions[mask]) for key, mask in masks.items() if mask.any()}

        def take(frame: int, instant: Instant) -> None:
            for index, (member, path) in enumerate(zip(alight, paths, strict=True)):
                shape, key = instant.shapes.get(index), (member.source, member.is_scatter)
                if instant.present[index]:
                    box = still[key] if shape is None else reach.box_of(shape[masks[key]])
                    path.append(reach.posed(box, instant.poses[index]))

        cast = Cast(alight, Solids(False, self._sources))
        yield from self.instants(cast, self._survey_frames(self.with_warm_up), take)
        if not any(paths):
            raise InputError(f"Nothing that is rendered burns from frame {self.frames[0]} to {self.frames[-1]}.")
        size = math.hypot(*(np.linalg.norm(np.ptp(path, axis=1), axis=1).max() for path in paths if path))
        falls = filter(None, (present(member.mesh.burn).fall for member in alight))
        boxes = [*(box for path in paths for box in reach.swept(path)), *(reach.box_of(fall.places) for fall in falls)]
        self._fire_boxes = reach.merged(np.array(boxes))
        size = min(size, float(np.linalg.norm(np.ptp(reach.box_of(self._fire_boxes), axis=0))))
        self.reach = reach.with_plume(self._fire_boxes, size, bool(scene_fields(in_render(self.scene))))

    def find_fires(self) -> Steps[None]:
        owners = fire_owners(self.scene, self._sources)
        sources = {item for obj in owners for item in (obj, *self._sources.instanced_by(obj)) if is_alight(item)}
        yield from self._read_surfaces(in_order(sources))
        yield from self._read_keys()
        yield from self._find_members(owners)
        _check_triangles(sum(len(member.mesh.triangles) for member in self._fires), "The burning objects")
        yield from self._find_reach()

    @property
    def owners(self) -> list[str]:
        """The names of the burning objects, by `MeshBurn.owner`."""
        return [obj.name_full for obj in self._surfaces]

    def _by_area(self) -> list[Object]:
        """An object for each template, the one whose flames cover the most first."""
        areas: dict[str, tuple[float, Object]] = {}
        for member in self._fires:
            mesh, source = member.mesh, present(member.source)
            points = world_positions(mesh, 0, Instant(member.pose[None], np.ones(1, bool)), 0)
            burning = burns.burning_vertices(present(mesh.burn), self.frames)
            a, b, c = points[mesh.triangles[burning[mesh.triangles[:, 0]]].T]
            key = templates.template_source(source)
            areas[key] = areas.get(key, (0.0,))[0] + float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()), source
        return [source for _, source in sorted(areas.values(), key=lambda item: -item[0])]

    def looks(self, owners: Sequence[str], shot: FlameSettings) -> Looks:
        """For a simulation of these owners. If it knows none, all flames look as the most do."""
        objects = directing.known_as(owners, list(self._surfaces)) if owners else self._by_area()[:1]
        tracks = [directing.look_track(obj, self._keyed[obj], shot) if obj else PLAIN for obj in objects]
        return Looks(tracks, self.with_warm_up[0])

    def look(self) -> FlameSettings:
        """That of the flames which cover the most."""
        for source in self._by_area():
            try:
                return templates.flame_settings(source) if templates.template_source(source) else FlameSettings()
            except InputError:  # A missing bake has been named by the solve.
                continue
        return FlameSettings()

    def _changes(self, obj: Object) -> bool:
        return may_move(obj) or self._sources.may_change(obj)

    def _measure(
        self, solids: Solids, owners: dict[Object, np.ndarray | None], frames: range
    ) -> Steps[dict[Object, tuple[list[np.ndarray], int]]]:
        """The boxes that each passes through, and its most triangles."""
        found: dict[Object, tuple[list[np.ndarray], int]] = {}
        for changes in False, True:
            group = [obj for obj in owners if self._changes(obj) == changes]
            for batch in _batches(group, self.follower.time_slice):

                def take(frame: int, stage: Stage, batch: Sequence[Object] = batch) -> None:
                    for obj, (box, count) in solids.measure(stage, {obj: owners[obj] for obj in batch}).items():
                        path, most = found.get(obj, ([], 0))
                        found[obj] = [*path, box], max(most, count)

                visited = self._survey_frames(frames) if changes else frames[:1]
                yield from self.follower.follow(_SURVEYING, batch, (), visited, take, self._prepare, changes)
        return found

    def _add_solids(self, cast: Cast, boxes: np.ndarray, frames: range) -> Steps[list[Object]]:
        """The nearest come first. Returns those for which the budget had no room."""
        solids, owners = cast.solids, dict[Object, np.ndarray | None]()
        forced, members = set[Object](), {member.owner for member in self._fires if not member.instance}
        for obj in solid_owners(self.scene, self._sources, boxes, solids.for_shot):
            if not solids.for_shot and obstacle_mode(obj) == "ALWAYS":
                forced.add(obj)
            if obj not in members:
                is_carried = may_move(obj) and not self._sources.may_change(obj)  # Its instances are read only once.
                owners[obj] = None if obj in forced or is_carried else boxes
            yield _SURVEYING, 0.0
        measured = yield from self._measure(solids, owners, frames)
        gaps = {
            obj: min(reach.gap(box, self._fire_boxes) for box in reach.swept(path))
            for obj, (path, _) in measured.items()
            if obj in forced or not all(reach.gap(box, boxes) for box in reach.swept(path))
        }
        chosen, left_out, room = list[Object](), list[Object](), AUTO_TRIANGLES
        for obj in sorted(gaps, key=gaps.__getitem__):
            count = 0 if obj in forced else measured[obj][1]
            (chosen if count <= room else left_out).append(obj)
            room -= count * (count <= room)
        total = sum(len(mesh.triangles) for mesh in cast.meshes) + sum(measured[obj][1] for obj in chosen)
        _check_triangles(total, "The burning objects and the obstacles")
        for batch in _batches(in_order(iter(chosen)), self.follower.time_slice):

            def take(frame: int, stage: Stage, batch: Sequence[Object] = batch) -> None:
                for obj, shape in solids.read(stage, {obj: owners[obj] for obj in batch}).items():
                    mesh = SceneMesh(obj.name, *shape)
                    cast.members.append(Member(mesh, obj, stage.pose(obj), None, None, owners[obj], obj in forced))

            yield from self.follower.follow(_READING, batch, (), frames[:1], take, self._prepare, False)
        return left_out

    def for_simulation(self) -> Steps[Cast]:
        cast = Cast(list(self._fires), Solids(False, self._sources), scene_fields(in_render(self.scene)))
        cast.warnings += directing.speed_warnings({obj: item.burn for obj, item in self._surfaces.items()}, self.frames)
        if left_out := (yield from self._add_solids(cast, self.reach, self.with_warm_up)):
            others = f" and {len(left_out) - 1} more" if left_out[1:] else ""
            cast.warnings.append(
                f"The fire passes through '{left_out[0].name}'{others}: automatic obstacles may have "
                f"{AUTO_TRIANGLES:,} triangles. Set Obstacle to Always, here or on a simpler stand-in."
            )
        return cast

    def for_shot(self, views: Sequence[View]) -> Steps[Cast]:
        """What is surely opaque and seen, from the camera to the plume. The rest hides the fire by its depth."""
        places = np.array([view.camera.matrix[:3, 3] for view in views])
        self.shot_reach = boxes = reach.box_of(np.concatenate([places, self.reach.reshape(-1, 3)]))[None]
        seen, members = in_render(self.scene, directly=True), []
        for member in (member for member in self._fires if not member.is_scatter):
            mesh = self._surfaces[source := present(member.source)].for_shot()
            if member.owner in seen and member.owner.visible_camera and source.visible_camera and len(mesh.triangles):
                members.append(dataclasses.replace(member, mesh=mesh))
        cast = Cast(members, Solids(True, self._sources))
        yield from self._add_solids(cast, boxes, self.frames)
        return cast

    def instants(self, cast: Cast, frames: Sequence[int], keep: Callable[[int, Instant], None]) -> Steps[None]:
        members, metres = cast.members, metres_per_unit(self.scene)
        owners = dict.fromkeys(member.owner for member in members)
        surfaces = {member.source for member in members if member.source and not member.is_scatter}
        bending = set(filter(may_deform, surfaces))
        remade = {
            item.owner: item.within for item in members if not item.source and self._sources.may_change(item.owner)
        }
        instancers = {member.owner for member in members if member.instance and self._changes(member.owner)}
        instancers |= {
            member.owner for member in members if member.instance and has_keyed_visibility(present(member.source))
        }
        hiding = {obj for obj in owners if has_keyed_visibility(obj)}
        moving = set(filter(may_move, owners))

        def take(frame: int, stage: Stage) -> None:
            poses, shown = np.array([member.pose for member in members]).reshape(-1, 4, 4), np.ones(len(members), bool)
            placed = {
                (owner, _instance_key(source, instance)): pose
                for owner, source, instance, pose in stage.instances(instancers)
                if source in self._surfaces and not present(instance.object).hide_render
            }
            bent = {obj: unburnt_positions(stage.evaluated(obj)) for obj in bending}
            solids, shapes, triangles = cast.solids.read(stage, remade), {}, {}
            for index, member in enumerate(members):
                owner, mesh = member.owner, member.mesh
                if member.instance and owner in instancers:
                    shown[index] = (owner, member.instance) in placed
                    poses[index] = placed.get((owner, member.instance), member.pose)
                elif owner in moving:
                    poses[index] = stage.pose(owner)
                if owner in hiding and not member.is_always_present:
                    shown[index] &= not stage.evaluated(owner).hide_render
                if member.source in bent and not member.is_scatter:
                    shape = Shape(bent[member.source], mesh.triangles)
                    if len(shape.positions) != len(mesh.positions) or not np.isfinite(shape.positions).all():
                        continue  # Its burn belongs to its vertices, so it keeps the shape that was solved.
                elif member.source or owner not in solids:
                    continue
                else:
                    shape = solids[owner]
                if not np.array_equal(shape.triangles, mesh.triangles):
                    triangles[index] = shape.triangles
                if (
                    shape.positions.shape != mesh.positions.shape
                    or np.abs(shape.positions - mesh.positions).max(initial=0) > STILL
                ):
                    shapes[index] = shape.positions
            acting = (obj for obj in cast.fields if not stage.evaluated(obj).hide_render)
            fields = [read_field(stage.evaluated(obj), stage.pose(obj), metres) for obj in acting]
            keep(
                frame,
                Instant(poses, shown, shapes, triangles, [item for item in fields if item.strength or item.noise]),
            )

        whole = in_order({*bending, *remade, *instancers, *hiding, *cast.fields})
        frames = frames if whole or moving else frames[:1]  # An instant holds until the next.
        yield from self.follower.follow(_FOLLOWING, whole, in_order(moving), frames, take, self._prepare)


def _check_triangles(count: int, what: str) -> None:
    if count > MOST_TRIANGLES:
        raise InputError(f"{what} have {count:,} triangles, and the limit is {MOST_TRIANGLES:,}.")
