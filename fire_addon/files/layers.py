"""A frame of the Camera display: an atlas of its layers, and a layout that tells Geometry Nodes where they stand.

The layout is a table in a picture of 32-bit floats, since that is what Geometry Nodes can read by frame in every
Blender. Its top row describes the frame, and each further row a quad, in the order in which EEVEE must draw them.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..core.shot.model import Camera, Layer
from .exr import write_exr, write_table

FORMAT = 1
ROWS, COLUMNS = 256, 6
# The top row's cells: (format, quads, 0); the camera's place; its Z axis; (is orthographic, how far its rays stray, 0).
SUMMARY, PLACE, BACKWARD, LENS = range(4)
# A quad's cells: its four corners; (left, bottom, axis) and (right, top, 0) in the atlas.
LOW, HIGH = 4, 5
FACES_CAMERA = 3  # in place of an axis
_MARGIN = 2  # pixels round each layer, so that filtering reads no neighbour
_WIDEST = 8192  # unless even a square is wider
_BRIGHTEST = float(np.finfo(np.float16).max)


def atlas_name(frame: int) -> str:
    return f"camera/layers_{frame:04d}.exr"


def layout_name(frame: int) -> str:
    return f"camera/layout_{frame:04d}.exr"


def _cropped(layer: Layer) -> Layer | None:
    """In half floats, and without its empty borders, but for one pixel over which it fades."""
    height, width = layer.pixels.shape[:2]
    pixels = layer.pixels if layer.pixels.dtype == np.float16 else np.minimum(layer.pixels, _BRIGHTEST)
    pixels = np.ascontiguousarray(pixels, np.float16)
    used = pixels.view(np.uint64)[..., 0] != 0
    rows, columns = np.flatnonzero(used.any(axis=1)), np.flatnonzero(used.any(axis=0))
    if not len(rows):
        return None
    top, bottom = max(rows[0] - 1, 0), min(rows[-1] + 2, height)
    left, right = max(columns[0] - 1, 0), min(columns[-1] + 2, width)
    u, v = np.array([left, right, right, left]) / width, 1 - np.array([bottom, bottom, top, top]) / height
    weights = np.column_stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v])
    return Layer(weights @ layer.corners, pixels[top:bottom, left:right], layer.axis)


def _far_to_near(layers: Sequence[Layer], camera: Camera) -> list[Layer]:
    def key(layer: Layer) -> tuple[int, float]:
        offset = layer.corners.mean(axis=0) - camera.matrix[:3, 3]
        if layer.axis is None:
            return FACES_CAMERA, offset @ camera.matrix[:3, 2]
        return layer.axis, -abs(offset[layer.axis])

    return sorted(layers, key=key)


def _shelved(sizes: np.ndarray, aspect: float) -> np.ndarray:
    """The top and left of boxes of these heights and widths, on shelves that fill about that shape."""
    side = math.sqrt(sizes.prod(axis=1).sum())
    room = max(sizes[:, 1].max(initial=0), side, min(side * math.sqrt(aspect), _WIDEST))
    places, top, left, bottom = np.zeros_like(sizes), 0, 0, 0
    for index in np.argsort(-sizes[:, 0], kind="stable"):
        if left + sizes[index, 1] > room:
            top, left = bottom, 0
        places[index] = top, left
        left, bottom = left + sizes[index, 1], max(bottom, top + sizes[index, 0])
    return places


def _straying(camera: Camera) -> float:
    moves = (float(np.linalg.norm(matrix[:3, 3] - camera.matrix[:3, 3])) for matrix in camera.while_open)
    return camera.aperture + max(moves, default=0.0)


def packed(camera: Camera, layers: Sequence[Layer]) -> tuple[np.ndarray, np.ndarray]:
    """The atlas and the layout, top row first."""
    kept = _far_to_near([layer for layer in map(_cropped, layers) if layer], camera)
    if len(kept) >= ROWS:
        raise ValueError(f"A frame holds up to {ROWS - 1} layers, not {len(kept)}.")
    sizes = np.array([layer.pixels.shape[:2] for layer in kept], int).reshape(-1, 2) + 2 * _MARGIN
    tried = (_shelved(sizes, aspect) for aspect in np.geomspace(4, 16, 8))  # Long rows compress faster.
    places = min(tried, key=lambda each: (each + sizes).max(axis=0, initial=1).prod())
    height, width = (places + sizes).max(axis=0, initial=1)
    atlas, layout = np.zeros((height, width, 4), np.float16), np.zeros((ROWS, COLUMNS, 3), np.float32)
    layout[0, SUMMARY], layout[0, LENS] = (FORMAT, len(kept), 0), (camera.is_orthographic, _straying(camera), 0)
    layout[0, PLACE], layout[0, BACKWARD] = camera.matrix[:3, 3], camera.matrix[:3, 2]
    for row, layer, (top, left), (bottom, right) in zip(layout[1:], kept, places, places + sizes, strict=False):
        atlas.view(np.uint64)[top:bottom, left:right, 0] = np.pad(layer.pixels.view(np.uint64)[..., 0], _MARGIN, "edge")
        row[:4] = layer.corners
        axis = FACES_CAMERA if layer.axis is None else layer.axis
        row[LOW] = (left + _MARGIN) / width, 1 - (bottom - _MARGIN) / height, axis
        row[HIGH] = (right - _MARGIN) / width, 1 - (top + _MARGIN) / height, 0
    return atlas, layout


def write_layers(folder: Path, frame: int, camera: Camera, layers: Sequence[Layer]) -> list[Path]:
    """Gives the atlas's path and the layout's. Wherever it is stopped, a layout on disk fits the atlas beside it."""
    atlas, layout = packed(camera, layers)
    paths = [folder / atlas_name(frame), folder / layout_name(frame)]
    unfinished = [path.with_name(f".{path.name}.part") for path in paths]
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    try:
        write_exr(unfinished[0], atlas, "PIZ")  # ZIP takes twice as long.
        write_table(unfinished[1], layout)
        paths[1].unlink(missing_ok=True)
        for source, target in zip(unfinished, paths, strict=True):
            source.replace(target)
    finally:
        for path in unfinished:
            path.unlink(missing_ok=True)
    return paths
