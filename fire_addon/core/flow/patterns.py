"""The flowmaps that need no input: turbulence, rise, swirl and blank."""

import numpy as np

from ...settings.flowmaps import FlowmapSettings
from .waves import MOST_WAVES, WAVES_X, WAVES_Y, random_spectrum, synthesise, with_rms

_UNIFORM = (WAVES_X == 0) & (WAVES_Y == 0)


def _curl(stream: np.ndarray) -> np.ndarray:
    """The flow along a stream function's contours, which neither gathers nor spreads."""
    return (WAVES_X + 1j * WAVES_Y) * stream


def _eddies(settings: FlowmapSettings, rms: float, tallness: float = 1.0) -> np.ndarray:
    longer = max(settings.width, settings.height)  # Eddies keep their shape on an oblong map.
    waves = np.hypot(WAVES_X * longer / settings.width, WAVES_Y * tallness * longer / settings.height)
    fineness = waves * settings.eddy_size * 1.2
    heights = fineness**2 / (1 + fineness**2) ** (3.4 - 1.4 * settings.detail)
    heights *= np.exp(-((np.hypot(WAVES_X, WAVES_Y) / (0.7 * MOST_WAVES)) ** 4))
    return with_rms(_curl(random_spectrum(np.random.RandomState(settings.seed), heights)), rms)


def _whirl(rms: float) -> np.ndarray:
    bell = np.exp(-2 * (np.pi * 0.2) ** 2 * (WAVES_X**2 + WAVES_Y**2))
    return with_rms(_curl(bell * np.cos(np.pi * (WAVES_X + WAVES_Y))), rms)


def pattern(settings: FlowmapSettings) -> np.ndarray:
    """A flow of (height, width) that tiles, no longer than 1 anywhere."""
    match settings.kind:
        case "turbulence":
            spectrum = _eddies(settings, 0.7, tallness=1.4)
        case "rise":
            spectrum = 0.9j * _UNIFORM + _eddies(settings, 0.35, tallness=2.5)
        case "swirl":
            spectrum = _whirl(0.8) + _eddies(settings, 0.12)
        case _:
            return np.zeros((settings.height, settings.width), np.complex64)
    flow = synthesise(spectrum, settings.width, settings.height)
    flow /= np.sqrt(1 + flow.real**2 + flow.imag**2)  # A hard limit would leave creases.
    return flow
