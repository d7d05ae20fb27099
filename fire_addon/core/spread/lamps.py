"""A few moving, flickering lamps that stand in for the light of many flames, alike in every render engine."""

from typing import NamedTuple

import numpy as np

from ...settings.materials import NEVER
from .emitters import Emitters
from .motion import Track

_MOST_KEYS = 2000
_FEWEST_FLAMES, _MOST_FLAMES, _SCENE_FLAMES = 16, 400, 16_000  # that stand in for a body's, and for all
_HANDLES, _KEYS_BEYOND = 48, 50  # frames on each side of the range that have every key, and keys further out
_GROWTH_FRAMES, _DOUSING_FRAMES = 8, 6
_WATTS_PER_SQUARED_HEIGHT = 9.0
_FLICKER = ((1.3, 0.10), (2.9, 0.10), (4.7, 0.08), (7.9, 0.06))  # hertz, and share of the light


class Lamp(NamedTuple):
    """`frames` and `watts` are of (keys,). `places`, of (keys, 3), and `radius` are metres in world space."""

    frames: np.ndarray
    places: np.ndarray
    watts: np.ndarray
    radius: float
    # So that a keyed look can scale and retime them, the parts that `places` and `watts` already hold:
    lifts: np.ndarray  # (keys, 3): what follows from the flames' height
    flicker: np.ndarray  # (keys, 4): a share of the watts, and metres
    guests: dict[int, np.ndarray]  # each other body's share of the watts


class _Flames(NamedTuple):
    """Tables have a row per key frame and a column per flame."""

    places: np.ndarray
    normals: np.ndarray
    heights: np.ndarray
    watts: np.ndarray


def _centres(points: np.ndarray, count: int) -> np.ndarray:
    """k-means, started from points that lie far apart."""
    centres = points[:1]
    for _ in range(count - 1):
        centres = np.vstack([centres, points[np.linalg.norm(points[:, None] - centres, axis=2).min(axis=1).argmax()]])
    for _ in range(5):
        labels = _nearest(points, centres)
        centres = np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])
    return centres


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1))


