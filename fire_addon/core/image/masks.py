"""Lays a picture of a shape on a grid."""

import numpy as np


def place_mask(mask: np.ndarray, y: np.ndarray, x: np.ndarray, size: float, bottom: float) -> np.ndarray:
    """The mean of the mask in each grid cell, where it stands centred on `bottom` with its longer side `size`."""

    def overlap(centres: np.ndarray, start: float, pixels: int) -> np.ndarray:
        pixel, cell = size / max(mask.shape), abs(centres[1] - centres[0])
        half = 0.5 * max(cell, pixel)
        offset = np.abs(centres[:, None] - start - (np.arange(pixels) + 0.5) * pixel)
        return np.clip(half + 0.5 * pixel - offset, 0, pixel) / (2 * half)

    rows, columns = mask.shape
    left = -0.5 * size * columns / max(mask.shape)
    # einsum, since BLAS rounds differently at different thread counts
    across = np.einsum("ij,xj->ix", mask[::-1].astype(float), overlap(x, left, columns))
    return np.einsum("yi,ix->yx", overlap(y, bottom, rows), across).astype(np.float32)
