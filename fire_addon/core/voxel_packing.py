"""Leaves of voxels to the bytes of an OpenVDB file, and back. numpy's half floats are several times slower.

A stored leaf is a mask of its 512 voxels, a zero byte, and the half floats of those voxels that the mask marks.
"""

import functools

import numpy as np

from .jit import kernel
from .recycling import empty_bytes
from .threads import across_threads

MASK_BYTES = 64
_LARGEST_HALF, _SMALLEST_NORMAL_HALF, _INFINITY = 0x477FE000, 113 << 23, 0x7F800000  # as the bits of a float32


@kernel
def _round_to_halves(values: np.ndarray, bits: np.ndarray, halves: np.ndarray) -> int:
    """To the nearest, and ties to even. Returns the bits of the largest magnitude."""
    largest = np.int32(0)
    for index in range(len(halves)):
        size = np.int32(bits[index] & 0x7FFFFFFF)
        largest = max(largest, size)
        size = min(size, np.int32(_LARGEST_HALF))
        normal = np.int32(size - (112 << 23) + 0xFFF + ((size >> 13) & 1)) >> 13
        tiny = np.int32(np.rint(min(abs(values[index]), np.float32(1)) * np.float32(2**24)))
        halves[index] = (tiny if size < _SMALLEST_NORMAL_HALF else np.int32(normal)) | (bits[index] >> 16) & 0x8000
    return int(largest)


@kernel
def _pack(values: np.ndarray, order: np.ndarray, masks: np.ndarray, out: np.ndarray) -> tuple[int, int]:
    bits, components = values.view(np.int32), values.shape[1] // 512
    halves, kept = np.empty(values.shape[1], np.uint16), np.empty(values.shape[1], np.uint16)
    fours, kept_bytes, end, voxels = halves.view(np.uint64), kept.view(np.uint8), 0, 0
    for place, leaf in enumerate(order):
        if _round_to_halves(values[leaf], bits[leaf], halves) >= _INFINITY:
            return -1, 0
        count = np.uint64(0)
        for row in range(MASK_BYTES):
            mask = np.uint64(0)
            if components == 1 and not fours[2 * row] | fours[2 * row + 1]:
                masks[place, row] = 0
                continue
            for z in range(8):
                if components == 1:
                    kept[count] = half = halves[np.uint64(8 * row + z)]
                    is_active = np.uint64(half & 0x7FFF != 0)
                    count += is_active
                else:
                    first, at = 3 * (8 * row + z), np.int64(count)
                    kept[at], kept[at + 1], kept[at + 2] = halves[first], halves[first + 1], halves[first + 2]
                    is_active = np.uint64((kept[at] | kept[at + 1] | kept[at + 2]) & 0x7FFF != 0)
                    count += np.uint64(3) * is_active
                mask |= is_active << np.uint64(z)
            masks[place, row] = mask
        if count:
            length = int(np.int64(count))
            head, body = out[end:], out[end + MASK_BYTES + 1 :]
            for index in range(MASK_BYTES):
                head[index] = masks[place, index]
            head[MASK_BYTES] = 0
            for index in range(2 * length):
                body[index] = kept_bytes[index]
            end, voxels = end + MASK_BYTES + 1 + 2 * length, voxels + length // components
    return end, voxels


def pack(values: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, list[np.ndarray], int]:
    """The masks of the leaves in `order`, the bytes of those that are not empty in pieces, and their number of voxels.

    Zeros are left out, and what is too large for a half float becomes the largest one.
    """
    rows = np.require(values, np.float32, ("C", "W")).reshape(len(values), 1536 if values.ndim == 5 else 512)
    masks = np.empty((len(rows), MASK_BYTES), np.uint8)
    most = MASK_BYTES + 1 + 2 * rows.shape[1]
    out, packed = empty_bytes(len(rows) * most), dict[int, tuple[int, int]]()

    def pack_part(part: int, parts: int) -> None:
        first, last = part * len(rows) // parts, (part + 1) * len(rows) // parts
        if first < last:
            packed[first * most] = _pack(rows, order[first:last], masks[first:last], out[first * most :])

    across_threads(pack_part, share=0.5, seconds=1e-9 * rows.size)
    if any(length < 0 for length, _ in packed.values()):
        raise ValueError("holds values that are not finite")
    pieces = [out[start : start + length] for start, (length, _) in sorted(packed.items())]
    return masks, pieces, sum(voxels for _, voxels in packed.values())


@functools.cache
def _floats() -> np.ndarray:
    return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


@kernel
def _unpack(data: np.ndarray, floats: np.ndarray, out: np.ndarray) -> int:
    components, end = out.shape[1] // 512, 0
    for leaf in range(len(out)):
        masks, values = data[end : end + MASK_BYTES], out[leaf]
        end += MASK_BYTES + 1
        if end > len(data):
            return -1
        for row in range(MASK_BYTES):
            mask = masks[row]
            if mask == 255 and end + 16 * components <= len(data):
                for index in range(8 * components):
                    at = np.uint64(end + 2 * index)
                    half = np.uint64(data[at]) | np.uint64(data[at + np.uint64(1)]) << np.uint64(8)
                    values[np.uint64(8 * components * row + index)] = floats[half]
                end += 16 * components
            elif mask:
                for z in range(8):
                    if mask >> z & 1:
                        if end + 2 * components > len(data):
                            return -1
                        for part in range(components):
                            values[components * (8 * row + z) + part] = floats[data[end] | data[end + 1] << 8]
                            end += 2
    return end


def unpack(data: np.ndarray, leaves: int, components: int) -> np.ndarray:
    """The `values` of a grid."""
    out = np.zeros((leaves, 512 * components), np.float32)
    if _unpack(data, _floats(), out) != len(data):
        raise ValueError("its leaves do not fit their masks")
    return out.reshape((leaves, 8, 8, 8, 3) if components == 3 else (leaves, 8, 8, 8))
