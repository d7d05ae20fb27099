"""Where to part the depth into slabs."""

import itertools
from collections.abc import Sequence

import numpy as np

from .bricks import Bricks
from .raster import Raster

_BINS = 64
_EVEN_SHARE = 0.3  # of the slabs are spread evenly, wherever the fire may be


def _runs(starts: np.ndarray, ends: np.ndarray, most: int) -> list[tuple[float, float]]:
    """The stretches of depth that hold anything. Small gaps are bridged."""
    order = np.argsort(starts)
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    gaps = np.maximum(starts[1:] - ends[:-1], 0)
    filled, widest = ends[-1] - starts[0] - gaps.sum(), np.argsort(-gaps)[: most - 1]
    cuts = np.sort(widest[gaps[widest] > filled / (2 * most)])
    return list(zip(starts[np.append(0, cuts + 1)], ends[np.append(cuts, -1)], strict=True))


def plan_slabs(
    contents: Sequence[tuple[Bricks, float]], embers: np.ndarray, raster: Raster, clip: tuple[float, float], most: int
) -> list[tuple[float, float]]:
    """Each slab's front and back. Each kind of content has a share of the say; `embers` are depths."""
    contents = [(bricks, say) for bricks, say in contents if len(bricks.indices)]
    depths = np.concatenate([*(bricks.local[2] for bricks, _ in contents), embers])
    if not len(depths):
        return []
    halves = [np.full(len(bricks.indices), bricks.half_depth) for bricks, _ in contents]
    half = np.concatenate([*halves, np.full(len(embers), min((each[0] for each in halves), default=0.02))])
    weights = [
        np.sqrt(bricks.amounts) / raster.spread(np.abs(bricks.local[2]) + bricks.half_depth) for bricks, _ in contents
    ]
    shares = [say * weight / weight.sum() for weight, (_, say) in zip(weights, contents, strict=True)]
    weight = np.concatenate([*shares, np.full(len(embers), 0.02 / max(len(embers), 1))])
    starts, ends = np.clip(depths - half, *clip), np.clip(depths + half, *clip)
    runs = _runs(starts, ends, (most + 1) // 2)
    masses = np.array([weight[(starts >= front) & (ends <= back)].sum() for front, back in runs]) ** 0.5
    spare = np.diff(np.round(np.cumsum([0, *masses]) / masses.sum() * (most - len(runs))))
    slabs: list[tuple[float, float]] = []
    for (front, back), more in zip(runs, spare, strict=True):
        edges, inside = np.linspace(front, back, _BINS + 1), (starts >= front) & (ends <= back)
        spread = [
            np.histogram((starts + (ends - starts) * at)[inside], edges, weights=weight[inside])[0]
            for at in (0.2, 0.5, 0.8)
        ]
        density = np.sum(spread, 0)
        passed = np.cumsum([0, *((1 - _EVEN_SHARE) * density / density.sum() + _EVEN_SHARE / _BINS)])
        count = int(min(1 + more, max((back - front) / (2 * half.min()), 1)))
        slabs += itertools.pairwise(np.interp(np.linspace(0, 1, count + 1), passed, edges).tolist())
    return slabs
