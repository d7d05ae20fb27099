"""A PNG writer that streams rows, writes 16 bits and favours speed. Pillow does none of the three for RGBA."""

import struct
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

SIGNATURE = b"\x89PNG\r\n\x1a\n"
END = b"IEND\xaeB`\x82"
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
_FILTER_LEFT, _FILTER_UP = 1, 2
_ADLER_MODULUS = 65521


def write_chunk(file: BinaryIO, kind: bytes, data: bytes) -> None:
    file.write(struct.pack(">I", len(data)) + kind)
    file.write(data)
    file.write(struct.pack(">I", zlib.crc32(data, zlib.crc32(kind))))


def write_header(file: BinaryIO, width: int, height: int, channels: int = 4, bits: int = 8) -> None:
    file.write(SIGNATURE)
    write_chunk(file, b"IHDR", struct.pack(">IIBBBBB", width, height, bits, _COLOUR_TYPES[channels], 0, 0, 0))


def _filtered(pixels: np.ndarray) -> np.ndarray:
    """Each line as its filter's number, and its steps from the line above."""
    lines = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(len(pixels), -1).view(np.uint8)
    filtered = np.empty((len(lines), lines.shape[1] + 1), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _FILTER_UP, lines[0]
    np.subtract(lines[1:], lines[:-1], out=filtered[1:, 1:])
    return filtered


def compress(pixels: np.ndarray) -> bytes:
    """The data of a whole picture of (height, width, channels)."""
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return deflate.compress(_filtered(pixels).data) + deflate.flush()


def write_png(path: Path, pixels: np.ndarray) -> None:
    """Write uint8 or uint16 pixels of shape (height, width, channels), top row first."""
    height, width, channels = pixels.shape
    with path.open("wb") as file:
        write_header(file, width, height, channels, pixels.itemsize * 8)
        write_chunk(file, b"IDAT", compress(pixels))
        write_chunk(file, b"IEND", b"")


class Deflated(NamedTuple):
    """A band of rows that was compressed with no knowledge of the others."""

    data: bytes
    checksum: int
    length: int


def deflate_alone(band: np.ndarray) -> Deflated:
    """Lets threads compress the bands of one picture, each uint8 of (height, width, channels), at the same time."""
    filtered, deflate = _filtered(band), zlib.compressobj(1, wbits=-15, strategy=zlib.Z_RLE)
    filtered[0, 0] = _FILTER_LEFT  # The line above belongs to another band.
    filtered[0, 1 + band.shape[2] :] -= band[0, :-1].ravel()
    data = deflate.compress(filtered.data) + deflate.flush(zlib.Z_FULL_FLUSH)
    return Deflated(data, zlib.adler32(filtered.data), filtered.nbytes)


class PngStream:
    """Joins bands into one zlib stream: its header, the bands, an empty last block and the sum of their checksums."""

    def __init__(self, file: BinaryIO, width: int, height: int, channels: int) -> None:
        self._file, self._low, self._high, self._lead = file, 1, 0, b"\x78\x01"
        write_header(file, width, height, channels)

    def add(self, band: Deflated) -> None:
        write_chunk(self._file, b"IDAT", self._lead + band.data)
        self._high = (self._high + (band.checksum >> 16) + band.length * (self._low - 1)) % _ADLER_MODULUS
        self._low, self._lead = (self._low + (band.checksum & 0xFFFF) - 1) % _ADLER_MODULUS, b""

    def finish(self) -> None:
        write_chunk(self._file, b"IDAT", b"\x03\x00" + struct.pack(">HH", self._high, self._low))
        write_chunk(self._file, b"IEND", b"")
