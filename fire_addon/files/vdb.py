"""Writes OpenVDB files. The library has no wheel, some Blenders lack it, and it holds the GIL.

A grid is a tree: a root, nodes of 32 cubed and of 16 cubed slots, and leaves of 8 cubed voxels. A file holds the shape
of the whole tree, depth first, and then the values of its leaves in the same order.
"""

import itertools
import struct
import uuid
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..core.voxel_grid import VoxelGrid

Bounds = tuple[np.ndarray, np.ndarray]

PREAMBLE = struct.pack("<qIII?", 0x56444220, 224, 10, 0, True)  # magic, format, library version, has grid offsets
_ACTIVE_VALUES_ONLY = 2  # Leaves are deflated one by one, so zlib would cost more time than the bytes are worth.
_REST_IS_BACKGROUND = b"\0"
UPPER_BITS, LOWER_BITS, LEAF_BITS = 5, 4, 3


def _sized(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def _metadata(entries: dict[str, tuple[str, bytes]]) -> bytes:
    fields = (field for key, (kind, value) in entries.items() for field in (key.encode(), kind.encode(), value))
    return struct.pack("<I", len(entries)) + b"".join(map(_sized, fields))


def _transform(grid: VoxelGrid) -> bytes:
    """The shift and the scale, and then four values that readers would otherwise derive from the scale."""
    size = grid.voxel_size
    scales = np.repeat([size, size, 1 / size, 1 / size**2, 0.5 / size], 3)
    return _sized(b"UniformScaleTranslateMap") + struct.pack("<18d", *grid.origin, *scales)


def _index_bounds(leaves: np.ndarray, masks: np.ndarray) -> Bounds:
    """The first and the last active voxel along each axis. A byte of a mask is a row of voxels along z."""
    outermost = np.any([(along == along.min()) | (along == along.max()) for along in leaves.T], axis=0)
    leaves, masks = leaves[outermost], masks[outermost]
    rows = masks.reshape(-1, 8, 8)
    along_z = np.unpackbits(np.bitwise_or.reduce(masks, axis=1)[:, None], axis=1, bitorder="little")
    used = np.stack([masks.view(np.uint64) != 0, rows.any(axis=1), along_z != 0], axis=1)
    first, last = used.argmax(axis=2), 7 - used[..., ::-1].argmax(axis=2)
    return (8 * leaves + first).min(axis=0), (8 * leaves + last).max(axis=0)


def _slots(places: np.ndarray, bits: int) -> np.ndarray:
    """Where each child lies in its parent, which is `2 ** bits` children wide."""
    x, y, z = (places & ((1 << bits) - 1)).T
    return (x << 2 * bits) | (y << bits) | z


def _node(child_slots: np.ndarray, bits: int) -> bytes:
    """A mask of children, an empty mask of active tiles, and so no values."""
    masks = np.zeros((2, 1 << 3 * bits), bool)
    masks[0, child_slots] = True
    return np.packbits(masks, bitorder="little").tobytes() + _REST_IS_BACKGROUND


def _differ(places: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Row by row. numpy's `any` is slow along so short an axis."""
    x, y, z = (places != others).T
    return np.asarray(x | y | z)


def _runs(places: np.ndarray) -> list[slice]:
    """The stretches of equal rows."""
    starts = np.flatnonzero(_differ(places[1:], places[:-1])) + 1
    return list(itertools.starmap(slice, itertools.pairwise([0, *starts, len(places)]))) if len(places) else []


def _depth_first(leaves: np.ndarray) -> np.ndarray:
    lower = leaves >> LOWER_BITS
    x, y, z = (lower >> UPPER_BITS).T
    return np.lexsort([_slots(leaves, LOWER_BITS), _slots(lower, UPPER_BITS), z, y, x])


def _topology(leaves: np.ndarray, masks: np.ndarray, components: int) -> Iterator[bytes]:
    lower = leaves >> LOWER_BITS
    upper = lower >> UPPER_BITS
    branches = _runs(upper)
    yield struct.pack(f"<I{4 * components}xII", 1, 0, len(branches))  # one buffer, a background of 0, no tiles
    for branch in branches:
        yield struct.pack("<3i", *(upper[branch.start] << (UPPER_BITS + LOWER_BITS + LEAF_BITS)))
        yield _node(_slots(lower[branch], UPPER_BITS), UPPER_BITS)
        slots = _slots(leaves[branch], LOWER_BITS)
        for twig in _runs(lower[branch]):
            yield _node(slots[twig], LOWER_BITS)
            yield masks[branch][twig].tobytes()


def _description(grid: VoxelGrid, bounds: Bounds | None, voxels: int) -> bytes:
    low, high = bounds or (np.full(3, 2**31 - 1), np.full(3, -(2**31)))  # An empty box is inside out.
    entries = {
        "file_bbox_max": ("vec3i", struct.pack("<3i", *high)),
        "file_bbox_min": ("vec3i", struct.pack("<3i", *low)),
        "file_compression": ("string", b"active values"),
        "file_voxel_count": ("int64", struct.pack("<q", voxels)),
        "is_saved_as_half_float": ("bool", b"\1"),
        "name": ("string", grid.name.encode()),
    }
    if grid.values.ndim == 5:
        entries["vector_type"] = "string", b"contravariant relative"
    else:
        entries["class"] = "string", b"fog volume"
    return struct.pack("<I", _ACTIVE_VALUES_ONLY) + _metadata(entries) + _transform(grid)


def _encode(grid: VoxelGrid) -> tuple[bytes, list[memoryview], Bounds | None, int]:
    """All up to the leaves' values, those values, the bounds of the active voxels' indices, and a checksum."""
    from ..core.voxel_packing import pack  # Blender imports this module, and must never load numba.

    order = _depth_first(grid.leaves)
    try:
        masks, body, voxels = pack(grid.values, order)
    except ValueError as error:
        raise ValueError(f"the grid '{grid.name}' {error}") from None
    used = masks.view(np.uint64).any(axis=1)
    leaves, masks = grid.leaves[order[used]].astype(np.int64), masks[used]
    if not _differ(leaves[1:], leaves[:-1]).all():
        raise ValueError(f"the grid '{grid.name}' holds a leaf twice")
    bounds = _index_bounds(leaves, masks) if len(leaves) else None
    topology = _topology(leaves, masks, 3 if grid.values.ndim == 5 else 1)
    head = _description(grid, bounds, voxels) + b"".join(topology)
    checksum = zlib.crc32(head)
    for piece in body:
        checksum = zlib.crc32(piece.data, checksum)
    return head, [piece.data for piece in body], bounds, checksum


def identity(checksums: list[int]) -> bytes:
    """The file's UUID, from each grid's CRC-32. By it a reader knows that the file is ours, and whole."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(checksums))).encode()


def write_vdb(path: Path, grids: Sequence[VoxelGrid]) -> list[Bounds]:
    """Write the grids as half floats, with zeros inactive. The same grids always give the same bytes.

    Returns, for each grid that is not empty, the low and high corner (3,) of the box round its voxels, in metres.
    """
    from ..core.threads import each  # It loads numba too.

    encoded, boxes = each(_encode, grids), []
    checksums = [checksum for *_, checksum in encoded]
    with path.open("wb") as file:
        file.write(PREAMBLE + identity(checksums) + _metadata({}) + struct.pack("<I", len(grids)))
        for grid, (head, body, bounds, _) in zip(grids, encoded, strict=True):
            tree = f"Tree_{'vec3s' if grid.values.ndim == 5 else 'float'}_5_4_3_HalfFloat"
            file.write(_sized(grid.name.encode()) + _sized(tree.encode()) + _sized(b""))
            start = file.tell() + struct.calcsize("<3q")
            file.write(struct.pack("<3q", start, start + len(head), start + len(head) + sum(map(len, body))))
            file.writelines([head, *body])
            if bounds:
                low, high = bounds
                boxes.append(
                    ((low - 0.5) * grid.voxel_size + grid.origin, (high + 0.5) * grid.voxel_size + grid.origin)
                )
    return boxes
