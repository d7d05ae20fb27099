"""Flat triangles to a mask."""

import numpy as np

from ..jit import kernel

_PIXELS = 768


@kernel
def _fill(triangles: np.ndarray, mask: np.ndarray) -> None:
    for corners in triangles:
        ax, ay, bx, by, cx, cy = (
            corners[0, 0],
            corners[0, 1],
            corners[1, 0],
            corners[1, 1],
            corners[2, 0],
            corners[2, 1],
        )
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if area == 0:
            continue
        for y in range(int(min(ay, by, cy)), min(mask.shape[0], int(max(ay, by, cy)) + 1)):
            for x in range(int(min(ax, bx, cx)), min(mask.shape[1], int(max(ax, bx, cx)) + 1)):
                u = ((x + 0.5 - ax) * (cy - ay) - (y + 0.5 - ay) * (cx - ax)) / area
                v = ((bx - ax) * (y + 0.5 - ay) - (by - ay) * (x + 0.5 - ax)) / area
                if u >= -1e-9 and v >= -1e-9 and u + v <= 1 + 1e-9:
                    mask[y, x] = 1


def silhouette(triangles: np.ndarray) -> np.ndarray:
    """`triangles` is (count, 3, 2), with x right and y up, at any scale. The mask has its top row first."""
    triangles = triangles[np.isfinite(triangles).all((1, 2))].astype(float)
    mask = np.zeros((_PIXELS, _PIXELS), np.float32)
    if len(triangles):
        triangles -= triangles.min((0, 1))
        _fill(triangles * _PIXELS / max(triangles.max(), 1e-30), mask)
    return mask[::-1]
