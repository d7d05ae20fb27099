"""How far a fire and its plume may get, as a few boxes. A box is (2, 3): its low and its high corner, in metres."""

import itertools

import numpy as np

_MOST_BOXES = 32
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


def box_of(points: np.ndarray) -> np.ndarray:
    """Of (..., 3), and so also of boxes."""
    points = points.reshape(-1, 3)
    return np.array([points.min(axis=0), points.max(axis=0)], float)


def posed(box: np.ndarray, pose: np.ndarray) -> np.ndarray:
    return box_of(box[_CORNERS, range(3)] @ pose[:3, :3].T + pose[:3, 3])


def swept(boxes: list[np.ndarray]) -> list[np.ndarray]:
    """What a thing passes through between the times at which it was seen."""
    return [box_of(np.array(pair)) for pair in itertools.pairwise(boxes)] or boxes


def merged(boxes: np.ndarray) -> np.ndarray:
    """Neighbours are joined until few are left."""
    middles, cell = boxes.mean(axis=1), max(float(np.ptp(boxes, axis=1).max()), 1e-3) / 2
    while len(cells := np.unique(keys := np.floor(middles / cell), axis=0)) > _MOST_BOXES:
        cell *= 2
    return np.array([box_of(boxes[(keys == key).all(axis=1)]) for key in cells])


def gap(box: np.ndarray, boxes: np.ndarray) -> float:
    """To the nearest of them. 0 where it touches one."""
    apart = np.maximum(np.maximum(boxes[:, 0] - box[1], box[0] - boxes[:, 1]), 0)
    return float(np.sqrt((apart * apart).sum(axis=1).min()))


def with_plume(boxes: np.ndarray, size: float, has_wind: bool) -> np.ndarray:
    """`size` is the fire's diagonal. Smoke rises at a speed that goes with its root."""
    up = 0.5 + 6 * size**0.5 + size
    aside = 1.5 * up if has_wind else 0.5 * up
    return np.asarray(boxes + np.array([(-aside, -aside, -0.4 * up), (aside, aside, up)]))
