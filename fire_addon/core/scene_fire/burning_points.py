"""Points on the burning surfaces, and what each gives off."""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...settings.materials import NEVER
from ..fluid.meshes import closed_faces
from ..maths import Bounds, smoothstep
from .clock import GasClock
from .heat_release import Course, course_of, is_alight, strength_at
from .model import KEY_HEIGHT, KEY_SIZE, MeshBurn, SceneMesh, Scenery
from .paths import MeshPath
from .placing import are_whole, world_positions
from .plan import FirePlan

_SPACING = 0.62  # cells
_FEWEST_POINTS = 24
_EVEN_STEPS = np.array([0.7548776662, 0.5698402910])  # They fill a square more evenly than chance.
_ROOT_WAVES, _ROOT_SPACING, _FEWEST_ROOT_CELLS = 12, 0.25, 4.5  # flame heights, or cells, between tongues
_ROOT_LIVES = 5.0, 1.7  # in which the two patterns of roots come round again
_ROOT_EDGE, _ROOT_GROWTH, _ROOT_BIAS = 0.65, 1.0, -0.15
_RICHNESS = 1.1
_SPARSE = 0.35  # the strength of grass, which is mostly air
_LOWEST = 0.3  # Flame Height
_MOST_BEADS = 24
_QUENCHING = 1.1  # the lives in which doused flames die
_STEAM_RISE, _STEAM_FADE, _STEAM_END = 0.5, 4.0, 16.0  # lives
_GUST, _GUSTINESS = 1.7, 0.85  # lives; and the share that is lacking between two
_EMBER_STEAM, _COOLING = 0.6, 0.7  # from char that no longer flames; and the share of its burn in which that cools


class Sources(NamedTuple):
    """Arrays of (count, 3) and (count,)."""

    places: np.ndarray
    normals: np.ndarray
    areas: np.ndarray  # m2, times how fiercely they burn
    richness: np.ndarray  # of their fuel: about 1 in a tongue's root
    meshes: np.ndarray  # their indices

    def only(self, chosen: np.ndarray) -> "Sources":
        return Sources(*(column[chosen] for column in self))

    def near(self, bounds: Bounds, reach: float) -> "Sources":
        """Each box would otherwise work through the points of all the others, in each of its steps."""
        chosen = np.arange(len(self.places))
        for axis, (low, high) in enumerate(zip(bounds.low, bounds.high, strict=True)):
            along = self.places[chosen, axis] if axis else self.places[:, 0]
            chosen = chosen[(along > low - reach) & (along < high + reach)]
        return self if len(chosen) == len(self.places) else self.only(chosen)


def joined(parts: Sequence[Sources]) -> Sources:
    nothing = Sources(np.empty((0, 3)), np.empty((0, 3)), np.empty(0), np.empty(0), np.empty(0, np.int64))
    return parts[0] if len(parts) == 1 else Sources(*map(np.concatenate, zip(nothing, *parts, strict=True)))


@dataclasses.dataclass(frozen=True)
class _Points:
    """Of one mesh, in the order in which they catch."""

    corners: np.ndarray  # (count, 3) vertices, wound toward the side that burns
    weights: np.ndarray  # (count, 3)
    area: float  # of each
    course: Course
    wet: np.ndarray
    roots: np.ndarray  # complex (count, 2): two patterns of noise, which turn in time


