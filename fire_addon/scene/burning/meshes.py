"""A burnable object's surface as arrays, refined far enough to carry a smooth front."""

import dataclasses
import math
import time
import zlib
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, cast

import bpy
import numpy as np

from ...errors import InputError
from ...nodes.burn_surface import FUEL
from ...settings.materials import MOST_VERTICES
from ..access import mesh_of
from ..arrays import read_attribute, read_field, read_positions, read_triangles
from .burnable import Burnable
from .pacing import Slice, Steps
from .readings import Readings
from .sampler import Sampler, differs_in_render, sampling

# Refining is repeated on every frame, so a scene shares this many new faces at the default detail.
_SCENE_FACES, _DEFAULT_DETAIL = 400_000, 96
_FACES_PER_SQUARED_DETAIL = 8
_FARTHEST = 1e12
_FULL_FIREBREAK = 0.35  # A soft brush leaves little more than this weight in one stroke.
_READING = "Reading meshes"
_NOT_NUMBERS = "some of its coordinates are not numbers, or are out of all range"


class Tessellation(NamedTuple):
    """What Blender gives for an object at one level of refinement, in the object's own space."""

    positions: np.ndarray  # (vertices, 3)
    triangles: np.ndarray  # (count, 3)
    corners: int
    weights: np.ndarray | None = None  # (vertices,), of the fuel group


@dataclasses.dataclass
class Mesh:
    positions: np.ndarray  # (vertices, 3), in the object's space
    matrix: np.ndarray
    level: int
    triangles: np.ndarray
    fuel: np.ndarray | None = None  # (vertices,), from 0 to 1
    for_render: "Mesh | None" = None

    def in_world(self, positions: np.ndarray | None = None) -> np.ndarray:
        matrix = self.matrix.astype(np.float32)
        return np.asarray((self.positions if positions is None else positions) @ matrix[:3, :3].T + matrix[:3, 3])

    def size(self) -> float:
        return float(np.linalg.norm([np.ptp(axis) for axis in self.in_world().T]))


class _Order(NamedTuple):
    item: Burnable
    content: Hashable  # equal for two objects that give the same surface
    as_in_render: bool
    level: int

    def key(self) -> Hashable:
        return "mesh", self.content, self.as_in_render, self.level, self.item.settings.detail


def most_faces(detail: int) -> float:
    return float(min(_FACES_PER_SQUARED_DETAIL * detail**2, 4e6))


def _check(data: bpy.types.Mesh) -> None:
    if not data.polygons:
        raise InputError("its mesh has no faces")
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
    return Tessellation(positions, _with_wires(data, triangles), len(data.loops), weights)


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


def _is_plain(item: Burnable) -> bool:
    """Whether the mesh's own arrays are all that its surface depends on."""
    obj = item.obj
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
            if (data := mesh_of(item.obj)) not in digests:
                digests[data] = yield from _mesh_digest(data)
            own = (
                None
                if _is_plain(item)
                else (self._readings.edition(item.obj), item.fuel_group, *item.obj.vertex_groups.keys(), setting)
            )
            contents.append((digests[data], own))
            yield _READING, 0.0
        return contents

    def _read_as_it_is(self, data: bpy.types.Mesh) -> Steps[Tessellation | str]:
        try:
            _check(data)
            len(data.loop_triangles)  # Blender triangulates now.
            yield _READING, 0.0
            triangles = read_triangles(data)
            yield _READING, 0.0
            return _tessellation(data, triangles)
        except InputError as reason:
            return str(reason)

    def _read_evaluated(self, sampler: Sampler, item: Burnable) -> Tessellation | str:
        data = mesh_of(sampler.evaluated(item.obj))
        try:
            _check(data)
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
            for item, _, as_in_render, level in orders:
                inputs = {"Level": level, "Most Faces": most_faces(item.settings.detail), "Fuel Group": item.fuel_group}
                sampler.show_unburnt(item.obj, inputs, as_in_render)
            sampler.go_to(self._frame)
            for order in orders:
                self._readings[order.key()] = self._read_evaluated(sampler, order.item)

    def _fill(self, orders: Sequence[_Order]) -> Steps[list[Tessellation | str]]:
        waiting = []
        for order in {order.key(): order for order in orders if order.key() not in self._readings}.values():
            if _is_plain(order.item) and not order.level:
                self._readings[order.key()] = yield from self._read_as_it_is(mesh_of(order.item.obj))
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
        return [item for item in found if isinstance(item, Tessellation | str)]

    def _refined(
        self, orders: Sequence[_Order], matrices: Mapping[bpy.types.Object, np.ndarray], share: int
    ) -> Steps[dict[bpy.types.Object, Mesh | str]]:
        meshes: dict[bpy.types.Object, Mesh | str] = {}
        finer = []
        for order, coarse in zip(orders, (yield from self._fill(orders)), strict=True):
            try:
                if isinstance(coarse, str):
                    raise InputError(coarse)
                matrix = matrices[order.item.obj]
                if not np.abs(matrix).max() < _FARTHEST:
                    raise InputError(_NOT_NUMBERS)
                if (key := ("level", order.key(), matrix[:3, :3].tobytes(), share)) not in self._readings:
                    self._readings[key] = _level(coarse, matrix, order.item.settings.detail, share)
                finer.append(order._replace(level=cast(int, self._readings[key])))
            except InputError as reason:
                meshes[order.item.obj] = str(reason)
            yield _READING, 0.0
        for (item, _, _, level), fine in zip(finer, (yield from self._fill(finer)), strict=True):
            if isinstance(fine, str):
                meshes[item.obj] = fine
                continue
            fuel = fine.weights
            if fuel is not None and not fuel.any() and len(item.obj.modifiers) > 1 and (yield from _is_painted(item)):
                fuel = None  # A modifier has dropped the paint.
            if fuel is not None and item.inverts_fuel:
                fuel = np.clip(1 - fuel / _FULL_FIREBREAK, 0, 1)
            meshes[item.obj] = Mesh(fine.positions, matrices[item.obj], level, fine.triangles, fuel)
        return meshes

    def read(
        self, items: Sequence[Burnable], matrices: Mapping[bpy.types.Object, np.ndarray], share: int
    ) -> Steps[list[Mesh | str]]:
        """Each object's mesh, or the reason that it cannot burn. `share` objects share the scene's faces."""
        contents = yield from self._contents(items)
        orders = [_Order(item, content, False, 0) for item, content in zip(items, contents, strict=True)]
        meshes = yield from self._refined(orders, matrices, share)
        differing = [
            order._replace(as_in_render=True)
            for order in orders
            if len(order.item.obj.modifiers) > 1 and differs_in_render(self._scene, order.item.obj)
        ]
        for obj, other in (yield from self._refined(differing, matrices, share)).items():
            mesh = meshes[obj]
            if (
                isinstance(mesh, Mesh)
                and isinstance(other, Mesh)
                and not np.array_equal(other.positions, mesh.positions)
            ):
                mesh.for_render = other
        return [meshes[item.obj] for item in items]
