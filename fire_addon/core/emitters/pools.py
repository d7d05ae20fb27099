"""Beds that lie flat: a disc and a line."""

import dataclasses
import functools
import math

import numpy as np

from ..maths import smoothstep
from ..timing import PeriodicNoise, calmness, random_stream
from .beds import Shaped
from .character import Character

_ROOT_SPACING, _ROOT_RADIUS = 0.26, 0.42  # of a tongue, and of that spacing
_ROOT_RICHNESS, _ROOT_FLICKER, _ROOT_LIVES = 1.6, 0.3, 0.5
# In flame heights: the underside of the lowest root, how much higher the others are, and how far their rims curl up.
_LOWEST_ROOT, _ROOT_LIFT, _ROOT_BOWL = 0.03, 0.11, 0.05
_FADE_IN, _UNDERSIDE = 0.24, 1.5  # flame heights over which its light sets in; thicknesses over which its fuel does
_TOP = 1.9  # thicknesses
_PATCHINESS = 1.05  # of another bed's
_FEWEST_ROOTS, _MOST_ROOTS = 4, 200
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_HOT_WIDTH, _HOT_DEPTH = 0.92, 0.09  # of a disc's size
_FOLLOW, _STARVING, _BED_EXPANSION, _SWIRL = 0.38, 1.9, 8.5, 1.5  # of a campfire
# Measured for each flame height over a disc's size: the rate of burning at which the mean flame is that high, and the
# share by which it must be slower on an even bed, which lacks the roots' rich fuel.
_SLENDERNESS = 0.3, 0.6, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0
_BURNING = (1.1, 1.07, 1.06, 1.0, 0.95, 0.83, 0.69, 0.58), (0.37, 0.35, 0.29, 0.2, 0.15, 0.04, 0, 0)


@dataclasses.dataclass(frozen=True)
class _Roots:
    places: np.ndarray  # (count, 2)
    radius: float
    lifts: np.ndarray  # 0 to 1
    flare: PeriodicNoise
    nearest: dict[tuple[bytes, bytes], tuple[np.ndarray, np.ndarray]] = dataclasses.field(default_factory=dict)


