"""Points on the burning surfaces, and what each gives off."""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...settings.materials import NEVER
from ..fluid.meshes import closed_faces
from ..maths import smoothstep
from .heat_release import is_alight, last_shares, strength_at
from .model import MeshBurn, SceneMesh, Scenery
from .paths import MeshPath
from .placing import world_positions
from .plan import FirePlan

_SPACING = 0.62  # cells
_FEWEST_POINTS = 24
_EVEN_STEPS = np.array([0.7548776662, 0.5698402910])  # They fill a square more evenly than chance.
_ROOT_WAVES, _ROOT_SPACING, _FEWEST_ROOT_CELLS = 12, 0.25, 4.5  # flame heights, or cells, between tongues
_ROOT_LIVES = 5.0, 1.7  # in which the two patterns of roots come round again
_ROOT_EDGE, _ROOT_GROWTH, _ROOT_BIAS = 0.65, 1.0, -0.15
_RICHNESS = 1.1
_MOST_BEADS = 24


class Sources(NamedTuple):
    """Arrays of (count, 3) and (count,)."""

    places: np.ndarray
    normals: np.ndarray
    areas: np.ndarray  # m2, times how fiercely they burn
    richness: np.ndarray  # of their fuel: about 1 in a tongue's root
    meshes: np.ndarray  # their indices

    def only(self, chosen: np.ndarray) -> "Sources":
        return Sources(*(column[chosen] for column in self))


def joined(parts: Sequence[Sources]) -> Sources:
    nothing = Sources(np.empty((0, 3)), np.empty((0, 3)), np.empty(0), np.empty(0), np.empty(0, np.int64))
    return parts[0] if len(parts) == 1 else Sources(*map(np.concatenate, zip(nothing, *parts, strict=True)))


@dataclasses.dataclass(frozen=True)
class _Points:
    """Of one mesh, in the order in which they catch."""

    corners: np.ndarray  # (count, 3) vertices, wound toward the side that burns
    weights: np.ndarray  # (count, 3)
    area: float  # of each
    ignition: np.ndarray
    burnout: np.ndarray
    last_share: np.ndarray
    roots: np.ndarray  # complex (count, 2): two patterns of noise, which turn in time


def _burning_sides(positions: np.ndarray, triangles: np.ndarray, lit: np.ndarray) -> np.ndarray:
    """A sheet burns on both sides, and a closed part outside, whichever way its normals point."""
    corners = positions[triangles] - positions.mean(0)
    closed = closed_faces(corners)
    if np.linalg.det(corners[closed]).sum() < 0:
        triangles = triangles[:, ::-1]
    return np.concatenate([triangles[lit], triangles[lit & ~closed, ::-1]])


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


def _scatter(scenery: Scenery, index: int, burn: MeshBurn, plan: FirePlan) -> _Points | None:
    mesh: SceneMesh = scenery.meshes[index]
    is_lit = is_alight(burn, plan.start - 1, plan.frames[-1])
    if not (lit := is_lit[mesh.triangles].any(1)).any():
        return None
    instant = scenery.at(int(np.median(burn.ignition[is_lit]).clip(plan.start, plan.frames[-1])))
    positions = world_positions(mesh, index, instant, -math.inf)
    triangles = _burning_sides(positions, mesh.triangles, lit)
    if np.linalg.det(instant.poses[index][:3, :3]) < 0:
        triangles = triangles[:, ::-1]  # They are turned back in each frame in which the pose mirrors them.
    p, q, r = positions[triangles].swapaxes(0, 1)
    total = np.cumsum(0.5 * np.linalg.norm(np.cross(q - p, r - p), axis=1))
    count = max(math.ceil(total[-1] / (_SPACING * plan.cell) ** 2), _FEWEST_POINTS)
    corners = triangles[np.searchsorted(total, (np.arange(count) + 0.5) * (total[-1] / count))]
    u, v = (np.arange(count)[:, None] * _EVEN_STEPS % 1).T
    u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
    weights = np.column_stack([1 - u - v, u, v])
    # Beside a vertex that never burns, the times are those of the others.
    burning = weights * (burn.ignition < NEVER)[corners]
    kept = burning.sum(1) > 0.5
    corners, weights, burning = corners[kept], weights[kept], burning[kept] / burning[kept].sum(1, keepdims=True)
    ignition, burnout, share = (
        (column[corners] * burning).sum(1) for column in (burn.ignition, burn.burnout, last_shares(burn))
    )
    order, random = np.argsort(ignition, kind="stable"), np.random.default_rng([plan.settings.seed, 7])
    roots = _roots(np.einsum("pc,pci->pi", weights, positions[corners]), plan, random)
    return _Points(
        corners[order], weights[order], total[-1] / count, ignition[order], burnout[order], share[order], roots[order]
    )


class BurningPoints:
    def __init__(self, scenery: Scenery, plan: FirePlan) -> None:
        self._scenery, self._plan = scenery, plan
        self._points = {
            index: (mesh.burn, points)
            for index, mesh in enumerate(scenery.meshes)
            if mesh.burn and (points := _scatter(scenery, index, mesh.burn, plan))
        }
        # A torch is smaller than a gap between roots, and would go out in each.
        area = sum(points.area * len(points.corners) for _, points in self._points.values())
        self._gappiness = (1 - plan.calmness) * float(smoothstep(0.5, 4, area / _root_spacing(plan) ** 2))

    def during(self, frame: int, paths: Sequence[MeshPath], poses: np.ndarray) -> tuple[Sources, list[Sources]]:
        """Those that are still in the frame that ends here, and for each of its steps those that move."""
        still, steps = [], self._plan.steps
        moving: list[list[Sources]] = [[] for _ in range(steps)]
        for path in paths:
            if path.index not in self._points:
                continue
            burn, points = self._points[path.index]
            lit = np.flatnonzero(points.burnout[: np.searchsorted(points.ignition, frame)] > frame - 1)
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

    def _above_ground(self, sources: Sources) -> Sources:
        if self._plan.ground is None:
            return sources
        return sources.only(sources.places[:, 2] + 0.5 * self._plan.cell * sources.normals[:, 2] > self._plan.ground)

    def _burning(self, burn: MeshBurn, points: _Points, lit: np.ndarray, frame: int) -> tuple[np.ndarray, np.ndarray]:
        """Flames root in separate places. As a surface dies down, the gaps between them widen."""
        plan, times = self._plan, (points.ignition[lit], points.burnout[lit], points.last_share[lit])
        strength = 0.5 * (strength_at(*times, frame - 0.75) + strength_at(*times, frame - 0.25))
        turns = np.exp(2j * np.pi * frame * plan.frame_seconds / plan.life / np.array(_ROOT_LIVES))
        noise = (points.roots[lit] * turns.astype(np.complex64)).real.sum(1)
        rooted = smoothstep(-_ROOT_EDGE, _ROOT_EDGE, noise + _ROOT_GROWTH * (strength - 1) + _ROOT_BIAS)
        rooted = 1 + (1.35 * rooted - 1) * self._gappiness
        size = burn.flame_size / plan.flame_size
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
