"""What jobs give back. Lengths are metres in world space, and times are scene frames."""

from typing import NotRequired, TypedDict

import numpy as np


class Written(TypedDict):
    """The job's work is in its folder, where `files.manifest` reads the rest."""

    warnings: list[str]


class DraftFrames(TypedDict):
    frames: np.ndarray  # uint8 (count, height, width, 4): sRGB with straight alpha, top row first
    is_sketch: bool


class Flowmap(TypedDict):
    flow: np.ndarray  # complex (height, width): right and up, -1 to 1, bottom row first


class FlickerParts(Flowmap):
    flame: NotRequired[np.ndarray]  # float (height, width, 4), bottom row first


class Cause(TypedDict):
    """What reached a body first."""

    kind: str  # "igniter" or "body"
    index: int  # in that list of the request


class SolvedBody(TypedDict):
    # For the mesh and any render mesh: `BurnAttributes` and `further_columns` of `core.spread.attributes`,
    # and `offset` (vertices, 3).
    meshes: list[dict[str, np.ndarray]]
    # `core.spread.emitters.Emitters`, with `render_vertex` and `doused` (emitters,) and `normal` (emitters, 3).
    emitters: dict[str, np.ndarray]
    size: float
    height: float  # of a typical flame
    is_solid: bool
    crowd: int  # the number of flames alight at the peak
    lean: np.ndarray  # (3,): what the wind adds to the flames' upward direction
    winds: NotRequired[np.ndarray]  # (keys, 4): frames and the lean at each, where it changes
    rise: float  # the frames in which a spot reaches its peak
    cooling: float  # the frames in which it cools to about a third
    first_frame: float
    last_frame: float  # `NEVER` also if it has no end
    reached: float  # the share of its area
    cause: Cause | None
    # With Pieces Fall: `core.falling.playback.Fall`, but its vertices' columns are in `meshes`, as `fall_*`.
    fall: NotRequired[dict[str, np.ndarray]]


class SolvedLamp(TypedDict):
    body: int  # the one that it belongs to
    frames: np.ndarray  # (keys,)
    places: np.ndarray  # (keys, 3)
    watts: np.ndarray  # (keys,)
    radius: float
    lifts: np.ndarray  # (keys, 3): the part of `places` that follows from the flames' height
    flicker: np.ndarray  # (keys, 4): the share of `watts` and the part of `places` that is flicker
    guests: list[int]  # the other bodies whose light it gives
    shares: list[np.ndarray]  # (keys,) for each of those: its share of `watts`


class SolvedBurn(TypedDict):
    bodies: list[SolvedBody]
    lamps: list[SolvedLamp]
    igniter_bodies: list[int]  # the body that each igniter lights, or -1 for a torch
    time_scale: float  # simulated seconds in a second of the scene
