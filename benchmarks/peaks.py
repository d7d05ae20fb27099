"""Loops that do one thing as fast as a core can, for `limits.py`."""

import numpy as np

from fire_addon.core.cubic import sample_window
from fire_addon.core.jit import lean_kernel
from fire_addon.core.lanes import WIDTH, load, store

OPERATIONS = 2 * 10 * WIDTH  # in a round of `multiply_and_add`


@lean_kernel
def scale(source: np.ndarray, target: np.ndarray) -> None:
    for at in range(0, source.size, WIDTH):
        store(target, at, load(source, at) * 3)


@lean_kernel
def multiply_and_add(values: np.ndarray, rounds: int) -> None:
    """Ten chains, so that none waits for its last result."""
    a, b, c, d, e = load(values, 0), load(values, 1), load(values, 2), load(values, 3), load(values, 4)
    f, g, h, i, j = load(values, 5), load(values, 6), load(values, 7), load(values, 8), load(values, 9)
    k = load(values, 10)
    for _ in range(rounds):
        a, b, c, d, e = a * k + k, b * k + k, c * k + k, d * k + k, e * k + k
        f, g, h, i, j = f * k + k, g * k + k, h * k + k, i * k + k, j * k + k
    store(values, 0, a + b + c + d + e + f + g + h + i + j)


@lean_kernel
def sample(window: np.ndarray, places: np.ndarray, out: np.ndarray, rounds: int) -> None:
    for _ in range(rounds):
        for at in range(0, 512, WIDTH):
            store(out, at, sample_window(window, load(places, at), load(places, at + 512), load(places, at + 1024)))
