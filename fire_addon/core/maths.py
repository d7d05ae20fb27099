"""Small formulas that several solvers share."""

import numpy as np


def smoothstep(start: float, end: float, values: np.ndarray | float) -> np.ndarray:
    """0 at `start` and 1 at `end`, level at both. float32, in the shape of `values`."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t), np.float32)
