"""The vertices that igniters light and that extinguishers wet, and the frames at which they do."""

import numpy as np

from .model import Extinguisher, Igniter
from .motion import Track, box_corners, inverted, transformed

_MOST_STEPS_PER_SAMPLE = 16


def _gaps(boxes: np.ndarray, points: np.ndarray) -> np.ndarray:
    outside = np.maximum(np.maximum(boxes[..., 0, :] - points, points - boxes[..., 1, :]), 0)
    return np.asarray(np.linalg.norm(outside, axis=-1))


def nearest_vertex(igniter: Igniter, tracks: list[Track]) -> tuple[int, int]:
    """The body that an igniter lights, and the vertex."""
    sample, place = tracks[0].sample_at(igniter.frame), igniter.places[0]
    gaps = _gaps(np.array([track.boxes[sample] for track in tracks]), place)
    best, nearest = np.inf, (0, 0)
    for index in np.argsort(gaps, kind="stable") if igniter.body is None else [igniter.body]:
        if gaps[index] ** 2 >= best:
            break
        offsets = tracks[index].positions(sample) - place.astype(np.float32)
        squared = np.einsum("ij,ij->i", offsets, offsets)
        if squared.min() < best:
            best, nearest = squared.min(), (int(index), int(squared.argmin()))
    return nearest


def _torch_touches(torch: Igniter, track: Track) -> tuple[np.ndarray, np.ndarray]:
    """Its path is followed between the samples too, so that a fast torch leaves no gaps."""
    frames = track.frames
    longest = np.linalg.norm(np.diff(torch.places, axis=0), axis=1).max()
    steps = int(np.clip(np.ceil(2 * longest / max(torch.reach, 1e-9)), 1, _MOST_STEPS_PER_SAMPLE))
    when = np.linspace(frames[0], frames[-1], (len(frames) - 1) * steps + 1)
    samples = (np.arange(len(when)) + steps // 2) // steps
    path = np.column_stack([np.interp(when, frames, axis) for axis in torch.places.T])
    near = (when >= torch.frame) & (when <= torch.last_frame) & (_gaps(track.boxes[samples], path) <= torch.reach)
    vertices, times = [np.empty(0, np.int64)], [np.empty(0)]
    for sample in np.unique(samples[near]):
        chosen = np.flatnonzero(near & (samples == sample))
        hits, touched = track.touch(sample, path[chosen], torch.reach)
        vertices.append(touched)
        times.append(when[chosen[hits]])
    return np.concatenate(vertices), np.concatenate(times)


def find_sparks(igniters: list[Igniter], tracks: list[Track], starts: np.ndarray) -> list[np.ndarray]:
    """Scene-wide vertices, the frames at which they are lit, and the igniter that lights each."""
    sparks = [(np.empty(0, np.int64), np.empty(0), np.empty(0, np.int64))]
    for number, igniter in enumerate(igniters):
        if len(igniter.places) == 1:
            body, vertex = nearest_vertex(igniter, tracks)
            sparks.append((np.array([starts[body] + vertex]), np.array([float(igniter.frame)]), np.array([number])))
            continue
        for start, track in zip(starts, tracks, strict=False):
            vertices, frames = _torch_touches(igniter, track)
            sparks.append((vertices + start, frames, np.full(len(frames), number)))
    return [np.concatenate(column) for column in zip(*sparks, strict=True)]


def wet_frames(extinguishers: list[Extinguisher], track: Track) -> np.ndarray:
    """The frame at which each of the (vertices,) is first inside an extinguisher. It stays wet from then on."""
    wet = np.full(len(track.surface.positions), np.inf)
    for extinguisher in extinguishers:
        inverses = np.broadcast_to(inverted(extinguisher.matrices), (len(track.frames), 4, 4))
        first = track.sample_at(extinguisher.frame)
        last = len(track.frames) if track.moves or len(extinguisher.matrices) > 1 else first + 1
        for sample in range(first, last):
            corners = transformed(inverses[sample], box_corners(track.boxes[sample]))
            if (corners.min(axis=0) > 1).any() or (corners.max(axis=0) < -1).any():
                continue
            local = transformed(inverses[sample], track.positions(sample))
            inside = (np.abs(local).max(axis=1) if extinguisher.is_box else np.einsum("ij,ij->i", local, local)) <= 1
            frame = extinguisher.frame if sample == first else track.frames[sample]
            wet[inside] = np.minimum(wet[inside], frame)
    return wet
