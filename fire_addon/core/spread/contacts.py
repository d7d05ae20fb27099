"""Where and when objects and loose parts are near enough for fire to cross."""

from collections.abc import Callable, Iterator

import numpy as np

from ...settings.materials import GAP_SHARE, MaterialSettings
from ..jit import kernel
from .bridges import bridges_of
from .motion import Track, transformed
from .nearest import dot, row
from .recall import Recall

# Each vertex is linked to this many other loose parts of its own object, nearest first.
_NEAREST_PARTS = 4
# A pair in motion is compared at no more than so many frames, and so many of its vertices.
_MOST_SAMPLES, _MOST_MOVING_VERTICES = 125, 500
# Many such pairs share this many searches. Each sample takes other vertices, so fewer only delay a fire a little.
_MOVING_SEARCHES, _FEWEST_MOVING_VERTICES = 500_000, 60
_ROUNDING = 1.06  # A starting distance has two digits.
Contact = tuple[np.ndarray, np.ndarray, float, float]
Spell = tuple[int, float, float]  # a sample, and the frames from and until which it holds


def _pairs(tracks: list[Track]) -> Iterator[tuple[int, int]]:
    """Bodies whose search boxes overlap at some time, by a sweep along the scene's longest axis."""
    margins = np.array([track.body.material.search_margin for track in tracks])[:, None]
    boxes = np.array([track.swept_box for track in tracks])
    lows, highs = boxes[:, 0] - margins, boxes[:, 1] + margins
    axis = np.ptp(lows, axis=0).argmax()
    order = np.argsort(lows[:, axis], kind="stable")
    ends = np.searchsorted(lows[order, axis], highs[order, axis], side="right")
    for place, one in enumerate(order):
        others = order[place + 1 : ends[place]]
        for other in others[((lows[others] <= highs[one]) & (highs[others] >= lows[one])).all(axis=1)]:
            if tracks[one].body.material.spreads or tracks[other].body.material.spreads:
                yield int(one), int(other)


