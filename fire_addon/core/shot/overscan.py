"""How far beyond the camera's frame and clip start the renderer's own rays may look."""

import numpy as np

from .model import Camera
from .raster import Raster

MOST_OVERSCAN = 0.25  # of the frame's longer side


def nearest_quad(camera: Camera) -> float:
    """The least depth at which a layer is clipped by none of the camera's places while the shutter is open."""
    frame = Raster.of(camera)
    quads = [Raster.of(_moved(camera, matrix)).quad(camera.clip[0]) for matrix in (camera.matrix, *camera.while_open)]
    return float(frame.local(np.concatenate(quads))[2].max()) + 0.05 * camera.clip[0]


def _moved(camera: Camera, matrix: np.ndarray) -> Camera:
    return Camera(matrix, camera.window, camera.pixels, camera.clip, camera.is_orthographic)


def overscan(camera: Camera, depths: tuple[float, float]) -> int:
    """Pixels on each side, for layers between two depths."""
    frame, size, stray = Raster.of(camera), np.array(camera.pixels)[:, None], 0.0
    for depth in depths:
        blur = camera.aperture * abs(1 - depth / max(camera.focus, 1e-6)) / float(frame.pixel_size(depth))
        for matrix in (camera.matrix, *camera.while_open):
            seen = frame.project(Raster.of(_moved(camera, matrix)).quad(depth))[0] + 0.5
            stray = max(stray, blur + float(np.maximum(-seen, seen - size).max()))
    return int(min(stray + 2.5, MOST_OVERSCAN * max(camera.pixels) + 2))  # The pixel filter needs some too.
