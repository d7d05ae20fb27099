"""Roughly what is left of a job will cost."""

import dataclasses
import math
from collections.abc import Collection

from ...settings.simulation import ShotSettings
from . import names
from .inputs import shot_size
from .stored import Simulation

# Measured for each pixel of the camera's frame, with a fire that fills much of it.
_SECONDS, _BYTES, _BYTES_OF_PASSES = 8e-7, 5, 4
_DRAFT_SHARE = 0.25


@dataclasses.dataclass(frozen=True)
class Cost:
    seconds: float = 0  # of processor time
    bytes: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, self.bytes + other.bytes)

    def __str__(self) -> str:
        return f"about {as_time(self.seconds)} of processor time and {as_size(self.bytes)} of disk"


def as_time(seconds: float) -> str:
    if seconds > 6000:
        return f"{seconds / 3600:.1f} h"
    return f"{math.ceil(seconds)} s" if seconds <= 99 else f"{seconds / 60:.0f} min"


def as_size(count: float) -> str:
    megabytes = math.ceil(count / 1e6)
    return f"{megabytes} MB" if megabytes < 1000 else f"{megabytes / 1000:,.1f} GB"


def cost_of_pictures(frames: int, pixels: tuple[int, int], settings: ShotSettings, quality: str) -> Cost:
    count = frames * math.prod(pixels)
    marched = count * (_DRAFT_SHARE if quality == "DRAFT" else 1)
    return Cost(marched * _SECONDS, marched * _BYTES + count * _BYTES_OF_PASSES * settings.passes)


def cost_of_rendering(simulation: Simulation, frames: Collection[int]) -> Cost:
    """New pictures take the room of those that they replace."""
    each = cost_of_pictures(1, *shot_size(simulation.path(names.SHOT)), simulation.record.settings.quality)
    return Cost(each.seconds * len(frames), each.bytes * len(set(frames).difference(simulation.picture_frames())))


def cost_of_simulating(simulation: Simulation, missing: Collection[int], with_pictures: bool) -> Cost:
    """Of the `missing` frames, and of all pictures that are lacking."""
    plan, share = simulation.record.plan, len(missing) / len(simulation.record.frames)
    cost = Cost(plan.seconds * share, plan.bytes * share)
    if with_pictures and simulation.has_shot:
        cost += cost_of_rendering(simulation, {*missing, *simulation.frames_to_render()})
    return cost
