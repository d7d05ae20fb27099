"""Small formulas on `Lanes`."""

import numpy as np

from ..jit import inline
from ..lanes import WIDTH, Lanes, absolute, maximum, minimum, store
from .shuffles import zip_high, zip_low


@inline
def clamped(value: Lanes) -> Lanes:
    return minimum(maximum(value, 0), 1)


@inline
def tent(distance: Lanes) -> Lanes:
    return maximum(1 - absolute(distance), 0)


@inline
def mean_clearness(thickness: Lanes) -> Lanes:
    """Close to (1 - exp(-thickness)) / thickness."""
    growth = (thickness * (1 / 6) + 0.5) * thickness + 1
    return growth / (growth * thickness + 1)


@inline
def store_rgba(out: np.ndarray, at: int, red: Lanes, green: Lanes, blue: Lanes, alpha: Lanes) -> None:
    """Eight pixels, one after another."""
    even, odd = zip_low(red, blue), zip_low(green, alpha)
    store(out, at, zip_low(even, odd))
    store(out, at + WIDTH, zip_high(even, odd))
    even, odd = zip_high(red, blue), zip_high(green, alpha)
    store(out, at + 2 * WIDTH, zip_low(even, odd))
    store(out, at + 3 * WIDTH, zip_high(even, odd))
