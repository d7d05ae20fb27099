"""Small stacks of pictures along the world's axes, which mirrors and floors see in place of the camera's layers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..sparse import BRICK
from .leaves import Leaves, pooled
from .lighting import Lighting
from .model import MOST_SLICES, Layer
from .response import respond
from .shadows import CELL, islands

_MOST_FIRES = 4  # Beyond that many, far apart, the faintest go without.
_FLAME_BLOCK = 2  # voxels a side
_SMOKE_SLICES = 0.25  # the smoke's say in where the slices lie


class Blocks(NamedTuple):
    """Cubes of flame or smoke."""

    places: np.ndarray  # (3, count): their middles
    amounts: np.ndarray  # (channels, count): for each metre
    side: float

    def chosen(self, which: np.ndarray) -> "Blocks":
        return Blocks(self.places[:, which], self.amounts[:, which], self.side)


def _blocks(grid: Leaves, side: int) -> tuple[Blocks, tuple[np.ndarray, ...]]:
    means = pooled(grid.values, side)
    found = np.nonzero(means > 0)
    places = grid.corner[:, None] + (grid.places[found[0]].T * BRICK + (np.array(found[1:]) + 0.5) * side) * grid.voxel
    return Blocks(np.ascontiguousarray(places), means[found][None], side * grid.voxel), found


def flame_blocks(grid: Leaves, gain: float) -> Blocks:
    blocks = _blocks(grid, _FLAME_BLOCK)[0]
    return blocks._replace(amounts=blocks.amounts * gain).chosen(blocks.amounts[0] * gain > 0)


def smoke_blocks(density: Leaves, gain: float, lighting: Lighting | None) -> Blocks:
    """The amounts are premultiplied RGBA."""
    if not lighting:
        return Blocks(np.empty((3, 0)), np.empty((4, 0)), 1.0)
    blocks, (leaf, x, y, z) = _blocks(density, CELL)
    light = lighting.light[:, 0, :3] + lighting.light[:, 1, :3]
    colour = 0.5 * (light[lighting.corners[leaf, x, y, z]] + light[lighting.corners[leaf, x + 1, y + 1, z + 1]])
    thickness = blocks.amounts * gain
    shaded = colour.T / (1 + 0.3 * thickness * blocks.side) ** 2
    return blocks._replace(amounts=np.vstack([shaded * thickness, thickness]))


def _summed(
    blocks: Blocks, axis: int, edges: np.ndarray, low: np.ndarray, pitch: float, shape: np.ndarray
) -> np.ndarray:
    """(channels, slices, rows, columns). The pitch is a whole number of blocks, or a whole share of one."""
    split = max(round(blocks.side / pitch), 1)
    cells = (np.delete(blocks.places, axis, 0)[::-1] - low[::-1, None]) / (pitch * split)
    full = (len(edges) + 1, *(shape[::-1] // split))
    at = np.ravel_multi_index((np.searchsorted(edges, blocks.places[axis]), *cells.astype(int)), full, "clip")
    sums = np.array([np.bincount(at, amounts, np.prod(full)) for amounts in blocks.amounts], np.float32)
    sums = sums.reshape(-1, *full) * np.float32(blocks.side**3 / (pitch * split) ** 2)
    for along in (2, 3) * (split.bit_length() - 1):
        sums = sums.repeat(2, along)
        sums = 0.5 * sums + 0.25 * (np.roll(sums, 1, along) + np.roll(sums, -1, along))
    return sums


def _stack(
    kinds: Sequence[Blocks], corner: np.ndarray, axis: int, count: int, pixels: int, tables: np.ndarray
) -> Iterator[Layer]:
    """Flames have no alpha, which would hide one slice behind another: the stack is seen from both sides."""
    present = [(blocks, say) for blocks, say in zip(kinds, (1, 0.3, _SMOKE_SLICES), strict=True) if blocks.places.size]
    low = np.min([blocks.places.min(1) for blocks, _ in present], 0)
    high = np.max([blocks.places.max(1) for blocks, _ in present], 0)
    bins = np.linspace(low[axis] - 1e-6, high[axis] + 1e-6, 65)
    counts = [
        np.histogram(blocks.places[axis], 64, (bins[0], bins[-1]), weights=blocks.amounts[-1])[0]
        for blocks, _ in present
    ]
    shares = np.sum([say * each / each.sum() for each, (_, say) in zip(counts, present, strict=True)], 0)
    passed = np.cumsum([0, *(shares + 1e-6)])
    marks = np.interp(np.linspace(0, passed[-1], 2 * count + 1), passed, bins)
    low, high, corner = (np.delete(values, axis) for values in (low, high, corner))
    pitch = min(blocks.side for blocks, _ in present)
    pitch *= 2 ** np.ceil(np.log2(max((high - low).max() / (pitch * pixels), 1)))
    unit = pitch * max(max(round(blocks.side / pitch) for blocks, _ in present), 1)
    low = corner + (np.floor((low - corner) / unit) - 2) * unit
    shape = (np.ceil((high - low) / unit) + 2).astype(int) * round(unit / pitch)
    out = np.zeros((count, shape[1], shape[0], 4), np.float32)
    for blocks, table in zip(kinds, tables, strict=False):
        if blocks.places.size:
            own = _summed(blocks, axis, marks[2:-1:2], low, pitch, shape)[0]
            total = own.sum(0)
            out[..., :3] += respond(table, total)[..., :3] * (own / (total + np.float32(1e-20)))[..., None]
    if kinds[2].places.size:
        smoke = np.moveaxis(_summed(kinds[2], axis, marks[2:-1:2], low, pitch, shape), 0, -1)
        thickness = smoke[..., 3:] + np.float32(1e-12)
        out += smoke
        out *= -np.expm1(-thickness) / thickness
    for picture, level in zip(out, marks[1::2], strict=True):
        is_used = picture.max(2) > 1e-3
        if is_used.any():
            (top, bottom), (left, right) = (np.flatnonzero(is_used.any(along))[[0, -1]] + (-1, 2) for along in (1, 0))
            top, left, bottom, right = max(top, 0), max(left, 0), min(bottom, shape[1]), min(right, shape[0])
            flat = low + pitch * np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
            yield Layer(np.insert(flat, axis, level, 1), picture[top:bottom, left:right][::-1].copy(), axis)


def world_slices(kinds: Sequence[Blocks], corner: np.ndarray, pixels: int, tables: np.ndarray) -> list[Layer]:
    """`kinds` are flames, blue flames and smoke, whose blocks all start from the corner."""
    present = [blocks for blocks in kinds if blocks.places.size]
    if not present:
        return []
    side = 2 * BRICK * min(blocks.side for blocks in present)
    some = np.concatenate([blocks.places[:, ::8] for blocks in present], axis=1).T
    fires = sorted(islands(np.floor(some / side).astype(int), (pixels / 4) ** 3 / 8), key=len)[::-1][:_MOST_FIRES]
    layers: list[Layer] = []
    for members in fires:
        own = kinds
        if len(members) < len(some):
            low, high = some[members].min(0)[:, None] - side, some[members].max(0)[:, None] + side
            own = [blocks.chosen(((blocks.places > low) & (blocks.places < high)).all(0)) for blocks in kinds]
        for axis in range(3):
            layers += _stack(own, corner, axis, min(MOST_SLICES // (3 * len(fires)), 6), pixels, tables)
    return layers
