"""What a shot's pictures are made from, and what they are. Metres in world space, and linear light."""

import dataclasses
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..maths import Vector

MOST_LAYERS = 16  # that face the camera
MOST_SLICES = 24  # that face the world's axes


@dataclasses.dataclass(frozen=True)
class Camera:
    matrix: np.ndarray  # (4, 4), with no scale. It looks along its -Z, with Y up
    window: tuple[float, float, float, float]  # left, right, bottom and top: at a depth of 1, unless orthographic
    pixels: tuple[int, int]  # width and height
    clip: tuple[float, float]
    is_orthographic: bool = False
    # How far the renderer's rays stray from this camera's. Layers reach beyond the frame by enough for both.
    aperture: float = 0  # the lens's radius
    focus: float = 1
    while_open: Sequence[np.ndarray] = ()  # with motion blur: its matrices as the shutter opens and as it closes


@dataclasses.dataclass(frozen=True)
class Lamp:
    """One of the scene's own, which lights the smoke."""

    kind: Literal["SUN", "POINT", "SPOT", "AREA"]
    place: Vector
    direction: Vector  # in which it shines
    power: Vector  # its colour times Blender's strength: W/m2 of a sun, else watts
    radius: float = 0
    spot_size: float = 0  # radians across
    spot_blend: float = 0


@dataclasses.dataclass(frozen=True)
class View:
    """A shot at one frame."""

    camera: Camera
    shutter_seconds: float
    lamps: Sequence[Lamp] = ()
    sky: Vector = (0, 0, 0)  # the world's mean radiance from above
    ground: Vector = (0, 0, 0)  # and from below


@dataclasses.dataclass(frozen=True)
class Layer:
    """A picture on a flat quad. What lies behind it is dimmed by its alpha, and its colour is added."""

    corners: np.ndarray  # (4, 3): bottom left, bottom right, top right, top left
    pixels: np.ndarray  # float16 (height, width, 4), top row first. No value is negative
    axis: int | None = None  # of a slice, which stands in for the fire along rays near that axis; else the camera's


@dataclasses.dataclass(frozen=True)
class Pictures:
    """Flat pictures are premultiplied float32 (height, width, 4) of the camera's frame, cut by the scenery."""

    layers: Sequence[Layer]
    whole: np.ndarray  # flat and small, to show progress
    passes: dict[str, np.ndarray]  # flat, if asked for: flame, smoke and embers, which add up to the whole
