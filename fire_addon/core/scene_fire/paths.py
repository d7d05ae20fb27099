"""Each mesh's way from one frame to the next."""

import dataclasses
import functools
import operator
import zlib
from collections.abc import Hashable, Sequence

import numpy as np

from ...errors import InputError
from ..falling.playback import HANDOVER
from ..jit import kernel
from ..maths import Bounds, Vector, vector
from .model import Instant, Scenery
from .placing import holed_at, standing_triangles, world_positions

_BENDING_FRAMES = 3  # A burn bends and holes a mesh slowly, and new walls cost time, so it does so only this often.


@dataclasses.dataclass(frozen=True)
class MeshPath:
    index: int
    triangles: np.ndarray  # those that stand
    keys: Sequence[np.ndarray]  # (vertices, 3): once if it is still; else at two frames before and at two from the end
    low: Vector
    high: Vector
    stamp: Hashable  # equal for as long as it is unchanged

    @property
    def moves(self) -> bool:
        return len(self.keys) > 1

    def at(self, share: float, vertices: np.ndarray | slice = slice(None)) -> np.ndarray:
        """A share of the way. It is a spline, or a waved torch would draw a polygon."""
        if not self.moves:
            return self.keys[0][vertices]
        t = share
        weights = t * (t * (2 - t) - 1), t * t * (3 * t - 5) + 2, t * (t * (4 - 3 * t) + 1), t * t * (t - 1)
        return np.asarray(sum(0.5 * weight * key[vertices] for weight, key in zip(weights, self.keys, strict=True)))

    def meets(self, bounds: Bounds) -> bool:
        return all(map(operator.lt, self.low, bounds.high)) and all(map(operator.gt, self.high, bounds.low))


def _checksum(values: np.ndarray | None) -> int:
    return 0 if values is None else zlib.crc32(np.ascontiguousarray(values).data)


class Paths:
    def __init__(self, scenery: Scenery, jump: float) -> None:
        """What moves further than `jump` in a frame has been put elsewhere, and did not travel."""
        self._scenery, self._jump = scenery, jump
        self._last: dict[int, MeshPath] = {}
        self._instant = functools.lru_cache(5)(self._read)
        self._bending = [self._bending_frames(index) for index in range(len(scenery.meshes))]

    def _bending_frames(self, index: int) -> tuple[float, float]:
        burn = self._scenery.meshes[index].burn
        if burn and (burn.offset is not None or holed_at(burn) < 1):
            return float(burn.ignition.min(initial=0)), float(burn.burnout.max(initial=0))
        return 0, 0

    def _fallen(self, index: int, frame: int) -> tuple[float, bool]:
        """The frame at which to take its pieces, and whether any moves. Between falls, cracks open as it bends."""
        burn = self._scenery.meshes[index].burn
        if not (burn and (fall := burn.fall)):
            return 0, False
        rests = np.maximum(fall.frames[fall.starts[1:] - 1], fall.releases + HANDOVER)
        if ((fall.releases < frame) & (rests > frame - 1)).any():
            return frame, True
        return max(frame - frame % _BENDING_FRAMES, float(rests[rests <= frame].max(initial=-np.inf))), False

    def _read(self, frame: int) -> tuple[Instant, list[tuple[bytes, int, int]]]:
        instant = self._scenery.at(frame)
        return instant, [
            (pose.tobytes(), _checksum(instant.shapes.get(index)), _checksum(instant.triangles.get(index)))
            for index, pose in enumerate(instant.poses)
        ]

    def instant(self, frame: int) -> Instant:
        return self._instant(frame)[0]

    def ending_at(self, frame: int) -> list[MeshPath]:
        """Of the meshes that are there."""
        instant, self._last = self.instant(frame), dict(self._last)
        for index in np.flatnonzero(instant.present).tolist():
            self._last[index] = self._path(index, frame)
        return [self._last[index] for index in np.flatnonzero(instant.present).tolist()]

    def _path(self, index: int, frame: int) -> MeshPath:
        mesh, bent = self._scenery.meshes[index], float(np.clip(frame - frame % _BENDING_FRAMES, *self._bending[index]))
        instants, stamps = zip(*(self._instant(frame + offset) for offset in range(-2, 2)), strict=True)
        before, now, (fallen, falls) = stamps[1][index], stamps[2][index], self._fallen(index, frame)
        moves = before != now or falls
        stamp = index, now, bent, fallen, frame if moves else None
        if index in self._last and self._last[index].stamp == stamp:
            return self._last[index]
        keys = [world_positions(mesh, index, instants[2], bent, fallen)]
        if not np.isfinite(keys[0]).all():
            raise InputError(f"'{mesh.name}' has a vertex that is not a finite number, at frame {frame}.")

        def neighbour(at: int, nearer: np.ndarray) -> np.ndarray | None:
            if stamps[at][index][2] != now[2] or not instants[at].present[index]:
                return None
            key = world_positions(mesh, index, instants[at], bent, fallen + (at - 2) * falls)
            return key if key.shape == nearer.shape and np.abs(key - nearer).max(initial=0) < self._jump else None

        if moves and (start := neighbour(1, keys[0])) is not None:
            earlier, later = neighbour(0, start), neighbour(3, keys[0])
            keys = [
                2 * start - keys[0] if earlier is None else earlier, start,
                keys[0], 2 * keys[0] - start if later is None else later,
            ]  # fmt: skip
        low = vector(np.min([key.min(0, initial=np.inf) for key in keys], 0))
        high = vector(np.max([key.max(0, initial=-np.inf) for key in keys], 0))
        return MeshPath(index, standing_triangles(mesh, index, instants[2], bent, fallen), keys, low, high, stamp)


@kernel
def _within(positions: np.ndarray, triangles: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    kept, count = np.empty((len(triangles), 3), np.int64), 0
    for index in range(len(triangles)):
        a, b, c, meets = triangles[index, 0], triangles[index, 1], triangles[index, 2], True
        for axis in range(3):
            p, q, r = positions[a, axis], positions[b, axis], positions[c, axis]
            meets &= min(p, q, r) < high[axis] and max(p, q, r) > low[axis]
        kept[count, 0], kept[count, 1], kept[count, 2] = a, b, c
        count += meets
    return kept[:count]


class Solids:
    """The solid meshes that reach into some bounds, during one frame."""

    def __init__(self, paths: Sequence[MeshPath], bounds: Bounds) -> None:
        self._paths, self._bounds = [path for path in paths if path.meets(bounds)], bounds
        self.stamp = [path.stamp for path in self._paths]
        self.moves = any(path.moves for path in self._paths)

    def triangles(self, *shares: float) -> list[np.ndarray]:
        """The (count, 3, 3) corners of those that are within the bounds at the first share, at each share."""
        low, high, found = (
            np.array(self._bounds.low),
            np.array(self._bounds.high),
            [[np.empty((0, 3, 3))] for _ in shares],
        )
        for path in self._paths:
            places = [path.at(share) for share in shares]
            kept = _within(places[0], np.ascontiguousarray(path.triangles, np.int32), low, high)
            for corners, positions in zip(found, places, strict=True):
                corners.append(positions.take(kept, 0))
        return [np.concatenate(corners) for corners in found]
