"""Sources that stay where they are: a disc, a line, a ball and a ring of jets."""

import dataclasses
import functools
import math

import numpy as np

from ...settings.flames import has_smoke
from ..maths import Bounds, smoothstep
from ..timing import PeriodicNoise, calmness, flame_seconds, random_stream
from .source import Source, Sparking

_PATCHES = 12  # a side, after which they repeat
_JETS_PER_RING = 14
ROOT_SIZE, ROOT_GAIN, ROOT_BIAS, ROOT_LIFE = 0.14, 1.0, 0.2, 0.5
HEAT_FLICKER, HEAT_PATCH, HEAT_THICK = 0.3, 0.09, 0.09
DIMMING = 0.35
ROOT_SPACING, ROOT_RADIUS, ROOT_RICH, FLARE, ROOT_LIFT, ROOT_BOWL, ROOT_BASE, PATCHY, FEWEST_ROOTS = (
    0.24,
    0.35,
    1.7,
    0.8,
    0.08,
    0.05,
    0.02,
    1.0,
    4,
)
_MOST_ROOTS, _GOLDEN_ANGLE = 200, math.pi * (3 - math.sqrt(5))


class Bed(Source):
    """Fixed fuel whose patches flare up and die down, which roots its tongues in separate places."""

    spark_spread = 0.6  # of its size

    @property
    def depth(self) -> float:
        """Along y."""
        return self.settings.size

    @property
    def below(self) -> float:
        return (0.02 if self.settings.ground else 0.08) * self.settings.flame_height

    def room(self, rise: float, spread: float) -> Bounds:
        settings = self.settings
        margin = spread * settings.flame_height * (0.55 + 0.45 * settings.turbulence)
        x, y = 0.5 * settings.size + margin, 0.5 * self.depth + margin
        return Bounds((-x, -y, -self.below), (x, y, self.height + rise * settings.flame_height))

    def bed_bounds(self) -> Bounds:
        return self.room(0.3, 0)

    @functools.cached_property
    def _noises(self) -> tuple[PeriodicNoise, PeriodicNoise]:
        """Of the fuel and of the heat. Neither is quicker than the frames, which could not show it."""
        settings, timing, shape = self.settings, self.timing, (_PATCHES, _PATCHES)
        fuel, heat = (max(share * flame_seconds(settings), timing.frame_seconds) for share in (ROOT_LIFE, 0.3))
        return PeriodicNoise(settings, "bed", timing, fuel, shape), PeriodicNoise(settings, "heat", timing, heat, shape)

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

    def _opening(self, time: float) -> float:
        burn_out = flame_seconds(self.settings) * (1 + 1.1 * self.settings.smoke_height * has_smoke(self.settings))
        return self.settings.strength * self.timing.feed(time, burn_out)

    def fuel_supply(self, x: np.ndarray, y: np.ndarray, time: float) -> np.ndarray:
        settings = self.settings
        noise = self._spread_over(x, y, self._noises[0].at(time), ROOT_SIZE * settings.flame_height)
        unevenness = ROOT_GAIN * settings.flicker * (1 - calmness(settings))
        return self._opening(time) * np.maximum(1 + unevenness * (np.tanh(1.5 * noise) - ROOT_BIAS), 0)

    def heat_supply(self, x: np.ndarray, y: np.ndarray, time: float) -> np.ndarray:
        noise = self._spread_over(x, y, self._noises[1].at(time), HEAT_PATCH * self.breadth)
        opening = self.timing.feed(time, 1.5 * flame_seconds(self.settings))
        return np.clip(0.8 + HEAT_FLICKER * self.settings.flicker * noise, 0, 1.5) * np.float32(opening)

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
        return np.clip(1.15 - DIMMING * (1 - calmness(self.settings)) * rise, 0.3, 1)


