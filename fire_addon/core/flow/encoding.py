"""Flow as colour: red is right, green is up, and 0.5 is still. Plain numpy, so Blender's process can use it."""

import numpy as np

NEUTRAL = 0.5 + 0.5j


def as_pixels(flow: np.ndarray) -> np.ndarray:
    """A flow of (height, width) as float32 RGBA of (height, width, 4), with blue at neutral too."""
    pixels = np.empty((*flow.shape, 4), np.float32)
    pairs = pixels.view(np.complex64)
    pairs[..., 0], pairs[..., 1] = flow * np.float32(0.5) + np.complex64(NEUTRAL), 0.5 + 1j
    return pixels


def red_green(pixels: np.ndarray) -> np.ndarray:
    """A view of float32 RGBA of (height, width, 4) as red + i green, of (height, width)."""
    return pixels.view(np.complex64)[..., 0]


def as_flow(colours: np.ndarray) -> np.ndarray:
    """The flow that values of `red_green` stand for."""
    return (colours - np.complex64(NEUTRAL)) * np.float32(2)
