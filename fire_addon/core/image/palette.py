"""Heat to colour."""

import numpy as np

from ...settings.flames import FlameSettings
from ..maths import smoothstep

ENTRIES = 1024
HOTTEST = 4.0  # the heat of the table's last entry; entries are spaced by the square root of heat
LIGHT_PER_HEAT = 4.0  # scene-linear light at a heat of 1, in sheet.exr and in the engines

_STOPS = (0.12, 0.42, 0.85, 1.45)
_BAND_EDGES = (0.1, 0.36, 0.68, 1.05)
_NAMED = {
    "classic": ((0.8, 0.05, 0.0), (1.0, 0.38, 0.0), (1.0, 0.8, 0.08), (1.0, 1.0, 0.75)),
    "blue": ((0.08, 0.2, 0.72), (0.13, 0.42, 0.98), (0.4, 0.76, 1.0), (0.88, 0.97, 1.0)),
    "toxic": ((0.02, 0.5, 0.12), (0.22, 0.85, 0.08), (0.68, 1.0, 0.2), (0.96, 1.0, 0.78)),
    "magic": ((0.3, 0.05, 0.8), (0.66, 0.16, 1.0), (1.0, 0.48, 0.92), (1.0, 0.92, 1.0)),
}
_BANDS_NM = np.array([620.0, 540.0, 460.0])  # what a camera's red, green and blue see
_PLANCK_NM_K = 1.4388e7
_WHITE_K = 6500.0


def to_linear(srgb: np.ndarray) -> np.ndarray:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: np.ndarray) -> np.ndarray:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055)


def _radiance(heat: np.ndarray) -> np.ndarray:
    return 4.2 * heat**1.55


def colour_temperature(heat: np.ndarray, kelvin: float) -> np.ndarray:
    """Brighter parts are hotter. `kelvin` is that of a heat of 1."""
    return np.asarray(1 / np.maximum(1 / kelvin - 1.75e-4 * np.log(np.maximum(heat, 0.12)), 1 / _WHITE_K))


def _glowing_soot(heat: np.ndarray, kelvin: float) -> np.ndarray:
    """Planck's law in three bands, through a film's response."""
    coldness = 1 / colour_temperature(heat, kelvin)
    tint = np.exp(-_PLANCK_NM_K * (1 / _BANDS_NM - 1 / _BANDS_NM[0]) * (coldness[:, None] - 1 / _WHITE_K))
    return -np.expm1(-_radiance(heat)[:, None] * tint)


def stop_colours(settings: FlameSettings) -> np.ndarray:
    """The palette as four sRGB colours, from the edge to the peak."""
    if settings.palette == "temperature":
        light = _glowing_soot(np.array(_STOPS), settings.temperature)
        return to_srgb(light / light.max(1, keepdims=True))
    own = settings.colour_edge, settings.colour_body, settings.colour_core, settings.colour_peak
    return np.array(_NAMED.get(settings.palette, own))


def colour_table(settings: FlameSettings) -> np.ndarray:
    """Linear colour with straight alpha, for each heat."""
    heat = np.maximum(np.linspace(0, 1, ENTRIES) ** 2 * HOTTEST, 1e-6)
    strength = -np.expm1(-_radiance(heat))
    stops = stop_colours(settings)
    # More alpha than light: the flame then also shows against a bright sky.
    alpha = -np.expm1(-((heat / 0.175) ** 1.6)) * smoothstep(0.005, 0.03, heat)
    if settings.palette == "temperature":
        colour = _glowing_soot(heat, settings.temperature) / strength[:, None] * (0.38 + 0.62 * strength**1.5)[:, None]
    elif settings.palette == "toon":
        bands = [smoothstep(edge - 0.012, edge + 0.012, heat) for edge in _BAND_EDGES]
        alpha = bands[0]
        colour = to_linear(
            stops[0] + sum(band[:, None] * step for band, step in zip(bands[1:], np.diff(stops, axis=0), strict=True))
        )
    else:
        colour = to_linear(np.stack([np.interp(heat, _STOPS, channel) for channel in stops.T], 1))
    return np.column_stack([colour, alpha]).clip(0, 1).astype(np.float32)
