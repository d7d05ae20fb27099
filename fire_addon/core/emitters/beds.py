"""Sources that stay where they are: what they share, a ball and a ring of jets."""

import dataclasses
import functools
import math

import numpy as np

from ...settings.flames import has_smoke
from ..maths import Bounds, smoothstep
from ..timing import PeriodicNoise, calmness, flame_seconds
from .character import Character
from .source import Source, Sparking

_PATCHES = 12  # a side, after which they repeat
_FUEL_PATCH, _HEAT_PATCH = 0.2, 0.09  # of a tongue, and of the source's breadth
_FUEL_LIVES, _HEAT_LIVES, _BREATH_SECONDS = 0.5, 0.3, 0.12  # how quickly they change
_FUEL_FLICKER, _HEAT_FLICKER, _BREATH = 0.6, 0.6, 0.5  # by how much, at a Flicker of 1
_DIMMING = 0.35  # of the light, from the source to the tip
_ARCH = 0.2  # flame heights
_JETS_PER_RING = 14


class Bed(Source):
    """Fixed fuel, whose patches flare up and die down."""

    spark_spread = 0.6  # of its size

    @property
    def depth(self) -> float:
        """Along y."""
        return self.settings.size

    @property
    def below(self) -> float:
        """The room that it needs under the origin."""
        return 0 if self.settings.ground else 0.08 * self.settings.flame_height

    def room(self, rise: float, spread: float) -> Bounds:
        settings = self.settings
        tongue = self.character.tongue if settings.solver == "volume" else settings.flame_height
        margin = spread * min(settings.flame_height, tongue) * (0.55 + 0.45 * settings.turbulence)
        x, y = 0.5 * settings.size + margin, 0.5 * self.depth + margin
        return Bounds((-x, -y, -self.below), (x, y, self.height + rise * settings.flame_height))

    def bed_bounds(self) -> Bounds:
        return self.room(0.6, 0)

    def noise(self, purpose: str, lives: float, *shape: int) -> PeriodicNoise:
        """No quicker than the frames, which could not show it."""
        seconds = max(lives * flame_seconds(self.settings), self.timing.frame_seconds)
        return PeriodicNoise(self.settings, purpose, self.timing, seconds, shape)

    @functools.cached_property
    def _noises(self) -> tuple[PeriodicNoise, PeriodicNoise, PeriodicNoise]:
        fuel, heat = (
            self.noise("bed", _FUEL_LIVES, _PATCHES, _PATCHES),
            self.noise("heat", _HEAT_LIVES, _PATCHES, _PATCHES),
        )
        return fuel, heat, PeriodicNoise(self.settings, "breath", self.timing, _BREATH_SECONDS)

    def _spread_over(self, x: np.ndarray, y: np.ndarray, patches: np.ndarray, size: float) -> np.ndarray:
        """A repeating square of patches on the grid. A tile holds a whole number of them."""

        def weights(places: np.ndarray, count: int) -> np.ndarray:
            offsets = (places[:, None] - np.arange(count) + 0.5 * count) % count - 0.5 * count
            return smoothstep(1, 0, np.abs(offsets))

        count, across = _PATCHES, x / size
        if self.settings.tile:
            whole = max(3, round(self.settings.size / size))
            count = math.ceil(whole / (repeats := math.ceil(whole / _PATCHES)))
            across = x * (count * repeats / self.settings.size)
        along = np.einsum("ij,yj->iy", patches[:count], weights(y / size, _PATCHES))
        return np.einsum("xi,iy->xy", weights(across, count), along)

    def opening(self, time: float) -> float:
        """The fuel of the whole bed. A calm flame has no patches, and breathes instead."""
        settings = self.settings
        burn_out = flame_seconds(settings) * (1 + 1.1 * settings.smoke_height * has_smoke(settings))
        breath = _BREATH * calmness(settings) * settings.flicker * math.tanh(self._noises[2].at(time))
        return settings.strength * self.timing.feed(time, burn_out) * (1 + breath)

    def fuel_supply(self, x: np.ndarray, y: np.ndarray, time: float) -> np.ndarray:
        noise = self._spread_over(x, y, self._noises[0].at(time), _FUEL_PATCH * self.character.tongue)
        unevenness = _FUEL_FLICKER * self.settings.flicker * (1 - calmness(self.settings))
        return self.opening(time) * (1 + unevenness * (np.tanh(1.5 * noise) - 0.2))

    def heat_supply(self, x: np.ndarray, y: np.ndarray, time: float) -> np.ndarray:
        noise = self._spread_over(x, y, self._noises[1].at(time), _HEAT_PATCH * self.character.breadth)
        opening = self.timing.feed(time, 1.5 * flame_seconds(self.settings))
        return np.clip(0.8 + _HEAT_FLICKER * self.settings.flicker * noise, 0, 1.5) * np.float32(opening)

    def _spark_places(self, random: np.random.Generator, count: int) -> np.ndarray:
        level = random.uniform(-0.5, 0.5, (2, count)) * self.spark_spread * [[self.settings.size], [self.depth]]
        return np.vstack([level, random.uniform(0.05, 0.3, count) * self.settings.flame_height])

    def sparking(self, random: np.random.Generator, count: int, life: float) -> Sparking:
        times = random.uniform(0, self.timing.seconds, count)
        times = times[[self.timing.feed(time, life) > 0.3 for time in times]]
        return Sparking(times, self._spark_places(random, len(times)), np.zeros((3, len(times))))

    def glow(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        """Soot cools as it rises."""
        rise = (z - self.height) / self.settings.flame_height
        return np.clip(1.15 - _DIMMING * (1 - calmness(self.settings)) * rise, 0.3, 1)


class Shaped(Bed):
    """A bed that is a formula. It is richest in its middle, which gives its flame a peak."""

    peak = 1.0

    def outward(self, x: np.ndarray, y: np.ndarray, radius: float, thinnest: float) -> np.ndarray:
        """At places that broadcast: the square of the way from its middle, which is 1 at its rim."""
        return (x * x + y * y) / radius**2

    def layer(self, radius: float, thinnest: float) -> tuple[float, float]:
        """The height of its middle, and half its thickness."""
        thickness = max(min(0.06 * self.settings.flame_height, 0.4 * radius), thinnest)
        return (0.1 if self.settings.ground else 0.6) * thickness, thickness

    def shape(self, x: np.ndarray, y: np.ndarray, rise: np.ndarray, thinnest: float) -> np.ndarray:
        """`rise` is each height above its middle, in half thicknesses."""
        outward = self.outward(x[:, None], y, max(0.5 * self.settings.size, thinnest), thinnest).astype(np.float32)
        inside = np.clip(2.2 * (1 - (rise**2).astype(np.float32) - outward[:, :, None]), 0, 1)
        return inside * (self.peak * (1 - 0.6 * np.minimum(outward, 1)))[:, :, None]

    def bed(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        middle, thickness = self.layer(max(0.5 * self.settings.size, thinnest), thinnest)
        return self.shape(x, y, (z - middle) / thickness, thinnest)


class Point(Shaped):
    peak = 0.68

    @property
    def character(self) -> Character:
        return dataclasses.replace(
            super().character,
            is_compact=True,
            tallest_tongue=1.3,
            follow=0.42,
            eddy_gain=0.75,
            burning=0.92,
            highlight=1.1,
        )

    @property
    def below(self) -> float:
        return super().below + 0.25 * self.settings.size * (not self.settings.ground)

    def bed_bounds(self) -> Bounds:
        return super().bed_bounds().grown((0, 0, self.settings.size), (0, 0, self.settings.size))

    def layer(self, radius: float, thinnest: float) -> tuple[float, float]:
        return 0.6 * radius, radius

    def progress(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        """Air reaches the middle last, which leaves a dark arch over a wick."""
        middle = np.maximum(1 - (x * x + y * y) / (0.55 * self.settings.size) ** 2, 0)
        return super().progress(x, y, z) - _ARCH * (middle - 0.55)


class Ring(Shaped):
    peak = 1.2

    @property
    def character(self) -> Character:
        return dataclasses.replace(super().character, is_compact=True)

    def outward(self, x: np.ndarray, y: np.ndarray, radius: float, thinnest: float) -> np.ndarray:
        turn = np.round(np.arctan2(y, x) * _JETS_PER_RING / (2 * np.pi) - 0.25) + 0.25
        angle, jet = turn * (2 * np.pi / _JETS_PER_RING), max(0.17 * radius, thinnest)
        return ((x - 0.83 * radius * np.cos(angle)) ** 2 + (y - 0.83 * radius * np.sin(angle)) ** 2) / jet**2

    def flat_bed(self, x: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        return self.bed(x, np.linspace(0, 0.5 * self.settings.size, 6), z, thinnest).max(1)

    def flat_profile(self, x: np.ndarray) -> np.ndarray:
        return smoothstep(1.1, 0.3, np.abs(2 * x / self.settings.size))