class Shaped(Bed):
    """A bed that is a formula. It is richest in its middle, which gives its flame a peak."""

    peak = 1.0

    def outward(self, x: np.ndarray, y: np.ndarray, radius: float, thinnest: float) -> np.ndarray:
        """At places that broadcast: the square of the way from its middle, which is 1 at its rim."""
        return (x * x + y * y) / radius**2

    def _layer(self, radius: float, thinnest: float) -> tuple[float, float]:
        """The height of its middle, and half its thickness."""
        thickness = max(min(0.06 * self.settings.flame_height, 0.4 * radius), thinnest)
        return (0.1 if self.settings.ground else 0.6) * thickness, thickness

    def _shape(self, x: np.ndarray, y: np.ndarray, rise: np.ndarray, thinnest: float) -> np.ndarray:
        outward = self.outward(x[:, None], y, max(0.5 * self.settings.size, thinnest), thinnest).astype(np.float32)
        inside = np.clip(2.2 * (1 - (rise**2).astype(np.float32) - outward[:, :, None]), 0, 1)
        return inside * (self.peak * (1 - 0.6 * np.minimum(outward, 1)))[:, :, None]

    def bed(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        middle, thickness = self._layer(max(0.5 * self.settings.size, thinnest), thinnest)
        return self._shape(x, y, (z - middle) / thickness, thinnest)


class Pool(Shaped):
    """Lies flat. Its tongues stand on separate roots, each of which flares up and dies down by itself."""

    def place_roots(self, spacing: float, random: np.random.Generator) -> tuple[np.ndarray, float]:
        """The (count, 2) roots, about `spacing` apart, and how far apart they really are."""
        raise NotImplementedError

    @functools.cached_property
    def _roots(self) -> "_Roots":
        settings, random = self.settings, random_stream(self.settings, "roots")
        places, spacing = self.place_roots(ROOT_SPACING * settings.flame_height, random)
        seconds = max(ROOT_LIFE * flame_seconds(settings), self.timing.frame_seconds)
        flare = PeriodicNoise(settings, "flare", self.timing, seconds, (len(places),))
        return _Roots(places, ROOT_RADIUS * spacing, random.permutation(len(places)) / len(places), flare)

    @property
    def _parting(self) -> float:
        """How far the fuel between the roots is gone."""
        return min(1.5 * self.settings.flicker, 1) * (1 - calmness(self.settings))

    @property
    def patchiness(self) -> float:
        return PATCHY * super().patchiness

    def _nearest_root(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """On a grid: its number, and the square of the way to it in radii."""
        if (key := (x.tobytes(), y.tobytes())) not in self._roots.found:
            nearest, way = np.zeros((len(x), len(y)), int), np.full((len(x), len(y)), np.inf, np.float32)
            for number, (at_x, at_y) in enumerate(self._roots.places):
                size = self.settings.size
                along = (x - at_x + 0.5 * size) % size - 0.5 * size if self.settings.tile else x - at_x
                here = (along[:, None] ** 2 + (y - at_y) ** 2) / self._roots.radius**2
                nearest[here < way], way[here < way] = number, here[here < way]
            self._roots.found[key] = nearest, way
        return self._roots.found[key]

    def fuel_supply(self, x: np.ndarray, y: np.ndarray, time: float) -> np.ndarray:
        nearest, way = self._nearest_root(x, y)
        flare = ROOT_RICH * (1 + FLARE * self.settings.flicker * np.tanh(self._roots.flare.at(time)))
        return self._opening(time) * (1 + self._parting * (flare[nearest] * np.maximum(1 - way, 0) - 1))

    def glow(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        """Each tongue lights up over a bowl, at a height of its own."""
        nearest, way = self._nearest_root(x.ravel(), y.ravel())
        bowl = self._parting * (ROOT_LIFT * self._roots.lifts[nearest] + ROOT_BOWL * np.minimum(way, 1.5))
        return super().glow(x, y, z) * self._rooting(z, ROOT_BASE + bowl[:, :, None])

    def flat_profile(self, x: np.ndarray) -> np.ndarray:
        return smoothstep(1.1, 0.3, np.abs(2 * x / self.settings.size))

    def _rooting(self, z: np.ndarray, bowl: np.ndarray) -> np.ndarray:
        height = z / self.settings.flame_height - bowl
        return smoothstep(-0.01, 0.13, height) if self.settings.ground else np.ones(height.shape, np.float32)

    def _rim(self, x: np.ndarray) -> np.ndarray:
        return np.minimum(np.abs(2 * x / self.settings.size), 1.3) * (not self.settings.tile)


@dataclasses.dataclass(frozen=True)
class _Roots:
    places: np.ndarray  # (count, 2)
    radius: float
    lifts: np.ndarray  # 0 to 1: how high above the bed each lights up
    flare: PeriodicNoise
    found: dict[tuple[bytes, bytes], tuple[np.ndarray, np.ndarray]] = dataclasses.field(default_factory=dict)


class Disc(Pool):
    is_compact, puffs = True, 1.0

    @property
    def breadth(self) -> float:
        return self.settings.size

    def place_roots(self, spacing: float, random: np.random.Generator) -> tuple[np.ndarray, float]:
        """Like a sunflower's seeds."""
        radius = 0.5 * self.settings.size
        count = min(max(round(math.pi * (radius / spacing) ** 2), FEWEST_ROOTS), _MOST_ROOTS)
        numbers, spacing = np.arange(count), radius * math.sqrt(math.pi / count)
        places = (
            (radius - 0.3 * spacing)
            * np.sqrt(numbers / (count - 0.5))
            * np.exp(1j * (_GOLDEN_ANGLE * numbers + random.uniform(0, 7)))
        )
        return np.column_stack([places.real, places.imag]), spacing

    def bed(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        return super().bed(x, y, z, thinnest)

    def hot_bed(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        """In proportion to its width, whatever the flame's height: the width alone sets how a pool puffs."""
        thickness = max(HEAT_THICK * self.settings.size, thinnest)
        return np.sqrt(self._shape(x, y, z / thickness, thinnest))

    def flat_rooting(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self._rooting(z, 0.14 * self._rim(x) ** 3)


class Line(Pool):
    spark_spread = 1.0

    @property
    def depth(self) -> float:
        return min(0.2 * self.settings.flame_height, 0.5 * self.settings.size)

    def place_roots(self, spacing: float, random: np.random.Generator) -> tuple[np.ndarray, float]:
        count = min(max(round(self.settings.size / (0.9 * spacing)), 2), _MOST_ROOTS)
        along = ((np.arange(count) + random.uniform(0.3, 0.7, count)) / count - 0.5) * self.settings.size
        across = 0.12 * self.depth * (-1) ** np.arange(count)
        return np.column_stack([along, across]), 1.8 * self.settings.size / count

    def outward(self, x: np.ndarray, y: np.ndarray, radius: float, thinnest: float) -> np.ndarray:
        return (x / radius) ** 8 * (not self.settings.tile) + (y / max(0.5 * self.depth, thinnest)) ** 2

    def flat_profile(self, x: np.ndarray) -> np.ndarray:
        return np.ones(len(x), np.float32)

    def flat_rooting(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self._rooting(z, 0.05 * self._rim(x) ** 4)


class Point(Shaped):
    is_compact, puffs, peak = True, 0.5, 0.68

    @property
    def below(self) -> float:
        return super().below + 0.25 * self.settings.size * (not self.settings.ground)

    def bed_bounds(self) -> Bounds:
        return super().bed_bounds().grown(0, (0, 0, self.settings.size))

    def _layer(self, radius: float, thinnest: float) -> tuple[float, float]:
        return 0.6 * radius, radius


class Ring(Shaped):
    is_compact, peak = True, 1.2

    def outward(self, x: np.ndarray, y: np.ndarray, radius: float, thinnest: float) -> np.ndarray:
        turn = np.round(np.arctan2(y, x) * _JETS_PER_RING / (2 * np.pi) - 0.25) + 0.25
        angle, jet = turn * (2 * np.pi / _JETS_PER_RING), max(0.17 * radius, thinnest)
        return ((x - 0.83 * radius * np.cos(angle)) ** 2 + (y - 0.83 * radius * np.sin(angle)) ** 2) / jet**2

    def flat_bed(self, x: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        return self.bed(x, np.linspace(0, 0.5 * self.settings.size, 6), z, thinnest).max(1)

    def flat_profile(self, x: np.ndarray) -> np.ndarray:
        return smoothstep(1.1, 0.3, np.abs(2 * x / self.settings.size))
