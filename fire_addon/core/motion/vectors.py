"""Measured motion as pixels, the way Unity's VFX Graph reads them: 0.5 + d / (2 scale), with d in cell sizes."""

import numpy as np

from ...settings.layout import Window
from ..image.resample import resample
from ..jit import kernel
from ..sheets.taps import linear_taps

_LEAST_SCALE = 1e-4  # A still picture needs a scale too, and players divide by it.


def in_cell(flow: np.ndarray, window: Window, tiles: bool) -> np.ndarray:
    """A frame's flow of (2, rows, columns) as seen through `window`: right and down, in cell sizes.

    No vector reaches into a neighbouring cell.
    """
    _, rows, columns = flow.shape
    if window != Window():
        down = linear_taps(window.top * rows, window.height * rows, rows, rows, "edge")
        across = linear_taps(window.left * columns, window.width * columns, columns, columns, "edge")
        flow = np.stack(
            [resample(flow[0], down, across) / window.width, resample(flow[1], down, across) / window.height]
        )
    room_x, room_y = (np.minimum(np.arange(count), np.arange(count)[::-1]) / count for count in (columns, rows))
    right = flow[0] if tiles else flow[0].clip(-room_x, room_x)
    return np.stack([right, flow[1].clip(-room_y[:, None], room_y[:, None])]).astype(np.float32)


def motion_scale(flows: list[np.ndarray]) -> float:
    return round(max(_LEAST_SCALE, *(float(np.abs(flow).max()) for flow in flows)), 6)


@kernel
def _interleave(red: np.ndarray, green: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Scales two layers of levels up to their full height, as RGB bytes."""
    out = np.empty((len(indices), 3 * red.shape[1]), np.uint8)
    for y in range(len(out)):
        row, share = out[y], weights[y, 1]
        red_0, red_1, green_0, green_1 = (
            red[indices[y, 0]],
            red[indices[y, 1]],
            green[indices[y, 0]],
            green[indices[y, 1]],
        )
        for x in range(red.shape[1]):
            row[3 * x] = np.int32(red_0[x] + (red_1[x] - red_0[x]) * share)
            row[3 * x + 1] = np.int32(green_0[x] + (green_1[x] - green_0[x]) * share)
            row[3 * x + 2] = 128
    return out


def vector_pixels(flow: np.ndarray, width: int, height: int, scale: float, green: str, tiles: bool) -> np.ndarray:
    """uint8 of (height, width, 3), where 128 is still. `flow` comes from `in_cell`, and `green` is "up" or "down"."""
    _, rows, columns = flow.shape
    across = linear_taps(0, columns, width, columns, "wrap" if tiles else "edge", widens=False)
    same = np.arange(rows)[:, None], np.ones((rows, 1), np.float32)
    gain = np.array([127.5, 127.5 if green == "down" else -127.5], np.float32) / np.float32(scale)
    # The small excess keeps rounding noise around 0 from falling to 127.
    levels = (flow * gain[:, None, None] + np.float32(128.05)).clip(0, 255.5)
    # Where the flow is far coarser than the picture, rows go in pairs, which compress twice as fast.
    repeats = 2 if height >= 3 * rows and height % 2 == 0 else 1
    down = linear_taps(0, rows, height // repeats, rows, "edge", widens=False)
    pixels = _interleave(resample(levels[0], same, across), resample(levels[1], same, across), *down)
    return pixels.repeat(repeats, axis=0).reshape(height, width, 3)
