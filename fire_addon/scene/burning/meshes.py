"""A burnable object's surface as arrays, refined far enough to carry a smooth front."""

import dataclasses
import math
import time
import zlib
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, cast

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ...errors import InputError
from ...nodes.burn_instancing import SCATTERED
from ...nodes.burn_surface import FUEL
from ...nodes.instance_fronts import NUMBER
from ...settings.materials import MOST_VERTICES
from ..access import mesh_of, present, shown_mesh
from ..arrays import read_attribute, read_field, read_positions, read_triangles
from ..units import metres_per_unit
from .burnable import Burnable, may_burn_instances, why_no_faces
from .instancing import Instancing, Survey, mean_scale, planned, read_survey
from .pacing import Slice, Steps
from .readings import Readings
from .sampler import Sampler, differs_in_render, sampling

# Refining is repeated on every frame, so a scene shares this many new faces at the default detail.
_SCENE_FACES, _DEFAULT_DETAIL = 400_000, 96
_FACES_PER_SQUARED_DETAIL = 8
_FARTHEST = 1e12
_FULL_FIREBREAK = 0.35  # A soft brush leaves little more than this weight in one stroke.
_GROUND_DETAIL = 0.5  # Little shows of the ground under a meadow, and it is refined on every frame.
_READING = "Reading meshes"
_NOT_NUMBERS = "some of its coordinates are not numbers, or are out of all range"