def _sampled(emitters: Emitters, most: int) -> tuple[np.ndarray, int]:
    """The rows that stand in for the others, and for how many each."""
    stride = max(-(-len(emitters.vertex) // most), 1)
    return np.flatnonzero(emitters.birth[::stride] < NEVER) * stride, stride


def _flames(track: Track, emitters: Emitters, doused: np.ndarray | None, frames: np.ndarray, most: int) -> _Flames:
    rows, stride = _sampled(emitters, most)
    vertex, birth, death, height, _ = emitters.only(rows)
    # As the nodes grow a flame: within a few frames, however long it lives.
    life, now = np.maximum(death - birth, 1e-6), frames[:, None]
    vigour = np.minimum((now - birth) / np.minimum(0.12 * life, _GROWTH_FRAMES), (death - now) / (0.45 * life))
    vigour = np.clip(vigour, 0, 1) * (
        1 if doused is None else np.clip(1 + (doused[rows] - now) / _DOUSING_FRAMES, 0, 1)
    )
    # Flames hide each other, so the light grows more slowly than their number.
    crowd = np.maximum(stride * vigour.sum(axis=1, keepdims=True) / 12, 1) ** -0.3
    watts = _WATTS_PER_SQUARED_HEIGHT * track.body.material.light * stride * crowd * (height * vigour) ** 2
    poses = track.poses[[track.sample_at(frame) for frame in frames] if track.moves else np.zeros(len(frames), int)]
    shapes = np.array([track.shape(frame, vertex) for frame in (frames if track.deforms else frames[:1])])
    turns = poses[:, :3, :3].transpose(0, 2, 1)
    return _Flames(shapes @ turns + poses[:, None, :3, 3], track.surface.normals[vertex] @ turns, height, watts)


def _together(tables: list[_Flames]) -> _Flames:
    return _Flames(*(np.concatenate(parts, axis=min(parts[0].ndim - 1, 1)) for parts in zip(*tables, strict=True)))


def _key_frames(first: float, last: float, frame_range: tuple[float, float]) -> np.ndarray:
    """Whole frames in and near the range, on a grid that the burn does not move, and a few beyond."""
    low, high = np.floor(frame_range[0]) - _HANDLES, np.ceil(frame_range[1]) + _HANDLES
    step = np.ceil((high - low) / _MOST_KEYS)
    near = np.arange(low, high + step, step)
    before, after = np.linspace(min(first, low), low, _KEYS_BEYOND), np.linspace(high, max(last, high), _KEYS_BEYOND)
    frames = np.unique(np.r_[np.floor(before), near, np.ceil(after)])
    return np.asarray(frames[max(np.searchsorted(frames, first, "right") - 1, 0) : np.searchsorted(frames, last) + 1])


def _lamp(flames: _Flames, height: float, frames: np.ndarray, fps: float, random: np.random.Generator) -> Lamp:
    watts = flames.watts.sum(axis=1)
    shares = (flames.watts + 1e-30) / (flames.watts + 1e-30).sum(axis=1, keepdims=True)
    middle, outward = (np.einsum("kf,kfi->ki", shares, table) for table in (flames.places, flames.normals))
    outward += (0, 0, 0.35)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
    # The middle of the flames on a round object lies inside it, so step out past most of them.
    depths = np.einsum("kfi,ki->kf", flames.places - middle[:, None], outward)
    lifts = (0.6 * outward + (0, 0, 0.3)) * height
    places = middle + outward * 1.5 * np.sqrt((shares * depths**2).sum(axis=1))[:, None] + lifts
    waves = sum(
        share * np.sin(2 * np.pi * (hertz * random.uniform(0.85, 1.15, 4) * frames[:, None] / fps + random.random(4)))
        for hertz, share in _FLICKER
    )
    flicker = np.asarray(waves) * (1, *[0.3 * height] * 3)
    return Lamp(frames, places + flicker[:, 1:], watts * (1 + flicker[:, 0]), 0.5 * height, lifts, flicker, {})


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


def lamps_of(
    tracks: list[Track],
    groups: list[Emitters],
    fps: float,
    frame_range: tuple[float, float] | None = None,
    planned: list[Emitters] | None = None,
    doused: list[np.ndarray] | None = None,
) -> list[tuple[int, Lamp]]:
    """Each lamp with the index of the body that owns it, which gets no more than it has.

    The `planned` emitters decide which lamp stands where, so that no later event moves one.
    """
    planned = planned or groups
    most = int(np.clip(_SCENE_FLAMES / max(len(tracks), 1), _FEWEST_FLAMES, _MOST_FLAMES))
    lit = [
        index
        for index, track in enumerate(tracks)
        if track.body.material.light
        and any(each[index].height[_sampled(each[index], most)[0]].any() for each in (groups, planned))
    ]
    lamps = []
    for owner, team in _teams(tracks, lit).items() if lit else ():
        births, deaths = np.concatenate([groups[index].born[1:3] for index in team], axis=1)
        if not len(births):
            continue
        first = births.min()
        # A fire without end is keyed to the end of the range, and then holds.
        shown = frame_range or (first, deaths[deaths < NEVER].max(initial=first))
        frames = _key_frames(
            first, np.where(deaths < NEVER, deaths, np.maximum(births, shown[1]) + _HANDLES).max(), shown
        )
        members = [
            _flames(tracks[index], groups[index], doused[index] if doused else None, frames, most) for index in team
        ]
        flames, bodies = _together(members), np.repeat(team, [len(member.heights) for member in members])
        layout = _together([_flames(tracks[index], planned[index], None, frames[:1], most) for index in team])
        layout = layout if len(layout.heights) else flames
        reach, random = layout.heights.mean(), np.random.default_rng(owner)
        centres = _centres(layout.places[0] + layout.normals[0] * reach, tracks[owner].body.lamps)
        labels, laid_out = (_nearest(each.places[0] + each.normals[0] * reach, centres) for each in (flames, layout))
        for label in np.unique(laid_out):
            # One that this fire leaves dark keeps its place in the order.
            chosen = labels == label if (labels == label).any() else np.arange(len(labels)) == 0
            own = _Flames(*(table[chosen] if table.ndim == 1 else table[:, chosen] for table in flames))
            height = float(np.sqrt((layout.heights[laid_out == label] ** 2).mean()))
            lamp = _lamp(own._replace(watts=own.watts * (labels == label).any()), height, frames, fps, random)
            total = own.watts.sum(axis=1) + 1e-30
            for guest in np.setdiff1d(bodies[chosen], owner).tolist():
                lamp.guests[guest] = own.watts[:, bodies[chosen] == guest].sum(axis=1) / total
            lamps.append((owner, lamp))
    return lamps
