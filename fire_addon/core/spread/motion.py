"""Where a body is at each sampled frame."""

import itertools

import numpy as np

from .model import Body
from .surface import Surface


def transformed(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(points, 3) through a matrix of (4, 4)."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def inverted(matrices: np.ndarray) -> np.ndarray:
    """Of (..., 4, 4). An object scaled to nothing has no inverse, so it is put far away, where it touches nothing."""
    flat = np.abs(np.linalg.det(matrices)) < 1e-24
    away = np.eye(4)
    away[:3, 3] = 1e12
    return np.linalg.inv(np.where(flat[..., None, None], away, matrices))


def box_corners(boxes: np.ndarray) -> np.ndarray:
    """From the low and the high corner, (..., 2, 3), to all of them, (..., 8, 3)."""
    return np.stack([boxes[..., pick, (0, 1, 2)] for pick in itertools.product((0, 1), repeat=3)], axis=-2)


class Track:
    """For each of the sampled `frames`: `poses` and `inverses` of (4, 4), and `boxes` of (2, 3), in metres."""

    def __init__(self, body: Body, surface: Surface, frames: np.ndarray) -> None:
        self.body, self.surface, self.frames = body, surface, frames
        self.deforms = body.shapes is not None
        self.moves = self.deforms or body.poses is not None
        self.poses = np.eye(4)[None] if body.poses is None else body.poses.astype(np.float64)
        box = surface.box
        if body.shapes is not None:
            box = np.array([body.shapes.min(axis=(0, 1)), body.shapes.max(axis=(0, 1))])
        corners = box_corners(box) @ self.poses[:, :3, :3].transpose(0, 2, 1) + self.poses[:, None, :3, 3]
        boxes = np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)
        self.swept_box = np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])
        self.boxes = np.broadcast_to(boxes, (len(frames), 2, 3))
        inverses = inverted(self.poses)
        self.inverses = np.broadcast_to(inverses, (len(frames), 4, 4))
        self._shrinkings = np.broadcast_to(np.abs(np.linalg.det(inverses)) ** (1 / 3), len(frames))
        self.poses = np.broadcast_to(self.poses, (len(frames), 4, 4))

    def shape(self, frame: float, vertices: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(vertices, 3), in metres, before the pose is applied."""
        shapes, frames = self.body.shapes, self.body.shape_frames
        if shapes is None or frames is None:
            return self.surface.positions if isinstance(vertices, slice) else self.surface.positions[vertices]
        place = float(np.interp(frame, frames, np.arange(len(frames))))
        kept = self.surface.kept
        chosen = vertices if isinstance(kept, slice) else kept[vertices]
        before, after = shapes[int(place), chosen], shapes[min(int(place) + 1, len(frames) - 1), chosen]
        return np.ascontiguousarray(before + (after - before) * (place % 1), np.float32)

    def sample_at(self, frame: float) -> int:
        return int(np.abs(self.frames - frame).argmin())

    def positions(self, sample: int) -> np.ndarray:
        """(vertices, 3), in metres in world space."""
        shape = self.shape(self.frames[sample])
        return shape if self.body.poses is None else transformed(self.poses[sample], shape)

    def touch(
        self, sample: int, points: np.ndarray, reach: float, avoided: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The indices of those world-space (points, 3) that are within `reach` metres, and the vertex each touches."""
        self.surface.tree.reshape(self.shape(self.frames[sample]))
        if self.body.poses is not None:
            points = transformed(self.inverses[sample], points)
            reach *= self._shrinkings[sample]
        return self.surface.tree.touch(points, reach, avoided)