class Pool(Shaped):
    """Its tongues stand on separate roots, each at a height of its own, and flaring by itself."""

    def place_roots(self, spacing: float, random: np.random.Generator) -> tuple[np.ndarray, float]:
        """The (count, 2) roots, about `spacing` apart, and the width of the bed that each one has."""
        raise NotImplementedError

    @functools.cached_property
    def _roots(self) -> _Roots:
        places, width = self.place_roots(
            _ROOT_SPACING * self.character.tongue, random := random_stream(self.settings, "roots")
        )
        lifts = random.permutation(len(places)) / len(places)
        return _Roots(places, _ROOT_RADIUS * width, lifts, self.noise("flare", _ROOT_LIVES, len(places)))

    @property
    def parting(self) -> float:
        """How far the fuel between the roots is gone: 0 to 1."""
        return min(1.5 * self.settings.flicker, 1) * (1 - calmness(self.settings))

    @property
    def patchiness(self) -> float:
        """Less where its roots run together: in one slender flame, patches would drown the pulse."""
        return _PATCHINESS * self.parting**2 * super().patchiness

    def _nearest_root(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """On a grid: its number, and the square of the way to it in radii, up to 1."""
        roots, size = self._roots, self.settings.size
        if (key := (x.tobytes(), y.tobytes())) not in roots.nearest:
            nearest, way = np.zeros((len(x), len(y)), int), np.full((len(x), len(y)), np.inf, np.float32)
            for number, (at_x, at_y) in enumerate(roots.places):
                along = (x - at_x + 0.5 * size) % size - 0.5 * size if self.settings.tile else x - at_x
                here = (along[:, None] ** 2 + (y - at_y) ** 2) / roots.radius**2
                nearest[here < way], way[here < way] = number, here[here < way]
            roots.nearest[key] = nearest, np.minimum(way, 1)
        return roots.nearest[key]

    def bed(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        (nearest, way), (middle, thickness) = self._nearest_root(x, y), self.layer(0.5 * self.settings.size, thinnest)
        lift = _LOWEST_ROOT + _ROOT_LIFT * self._roots.lifts[nearest] + _ROOT_BOWL * way
        middles = middle + self.parting * min(self.character.tongue, self.settings.flame_height) * lift
        rise = (z - middles[:, :, None]) / thickness
        # The fuel thins out slowly downward, so that its patches keep the outline ragged and moving.
        under = np.clip(1 + rise / (1 + _UNDERSIDE * self.parting), 0, 1).astype(np.float32) ** 3
        # Upward too, or each step would print the bed's top on the flames as a rib.
        over = smoothstep(_TOP, 0, rise)
        return self.shape(x, y, np.zeros(1), thinnest) * under * over

    def hot_bed(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        return np.sqrt(super().bed(x, y, z, thinnest))

    def fuel_supply(self, x: np.ndarray, y: np.ndarray, time: float) -> np.ndarray:
        nearest, way = self._nearest_root(x, y)
        flare = _ROOT_RICHNESS * (
            1 + _ROOT_FLICKER * self.parting * self.settings.flicker * np.tanh(self._roots.flare.at(time))
        )
        return self.opening(time) * (1 + self.parting * (flare[nearest] * (1 - way) ** 2 - 1))

    def glow(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        """Soot takes a while to form."""
        return super().glow(x, y, z) * (
            smoothstep(0, _FADE_IN * self.settings.flame_height, z) if self.settings.ground else 1
        )

    def flat_bed(self, x: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        return super().bed(x, np.zeros(1), z, thinnest)[:, 0]

    def _over_bowl(self, x: np.ndarray, z: np.ndarray, depth: float, power: int) -> np.ndarray:
        settings = self.settings
        bowl = depth * (np.minimum(np.abs(2 * x / settings.size), 1.3) * (not settings.tile)) ** power
        return (
            smoothstep(-0.01, 0.13, z / settings.flame_height - bowl) if settings.ground else super().flat_rooting(x, z)
        )


class Disc(Pool):
    @property
    def _slenderness(self) -> float:
        """1 for a campfire, whose flames are half as high again as it is wide."""
        return min(max(self.settings.flame_height / self.settings.size / 1.5, 0.2), 4)

    @property
    def character(self) -> Character:
        settings, slenderness = self.settings, self._slenderness
        evenness = (1 - calmness(settings)) ** 2 - super().parting ** 2
        rooted, slower = (np.interp(settings.flame_height / settings.size, _SLENDERNESS, row) for row in _BURNING)
        return Character(
            breadth=settings.size,
            tongue=settings.flame_height / math.sqrt(slenderness),
            is_compact=True,
            is_pool=True,
            tallest_tongue=1.5,
            follow=_FOLLOW * min(slenderness, 1) ** 0.25,  # A squat flame is over before the gas is at its fastest.
            eddies_at_source=0.45,
            swirl=_SWIRL / max(slenderness, 1),
            bed_expansion=_BED_EXPANSION * max(slenderness, 1) ** 0.55,
            starving=_STARVING * max(slenderness, 0.8) ** 2,  # A slender flame holds several puffs, which even out.
            burning=float(rooted * (1 - slower * evenness)),
        )

    @property
    def parting(self) -> float:
        """The roots of a slender flame run together."""
        return super().parting / math.sqrt(max(self._slenderness, 1))

    def place_roots(self, spacing: float, random: np.random.Generator) -> tuple[np.ndarray, float]:
        """Like a sunflower's seeds, but for the middle one, which would stand in the plume's core like a spike."""
        radius = 0.5 * self.settings.size
        count = min(max(round(math.pi * (radius / spacing) ** 2), _FEWEST_ROOTS), _MOST_ROOTS)
        numbers, width = np.arange(count), radius * math.sqrt(math.pi / count)
        angles = _GOLDEN_ANGLE * numbers + random.uniform(0, 2 * np.pi)
        distances = (radius - 0.3 * width) * np.sqrt((numbers + 0.3) / (count - 0.2))
        return np.column_stack([distances * np.cos(angles), distances * np.sin(angles)]), width

    def hot_bed(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, thinnest: float) -> np.ndarray:
        """In proportion to its width, whatever the flame's height: the width alone sets how a pool puffs."""
        thickness = max(_HOT_DEPTH * self.settings.size, thinnest)
        return np.sqrt(self.shape(x / _HOT_WIDTH, y / _HOT_WIDTH, z / thickness, thinnest))

    def flat_profile(self, x: np.ndarray) -> np.ndarray:
        return smoothstep(1.1, 0.3, np.abs(2 * x / self.settings.size))

    def flat_rooting(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self._over_bowl(x, z, 0.14, 3)


class Line(Pool):
    spark_spread = 1.0

    @property
    def character(self) -> Character:
        return dataclasses.replace(
            super().character,
            tallest_tongue=1.25,
            follow=0.45,
            slip=0.45,
            eddy_gain=1.1,
            eddies_at_source=0.45,
            burning=1.2,
        )

    @property
    def depth(self) -> float:
        return min(0.3 * self.settings.flame_height, 0.5 * self.settings.size)

    def place_roots(self, spacing: float, random: np.random.Generator) -> tuple[np.ndarray, float]:
        count = min(max(round(self.settings.size / (0.5 * spacing)), 2), _MOST_ROOTS)
        along = ((np.arange(count) + random.uniform(0.3, 0.7, count)) / count - 0.5) * self.settings.size
        across = 0.17 * self.depth * (-1) ** np.arange(count)
        return np.column_stack([along, across]), 2.3 * self.settings.size / count

    def outward(self, x: np.ndarray, y: np.ndarray, radius: float, thinnest: float) -> np.ndarray:
        return (x / radius) ** 8 * (not self.settings.tile) + (y / max(0.5 * self.depth, thinnest)) ** 2

    def flat_profile(self, x: np.ndarray) -> np.ndarray:
        return np.ones(len(x), np.float32)

    def flat_rooting(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self._over_bowl(x, z, 0.05, 4)
