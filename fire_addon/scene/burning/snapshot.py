"""Everything that a solve needs, read from the scene: meshes at the first frame, and motion over the range."""

import dataclasses
import hashlib
import json
import time
import zlib
from collections.abc import Generator
from typing import Any

import numpy as np

from ... import __version__
from ...errors import InputError
from ...settings.materials import MOST_OBJECTS, MOST_VERTICES, BurnSettings, ToolSettings
from ...settings.schema import as_values
from ...worker.requests import BodyFields, IgniterFields, SolveBurn
from .. import compat
from ..modifiers import update_inputs
from ..stamps import is_from_newer_release
from .burnable import Burnable, fire_modifier, solved_data, why_not_burnable
from .meshes import Mesh, read_meshes, read_positions
from .stage import may_deform, may_move, staged
from .wind import wind_at, wind_fields

_MOST_SAMPLES, _MOST_SHAPES, _MOST_SHAPE_VERTICES = 1000, 64, 6_000_000
_SECONDS_PER_SLICE = 0.25
_STILL = 1e-5
# These only set inputs of nodes, so changing one needs no solve.
_LOOK_ONLY = {
    "deformation_min", "deformation_max", "heat_min", "heat_max", "emissiveness_min", "emissiveness_max",
    "base_colour", "base_roughness", "base_metallic", "base_grain", "cracks", "ash", "melt", "smoke",
    "smoke_colour", "embers", "viewport_share",
}  # fmt: skip


def needs_solve(setting: str) -> bool:
    return setting not in _LOOK_ONLY


@dataclasses.dataclass(frozen=True)
class Tool:
    obj: Any
    settings: ToolSettings


@dataclasses.dataclass(frozen=True)
class Cast:
    """Who takes part in a scene's burn."""

    scene: Any
    settings: BurnSettings
    burnables: list[Burnable]
    igniters: list[Tool]
    extinguishers: list[Tool]


@dataclasses.dataclass
class Snapshot:
    meshes: list[tuple[Burnable, Mesh]]
    skipped: dict[Any, str]
    request: SolveBurn | None

    def digest(self) -> str:
        """Equal for two snapshots that give the same solve."""

        def summed(array: np.ndarray) -> tuple[int, int]:
            return array.size, zlib.crc32(np.ascontiguousarray(array).data)

        names = [(item.obj.name_full, item.flame_bake) for item, _ in self.meshes], sorted(self.skipped.values())
        fields = vars(self.request) if self.request else {}
        return hashlib.sha256(json.dumps([__version__, names, fields], default=summed).encode()).hexdigest()


def metres_per_unit(scene: Any) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else float(scene.unit_settings.scale_length)


