"""Reads the OpenVDB files that `vdb.py` writes, and no others."""

import contextlib
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..core.voxel_grid import VoxelGrid
from ..core.voxel_packing import MASK_BYTES, unpack
from ..errors import InputError
from .vdb import LEAF_BITS, LOWER_BITS, PREAMBLE, UPPER_BITS, identity

_MAGIC_BYTES, _UUID_BYTES = 8, 36
_FOREIGN = "it is damaged, or another program wrote it"


class _Cursor:
    def __init__(self, data: np.ndarray) -> None:
        self.data, self.at = data, 0

    def take(self, count: int) -> np.ndarray:
        if not 0 <= count <= len(self.data) - self.at:
            raise ValueError("it is cut short")
        self.at += count
        return self.data[self.at - count : self.at]

    def integers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)).data)

    def sized(self) -> bytes:
        return self.take(self.integers("<I")[0]).tobytes()

    def metadata(self) -> dict[bytes, bytes]:
        entries = ((self.sized(), self.sized(), self.sized()) for _ in range(self.integers("<I")[0]))
        return {key: value for key, _, value in entries}

    def children(self, bits: int) -> np.ndarray:
        """Their (count, 3) places in a node that is `2 ** bits` wide."""
        size = 1 << 3 * bits - 3
        slots = np.flatnonzero(np.unpackbits(self.take(2 * size + 1)[:size], bitorder="little").view(bool))
        return slots[:, None] >> np.array([2 * bits, bits, 0]) & (1 << bits) - 1


def _stored_grids(path: Path) -> list[np.ndarray]:
    """Each grid's bytes, once their checksums are known to be right."""
    with path.open("rb") as stream:
        if stream.read(_MAGIC_BYTES) != PREAMBLE[:_MAGIC_BYTES]:
            raise ValueError("it is not an OpenVDB file")
    file, grids = _Cursor(np.fromfile(path, np.uint8)), []
    if file.take(len(PREAMBLE)).tobytes() != PREAMBLE:
        raise ValueError(_FOREIGN)
    expected, _ = file.take(_UUID_BYTES).tobytes(), file.metadata()
    for _ in range(file.integers("<I")[0]):
        file.sized(), file.sized(), file.sized()  # its name, its type, and the grid of which it is an instance
        start, _, end = file.integers("<3q")
        grids.append(file.take(end - start))
    if identity([zlib.crc32(grid.data) for grid in grids]) != expected:
        raise ValueError(_FOREIGN)
    return grids


def _leaves(grid: _Cursor, components: int) -> np.ndarray:
    found = [np.empty((0, 3), np.int64)]
    for _ in range(grid.integers(f"<{8 + 4 * components}xI")[0]):
        corner = np.array(grid.integers("<3i")) >> LEAF_BITS
        for lower in corner + (grid.children(UPPER_BITS) << LOWER_BITS):
            found.append(lower + grid.children(LOWER_BITS))
            grid.take(MASK_BYTES * len(found[-1]))
    return np.concatenate(found).astype(np.int32)


def _decode(grid: _Cursor) -> VoxelGrid:
    _compression, entries, _map = grid.take(4), grid.metadata(), grid.sized()
    x, y, z, size = struct.unpack_from("<4d", grid.take(18 * 8).data)
    components = 3 if b"vector_type" in entries else 1
    leaves = _leaves(grid, components)
    values = unpack(grid.data[grid.at :], len(leaves), components)
    return VoxelGrid(entries[b"name"].decode(), size, (x, y, z), leaves, values)


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except (ValueError, KeyError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None


def check_vdb(path: Path) -> None:
    """Raise the InputError that reading it would."""
    with _explained(path):
        _stored_grids(path)


def read_vdb(path: Path) -> tuple[VoxelGrid, ...]:
    with _explained(path):
        return tuple(_decode(_Cursor(grid)) for grid in _stored_grids(path))