def _burning_sides(positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """A sheet burns on both sides, and a closed part outside, whichever way its normals point."""
    corners = positions[triangles] - positions.mean(0)
    closed = closed_faces(corners)
    if np.linalg.det(corners[closed]).sum() < 0:
        triangles = triangles[:, ::-1]
    return np.concatenate([triangles, triangles[~closed, ::-1]])


def _root_spacing(plan: FirePlan) -> float:
    return max(_ROOT_SPACING * plan.flame_height, _FEWEST_ROOT_CELLS * plan.cell)


def _roots(places: np.ndarray, plan: FirePlan, random: np.random.Generator) -> np.ndarray:
    spacing = _root_spacing(plan)
    patterns = np.zeros((len(places), len(_ROOT_LIVES)), np.complex64)
    for pattern in patterns.T:
        for _ in range(_ROOT_WAVES):
            way = random.standard_normal(3)
            wave = way / np.linalg.norm(way) * random.uniform(0.6, 1.5) * 2 * np.pi / spacing
            pattern += np.exp(1j * (places @ wave + random.uniform(0, 2 * np.pi)))
    return patterns / np.float32(math.sqrt(_ROOT_WAVES * len(_ROOT_LIVES) / 2))


def _measuring_frame(scenery: Scenery, index: int, burn: MeshBurn, plan: FirePlan) -> int:
    """That at which it catches, unless it is far smaller then than later."""
    ignitions = burn.ignition[burn.ignition < NEVER]
    first, later = np.clip([ignitions.min(), np.median(ignitions)], plan.start, plan.frames[-1]).astype(int).tolist()
    early, late = (np.linalg.norm(scenery.at(frame).poses[index][:3, :3]) for frame in (first, later))
    return int(first if early > 0.7 * late else later)


def _among(values: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The mean of (count, 3) corners' frames over those that count, or `NEVER` if they weigh less than the rest."""
    shares = weights * counts
    total = shares.sum(1)
    return np.where(total > 0.5, (values * shares).sum(1) / np.maximum(total, 0.5), NEVER)


def _scatter(scenery: Scenery, index: int, burn: MeshBurn, plan: FirePlan) -> _Points | None:
    """Points are counted off over the whole surface, so where they lie does not depend on how far the fire gets."""
    mesh: SceneMesh = scenery.meshes[index]
    is_lit = is_alight(burn, plan.start - 1, plan.frames[-1])
    wet = np.full(len(is_lit), NEVER) if burn.wet is None else burn.wet
    is_lit |= is_alight(burn, -NEVER, plan.frames[-1]) & (wet < plan.frames[-1])
    if not is_lit[mesh.triangles].any():
        return None
    instant = scenery.at(_measuring_frame(scenery, index, burn.dry(), plan))
    positions = world_positions(dataclasses.replace(mesh, burn=None), index, instant, 0)
    triangles = _burning_sides(positions, mesh.triangles)
    if np.linalg.det(instant.poses[index][:3, :3]) < 0:
        triangles = triangles[:, ::-1]  # They are turned back in each frame in which the pose mirrors them.
    p, q, r = positions[triangles].swapaxes(0, 1)
    total = np.cumsum(0.5 * np.linalg.norm(np.cross(q - p, r - p), axis=1))
    if not total[-1] > 0:
        return None
    area = total[-1] / max(math.ceil(total[-1] / (_SPACING * plan.cell) ** 2), _FEWEST_POINTS)
    ends = np.round(total / area).astype(np.int64)
    counts = np.diff(ends, prepend=0) * is_lit[triangles].any(1)
    corners, numbers = (
        np.repeat(triangles, counts, 0),
        np.arange(counts.sum()) + np.repeat(ends - counts.cumsum(), counts),
    )
    u, v = (numbers[:, None] * _EVEN_STEPS % 1).T
    u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
    weights = np.column_stack([1 - u - v, u, v])
    # Beside a vertex that never burns, the times are those of the others.
    course = course_of(burn)
    is_saved = (course.ignition < NEVER) & (burn.ignition >= NEVER)  # by an extinguisher, which stops the front there
    wet = np.where(is_saved, np.minimum(wet, course.ignition), wet)[corners]
    course = Course(*(_among(column[corners], weights, (course.ignition < NEVER)[corners]) for column in course))
    wet = _among(wet, weights, wet < NEVER)
    kept = np.flatnonzero(course.ignition < wet)
    kept, random = (
        kept[np.argsort(course.ignition[kept], kind="stable")],
        np.random.default_rng([plan.settings.seed, 7]),
    )
    roots = _roots(np.einsum("pc,pci->pi", weights[kept], positions[corners[kept]]), plan, random)
    return _Points(corners[kept], weights[kept], area, course.only(kept), wet[kept], roots)


class BurningPoints:
    def __init__(self, scenery: Scenery, plan: FirePlan, clock: GasClock) -> None:
        self._scenery, self._plan, self._clock = scenery, plan, clock
        self._points = {
            index: (mesh.burn, points)
            for index, mesh in enumerate(scenery.meshes)
            if mesh.burn and (points := _scatter(scenery, index, mesh.burn, plan))
        }
        # A torch is smaller than a gap between roots, and would go out in each.
        self._gappiness = (1 - plan.calmness) * float(smoothstep(0.5, 4, plan.area / _root_spacing(plan) ** 2))

    def during(
        self, frame: int, paths: Sequence[MeshPath], poses: np.ndarray, steps: int
    ) -> tuple[Sources, list[Sources]]:
        """Those that are still in the frame that ends here, and for each of its steps those that move."""
        still = []
        moving: list[list[Sources]] = [[] for _ in range(steps)]
        for path in paths:
            if path.index not in self._points:
                continue
            burn, points = self._points[path.index]
            now, course = max(frame, burn.settled), points.course
            lit = np.flatnonzero(course.burnout[: np.searchsorted(course.ignition, now)] > now - 1)
            lit = lit[are_whole(burn, points.corners[lit], frame)] if burn.fall else lit
            if not len(lit):
                continue
            strength, richness = self._burning(burn, points, lit, frame)
            lit, strength, richness = lit[strength > 0], strength[strength > 0], richness[strength > 0]
            side = -1 if np.linalg.det(poses[path.index][:3, :3]) < 0 else 1
            rest = points.area * strength, richness, np.full(len(lit), path.index)
            ends = [self._placed(path, points, lit, step / steps, side) for step in range(steps * path.moves + 1)]
            if not path.moves:
                still.append(Sources(*ends[0], *rest))
            for step in range(len(ends) - 1):
                moving[step].append(self._trail(Sources(*ends[step + 1], *rest), ends[step][0]))
        return self._above_ground(joined(still)), [self._above_ground(joined(parts)) for parts in moving]

    def steaming(self, frame: int, paths: Sequence[MeshPath], poses: np.ndarray) -> Sources:
        """Where water has met a hot surface. Their richness is the steam's thickness."""
        found = []
        for path in paths:
            if path.index not in self._points or self._points[path.index][0].wet is None:
                continue
            burn, points = self._points[path.index]
            lives = self._lives_since(points.wet, frame)
            wet = np.flatnonzero((lives > 0) & (lives < _STEAM_END) & are_whole(burn, points.corners, frame))
            course, lives = points.course.only(wet), lives[wet]
            cooled = (points.wet[wet] - np.maximum(course.burnout, course.ignition)) / (_COOLING * course.life)
            heat = np.where(cooled > 0, _EMBER_STEAM * np.exp(-cooled.clip(0)), 1)
            amount = heat * np.minimum(lives / _STEAM_RISE, 1) * np.exp(-lives / _STEAM_FADE)
            amount *= 1 + (1.5 * smoothstep(0, 1, self._noise(points, wet, frame) + amount - 0.6) - 1) * self._gappiness
            # It comes in gusts, as the water boils off and more runs in. Each rolls up into a billow.
            amount *= 1 - _GUSTINESS * np.sin(np.pi * (lives - _STEAM_RISE) / _GUST) ** 2
            wet, amount = wet[amount > 0.01], amount[amount > 0.01]
            side = -1 if np.linalg.det(poses[path.index][:3, :3]) < 0 else 1
            rest = points.area * amount, amount, np.full(len(wet), path.index)
            found.append(Sources(*self._placed(path, points, wet, 1, side), *rest))
        return self._above_ground(joined(found))

    def _above_ground(self, sources: Sources) -> Sources:
        if self._plan.ground is None:
            return sources
        return sources.only(sources.places[:, 2] + 0.5 * self._plan.cell * sources.normals[:, 2] > self._plan.ground)

    def _lives_since(self, frames: np.ndarray, frame: float) -> np.ndarray:
        return np.asarray(
            (self._clock.at(frame) - self._clock.at(frames)) * (self._plan.frame_seconds / self._plan.life)
        )

    def _noise(self, points: _Points, chosen: np.ndarray, frame: int) -> np.ndarray:
        lives = self._clock.at(frame) * self._plan.frame_seconds / self._plan.life
        turns = np.exp(2j * np.pi * lives / np.array(_ROOT_LIVES))
        return np.asarray((points.roots[chosen] * turns.astype(np.complex64)).real.sum(1))

    def _burning(self, burn: MeshBurn, points: _Points, lit: np.ndarray, frame: int) -> tuple[np.ndarray, np.ndarray]:
        """Flames root in separate places. As a surface dies down, the gaps between them widen."""
        course, now, (keys,) = points.course.only(lit), max(frame, burn.settled), burn.keyed(frame)
        strength = 0.5 * sum(strength_at(course, burn.is_steady, now - ago) for ago in (0.75, 0.25))
        strength = strength * (_SPARSE if burn.tallest else 1)
        if burn.wet is not None:
            strength = strength * np.clip(1 - self._lives_since(points.wet[lit], frame) / _QUENCHING, 0, 1) ** 2
        noise = self._noise(points, lit, frame)
        rooted = smoothstep(-_ROOT_EDGE, _ROOT_EDGE, noise + _ROOT_GROWTH * (strength - 1) + _ROOT_BIAS)
        rooted = 1 + (1.35 * rooted - 1) * self._gappiness
        # Flames cannot be lower than their layer of fuel is thick, so the last of their height goes as their size does.
        size = keys[KEY_SIZE] * min(keys[KEY_HEIGHT] / _LOWEST, 1) ** 2 / self._plan.flame_size
        return strength * size * (0.3 + 0.7 * rooted), _RICHNESS * strength**0.25 * rooted * size**0.5

    @staticmethod
    def _placed(
        path: MeshPath, points: _Points, lit: np.ndarray, share: float, side: int
    ) -> tuple[np.ndarray, np.ndarray]:
        corners = path.at(share, points.corners[lit])
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals *= side / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)
        return np.einsum("pc,pci->pi", points.weights[lit], corners), normals

    def _trail(self, sources: Sources, before: np.ndarray) -> Sources:
        """A fast point would leave a row of beads, so it also feeds the way that it came."""
        way = sources.places - before
        beads = np.ceil(np.linalg.norm(way, axis=1) / (1.5 * self._plan.cell)).astype(int).clip(1, _MOST_BEADS)
        each = np.repeat(np.arange(len(beads)), beads)
        behind = (np.arange(len(each)) - (beads.cumsum() - beads)[each] + each * 0.6180339887 % 1) / beads[each]
        trail = sources._replace(areas=sources.areas / beads).only(each)
        return trail._replace(places=trail.places - way[each] * behind[:, None])
