"""A small animated PNG, written frame by frame."""

import math
import struct
from typing import BinaryIO

import numpy as np

from .png import compress, write_chunk, write_header

LONGEST_SIDE = 256


class PreviewWriter:
    """Takes uint8 RGBA of (height, width, 4), top row first."""

    def __init__(self, file: BinaryIO, frames: int, fps: float) -> None:
        self._file, self._frames, self._sequence = file, frames, 0
        self._delay = 100, round(fps * 100)  # seconds, as a fraction

    def add(self, pixels: np.ndarray) -> None:
        if (factor := math.ceil(max(pixels.shape[:2]) / LONGEST_SIDE)) > 1:
            from PIL import Image  # Blender imports this module, and must enable the add-on without Pillow.

            # Clear pixels carry the flame's colour, so each channel can be averaged alone, which is quicker.
            image = Image.frombuffer("CMYK", pixels.shape[1::-1], pixels, "raw", "CMYK", 0, 1)
            pixels = np.asarray(image.reduce(factor))
        height, width, _ = pixels.shape
        if not self._sequence:
            write_header(self._file, width, height)
            write_chunk(self._file, b"acTL", struct.pack(">II", self._frames, 0))
        write_chunk(
            self._file, b"fcTL", struct.pack(">5I2H2B", self._sequence, width, height, 0, 0, *self._delay, 0, 0)
        )
        if self._sequence:
            self._sequence += 1
            write_chunk(self._file, b"fdAT", struct.pack(">I", self._sequence) + compress(pixels))
        else:
            write_chunk(self._file, b"IDAT", compress(pixels))
        self._sequence += 1

    def finish(self) -> None:
        write_chunk(self._file, b"IEND", b"")
