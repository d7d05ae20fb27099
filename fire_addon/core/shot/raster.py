"""A grid of rays. Pixel (column, row) has its middle at those coordinates, and row 0 is the top one."""

import dataclasses
import math

import numpy as np

from ..jit import kernel
from ..lanes import WIDTH
from .model import Camera


@kernel
def _local(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    out = np.empty((3, len(points)))
    for index in range(len(points)):
        x, y, z = points[index, 0] - axes[0, 3], points[index, 1] - axes[1, 3], points[index, 2] - axes[2, 3]
        for axis in range(3):
            out[axis, index] = x * axes[0, axis] + y * axes[1, axis] + z * axes[2, axis]
    return out


@kernel
def _boxes(
    local: np.ndarray, extent: np.ndarray, depths: tuple[float, float], window: np.ndarray, is_orthographic: bool
) -> np.ndarray:
    """The rows of `window` are a raster's corner, pitch and size."""
    out = np.empty((local.shape[1], 4), np.int64)
    for index in range(len(out)):
        near = 1 if is_orthographic else 1 / min(max(local[2, index] - extent[2], depths[0]), depths[1])
        far = 1 if is_orthographic else 1 / min(max(local[2, index] + extent[2], depths[0]), depths[1])
        for axis in range(2):
            low, high = local[axis, index] - extent[axis], local[axis, index] + extent[axis]
            first = (min(low * near, low * far) - window[0, axis]) / window[1, axis] - 0.5
            last = (max(high * near, high * far) - window[0, axis]) / window[1, axis] - 0.5
            out[index, axis] = min(max(np.ceil(min(first, last)), 0), window[2, axis])
            out[index, axis + 2] = min(max(np.floor(max(first, last)) + 1, 0), window[2, axis])
    return out


@dataclasses.dataclass(frozen=True)
class Raster:
    matrix: np.ndarray
    is_orthographic: bool
    corner: np.ndarray  # the top left one, in the camera's window
    pitch: np.ndarray  # from a pixel to the next, in the window. Its y is negative
    width: int
    height: int

    @staticmethod
    def of(camera: Camera) -> "Raster":
        (left, right, bottom, top), matrix = camera.window, np.asarray(camera.matrix, float)
        pitch = np.array([right - left, bottom - top]) / camera.pixels
        return Raster(matrix, camera.is_orthographic, np.array([left, top], float), pitch, *camera.pixels)

    @staticmethod
    def around(matrix: np.ndarray, is_orthographic: bool, points: np.ndarray, pixels: int) -> "Raster":
        """Square pixels, up to about that many along the longer side, which see the points with one to spare.

        Their size is a power of two, so that they stay put from frame to frame.
        """
        plain = Raster(matrix, is_orthographic, np.zeros(2), np.array([1.0, -1.0]), 1, 1)
        seen = plain.project(points)[0] + 0.5
        scale = 2.0 ** math.ceil(math.log2(max(float(np.ptp(seen, axis=1).max()), 1e-6) / pixels))
        low, high = np.floor(seen.min(1) / scale).astype(int) - 1, np.ceil(seen.max(1) / scale).astype(int) + 1
        return plain.scaled(scale).cropped(*low, *high)

    def scaled(self, factor: float) -> "Raster":
        """With pixels that many times as wide."""
        width, height = math.ceil(self.width / factor), math.ceil(self.height / factor)
        return dataclasses.replace(self, pitch=self.pitch * factor, width=width, height=height)

    def cropped(self, left: int, top: int, right: int, bottom: int) -> "Raster":
        corner = self.corner + self.pitch * (left, top)
        return dataclasses.replace(self, corner=corner, width=int(right - left), height=int(bottom - top))

    def around_boxes(self, boxes: np.ndarray, margin: int) -> "Raster":
        """Its width is a whole number of vectors."""
        (left, top), (right, bottom) = boxes[:, :2].min(0) - margin, boxes[:, 2:].max(0) + margin
        return self.cropped(left, top, right + (left - right) % WIDTH, bottom)

    def within(self, other: "Raster") -> np.ndarray:
        """Where its pixels lie in another of the same camera: the first's column and row, and the step."""
        first = (self.corner + 0.5 * self.pitch - other.corner) / other.pitch - 0.5
        return np.array([*first, self.pitch[0] / other.pitch[0]])

    def box_in(self, other: "Raster") -> np.ndarray:
        """(1, 4): the other's pixels that it covers."""
        low = (self.corner - other.corner) / other.pitch
        high = low + self.pitch / other.pitch * (self.width, self.height)
        return np.array([[*np.floor(low + 1e-4), *np.ceil(high - 1e-4)]], np.int64)

    def spread(self, depth: np.ndarray | float) -> np.ndarray:
        """Metres for each unit of the window."""
        return np.ones_like(depth) if self.is_orthographic else np.asarray(depth)

    def pixel_size(self, depth: np.ndarray | float) -> np.ndarray:
        return np.asarray(self.spread(depth) * self.pitch[0])

    def local(self, points: np.ndarray) -> np.ndarray:
        """(3, count): right, up, and depth."""
        return _local(np.ascontiguousarray(points, float), self.matrix[:3] * (1, 1, -1, 1))

    def pixels(self, across: np.ndarray, depth: np.ndarray) -> np.ndarray:
        return np.asarray((across / self.spread(depth) - self.corner[:, None]) / self.pitch[:, None] - 0.5)

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(2, count) columns and rows, and the depths. Points behind the eye land far outside."""
        local = self.local(points)
        return self.pixels(local[:2], np.maximum(local[2], 1e-9)), local[2]

    def extent(self, side: float) -> np.ndarray:
        """How far a cube along the world's axes reaches from its middle: across, up and in depth."""
        return np.asarray(0.5 * side * np.abs(self.matrix[:3, :3]).sum(0))

    def boxes(self, local: np.ndarray, side: float, front: float, back: float) -> np.ndarray:
        """(count, 4) left, top, right and bottom of the pixels that may see each cube between two depths."""
        window, depths = np.array([self.corner, self.pitch, (self.width, self.height)]), (float(front), float(back))
        return _boxes(np.ascontiguousarray(local), self.extent(side), depths, window, self.is_orthographic)

    def rays(self) -> np.ndarray:
        """(2, 3, 3): a ray's origin and its way for each metre of depth, as a constant, per column and per row."""
        right, up, back, eye = self.matrix[:3].T
        x, y = self.corner + 0.5 * self.pitch
        rays = np.zeros((2, 3, 3))
        rays[:, 0] = eye, -back
        rays[int(not self.is_orthographic)] += x * right + y * up, self.pitch[0] * right, self.pitch[1] * up
        return rays

    def projection(self) -> np.ndarray:
        """(4, 4): from the world to column times w, row times w, w, and depth."""
        right, up, back, _ = np.linalg.inv(self.matrix)
        w, (x, y) = np.array([0, 0, 0, 1]) if self.is_orthographic else -back, self.corner + 0.5 * self.pitch
        return np.array([(right - x * w) / self.pitch[0], (up - y * w) / self.pitch[1], w, -back])

    def quad(self, depth: float) -> np.ndarray:
        """The corners, in the order of a `Layer`'s."""
        window = self.corner + self.pitch * (self.width, self.height) * np.array([(0, 1), (1, 1), (1, 0), (0, 0)])
        local = np.column_stack([window * self.spread(depth), np.full(4, -depth)])
        return np.asarray(local @ self.matrix[:3, :3].T + self.matrix[:3, 3])


def facing(way: np.ndarray, eye: np.ndarray) -> np.ndarray:
    """The matrix of a camera that looks along a unit vector."""
    right = np.cross(way, (0, 0, 1) if abs(way[2]) < 0.99 else (0, 1, 0))
    right = right / np.linalg.norm(right)
    return np.vstack([np.column_stack([right, np.cross(right, way), -way, eye]), (0, 0, 0, 1)])


def is_seen(boxes: np.ndarray) -> np.ndarray:
    return np.asarray((boxes[:, 2] > boxes[:, 0]) & (boxes[:, 3] > boxes[:, 1]))
