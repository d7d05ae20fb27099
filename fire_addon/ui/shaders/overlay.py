"""The arrows and the brush's ring, drawn over an editor while a flowmap is painted."""

import bpy
import numpy as np
from bpy.types import Region

from ...scene.access import present
from ...scene.canvases import Canvas
from ...scene.distortion import Placement
from ...scene.painting import Painting

_SPACING = 26  # pixels between arrows, at a UI scale of 1
_FAINTEST = 0.02


def arrow_lines(region: Region, canvas: Canvas, painting: Painting, where: Placement, spacing: float) -> np.ndarray:
    """Pairs of region pixels: a shaft and two barbs for each place where the picture is moved."""
    grid = np.meshgrid(np.arange(spacing / 2, region.width, spacing), np.arange(spacing / 2, region.height, spacing))
    pixels = np.stack(grid, axis=-1).reshape(-1, 2)
    uv, per_pixel = canvas.locate(region, pixels, beyond=False)
    found = np.isfinite(uv).all(axis=1) & (np.abs(np.linalg.det(np.nan_to_num(per_pixel))) > 1e-18)
    motion = painting.motion_at(uv[found], where)
    moves = np.linalg.norm(motion, axis=1) > _FAINTEST
    on_screen = np.linalg.solve(per_pixel[found][moves], motion[moves, :, None])[..., 0] @ (1, 1j)
    # The root keeps a weak flow readable.
    shaft = on_screen / np.abs(on_screen) * np.sqrt(np.linalg.norm(motion[moves], axis=1).clip(0, 1)) * spacing
    tip = pixels[found][moves] @ (1, 1j) + shaft / 2
    return _pairs(np.stack([tip - shaft, tip, tip - shaft * (0.3 + 0.2j), tip, tip - shaft * (0.3 - 0.2j), tip], 1))


def ring_lines(centre: np.ndarray, radius: float) -> np.ndarray:
    points = complex(*centre) + radius * np.exp(2j * np.pi * np.arange(49) / 48)
    return _pairs(np.stack([points[:-1], points[1:]], axis=1))


def _pairs(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points.real.ravel(), points.imag.ravel(), np.zeros(points.size)]).astype(np.float32)


def arrow_spacing() -> float:
    preferences = present(bpy.context.preferences)
    return float(_SPACING * (preferences.system.ui_scale or 1))


def draw_lines(region: Region, lines: np.ndarray) -> None:
    """White on a dark edge, which shows on flame and on night alike."""
    import gpu  # Not there in background mode.
    from gpu_extras.batch import batch_for_shader

    if not len(lines):
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    batch = batch_for_shader(shader, "LINES", {"pos": lines})  # type: ignore[dict-item]
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("viewportSize", (region.width, region.height))
    for width, colour in (3, (0, 0, 0, 0.55)), (1, (1, 1, 1, 0.95)):
        shader.uniform_float("lineWidth", width * arrow_spacing() / _SPACING)
        shader.uniform_float("color", colour)
        batch.draw(shader)
    gpu.state.blend_set("NONE")
