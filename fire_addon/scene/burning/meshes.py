"""A burnable object's surface as arrays, refined far enough to carry a smooth front."""

import contextlib
import dataclasses
from typing import Any

import numpy as np

from ...errors import InputError
from ...nodes.burn_surface import FUEL
from ...settings.materials import MOST_VERTICES
from .. import compat
from ..modifiers import update_inputs
from .burnable import Burnable, fire_modifier
from .stage import Stage, change

# Refining is repeated on every frame, so a scene shares this many new faces at the default detail.
_SCENE_FACES, _DEFAULT_DETAIL = 400_000, 96
_FACES_PER_SQUARED_DETAIL = 8
_FARTHEST = 1e12
_FULL_FIREBREAK = 0.35  # A soft brush leaves little more than this weight in one stroke.
_RENDER_SETTINGS = {"levels": "render_levels", "steps": "render_steps", "show_viewport": "show_render"}


@dataclasses.dataclass
class Mesh:
    positions: np.ndarray  # in the object's space
    matrix: np.ndarray
    level: int = 0
    triangles: np.ndarray = dataclasses.field(default_factory=lambda: np.empty((0, 3), np.int32))
    fuel: np.ndarray | None = None
    for_render: "Mesh | None" = None

    def in_world(self, positions: np.ndarray | None = None) -> np.ndarray:
        matrix = self.matrix.astype(np.float32)
        return np.asarray((self.positions if positions is None else positions) @ matrix[:3, :3].T + matrix[:3, 3])

    def size(self) -> float:
        return float(np.linalg.norm(np.ptp(self.in_world(), axis=0)))


def _read(items: Any, name: str, width: int, kind: type) -> np.ndarray:
    values: np.ndarray = np.empty((len(items), width), kind)
    items.foreach_get(name, values.ravel())
    return values


def read_positions(mesh: Any) -> np.ndarray:
    return _read(mesh.attributes["position"].data, "vector", 3, np.float32) if mesh.vertices else np.empty((0, 3))


def _read_triangles(mesh: Any) -> np.ndarray:
    corners = _read(mesh.attributes[".corner_vert"].data, "value", 1, np.int32).ravel()
    triangles = corners[_read(mesh.loop_triangles, "loops", 3, np.int32)]
    on_face = np.bincount(corners, minlength=len(mesh.vertices)) > 0
    if on_face.all() or not mesh.edges:
        return triangles
    edges = _read(mesh.attributes[".edge_verts"].data, "value", 2, np.int32)
    return np.concatenate([triangles, edges[~on_face[edges].all(axis=1)][:, (0, 1, 1)]])  # A wire burns as a fuse.


def _most_faces(detail: int) -> float:
    return min(_FACES_PER_SQUARED_DETAIL * detail**2, 4e6)


def _level(mesh: Mesh, corners: int, detail: int, share: int) -> int:
    """`share` is the number of objects that share the scene's faces."""
    world = mesh.in_world()
    sample = world[mesh.triangles[:: len(mesh.triangles) // 20_000 + 1]].astype(np.float64)
    sides = sample - np.roll(sample, 1, axis=1)
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    if not areas.any():
        raise InputError("its faces have no area")
    if not detail:
        return 0
    # The middle side of a triangle is the long side of the quad that it came from.
    edge = np.average(np.median(np.linalg.norm(sides, axis=2), axis=1), weights=areas)
    wanted = round(np.log2(edge * detail / np.linalg.norm(np.ptp(sample.reshape(-1, 3), axis=0))))
    faces = min(_most_faces(detail), _SCENE_FACES / share * (detail / _DEFAULT_DETAIL) ** 2)
    return max(0, min(wanted, int(np.log(faces / corners) / np.log(4) + 1)))


def _coarse(stage: Stage, item: Burnable, share: int) -> Mesh:
    evaluated = stage.evaluated(item.obj)
    data = evaluated.data
    if not data.polygons:
        raise InputError("its mesh has no faces")
    if len(data.vertices) > MOST_VERTICES:
        raise InputError(f"it has {len(data.vertices):,} vertices, and the limit is {MOST_VERTICES:,}")
    if FUEL not in data.attributes:
        raise InputError("Blender does not evaluate its Fire modifier")
    mesh = Mesh(read_positions(data), np.array(evaluated.matrix_world), triangles=_read_triangles(data))
    if not (np.abs(mesh.positions).max() < _FARTHEST and np.abs(mesh.matrix).max() < _FARTHEST):
        raise InputError("some of its coordinates are not numbers, or are out of all range")
    mesh.level = _level(mesh, len(data.loops), item.settings.detail, share)
    return mesh


def _read_all(stage: Stage, items: list[Burnable], share: int) -> list[Mesh | str]:
    for item in items:
        inputs = {"Level": 0, "Most Faces": float(_most_faces(item.settings.detail)), "Fuel Group": item.fuel_group}
        update_inputs(fire_modifier(item.obj), inputs)
    stage.update()
    meshes: list[Mesh | str] = []
    for item in items:
        try:
            meshes.append(mesh := _coarse(stage, item, share))
            update_inputs(fire_modifier(item.obj), {"Level": mesh.level})
        except InputError as reason:
            meshes.append(str(reason))
    stage.update()
    for item, found in zip(items, meshes, strict=True):
        if isinstance(found, Mesh):
            data = stage.evaluated(item.obj).data
            if found.level:
                found.positions, found.triangles = read_positions(data), _read_triangles(data)
            if item.fuel_group in item.obj.vertex_groups:
                weights = _read(data.attributes[FUEL].data, "value", 1, np.float32).ravel()
                found.fuel = np.clip(1 - weights / _FULL_FIREBREAK, 0, 1) if item.inverts_fuel else weights
    return meshes


def _as_in_render(restore: contextlib.ExitStack, obj: Any) -> bool:
    """Give the viewport the render's modifier settings for now. Tells whether any differ."""
    own = [modifier for modifier in obj.modifiers if modifier != fire_modifier(obj)]
    changes = [
        change(restore, modifier, name, getattr(modifier, render_name))
        for modifier in own
        for name, render_name in _RENDER_SETTINGS.items()
        if hasattr(modifier, render_name)
    ]
    return any(changes)


def read_meshes(stage: Stage, scene: Any, items: list[Burnable], share: int) -> list[Mesh | str]:
    """Each object's mesh at the stage's frame, or the reason that it cannot burn."""
    with contextlib.ExitStack() as restore:
        for item in items:
            modifier = fire_modifier(item.obj)
            restore.callback(update_inputs, modifier, {"Level": compat.modifier_input(modifier, "Level")})
            for later in list(item.obj.modifiers)[item.obj.modifiers.find(modifier.name) + 1 :]:
                change(restore, later, "show_viewport", False)
        meshes = _read_all(stage, items, share)
        limit = scene.render.simplify_subdivision_render
        simplified = scene.render.use_simplify and change(restore, stage.scene.render, "simplify_subdivision", limit)
        differing = [
            (item, mesh)
            for item, mesh in zip(items, meshes, strict=True)
            if isinstance(mesh, Mesh) and len(item.obj.modifiers) > 1
            if _as_in_render(restore, item.obj) or simplified
        ]
        if differing:
            others = _read_all(stage, [item for item, _ in differing], share)
            for (_, mesh), other in zip(differing, others, strict=True):
                if isinstance(other, Mesh) and not np.array_equal(other.positions, mesh.positions):
                    mesh.for_render = other
    return meshes
