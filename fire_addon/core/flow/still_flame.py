"""A painted-looking flame, for a fire made by distorting one still picture."""

import numpy as np

from .waves import WAVES_X, WAVES_Y, random_spectrum, synthesise, with_rms

# Each tongue's foot, tip, height and half-width, in shares of the picture.
_TONGUES = (
    (0.50, 0.51, 0.90, 0.200), (0.41, 0.33, 0.66, 0.125), (0.59, 0.68, 0.72, 0.125),
    (0.33, 0.20, 0.42, 0.085), (0.67, 0.80, 0.46, 0.085),
)  # fmt: skip
_GROUND = 0.03
# sRGB and alpha, by heat.
_PALETTE = np.array([
    (0.00, 0.75, 0.10, 0.00, 0.00), (0.10, 0.90, 0.22, 0.01, 0.35), (0.28, 1.00, 0.42, 0.03, 0.80),
    (0.55, 1.00, 0.66, 0.12, 1.00), (0.80, 1.00, 0.85, 0.35, 1.00), (1.00, 1.00, 0.95, 0.68, 1.00),
])  # fmt: skip


def _streaks(width: int, height: int) -> np.ndarray:
    fineness = np.hypot(WAVES_X, 3.5 * WAVES_Y) / 9
    spectrum = random_spectrum(np.random.RandomState(5), fineness / (1 + fineness**2) ** 1.7)
    return synthesise(with_rms(spectrum, 1 / np.sqrt(2)), width, height)


def still_flame(width: int, height: int) -> np.ndarray:
    """float32 sRGB with straight alpha, of (height, width, 4), bottom row first."""
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height - _GROUND)
    streaks = _streaks(width, height).real
    heat = np.zeros((height, width))
    for foot, tip, length, half_width in _TONGUES:
        along = (y / length).clip(0, 1)
        girth = half_width * 2.1 * along**0.35 * (1 - along) ** 0.95 + 1e-6
        across = (x - foot - (tip - foot) * np.sqrt(along)) / girth + 0.22 * streaks * (0.4 + along)
        heat += ((1 - across**2).clip(0) * (1 - 0.86 * along) * (half_width / 0.2) ** 0.6) ** 2
    heat = np.sqrt(heat) * ((y - 1.1 * (x - 0.5) ** 2 + 0.008 * streaks) / 0.12).clip(0, 1) ** 0.9 * 1.15
    # Thin bright veins, as where a real flame's sheet is seen edge-on.
    heat *= 0.76 + 0.24 * np.exp(-np.abs(streaks) * 3.5) + 0.05 * np.roll(streaks, width // 3, axis=1)
    channels = [np.interp(heat, _PALETTE[:, 0], _PALETTE[:, channel]) for channel in range(1, 5)]
    return np.stack(channels, axis=-1).astype(np.float32)
