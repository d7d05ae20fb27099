"""What a solve is given and what it finds. Lengths are metres in world space, and times are scene frames."""

import dataclasses
from collections.abc import Hashable

import numpy as np

from ...settings.materials import BurnSettings, MaterialSettings, ObjectSettings
from .recall import fingerprint


@dataclasses.dataclass
class Body:
    """A burnable object, as it stands at the first sampled frame."""

    positions: np.ndarray  # (vertices, 3)
    triangles: np.ndarray  # (count, 3) indices
    material: MaterialSettings = dataclasses.field(default_factory=MaterialSettings)
    settings: ObjectSettings = dataclasses.field(default_factory=ObjectSettings)
    fuel: np.ndarray | None = None  # (vertices,): painted, from 0 to 1
    wind: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(3))  # (3,), in force-field strength
    poses: np.ndarray | None = None  # (sampled frames, 4, 4): what takes `positions` there
    shapes: np.ndarray | None = None  # (shape frames, vertices, 3): positions before the pose
    shape_frames: np.ndarray | None = None
    lamps: int = 1  # that it owns. With none, its light goes to the nearest body that has some
    shares_light: bool = True  # not if it is hidden at times, since its lamps hide with it
    winds: np.ndarray | None = None  # (keys, 4): frames and the wind at each, where it changes
    scatter: np.ndarray | None = None  # (instances,): the heights of those that the last positions stand for

    @property
    def is_sphere(self) -> bool:
        return self.settings.spread_mode == "sphere" and self.material.spreads


@dataclasses.dataclass
class Igniter:
    """With one place it lights the nearest vertex. With one per sampled frame it is a torch."""

    places: np.ndarray  # (1, 3) or (sampled frames, 3)
    frame: float
    reach: float = 0.1
    last_frame: float = np.inf
    body: int | None = None  # the only one that it may light, unless it is a torch


@dataclasses.dataclass
class Extinguisher:
    """A unit ball or cube, placed by one matrix or by one per sampled frame."""

    matrices: np.ndarray  # (1, 4, 4) or (sampled frames, 4, 4)
    frame: float
    is_box: bool = False


@dataclasses.dataclass
class Setup:
    bodies: list[Body]
    igniters: list[Igniter]
    extinguishers: list[Extinguisher] = dataclasses.field(default_factory=list)
    settings: BurnSettings = dataclasses.field(default_factory=BurnSettings)
    frame_start: float = 1
    frame_end: float = 250
    fps: float = 24
    frames: np.ndarray = dataclasses.field(default_factory=lambda: np.ones(1))  # at which motion was sampled
    fitted_scale: float | None = None  # what Fit to Frame Range found earlier, and keeps


@dataclasses.dataclass
class Burn:
    """A result, as arrays of (vertices,). Infinity means never, and an `end` of `NEVER` means no end."""

    arrival: np.ndarray  # of flame, or of heat where the material cannot burn
    end: np.ndarray
    started: np.ndarray  # when the fire that arrives here first touched this body
    spent: np.ndarray  # the share of the fuel that is gone by the end
    strength: np.ndarray  # 1 at a flame, falling to 0 at the material's reach
    # Per body, the `igniter` or `body` that reached it first.
    causes: list[tuple[str, int] | None] = dataclasses.field(default_factory=list)
    charred: np.ndarray | None = None  # when `spent` is reached, if that is not always at the end
    life: np.ndarray | None = None  # the frames that each would burn on its fuel alone, with no direction
    dousing: "Dousing | None" = None  # if an extinguisher changes anything
    # The burn as its first fire alone would leave it, if that differs. Whatever must hold for the whole range, such as
    # the size of the flames, is taken from that, so that nothing later changes it.
    undirected: "Burn | None" = None

    @property
    def lit(self) -> np.ndarray:
        return np.asarray(np.isfinite(self.arrival))

    @property
    def dry(self) -> "Burn":
        return self.dousing.dry if self.dousing else self

    @property
    def planned(self) -> "Burn":
        return self.undirected if self.undirected and self.undirected.lit.any() else self.dry

    @property
    def charred_at(self) -> np.ndarray:
        return self.end if self.charred is None else self.charred

    @property
    def content(self) -> Hashable:
        """Equal for two burns that look the same."""
        own = fingerprint(self.arrival, self.end, self.started, self.spent, self.strength, self.charred, self.life)
        dousing = self.dousing and (self.dousing.dry.content, fingerprint(self.dousing.wet), self.dousing.first_frame)
        return own, dousing, self.undirected and self.undirected.content


@dataclasses.dataclass
class Dousing:
    dry: Burn  # as it would be with no extinguisher
    wet: np.ndarray  # (vertices,): when an extinguisher reaches each
    first_frame: float  # at which one reaches anything in the scene
