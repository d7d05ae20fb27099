"""The mean apparent motion of a sequence.

Flames move too far between frames for gradients to follow. So every shift is tried, and each place takes the one
that best matches each frame with the next, over the whole sequence at once.
"""

import numpy as np

from ...errors import InputError
from ..jit import kernel
from ..threads import across_threads
from .waves import analyse, synthesise

GRID = 64  # Frames come in at this size.
_REACH = 12  # the largest shift, in cells per frame
_SHIFTS = 2 * _REACH + 1


@kernel
def _correlate(part: int, parts: int, frames: np.ndarray, padded: np.ndarray, scores: np.ndarray) -> None:
    for shift in range(part, _SHIFTS * _SHIFTS, parts):
        up, right = shift // _SHIFTS, shift % _SHIFTS
        for frame in range(len(frames) - 1):
            for y in range(GRID):
                score, now, later = scores[shift, y], frames[frame, y], padded[frame + 1, y + up, right:]
                for x in range(GRID):
                    score[x] += now[x] * later[x]


def _blur(values: np.ndarray, cells: float) -> np.ndarray:
    """A Gaussian over the last two axes, which wraps."""
    frequency = np.fft.fftfreq(GRID)
    response = np.exp(-2 * (np.pi * cells) ** 2 * (frequency[:, None] ** 2 + frequency[: GRID // 2 + 1] ** 2))
    return np.fft.irfft2(np.fft.rfft2(values) * response).astype(np.float32)


def mean_motion(frames: np.ndarray) -> np.ndarray:
    """Shares of the frame per frame, from brightness of shape (count, GRID, GRID). It is 0 where nothing changes."""
    changes = frames - frames.mean(axis=0)  # What stands still says nothing about the flow.
    changes -= _blur(changes, 3)  # Nor does a flicker of the whole flame.
    activity = np.sqrt(_blur((changes**2).mean(axis=0), 2).clip(0))
    if len(frames) < 3 or activity.max() < 1e-4:
        raise InputError("This fire has no motion to measure. It needs at least 3 frames that differ.")
    changes = (changes / (activity + 0.1 * activity.max())).astype(np.float32)
    padded = np.pad(changes, ((0, 0), (_REACH, _REACH), (_REACH, _REACH)), "wrap")
    scores = np.zeros((_SHIFTS * _SHIFTS, GRID, GRID), np.float32)
    across_threads(_correlate, changes, padded, scores)
    scores = _blur(scores, 3).clip(0)
    # The middle of the peak, which is finer than a cell.
    weights = (scores - 0.6 * scores.max(axis=0)).clip(0) ** 2
    up, right = np.divmod(np.arange(len(scores)), _SHIFTS)
    shifts = (right - _REACH) + 1j * (up - _REACH)
    motion = np.einsum("s,syx->yx", shifts, weights) / (weights.sum(axis=0) + 1e-20) / GRID
    motion *= (activity / (0.25 * activity.max())).clip(0, 1) ** 2
    return _blur(motion.real, 1.5) + 1j * _blur(motion.imag, 1.5)


def motion_flowmap(frames: np.ndarray, width: int, height: int) -> np.ndarray:
    """The mean motion of (count, GRID, GRID) as a flow of (height, width) that tiles and is about 1 at its longest."""
    motion = mean_motion(frames)
    return synthesise(analyse(motion) * (0.95 / max(np.abs(motion).max(), 1e-3)), width, height)
