"""Pictures as half floats, without the last bits: no one sees those, and they are most of a compressed file."""

import numpy as np

from ..jit import lean_kernel
from ..threads import across_threads

_STEPS = np.float32(2**14)  # in 1. The least is the least normal half float.
_BRIGHTEST = np.float32(65000)


@lean_kernel
def _round(part: int, parts: int, pixels: np.ndarray, left: int, out: np.ndarray) -> None:
    for row in range(part, len(out), parts):
        source, target = pixels[row, left:], out[row]
        for at in range(len(target)):
            value = np.float32(np.rint(min(source[at], _BRIGHTEST) * _STEPS) * (np.float32(1) / _STEPS))
            target[at] = max(np.int32(((value.view(np.int32) + (1 << 14)) >> 15 << 2) - (112 << 10)), np.int32(0))


def halves(pixels: np.ndarray, box: tuple[int, int, int, int]) -> np.ndarray:
    """The left, top, right and bottom of float32 RGBA."""
    left, top, right, bottom = map(int, box)
    out = np.empty((bottom - top, 4 * (right - left)), np.uint16)
    across_threads(_round, pixels.reshape(len(pixels), -1)[top:bottom], 4 * left, out)
    return out.view(np.float16).reshape(len(out), -1, 4)