class Tessellation(NamedTuple):
    """What Blender gives for an object at one level of refinement, in the object's own space."""

    positions: np.ndarray  # (vertices, 3)
    triangles: np.ndarray  # (count, 3)
    corners: int
    weights: np.ndarray | None = None  # (vertices,), of the fuel group
    instanced: np.ndarray | None = None  # (vertices,): whether each belongs to an instance

    def part(self, instanced: bool) -> "Tessellation":
        """The triangles of the object's own surface, or of its instances."""
        if self.instanced is None:
            return self._replace(triangles=self.triangles[:0]) if instanced else self
        triangles = self.triangles[self.instanced[self.triangles[:, 0]] == instanced]
        return Tessellation(self.positions, triangles, self.corners * len(triangles) // len(self.triangles))


_NO_SURFACE = Tessellation(np.empty((0, 3), np.float32), np.empty((0, 3), np.int32), 0)


@dataclasses.dataclass
class Mesh:
    positions: np.ndarray  # (vertices, 3), in the object's space
    matrix: np.ndarray
    level: int
    triangles: np.ndarray
    fuel: np.ndarray | None = None  # (vertices,), from 0 to 1
    for_render: "Mesh | None" = None
    instancing: Instancing = Instancing()
    scatter: np.ndarray | None = None  # the heights of scattered instances, whose feet are the last positions

    def in_world(self, positions: np.ndarray | None = None) -> np.ndarray:
        matrix = self.matrix.astype(np.float32)
        return np.asarray((self.positions if positions is None else positions) @ matrix[:3, :3].T + matrix[:3, 3])

    def size(self) -> float:
        return max(float(np.linalg.norm([np.ptp(axis) for axis in self.in_world().T])), self.scatter_height())

    def scatter_height(self) -> float:
        """That of a typical scattered instance, in the world."""
        return 0.0 if self.scatter is None else float(np.median(self.scatter)) * mean_scale(self.matrix)


class _Order(NamedTuple):
    item: Burnable
    content: Hashable  # equal for two objects that give the same surface
    as_in_render: bool
    level: int
    instancing: Instancing = Instancing()
    is_survey: bool = False

    def key(self) -> Hashable:
        return "mesh", *self[1:], self.item.settings.detail


def most_faces(detail: int) -> float:
    return float(min(_FACES_PER_SQUARED_DETAIL * detail**2, 4e6))


def _check(obj: bpy.types.Object, data: bpy.types.Mesh) -> None:
    if not data.polygons:
        raise InputError(why_no_faces(obj))
    if len(data.vertices) > MOST_VERTICES:
        raise InputError(f"it has {len(data.vertices):,} vertices, and the limit is {MOST_VERTICES:,}")


def _with_wires(data: bpy.types.Mesh, triangles: np.ndarray) -> np.ndarray:
    """A wire burns as a fuse."""
    on_face = np.zeros(len(data.vertices), bool)
    on_face[read_attribute(data, ".corner_vert")] = True
    if on_face.all() or not data.edges:
        return triangles
    edges = read_attribute(data, ".edge_verts")
    return np.concatenate([triangles, edges[~on_face[edges].all(axis=1)][:, (0, 1, 1)]])


def _tessellation(data: bpy.types.Mesh, triangles: np.ndarray, weights: np.ndarray | None = None) -> Tessellation:
    positions = read_positions(data)
    if not np.abs(positions).max() < _FARTHEST:
        raise InputError(_NOT_NUMBERS)
    instanced = read_attribute(data, NUMBER) > 0 if NUMBER in data.attributes else None
    return Tessellation(positions, _with_wires(data, triangles), len(data.loops), weights, instanced)


def _level(coarse: Tessellation, matrix: np.ndarray, detail: int, share: int) -> int:
    """`share` is the number of objects that share the scene's faces."""
    sample = coarse.positions[coarse.triangles[:: len(coarse.triangles) // 20_000 + 1]] @ matrix[:3, :3].T
    sides = sample - np.roll(sample, 1, axis=1)
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    if not areas.any():
        raise InputError("its faces have no area")
    if not detail:
        return 0
    # The middle side of a triangle is the long side of the quad that it came from.
    edge = np.average(np.median(np.linalg.norm(sides, axis=2), axis=1), weights=areas)
    wanted = round(np.log2(edge * detail / np.linalg.norm(np.ptp(sample.reshape(-1, 3), axis=0))))
    faces = min(most_faces(detail), _SCENE_FACES / share * (detail / _DEFAULT_DETAIL) ** 2)
    return max(0, min(wanted, int(np.log(faces / coarse.corners) / np.log(4) + 1)))


def _with_levels(order: _Order, coarse: Tessellation, matrix: np.ndarray, share: int) -> tuple[int, Instancing]:
    """The object's own surface and its instances are refined apart, and share its faces."""
    instancing, detail = order.instancing, order.item.settings.detail
    parts = coarse.part(instanced=False), coarse.part(instanced=True)
    if instancing.way == SCATTERED:
        detail = math.ceil(detail * _GROUND_DETAIL)
    share *= 1 + all(len(part.triangles) for part in parts)
    own, of_instances = (_level(part, matrix, detail, share) if len(part.triangles) else 0 for part in parts)
    return own, instancing._replace(level=of_instances * instancing.is_coarse)


def _with_scatter(fine: Tessellation, survey: Survey) -> Tessellation:
    weights = None if fine.weights is None and len(fine.positions) else survey.weights
    if fine.weights is not None and len(fine.positions):
        # Not every way of scattering hands the paint on, so such instances take that of the ground under them.
        weights = np.r_[fine.weights, survey.weights if survey.weights.any() else _weights_under(fine, survey.feet)]
    return fine._replace(positions=np.concatenate([fine.positions, survey.feet]), weights=weights)


def _weights_under(ground: Tessellation, feet: np.ndarray) -> np.ndarray:
    if not present(ground.weights).any():
        return np.zeros(len(feet), np.float32)
    tree = KDTree(len(ground.positions))
    for index, place in enumerate(ground.positions.tolist()):
        tree.insert(place, index)
    tree.balance()
    return np.asarray(present(ground.weights)[np.array([tree.find(foot)[1] for foot in feet.tolist()])])


def _is_plain(item: Burnable) -> bool:
    """Whether the mesh's own arrays are all that its surface depends on."""
    obj = item.obj
    if obj.type != "MESH":
        return False
    is_bent_by_parent = obj.parent and obj.parent_type in ("ARMATURE", "LATTICE")
    return not (len(obj.modifiers) > 1 or mesh_of(obj).shape_keys or item.fuel_group or is_bent_by_parent)


def _mesh_digest(data: bpy.types.Mesh) -> Steps[Hashable]:
    sums = [len(data.vertices), zlib.crc32(read_field(data.polygons, "loop_start", 1, np.int32).data)]
    for name in "position", ".corner_vert", ".edge_verts":
        yield _READING, 0.0
        sums.append(zlib.crc32(read_attribute(data, name).data) if name in data.attributes else 0)
    return tuple(sums)


def _is_painted(item: Burnable) -> Steps[bool]:
    index = item.obj.vertex_groups[item.fuel_group].index
    for number, vertex in enumerate(mesh_of(item.obj).vertices):
        if any(weight.group == index and weight.weight for weight in vertex.groups):
            return True
        if not number % 1000:
            yield _READING, 0.0
    return False


class MeshReader:
    """Reads surfaces at one frame, and takes from `readings` those that have not changed."""

    def __init__(self, scene: bpy.types.Scene, frame: float, readings: Readings, time_slice: Slice) -> None:
        self._scene, self._frame, self._readings, self._slice = scene, frame, readings, time_slice

    def _contents(self, items: Sequence[Burnable]) -> Steps[list[Hashable]]:
        render, digests = self._scene.render, {}
        contents: list[Hashable] = []
        setting = self._frame, render.use_simplify, render.simplify_subdivision, render.simplify_subdivision_render
        for item in items:
            if (data := item.obj.data) not in digests:
                digests[data] = (yield from _mesh_digest(data)) if isinstance(data, bpy.types.Mesh) else None
            own = (
                None
                if _is_plain(item)
                else (self._readings.edition(item.surface), item.fuel_group, *item.obj.vertex_groups.keys(), setting)
            )
            contents.append((digests[data], own))
            yield _READING, 0.0
        return contents

    def _read_as_it_is(self, obj: bpy.types.Object) -> Steps[Tessellation | str]:
        try:
            _check(obj, data := mesh_of(obj))
            len(data.loop_triangles)  # Blender triangulates now.
            yield _READING, 0.0
            triangles = read_triangles(data)
            yield _READING, 0.0
            return _tessellation(data, triangles)
        except InputError as reason:
            return str(reason)

    def _read_evaluated(self, sampler: Sampler, order: _Order) -> Tessellation | Survey | str:
        item, data = order.item, shown_mesh(sampler.evaluated(order.item.obj))
        if order.is_survey:
            return read_survey(data)
        if order.instancing.way == SCATTERED and not data.polygons:
            return _NO_SURFACE
        try:
            _check(item.obj, data)
            if FUEL not in data.attributes:
                raise InputError("Blender does not evaluate its Fire modifier")
            weights = read_attribute(data, FUEL) if item.fuel_group in item.obj.vertex_groups else None
            return _tessellation(data, read_triangles(data), weights)
        except InputError as reason:
            return str(reason)

    def _evaluate(self, orders: Sequence[_Order]) -> None:
        with sampling(self._scene, [order.item.obj for order in orders]) as sampler:
            if orders[0].as_in_render and self._scene.render.use_simplify:
                limit = self._scene.render.simplify_subdivision_render
                sampler.change(sampler.scene.render, "simplify_subdivision", limit)
            for item, _, as_in_render, level, instancing, is_survey in orders:
                inputs = {"Level": level, "Most Faces": most_faces(item.settings.detail), "Fuel Group": item.fuel_group}
                sampler.show_unburnt(item.obj, inputs | instancing.inputs(item) | {"Survey": is_survey}, as_in_render)
            sampler.go_to(self._frame)
            for order in orders:
                self._readings[order.key()] = self._read_evaluated(sampler, order)

    def _fill(self, orders: Sequence[_Order]) -> Steps[list[Tessellation | Survey | str]]:
        waiting = []
        for order in {order.key(): order for order in orders if order.key() not in self._readings}.values():
            if _is_plain(order.item) and not order.level:
                self._readings[order.key()] = yield from self._read_as_it_is(order.item.obj)
            else:
                waiting.append(order)
        done, count = 0, len(waiting) if self._slice.seconds == math.inf else 1
        while done < len(waiting):
            yield _READING, done / len(waiting)
            began = time.monotonic()
            self._evaluate(waiting[done : done + count])
            done += count
            count = self._slice.next_count(count, time.monotonic() - began) if done < len(waiting) else 0
        found = (self._readings[order.key()] for order in orders)
        return [item for item in found if isinstance(item, Tessellation | Survey | str)]

    def _refined(
        self,
        orders: Sequence[_Order],
        matrices: Mapping[bpy.types.Object, np.ndarray],
        share: int,
        surveys: Mapping[bpy.types.Object, Survey],
    ) -> Steps[dict[bpy.types.Object, Mesh | str]]:
        meshes: dict[bpy.types.Object, Mesh | str] = {}
        finer = []
        for order, coarse in zip(orders, (yield from self._fill(orders)), strict=True):
            try:
                if not isinstance(coarse, Tessellation):
                    raise InputError(str(coarse))
                matrix = matrices[order.item.obj]
                if not np.abs(matrix).max() < _FARTHEST:
                    raise InputError(_NOT_NUMBERS)
                if (key := ("level", order.key(), matrix[:3, :3].tobytes(), share)) not in self._readings:
                    self._readings[key] = _with_levels(order, coarse, matrix, share)
                level, instancing = cast(tuple[int, Instancing], self._readings[key])
                finer.append(order._replace(level=level, instancing=instancing))
            except InputError as reason:
                meshes[order.item.obj] = str(reason)
            yield _READING, 0.0
        for (item, _, _, level, instancing, _), fine in zip(finer, (yield from self._fill(finer)), strict=True):
            if not isinstance(fine, Tessellation):
                meshes[item.obj] = str(fine)
                continue
            survey = surveys[item.obj] if instancing.way == SCATTERED else None
            fine = _with_scatter(fine, survey) if survey else fine
            fuel = fine.weights if item.fuel_group in item.obj.vertex_groups else None
            if fuel is not None and not fuel.any() and len(item.obj.modifiers) > 1 and (yield from _is_painted(item)):
                fuel = None  # A modifier has dropped the paint.
            if fuel is not None and item.inverts_fuel:
                fuel = np.clip(1 - fuel / _FULL_FIREBREAK, 0, 1)
            meshes[item.obj] = Mesh(
                fine.positions,
                matrices[item.obj],
                level,
                fine.triangles,
                fuel,
                None,
                instancing,
                survey.heights if survey else None,
            )
        return meshes

    def _surveyed(
        self, orders: Sequence[_Order], matrices: Mapping[bpy.types.Object, np.ndarray]
    ) -> Steps[tuple[list[_Order], dict[bpy.types.Object, Survey], dict[bpy.types.Object, Mesh | str]]]:
        """The orders with the way that their instances burn, the surveys of those, and why any cannot."""
        # As in the render, since a heavy scatter is often turned off in the viewport.
        asked = [
            order._replace(as_in_render=True, is_survey=True) for order in orders if may_burn_instances(order.item)
        ]
        found = dict(zip((order.item.obj for order in asked), (yield from self._fill(asked)), strict=True))
        surveys = {obj: survey for obj, survey in found.items() if isinstance(survey, Survey)}
        refused: dict[bpy.types.Object, Mesh | str] = {
            obj: why for obj, why in found.items() if isinstance(why, str) and why
        }
        kept = []
        for order in (order for order in orders if order.item.obj not in refused):
            obj = order.item.obj
            metres = mean_scale(matrices[obj]) * metres_per_unit(self._scene)
            try:
                kept.append(order._replace(instancing=planned(order.item, surveys.get(obj), metres)))
            except InputError as reason:
                refused[obj] = str(reason)
        return kept, surveys, refused

    def read(
        self, items: Sequence[Burnable], matrices: Mapping[bpy.types.Object, np.ndarray], share: int
    ) -> Steps[list[Mesh | str]]:
        """Each object's mesh, or the reason that it cannot burn. `share` objects share the scene's faces."""
        contents = yield from self._contents(items)
        orders = [_Order(item, content, False, 0) for item, content in zip(items, contents, strict=True)]
        orders, surveys, refused = yield from self._surveyed(orders, matrices)
        meshes = refused | (yield from self._refined(orders, matrices, share, surveys))
        differing = [
            order._replace(as_in_render=True)
            for order in orders
            if len(order.item.obj.modifiers) > 1 and differs_in_render(self._scene, order.item.obj)
        ]
        for obj, other in (yield from self._refined(differing, matrices, share, surveys)).items():
            mesh = meshes[obj]
            if (
                isinstance(mesh, Mesh)
                and isinstance(other, Mesh)
                and not np.array_equal(other.positions, mesh.positions)
            ):
                mesh.for_render = other
        return [meshes[item.obj] for item in items]
