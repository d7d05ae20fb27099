"""Where rays meet triangles."""

import math

import numpy as np

from ..jit import inline, lean_kernel
from ..threads import across_threads
from .raster import Raster

_MIDDLE = np.zeros((1, 2))
_ROTATED_GRID = np.array([(-1, -3), (3, -1), (1, 3), (-3, 1)]) / 8
_OVERLAP = 1e-6  # pixels, so that no ray slips between two triangles


@inline
def _span(out: np.ndarray, before: float, before_step: float, whole: float, whole_step: float) -> None:
    for at in range(len(out)):
        above = np.float32(before) + np.float32(before_step) * np.float32(np.int32(at))
        share = above / (np.float32(whole) + np.float32(whole_step) * np.float32(np.int32(at)))
        out[at] = share if share < out[at] else out[at]


@lean_kernel
def _draw(
    part: int, parts: int, triangles: np.ndarray, projection: np.ndarray, front: float, back: float,
    offsets: np.ndarray, out: np.ndarray, is_met: np.ndarray, corners: np.ndarray, planes: np.ndarray,
) -> None:  # fmt: skip
    """The edges and both depths are half-planes of the picture, so nothing needs clipping, even behind the eye."""
    (height, width), spread = out.shape[1:], 0.4 if len(offsets) > 1 else 1e-3
    for index in range(len(triangles)):
        left, top, right, bottom, nearest, furthest = math.inf, math.inf, -math.inf, -math.inf, math.inf, -math.inf
        for corner in range(3):
            x, y, z = triangles[index, corner, 0], triangles[index, corner, 1], triangles[index, corner, 2]
            for row in range(4):
                corners[corner, row] = (
                    projection[row, 0] * x + projection[row, 1] * y + projection[row, 2] * z + projection[row, 3]
                )
            corners[corner, 3] = (corners[corner, 3] - front) / (back - front)
            nearest, furthest = min(nearest, corners[corner, 3]), max(furthest, corners[corner, 3])
            if corners[corner, 2] > 1e-9:
                x, y = corners[corner, 0] / corners[corner, 2], corners[corner, 1] / corners[corner, 2]
                left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
            else:
                left, top, right, bottom = -math.inf, -math.inf, math.inf, math.inf
        top, bottom = max(top - spread, height * part // parts), min(bottom + spread, height * (part + 1) // parts - 1)
        left, right = max(left - spread, 0), min(right + spread, width - 1)
        if not (furthest >= 0 and nearest < 1 and np.ceil(left) <= right and np.ceil(top) <= bottom):
            continue
        for edge in range(3):
            a, b = (edge + 1) % 3, (edge + 2) % 3
            for term in range(3):
                i, j = (term + 1) % 3, (term + 2) % 3
                planes[edge, term] = corners[a, i] * corners[b, j] - corners[a, j] * corners[b, i]
        volume = planes[0, 0] * corners[0, 0] + planes[0, 1] * corners[0, 1] + planes[0, 2] * corners[0, 2]
        if not abs(volume) > 1e-30:
            continue
        for term in range(3):
            planes[3, term] = planes[4, term] = 0
            for edge in range(3):
                planes[edge, term] /= volume
                planes[3, term] += planes[edge, term] * corners[edge, 3]
                planes[4, term] += planes[edge, term] * (1 - corners[edge, 3])
        for sample in range(len(offsets)):
            for row in range(math.ceil(top), int(bottom) + 1):
                start, end, x, y = 0.0, width - 1.0, offsets[sample, 0], row + offsets[sample, 1]
                for plane in range(5):
                    slope, level = planes[plane, 0], planes[plane, 0] * x + planes[plane, 1] * y + planes[plane, 2]
                    if slope > 0:
                        start = max(start, -level / slope - _OVERLAP)
                    elif slope < 0:
                        end = min(end, -level / slope + _OVERLAP)
                    elif level < 0:
                        end = -1.0
                if start <= end:
                    if not is_met[row]:
                        is_met[row], out[:, row] = True, 1
                    first = math.ceil(start)
                    before = planes[3, 0] * (x + first) + planes[3, 1] * y + planes[3, 2]
                    whole = before + planes[4, 0] * (x + first) + planes[4, 1] * y + planes[4, 2]
                    _span(
                        out[sample, row, first : int(end) + 1], before, planes[3, 0], whole, planes[3, 0] + planes[4, 0]
                    )


def _scratch() -> tuple[np.ndarray, ...]:
    return np.empty((3, 4)), np.empty((5, 3))


def _drawn(
    raster: Raster, triangles: np.ndarray, front: float, back: float, is_smooth: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The reaches, and the rows that meet a solid. The others are left unwritten."""
    offsets, is_met = _ROTATED_GRID if is_smooth and len(triangles) else _MIDDLE, np.zeros(raster.height, bool)
    out, depths = np.empty((len(offsets), raster.height, raster.width), np.float32), (float(front), float(back))
    if len(triangles):
        across_threads(_draw, triangles, raster.projection(), *depths, offsets, out, is_met, scratch=_scratch)
    return out, is_met


def reaches(raster: Raster, triangles: np.ndarray, front: float, back: float, is_smooth: bool = False) -> np.ndarray:
    """The share of the way from `front` to `back` that rays get: (1 or 4 rays to a pixel, height, width)."""
    out, is_met = _drawn(raster, triangles, front, back, is_smooth)
    out[:, ~is_met] = 1
    return out


def mean_reach(raster: Raster, triangles: np.ndarray, front: float, back: float, is_smooth: bool) -> np.ndarray:
    """(height, width). At a silhouette it lies between the depths of both sides."""
    samples, is_met = _drawn(raster, triangles, front, back, is_smooth)
    out = np.ones(samples.shape[1:], np.float32)
    out[is_met] = samples[:, is_met].mean(0)
    return out