class _Motion:
    """Matrices, shapes and wind at each sampled frame, in Blender's units."""

    def __init__(self, cast: Cast, meshes: list[tuple[Burnable, Mesh]]) -> None:
        self.scene, self.winds = cast.scene, wind_fields(cast.scene)
        self.meshes = {item.obj: mesh for item, mesh in meshes}
        self.deforming = [obj for obj in self.meshes if may_deform(obj)]
        tools = [tool.obj for tool in (*cast.igniters, *cast.extinguishers)]
        self.matrices: dict[Any, list[Any]] = {obj: [] for obj in (*filter(may_move, self.meshes), *tools)}
        first, last = self.scene.frame_start, self.scene.frame_end
        is_still = not (self.deforming or any(map(may_move, (*self.matrices, *self.winds))))
        self.frames = np.linspace(first, last, 1 if is_still else min(last - first + 1, _MOST_SAMPLES)).round()
        vertices = sum(len(self.meshes[obj].positions) for obj in self.deforming)
        count = min(len(self.frames), _MOST_SHAPES, max(_MOST_SHAPE_VERTICES // max(vertices, 1), 3))
        self.shape_frames = self.frames[np.linspace(0, len(self.frames) - 1, count).round().astype(int)]
        self.shapes: dict[Any, list[np.ndarray]] = {obj: [] for obj in self.deforming}
        self._middles = np.array([mesh.in_world(mesh.positions.mean(axis=0)) for mesh in self.meshes.values()])
        self.wind = np.zeros_like(self._middles, float)

    def sample(self) -> Generator[float, None, None]:
        """Works in slices, between which the scene is as the user left it."""
        done = 0
        while done < len(self.frames):
            with staged(self.scene, [*self.deforming, *self.winds], list(self.matrices)) as stage:
                modifiers = {obj: fire_modifier(obj) for obj in self.deforming}
                levels = {obj: compat.modifier_input(modifier, "Level") for obj, modifier in modifiers.items()}
                try:
                    for obj, modifier in modifiers.items():
                        update_inputs(modifier, {"Level": self.meshes[obj].level})
                    stage.go_to(self.frames[max(done - 1, 0)])  # A simulation goes on only from the frame before.
                    until = time.monotonic() + _SECONDS_PER_SLICE
                    for frame in self.frames[done:]:
                        stage.go_to(frame)
                        self._take(stage, frame)
                        done += 1
                        if time.monotonic() > until:
                            break
                finally:
                    for obj, modifier in modifiers.items():
                        update_inputs(modifier, {"Level": levels[obj]})
            if done < len(self.frames):
                yield done / len(self.frames)

    def _take(self, stage: Any, frame: float) -> None:
        for obj, matrices in self.matrices.items():
            matrices.append(np.nan_to_num(np.array(stage.evaluated(obj).matrix_world), posinf=0, neginf=0))
        for field in self.winds:
            self.wind += wind_at(stage.evaluated(field), self._middles) / len(self.frames)
        if frame in self.shape_frames:
            for obj, shapes in self.shapes.items():
                shapes.append(read_positions(stage.evaluated(obj).data))

    def path(self, obj: Any) -> np.ndarray:
        """One matrix per sampled frame, or a single one for an object that holds still."""
        matrices = np.array(self.matrices[obj] if obj in self.matrices else [self.meshes[obj].matrix])
        return matrices if np.ptp(matrices, axis=0).max() > _STILL else matrices[:1]

    def shapes_of(self, obj: Any) -> np.ndarray | None:
        """None for a mesh that keeps its shape, or that does not keep its vertices and so cannot be followed."""
        shapes, mesh = self.shapes.get(obj, []), self.meshes[obj]
        if not shapes or any(shape.shape != mesh.positions.shape or not np.isfinite(shape).all() for shape in shapes):
            return None
        return np.array(shapes) if np.ptp(shapes, axis=0).max() > _STILL else None


def _solved_values(settings: Any) -> dict[str, Any]:
    return {key: value for key, value in as_values(settings).items() if needs_solve(key)}


def _body(item: Burnable, mesh: Mesh, motion: _Motion, wind: np.ndarray, to_metres: np.ndarray) -> BodyFields:
    placed = dataclasses.replace(mesh, matrix=to_metres @ mesh.matrix)
    body: BodyFields = {
        "positions": placed.in_world(),
        "triangles": mesh.triangles,
        "fuel": mesh.fuel,
        "wind": wind,
        "material": _solved_values(item.material),
        "settings": _solved_values(item.settings),
    }
    if len(path := motion.path(item.obj)) > 1:
        body["poses"] = to_metres @ path @ np.linalg.pinv(placed.matrix)
    if (shapes := motion.shapes_of(item.obj)) is not None:
        body |= {"shapes": placed.in_world(shapes), "shape_frames": motion.shape_frames}
    if mesh.for_render:
        body["render_positions"] = placed.in_world(mesh.for_render.positions)
    return body


def _igniter(tool: Tool, motion: _Motion, to_metres: np.ndarray) -> IgniterFields:
    settings, path, parent = tool.settings, motion.path(tool.obj), tool.obj.parent
    places = (to_metres @ path)[:, :3, 3]
    # An igniter that only rides along on a burnable object is no torch.
    rides = parent in motion.meshes and np.ptp(np.linalg.pinv(motion.path(parent)) @ path, axis=0).max() < 1e-3
    if len(places) > 1 and (rides or np.ptp(places, axis=0).max() < _STILL):
        places = places[None, np.abs(motion.frames - settings.frame).argmin()]
    last_frame = settings.frame + (settings.torch_frames or 1e9)
    return {"places": places, "frame": settings.frame, "reach": settings.torch_reach, "last_frame": last_frame}


def rest_meshes(scene: Any, items: list[Burnable], share: int, frame: float) -> list[Mesh | str]:
    with staged(scene, [item.obj for item in items], []) as stage:
        stage.go_to(frame)
        return read_meshes(stage, scene, items, share)


def take_snapshot(cast: Cast) -> Generator[float, None, Snapshot]:
    """Yields how far it has come. What cannot burn is skipped with the reason."""
    scene = cast.scene
    if len(cast.burnables) > MOST_OBJECTS:
        raise InputError(f"The scene has {len(cast.burnables)} burnable objects, and the limit is {MOST_OBJECTS}.")
    skipped = {item.obj: reason for item in cast.burnables if (reason := why_not_burnable(item.obj))}
    for layer in scene.view_layers:
        layer.update()  # Its list of objects lags behind a script.
    shown = {obj for layer in scene.view_layers for obj in layer.objects}
    skipped |= {item.obj: "its collection is excluded" for item in cast.burnables if item.obj not in shown}
    items = [item for item in cast.burnables if item.obj not in skipped]
    if any(is_from_newer_release(data) for item in items for data in solved_data(item.obj)):
        raise InputError("This burn was solved by a newer release of Fire. Update the add-on to change it.")
    found = list(zip(items, rest_meshes(scene, items, len(items), scene.frame_start), strict=True))
    skipped |= {item.obj: mesh for item, mesh in found if isinstance(mesh, str)}
    meshes = [(item, mesh) for item, mesh in found if isinstance(mesh, Mesh)]
    if (vertices := sum(len(mesh.positions) for _, mesh in meshes)) > MOST_VERTICES:
        raise InputError(f"The burnable objects have {vertices:,} vertices in all, and the limit is {MOST_VERTICES:,}.")
    if not meshes:
        return Snapshot(meshes, skipped, None)
    motion = _Motion(cast, meshes)
    yield from motion.sample()
    to_metres = np.diag([*[metres_per_unit(scene)] * 3, 1])
    settings = dataclasses.replace(cast.settings, time_scale=1) if cast.settings.fit_to_range else cast.settings
    request = SolveBurn(
        bodies=[_body(*pair, motion, wind, to_metres) for pair, wind in zip(meshes, motion.wind, strict=True)],
        igniters=[_igniter(tool, motion, to_metres) for tool in cast.igniters],
        extinguishers=[
            {
                "matrices": to_metres @ motion.path(tool.obj) @ np.diag([*[tool.obj.empty_display_size] * 3, 1]),
                "frame": tool.settings.frame,
                "is_box": tool.obj.empty_display_type == "CUBE",
            }
            for tool in cast.extinguishers
        ],
        settings=_solved_values(settings),
        frame_start=scene.frame_start,
        frame_end=scene.frame_end,
        fps=scene.render.fps / scene.render.fps_base,
        frames=motion.frames,
    )
    return Snapshot(meshes, skipped, request)
