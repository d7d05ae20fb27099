"""What a bake needs from Blender besides its settings: an object's outline and place, and fonts."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ..errors import InputError
from ..settings.flames import FlameSettings
from ..worker.requests import FlameSource
from . import compat
from .cards import card_modifier

SOLID_TYPES = ("MESH", "CURVE", "FONT", "SURFACE", "META")
_VIEWS = _FRONT, _TOP, _SIDE = (0, 2), (0, 1), (1, 2)
_GAP_SHARE = 0.01  # between a logo and its flames
_FALLBACK_FONTS = ("Inter", "Noto Sans CJK", "NotoSans", "DejaVu")


def _world_triangles(thing: Any, depsgraph: Any) -> np.ndarray:
    if thing is None or thing.type not in SOLID_TYPES:
        raise InputError("The source is an object, but no mesh, curve or text object is chosen.")
    evaluated = thing.evaluated_get(depsgraph)
    mesh = evaluated.to_mesh()
    try:
        if mesh is None or not mesh.loop_triangles:
            raise InputError(f"'{thing.name}' has no faces, so it has no silhouette.")
        points, corners = np.empty(len(mesh.vertices) * 3, np.float32), np.empty(len(mesh.loop_triangles) * 3, np.int32)
        mesh.vertices.foreach_get("co", points)
        mesh.loop_triangles.foreach_get("vertices", corners)
    finally:
        evaluated.to_mesh_clear()
    matrix = np.array(evaluated.matrix_world, np.float32)
    return np.asarray(points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])[corners].reshape(-1, 3, 3)


def _view_of(triangles: np.ndarray) -> tuple[int, int]:
    """From the front; or face-on if the object is flat another way, as text and imported logos are."""
    extent = np.ptp(triangles, axis=(0, 1))
    return max(_VIEWS, key=lambda axes: extent[list(axes)].prod() * (2.5 if axes == _FRONT else 1))


def flat_triangles(thing: Any, depsgraph: Any) -> np.ndarray:
    triangles = _world_triangles(thing, depsgraph)
    return triangles[..., _view_of(triangles)]


def matrix_over(thing: Any, depsgraph: Any, size: float) -> Matrix | None:
    """Lays a card, whose mask is `size` units long, over the object's own shape. None if the object lies flat."""
    triangles = _world_triangles(thing, depsgraph)
    view, low, high = _view_of(triangles), triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    longest = float((high - low)[list(view)].max())
    if view == _TOP or not 0 < longest < math.inf:
        return None
    (x, y, _), gap = (low + high) / 2, _GAP_SHARE * longest
    place, turn = ((x, low[1] - gap, low[2]), 0.0) if view == _FRONT else ((high[0] + gap, y, low[2]), math.pi / 2)
    return Matrix.LocRotScale(place, Euler((0, 0, turn)), (longest / size,) * 3)


def lay_over(card: Any, matrix: Matrix, size: float) -> None:
    card.matrix_world = matrix
    inputs = {"Face Camera": False, "Lift": 0.0, "Soft Distance": _GAP_SHARE * size}
    compat.set_modifier_inputs(card_modifier(card), inputs)


def _blenders_fonts() -> list[str]:
    folder = bpy.utils.system_resource("DATAFILES", path="fonts")  # type: ignore[attr-defined]
    return [str(path) for stem in _FALLBACK_FONTS if folder for path in sorted(Path(folder).glob(f"{stem}*"))]


def source_arguments(settings: FlameSettings, thing: Any, depsgraph: Any) -> FlameSource:
    """Keyword arguments for the bake and draft jobs."""
    arguments: FlameSource = {}
    if settings.source == "object":
        arguments["triangles"] = flat_triangles(thing, depsgraph)
    if settings.source == "text" or settings.shape_text:
        arguments["fonts"] = _blenders_fonts()
    return arguments