def _spells(one: Track, other: Track, margin: float) -> list[Spell]:
    """A sample for each stretch of frames in which the boxes overlap and the pair holds still."""
    if not (one.moves or other.moves):
        return [(0, -np.inf, np.inf)]
    frames = one.frames
    gaps = np.maximum(one.boxes[:, 0] - other.boxes[:, 1], other.boxes[:, 0] - one.boxes[:, 1]).max(axis=1)
    near = gaps <= margin + 1e-6
    relative = other.inverses @ one.poses
    changed = np.abs(np.diff(relative, axis=0)).max(axis=(1, 2)) > 1e-4
    begins = np.flatnonzero(np.r_[True, changed | one.deforms | other.deforms | (near[1:] != near[:-1])])
    edges = np.r_[-np.inf, frames[begins[1:]], np.inf]
    spells = [(int(begin), edges[index], edges[index + 1]) for index, begin in enumerate(begins) if near[begin]]
    stride = -(-len(spells) // _MOST_SAMPLES)
    thinned: list[Spell] = []
    for index, (sample, opens, closes) in enumerate(spells):
        if index % stride and thinned[-1][2] == opens and closes - opens <= frames[1] - frames[0] + 1e-6:
            thinned[-1] = (*thinned[-1][:2], closes)
        else:
            thinned.append((sample, opens, closes))
    return thinned


def _thin(vertices: np.ndarray, sample: int, most: int) -> np.ndarray:
    stride = max(-(-len(vertices) // most), 1)
    return vertices[sample % stride :: stride]


@kernel
def _inside(shape: np.ndarray, pose: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The vertices that the pose takes into a box."""
    found, count = np.empty(len(shape), np.int32), 0
    rows, start, end = (row(pose, 0), row(pose, 1), row(pose, 2)), low - pose[:3, 3], high - pose[:3, 3]
    for vertex in range(len(shape)):
        x, y, z = dot(rows[0], row(shape, vertex)), dot(rows[1], row(shape, vertex)), dot(rows[2], row(shape, vertex))
        found[count] = vertex
        count += (start[0] <= x) & (x <= end[0]) & (start[1] <= y) & (y <= end[1]) & (start[2] <= z) & (z <= end[2])
    return found[:count]


def _reach(source: Track, target: Track) -> float:
    """The gap that one body's fire crosses to another, in metres.

    The larger ignitable distance counts. But a large object starts with one that suits its own large flames, and a
    smaller fire crosses only its share of that. A distance that the user has raised further counts in full.
    """
    offered, size = target.body.material.ignitable_distance, target.surface.diagonal
    if MaterialSettings.ignitable_distance < offered <= _ROUNDING * GAP_SHARE * size:
        offered = max(offered * min(source.surface.diagonal / size, 1), MaterialSettings.ignitable_distance)
    return max(source.body.material.ignitable_distance, offered)


def _margin(one: Track, other: Track) -> float:
    return one.body.material.search_margin + other.body.material.search_margin


def _between(one: Track, other: Track, reach: float, spells: list[Spell], most_moving: int) -> list[Contact]:
    """The vertices of one body that are within `reach` metres of the surface of the other."""
    contacts, pad = [], min(_margin(one, other), reach) + 1e-6
    for sample, opens, closes in spells:
        shape, pose, (low, high) = one.shape(one.frames[sample]), one.poses[sample].copy(), other.boxes[sample]
        inside = _inside(shape, pose, low - pad, high + pad)
        if len(spells) > 4 and closes - opens < np.inf:
            inside = _thin(inside, sample, most_moving)
        if len(inside):
            hits, touched = other.touch(sample, transformed(pose, shape[inside]), reach)
            contacts.append((inside[hits], touched, opens, closes))
    return contacts


def _recalled(one: Track, other: Track, reach: float, spells: list[Spell], most: int, recall: Recall) -> list[Contact]:
    def find() -> list[Contact]:
        return _between(one, other, reach, spells, most)

    key = one.surface, other.surface, reach, _margin(one, other)
    return find() if one.moves or other.moves else recall.get(key, find)


def _within(track: Track) -> Iterator[Contact]:
    parts = track.surface.parts
    if track.body.settings.bridges_gaps:
        one, other = bridges_of(track.surface).T
        yield one, other, -np.inf, np.inf
    spells = _spells(track, track, 0) if track.deforms else [(0, -np.inf, np.inf)]
    for sample, opens, closes in spells:
        positions = track.positions(sample)
        vertices = _thin(np.arange(len(parts)), sample, _MOST_MOVING_VERTICES if sample else len(parts))
        avoided = parts[vertices, None]
        for _ in range(_NEAREST_PARTS):
            hits, touched = track.touch(sample, positions[vertices], track.body.material.ignitable_distance, avoided)
            vertices, avoided = vertices[hits], np.column_stack([avoided[hits], parts[touched]])
            yield vertices, touched, opens, closes


def find_contacts(
    tracks: list[Track], starts: np.ndarray, recall: Recall, report: Callable[[float], None]
) -> list[np.ndarray]:
    """Sources, targets, and the frames at which each link opens and closes. Vertices are numbered scene-wide."""
    tasks = [pair for one, other in _pairs(tracks) for pair in ((one, other), (other, one))]
    spells = {pair: _spells(tracks[pair[0]], tracks[pair[1]], _margin(*(tracks[n] for n in pair))) for pair in tasks}
    samples = sum(len(some) for some in spells.values() if len(some) > 4)
    most = int(np.clip(_MOVING_SEARCHES / max(samples, 1), _FEWEST_MOVING_VERTICES, _MOST_MOVING_VERTICES))
    for index, track in enumerate(tracks):
        if track.surface.has_loose_parts and not track.body.is_sphere:
            tasks.append((index, index))
    links = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.float32))]
    for done, (one, other) in enumerate(tasks):
        report(done / len(tasks))
        # For each reach, whether it takes fire forth and whether back. Mostly the two share one search.
        ways: dict[float, list[bool]] = {}
        for is_back, (source, target) in enumerate([(one, other), (other, one)]):
            if one == other or tracks[source].body.material.spreads:
                ways.setdefault(_reach(tracks[source], tracks[target]), []).append(bool(is_back))
        for reach, directions in ways.items():
            pair = tracks[one], tracks[other]
            found = _within(pair[0]) if one == other else _recalled(*pair, reach, spells[one, other], most, recall)
            for own, touched, opens, closes in found:
                own, touched = (own + starts[one]).astype(np.int32), (touched + starts[other]).astype(np.int32)
                window = np.full(len(own), opens, np.float32), np.full(len(own), closes, np.float32)
                links += [(touched, own, *window) if is_back else (own, touched, *window) for is_back in directions]
    return [np.concatenate(column) for column in zip(*links, strict=True)]
