"""The motion between two frames, measured on a small copy of each."""

import dataclasses
import functools

import numpy as np

from ..image.resample import Taps, gaussian_taps, resample
from ..jit import kernel
from .refine import refine, with_slopes
from .search import BLOCK, search

_CELLS = 128  # along a frame's longer side
_FEWEST_CELLS = 16
_WARPS = 3, 3  # at half the cells, then at all of them
_DETAIL_BLUR, _LEVEL_DROPPED = 0.8, 0.8
_WRAP_SHARE = 4  # A frame that tiles is continued by a quarter on each side.
_PADDING = 0.05  # the blur that spreads vectors past the flame's edge, as a share of the frame
_ON_THE_RIM, _PADDED = 0.25, 0.008  # the nearness down to which vectors are fitted, and kept at full length


@kernel
def _brightness(pixels: np.ndarray, factor: int) -> np.ndarray:
    """Colour over a dark grey that tells black smoke from nothing, averaged over `factor` rows."""
    out = np.zeros((len(pixels) // factor, pixels.shape[1]), np.float32)
    scale = np.float32(1 / (255 * 900 * factor))
    for y in range(len(out) * factor):
        row, total = pixels[y], out[y // factor]
        for x in range(len(row)):
            packed = np.int32(row[x])
            colour = np.int32((packed & 255) + (packed >> 8 & 255) + (packed >> 16 & 255) + 135)
            total[x] += np.float32(np.int32(colour * (packed >> 24 & 255))) * scale
    return out


@functools.lru_cache(32)
def _taps(count: int, length: int, blur: float = 0.5) -> Taps:
    """From `length` samples to `count`. Beyond the ends lies the nearest sample."""
    step = length / count
    places = (np.arange(count) + 0.5) * step - 0.5
    margin = 8 * length  # keeps every tap inside, so that none is dropped
    indices, weights = gaussian_taps(places + margin, 2 * margin + length, blur * max(step, 1))
    return (indices - margin).clip(0, length - 1), weights


def _resized(layer: np.ndarray, shape: tuple[int, ...], blur: float = 0.5) -> np.ndarray:
    return resample(layer, _taps(shape[0], layer.shape[0], blur), _taps(shape[1], layer.shape[1], blur))


def _resized_flow(flow: np.ndarray, shape: tuple[int, ...], gain: float) -> np.ndarray:
    return np.stack([_resized(layer, shape) for layer in flow]) * np.float32(gain)


@dataclasses.dataclass(frozen=True)
class Features:
    """What is compared of a frame. `wrapped` columns on each side continue a frame that tiles."""

    fine: np.ndarray
    coarse: np.ndarray
    shown: np.ndarray  # on the coarse grid
    brightest: float
    wrapped: int


def features(pixels: np.ndarray, tiles: bool = False) -> Features:
    """`pixels` is uint8 RGBA with straight alpha, of (height, width, 4), top row first."""
    height, width, _ = pixels.shape
    scale = min(1, _CELLS / max(height, width))
    rows, columns = (max(_FEWEST_CELLS, 2 * round(side * scale / 2)) for side in (height, width))
    factor = next(factor for factor in range(max(1, height // rows), 0, -1) if height % factor == 0)
    packed = np.ascontiguousarray(pixels).view("<i4")[..., 0]
    fine = _resized(_brightness(packed, factor), (rows, columns), 0.45)
    wrapped = columns // _WRAP_SHARE if tiles else 0
    fine = np.pad(fine, ((0, 0), (wrapped, wrapped)), "wrap")
    coarse = _resized(fine, (rows // 2, fine.shape[1] // 2))
    # Gas brightens and fades as it rises, so its details are surer marks than its level.
    level = _resized(coarse, coarse.shape, _DETAIL_BLUR) * np.float32(_LEVEL_DROPPED)
    details = with_slopes(fine - _resized(level, fine.shape)), with_slopes(coarse - level)
    return Features(*details, coarse > 0.002, float(coarse.max()), wrapped)


def _nearness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """1 on whatever either frame shows, falling to 0 far from it."""
    shown = (first | second).astype(np.float32)
    return np.maximum(shown, _resized(shown, shown.shape, _PADDING * max(shown.shape)))


def measure(first: Features, second: Features) -> np.ndarray:
    """Right and down, in frame sizes, as float32 of shape (2, rows, columns) on a grid that covers the frame."""
    now, later = (np.ascontiguousarray(frame.coarse[..., 0]) for frame in (first, second))
    gain = np.float32(1 / max(first.brightest, second.brightest, 0.05))  # Faint smoke moves as surely as bright flame.
    guess = search(now * gain, later * gain)
    guess = _resized_flow(guess, (guess.shape[1] * BLOCK, guess.shape[2] * BLOCK), 1)
    flow = np.ascontiguousarray(guess[:, : now.shape[0], : now.shape[1]])
    nearness = _nearness(first.shown, second.shown)
    near = nearness > _ON_THE_RIM
    flow = refine(first.coarse * gain, second.coarse * gain, flow, near, _WARPS[0])
    flow = _resized_flow(flow * (nearness / _PADDED).clip(0, 1), first.fine.shape, 2)
    flow = refine(first.fine * gain, second.fine * gain, flow, near.repeat(2, 0).repeat(2, 1), _WARPS[1])
    flow = flow[:, :, first.wrapped : flow.shape[2] - first.wrapped]
    return flow / np.array(flow.shape[:0:-1], np.float32)[:, None, None]
