"""How fiercely a surface burns, and how tall that makes its flames."""

import numpy as np

from ...settings.materials import NEVER
from .model import MeshBurn
from .placing import holed_at

PEAK_RATE = 190.0  # kW/m2 of a surface at its fiercest, about that of wood among other burning wood
_GROWTH, _DYING = 12.0, 1.2  # A spot is at its fiercest after a twelfth of its burn.
_PROBES, _MOST_PLACES = 24, 3000


def strength_at(ignition: np.ndarray, burnout: np.ndarray, last_share: np.ndarray, frame: float) -> np.ndarray:
    """0 to 1. `last_share` is how far through its flaming life a spot is at burn-out: less than 1 if it is put out."""
    share = np.clip(last_share * (frame - ignition) / np.maximum(burnout - ignition, 1e-3), 0, 1)
    return np.asarray(np.minimum(_GROWTH * share, 1) * (1 - share) ** _DYING * (frame < burnout))


def last_shares(burn: MeshBurn) -> np.ndarray:
    """For `strength_at`. Flames end where a hole opens."""
    return burn.spent / min(holed_at(burn), 1)


def is_alight(burn: MeshBurn, first: float, last: float) -> np.ndarray:
    """Which vertices flame at some time between two frames."""
    return (burn.ignition < min(last, NEVER)) & (burn.burnout > first) & (burn.spent > 0) & (burn.flame_size > 0)


def heskestad(kilowatts: np.ndarray | float, diameter: np.ndarray | float) -> np.ndarray:
    """The mean height of a flame, in metres."""
    return np.asarray(0.235 * kilowatts**0.4 - 1.02 * diameter)


def tallest_flame(places: np.ndarray, kilowatts: np.ndarray, least_diameter: float) -> float:
    """Heskestad's height for the part of a fire that gives the tallest. Over a wide fire, flames no longer merge."""
    total = np.cumsum(kilowatts)
    places = places[np.searchsorted(total, (np.arange(_MOST_PLACES) + 0.5) * (total[-1] / _MOST_PLACES))]
    probes = np.vstack([places[:: _MOST_PLACES // _PROBES], places.mean(0)])
    radii = np.sort(np.linalg.norm(probes[:, None] - places, axis=2), axis=1)
    within = np.arange(1, _MOST_PLACES + 1) * (total[-1] / _MOST_PLACES)
    # A coarse mesh has all of a face's heat in one place, but no fire is denser than a crib.
    densest = np.sqrt(within / (4 * PEAK_RATE))
    return float(heskestad(within, np.maximum(np.maximum(2 * radii, densest), least_diameter)).max())
