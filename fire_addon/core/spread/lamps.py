"""A few moving, flickering lamps that stand in for the light of many flames, alike in every render engine."""

from typing import NamedTuple

import numpy as np

from .emitters import Emitters
from .motion import Track

_MOST_KEYS, _MOST_FLAMES = 2000, 400
_WATTS_PER_SQUARED_HEIGHT = 9.0
_FLICKER = ((1.3, 0.10), (2.9, 0.10), (4.7, 0.08), (7.9, 0.06))  # hertz, and share of the light


class Lamp(NamedTuple):
    """`frames` and `watts` are of (keys,). `places`, of (keys, 3), and `radius` are metres in world space."""

    frames: np.ndarray
    places: np.ndarray
    watts: np.ndarray
    radius: float


class _Flames(NamedTuple):
    """Tables have a row per key frame and a column per flame."""

    places: np.ndarray
    normals: np.ndarray
    heights: np.ndarray
    watts: np.ndarray


def _clusters(points: np.ndarray, count: int) -> np.ndarray:
    """k-means, started from points that lie far apart."""
    centres = points[:1]
    for _ in range(count - 1):
        centres = np.vstack([centres, points[np.linalg.norm(points[:, None] - centres, axis=2).min(axis=1).argmax()]])
    for _ in range(6):
        labels = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        centres = np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])
    return np.asarray(labels)


def _flames(track: Track, emitters: Emitters, frames: np.ndarray) -> _Flames:
    stride = -(-len(emitters.vertex) // _MOST_FLAMES)
    vertex, birth, death, height, _ = (column[::stride] for column in emitters)
    age = (frames[:, None] - birth) / np.maximum(death - birth, 1e-6)
    vigour = np.clip(np.minimum(age / 0.12, (1 - age) / 0.45), 0, 1)
    # Flames hide each other, so the light grows more slowly than their number.
    crowd = np.maximum(stride * vigour.sum(axis=1, keepdims=True) / 12, 1) ** -0.3
    watts = _WATTS_PER_SQUARED_HEIGHT * track.body.material.light * stride * crowd * (height * vigour) ** 2
    poses = track.poses[[track.sample_at(frame) for frame in frames] if track.moves else np.zeros(len(frames), int)]
    shapes = np.array([track.shape(frame, vertex) for frame in (frames if track.deforms else frames[:1])])
    turns = poses[:, :3, :3].transpose(0, 2, 1)
    return _Flames(shapes @ turns + poses[:, None, :3, 3], track.surface.normals[vertex] @ turns, height, watts)


def _lamp(flames: _Flames, frames: np.ndarray, fps: float, random: np.random.Generator) -> Lamp:
    watts = flames.watts.sum(axis=1)
    shares = (flames.watts + 1e-30) / (flames.watts + 1e-30).sum(axis=1, keepdims=True)
    middle, outward = (np.einsum("kf,kfi->ki", shares, table) for table in (flames.places, flames.normals))
    outward += (0, 0, 0.35)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
    # The middle of the flames on a round object lies inside it, so step out past most of them.
    depths = np.einsum("kfi,ki->kf", flames.places - middle[:, None], outward)
    height = float(np.sqrt((flames.heights**2).mean()))
    places = middle + outward * (1.5 * np.sqrt((shares * depths**2).sum(axis=1)) + 0.6 * height)[:, None]
    places[:, 2] += 0.3 * height
    waves = sum(
        share * np.sin(2 * np.pi * (hertz * random.uniform(0.85, 1.15, 4) * frames[:, None] / fps + random.random(4)))
        for hertz, share in _FLICKER
    )
    flicker = np.asarray(waves)
    return Lamp(frames, places + 0.3 * height * flicker[:, 1:], watts * (1 + flicker[:, 0]), 0.5 * height)


def _teams(tracks: list[Track], lit: list[int]) -> dict[int, list[int]]:
    """For each body whose lamps shine, the lit bodies that they stand in for."""
    hosts = [index for index, track in enumerate(tracks) if track.body.lamps and track.body.shares_light]
    middles = np.array([track.swept_box.mean(axis=0) for track in tracks])
    teams: dict[int, list[int]] = {}
    for index in lit:
        if tracks[index].body.lamps:
            teams.setdefault(index, []).append(index)
        elif hosts and tracks[index].body.shares_light:
            nearest = hosts[np.linalg.norm(middles[hosts] - middles[index], axis=1).argmin()]
            teams.setdefault(nearest, []).append(index)
    return teams


def lamps_of(tracks: list[Track], groups: list[Emitters], fps: float) -> list[tuple[int, Lamp]]:
    """Each lamp with the index of the body that owns it, which gets no more than it has."""
    lit = [index for index, group in enumerate(groups) if group.height.any() and tracks[index].body.material.light]
    lamps = []
    for owner, team in _teams(tracks, lit).items() if lit else ():
        members, random = [(tracks[index], groups[index]) for index in team], np.random.default_rng(owner)
        first, last = min(group.birth.min() for _, group in members), max(group.death.max() for _, group in members)
        span = np.ceil(last) - np.floor(first)
        frames = np.floor(first) + np.linspace(0, span, int(min(span, _MOST_KEYS)) + 1)
        tables = zip(*(_flames(track, group, frames) for track, group in members), strict=True)
        flames = _Flames(*(np.concatenate(parts, axis=min(parts[0].ndim - 1, 1)) for parts in tables))
        labels = _clusters(flames.places[0] + flames.normals[0] * flames.heights.mean(), tracks[owner].body.lamps)
        for chosen in (labels == label for label in np.unique(labels)):
            own = _Flames(*(table[chosen] if table.ndim == 1 else table[:, chosen] for table in flames))
            lamps.append((owner, _lamp(own, frames, fps, random)))
    return lamps
