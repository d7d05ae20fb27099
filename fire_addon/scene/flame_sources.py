"""What a bake needs from Blender besides its settings: an object's outline and place, and fonts."""

import math
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ..errors import InputError
from ..settings.flames import FlameSettings
from ..settings.relevance import idle_settings
from ..settings.schema import specs
from ..worker.requests import FlameSource
from .access import evaluated
from .arrays import read_positions, read_triangles
from .cards import set_card_inputs

SOLID_TYPES = ("MESH", "CURVE", "FONT", "SURFACE", "META")
_VIEWS = _FRONT, _TOP, _SIDE = (0, 2), (0, 1), (1, 2)
_GAP_SHARE = 0.01  # between a logo and its flames
_FALLBACK_FONTS = ("Inter", "Noto Sans CJK", "NotoSans", "DejaVu")


def mesh_triangles(mesh: bpy.types.Mesh, matrix: np.ndarray) -> np.ndarray:
    """float32 of shape (triangles, 3, 3), moved by a 4x4 matrix."""
    points = (read_positions(mesh) @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)
    return np.asarray(points[read_triangles(mesh)])


def _world_triangles(obj: bpy.types.Object | None, depsgraph: bpy.types.Depsgraph) -> np.ndarray:
    if obj is None or obj.type not in SOLID_TYPES:
        raise InputError("The source is an object, but no mesh, curve or text object is chosen.")
    result = evaluated(obj, depsgraph)
    mesh = result.to_mesh()
    try:
        if mesh is None or not mesh.loop_triangles:
            raise InputError(f"'{obj.name}' has no faces, so it has no silhouette.")
        return mesh_triangles(mesh, np.array(result.matrix_world))
    finally:
        result.to_mesh_clear()


def _view_of(triangles: np.ndarray) -> tuple[int, int]:
    """From the front; or face-on if the object is flat another way, as text and imported logos are."""
    extent = np.ptp(triangles, axis=(0, 1))
    return max(_VIEWS, key=lambda axes: extent[list(axes)].prod() * (2.5 if axes == _FRONT else 1))


def flat_triangles(obj: bpy.types.Object | None, depsgraph: bpy.types.Depsgraph) -> np.ndarray:
    triangles = _world_triangles(obj, depsgraph)
    return triangles[..., _view_of(triangles)]


def matrix_over(obj: bpy.types.Object | None, depsgraph: bpy.types.Depsgraph, size: float) -> Matrix | None:
    """Lays a bake, whose mask is `size` metres long, over the object's own shape. None if the object lies flat."""
    triangles = _world_triangles(obj, depsgraph)
    view, low, high = _view_of(triangles), triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    longest = float((high - low)[list(view)].max())
    if view == _TOP or not 0 < longest < math.inf:
        return None
    (x, y, _), gap = (low + high) / 2, _GAP_SHARE * longest
    place, turn = ((x, low[1] - gap, low[2]), 0.0) if view == _FRONT else ((high[0] + gap, y, low[2]), math.pi / 2)
    return Matrix.LocRotScale(place, Euler((0, 0, turn)), (longest / size,) * 3)


def lay_flat(card: bpy.types.Object, size: float) -> None:
    """For a card that lies over the object that it was baked from."""
    set_card_inputs(card, {"Face Camera": False, "Soft Distance": _GAP_SHARE * size})


def _blenders_fonts() -> list[str]:
    folder = bpy.utils.system_resource("DATAFILES", path="fonts")  # type: ignore[attr-defined]
    return [str(path) for stem in _FALLBACK_FONTS if folder for path in sorted(Path(folder).glob(f"{stem}*"))]


def missing_files(settings: FlameSettings) -> list[str]:
    """Of those that the fire reads."""
    unused = idle_settings(settings) | ({"image"} if settings.source != "image" else set())
    paths = (
        getattr(settings, key) for key, spec in specs(settings).items() if spec.kind == "path" and key not in unused
    )
    return [path for path in paths if path and not Path(path).is_file()]


def source_arguments(
    settings: FlameSettings, obj: bpy.types.Object | None, depsgraph: bpy.types.Depsgraph
) -> FlameSource:
    """Keyword arguments for the bake and draft jobs."""
    arguments: FlameSource = {}
    if settings.source == "object":
        arguments["triangles"] = flat_triangles(obj, depsgraph)
    if settings.source == "text" or settings.shape_text:
        arguments["fonts"] = _blenders_fonts()
    return arguments
