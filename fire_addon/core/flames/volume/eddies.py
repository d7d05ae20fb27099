"""Swirls finer than the gas's cells, which rise with the flame and repeat with the loop."""

import math

import numpy as np

from ....settings.flames import EFFECTS
from ...lanes import WIDTH
from ..plan import FirePlan
from ..timing import random_stream
from .grid import NOISE_CELLS, Grid

PATCHES = 3  # the channel that makes the source burn unevenly; the first three are a velocity
_WAVES = 11  # the shortest wave fits this many times into the noise


def eddy_volume(setup: FirePlan, refine: int) -> np.ndarray:
    """Unit curl noise and scalar noise, periodic. The same waves at any refinement."""
    numbers = np.arange(-_WAVES, _WAVES + 1)
    wave = np.stack(np.meshgrid(numbers, numbers, numbers[_WAVES:], indexing="ij")) * (2 * np.pi / NOISE_CELLS)
    real, imaginary = random_stream(setup.settings, "eddies").standard_normal((2, 4, *wave.shape[1:]))
    # Stretched upward, as a rising flame stretches its eddies.
    length = np.sqrt(((1 if setup.settings.source in EFFECTS else 1.7) * wave[0]) ** 2 + wave[1] ** 2 + wave[2] ** 2)
    spectrum = real + 1j * imaginary
    spectrum[:3] = np.cross(wave, spectrum[:3], axis=0) * (
        np.exp(-0.5 * (1.1 * length) ** 2) + 0.022 * np.exp(-0.5 * (0.5 * length) ** 2)
    )
    spectrum[PATCHES] *= np.exp(-0.5 * (1.1 * length) ** 2) * (length > 0)
    side = NOISE_CELLS * refine
    volume = np.empty((4, side, side, side + WIDTH), np.float32)
    for channel, waves in zip(volume, spectrum, strict=True):
        # One axis at a time, so that the many empty waves are never transformed.
        for axis in 0, 1:
            padded = np.zeros((*waves.shape[:axis], side, *waves.shape[axis + 1 :]), complex)
            np.moveaxis(padded, axis, 0)[numbers] = np.moveaxis(waves, axis, 0)
            waves = np.fft.ifft(padded, axis=axis)
        noise = np.fft.irfft(waves, side)
        channel[..., :side] = noise / noise.std()
        channel[..., side:] = channel[..., :WIDTH]
    return volume


def eddy_layers(setup: FirePlan, grid: Grid, phase: int) -> tuple[np.ndarray, np.ndarray]:
    """The shifts, in voxels, and the weights of two layers of the noise.

    Each fades in, rises and fades out, half a life after the other. So they rise at a natural pace in any loop.
    """
    period, life = setup.timing.period * grid.substeps, 1 / grid.step_lives
    lives = max(1, round(period / (2 * life)))
    rise = 0.55 * setup.settings.flame_height / grid.cell / life * period / lives
    shifts, weights = np.empty((2, 3), np.int64), np.empty(2, np.float32)
    for layer in 0, 1:
        generation, age = divmod(phase * lives / period + 0.5 * layer, 1)
        start = random_stream(setup.settings, "layers", layer, int(generation) % lives).integers(NOISE_CELLS, size=3)
        shifts[layer] = np.round((start - (rise * age, 0, 0)) * grid.refine) % (NOISE_CELLS * grid.refine)
        weights[layer] = math.sin(math.pi * age)
    return shifts, weights
