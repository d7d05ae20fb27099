"""Solves a scene's burn: when fire reaches each vertex, and when it dies there."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from . import front
from .contacts import find_contacts
from .model import Body, Burn, Setup
from .motion import Track
from .noise import noise
from .surface import Surface, list_fans
from .tools import find_sparks, wet_frames

Report = Callable[[float, str], None]

_FUEL_SPREAD = 0.2
_FIREBREAK = 0.05  # Painted fuel below this does not burn.
_IGNITER_SECONDS = 12.0  # How long an igniter's flame plays on a material that does not keep burning.
_IGNITER_BULK = 8.0  # An igniter has no size. It suits what it heats, but only up to an object of 4 m.
_SMALL_FIRE = 0.1  # metres. The heat of a smaller fire falls short of a material's reach, in proportion.
_FAINTEST_SPOT = 0.25
_EVENTS_PER_REPORT = 300_000
_FILLED_SHARE, _FIT_TOLERANCE, _FIT_TRIES = 0.93, 0.04, 8
_SLOWEST, _FASTEST = 1e-3, 1e6


class Solution(NamedTuple):
    burns: list[Burn]
    tracks: list[Track]
    time_scale: float


def wind_lift(wind: np.ndarray) -> np.ndarray:
    """Wind of (3,) as a share of buoyancy. It levels off, since thin fuels stop speeding up in a gale."""
    strength = float(np.linalg.norm(wind))
    return np.asarray(wind * (1.2 * np.tanh(strength / 2.5) / strength) if strength else wind, np.float64)


def _slowness(body: Body, surface: Surface) -> np.ndarray:
    """Seconds per metre, sideways, at each of the (vertices,)."""
    material, is_sphere = body.material, body.is_sphere
    speed = material.sphere_speed if is_sphere else material.speed_sideways / 1000
    slowness = np.full(len(surface.positions), 1 / speed, np.float32)
    if material.irregularity:
        # A front averages the noise along its path, and a sphere does not.
        amount = material.irregularity * (0.5 if is_sphere else 1.8)
        slowness *= np.exp(amount * noise(surface.centred, surface.size / 7, body.settings.seed, octaves=3))
    return slowness


def _fuel(body: Body, surface: Surface) -> np.ndarray:
    """Mostly in patches, so that the look does not show the mesh."""
    patches = np.tanh(2 * noise(surface.centred, surface.size / 12, body.settings.seed + 1))
    own = np.random.default_rng(body.settings.seed).random(len(patches), np.float32) * 2 - 1
    bulk = surface.bulk if body.material.spreads else 1
    fuel = body.material.fuel * bulk * (1 + _FUEL_SPREAD * (0.95 * patches + 0.05 * own))
    return np.asarray(fuel if body.fuel is None else fuel * body.fuel[surface.kept].clip(0, 1), np.float32)


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


class _Scene:
    """All that does not depend on the time scale, so that fitting the range repeats only the march."""

    def __init__(self, setup: Setup, report: Report) -> None:
        self.setup, self.report = setup, report
        self.tracks = []
        for index, body in enumerate(setup.bodies):
            report(0.15 * index / len(setup.bodies), "Preparing surfaces")
            self.tracks.append(Track(body, Surface(body.positions, body.triangles), setup.frames))
        surfaces = [track.surface for track in self.tracks]
        materials = [body.material for body in setup.bodies]
        counts = [len(surface.positions) for surface in surfaces]
        self.starts = np.r_[0, np.cumsum(counts)].astype(np.int64)
        self.spans = [slice(*self.starts[index : index + 2]) for index in range(len(counts))]
        fans = surfaces[0].fans
        if len(surfaces) > 1:
            numbered = [surface.triangles + int(span.start) for surface, span in zip(surfaces, self.spans, strict=True)]
            fans = list_fans(int(self.starts[-1]), np.concatenate(numbered))
        self.mesh = front.Mesh(
            _joined([surface.positions for surface in surfaces]),
            *fans,
            np.repeat(np.arange(len(counts), dtype=np.int32), counts),
            _joined([_slowness(track.body, track.surface) for track in self.tracks]),
            _joined([_fuel(track.body, track.surface) for track in self.tracks]),
        )
        self.bodies = front.Bodies(
            self.starts,
            np.array([wind_lift(body.wind) + (0, 0, setup.settings.buoyancy**0.5) for body in setup.bodies]),
            np.array([material.speed_up / material.speed_sideways for material in materials]),
            np.array([material.speed_sideways / material.speed_down for material in materials]),
            np.array([material.warm_up for material in materials]),
            np.array([body.is_sphere for body in setup.bodies]),
        )
        self.spreads = np.repeat([material.spreads for material in materials], counts)
        self.wet = _joined([wet_frames(setup.extinguishers, track) for track in self.tracks])
        for track, span in zip(self.tracks, self.spans, strict=True):
            if track.body.fuel is not None:
                self.wet[span][track.body.fuel[track.surface.kept] < _FIREBREAK] = -np.inf
        self.sparks, self.spark_frames, self.spark_igniters = find_sparks(setup.igniters, self.tracks, self.starts)
        self.first_frame = float(self.spark_frames.min()) if len(self.sparks) else setup.frame_start
        links = find_contacts(self.tracks, self.starts, lambda done: report(0.15 + 0.35 * done, "Finding contacts"))
        order = np.argsort(links[0], kind="stable")
        self.link_sources, self.link_targets, self.link_opens, self.link_closes = (column[order] for column in links)
        self.link_starts = np.zeros(len(self.wet) + 1, np.int32)
        np.cumsum(np.bincount(self.link_sources, minlength=len(self.wet)), out=self.link_starts[1:])

    @functools.cached_property
    def keeps_time(self) -> bool:
        """Whether anything happens at a set frame after the start, so that the time scale changes the outcome."""
        timed = self.wet, self.link_opens, self.link_closes
        return any(np.isfinite(frames).any() for frames in timed) or bool((self.spark_frames > self.first_frame).any())

    def _march(
        self, mesh: front.Mesh, bodies: front.Bodies, links: front.Links, wet: np.ndarray, *starts: np.ndarray
    ) -> front.State:
        vertices, times = starts
        state = front.new_state(wet, len(self.tracks))
        queued = front.light(state, 0, vertices.astype(np.int64), times.astype(np.float64))
        while queued := front.advance(mesh, bodies, links, state, queued, _EVENTS_PER_REPORT):
            self.report(0.5 + 0.5 * np.isfinite(state.times[::64]).mean(), "Spreading fire")
        return state

    def burn(self, time_scale: float) -> Burn:
        """The whole scene as one body, in seconds since the first spark."""

        def seconds(frames: np.ndarray) -> np.ndarray:
            return (frames.astype(np.float64) - self.first_frame) * (time_scale / self.setup.fps)

        wet, sparked = seconds(self.wet), seconds(self.spark_frames)
        links = front.Links(self.link_starts, self.link_targets, seconds(self.link_opens), seconds(self.link_closes))
        delays = (self.bodies.warm_up * self.bodies.is_sphere)[self.mesh.body[self.sparks]]
        state = self._march(
            self.mesh, self.bodies, links, np.where(self.spreads, wet, -np.inf), self.sparks, sparked + delays
        )
        arrival, sources = state.times, state.sources
        lit = np.isfinite(arrival)
        end = np.where(lit, np.minimum(arrival + self.mesh.fuel, wet), np.inf)
        spent = np.zeros(len(lit), np.float32)
        spent[lit] = np.minimum((wet[lit] - arrival[lit]) / self.mesh.fuel[lit], 1)
        burn = Burn(arrival, end, arrival[state.origins], spent, lit.astype(np.float32))
        if not self.spreads.all():
            self._heat(burn, sources, links, wet, sparked)
        burn.causes = [self._cause(burn, sources, span) for span in self.spans]
        return burn

    def _reach_scales(self, touched: np.ndarray, flames: np.ndarray) -> np.ndarray:
        """By how much each flame stretches the reach of the material that it touches. A flame of -1 is an igniter.

        Heat goes further in a thick object, but only from a fire that is as large.
        """
        surfaces, heated = [track.surface for track in self.tracks], self.mesh.body[touched]
        of_bodies = np.array([surface.bulk * min(surface.size / _SMALL_FIRE, 1) for surface in surfaces])
        of_fire = np.where(flames < 0, _IGNITER_BULK, of_bodies[self.mesh.body[flames]])
        chars = np.array([track.body.material.combustible for track in self.tracks])
        return np.where(chars[heated], 1, np.minimum(np.array([surface.bulk for surface in surfaces])[heated], of_fire))

    def _heat(self, burn: Burn, sources: np.ndarray, links: front.Links, wet: np.ndarray, sparked: np.ndarray) -> None:
        """Fill in the materials that do not keep burning. Each vertex follows the flame that most outreaches it."""
        begins = np.maximum(burn.arrival[self.link_sources], links.opens)
        ends = np.minimum(burn.end[self.link_sources], links.closes)
        live = begins < ends
        touched = np.r_[self.link_targets[live], self.sparks]
        flames = np.r_[self.link_sources[live], np.full(len(self.sparks), -1)]
        scales = self._reach_scales(touched, flames)
        begins = np.r_[begins[live], sparked]
        ends = np.r_[ends[live], sparked + _IGNITER_SECONDS * scales[flames < 0]]
        order = np.argsort(-begins, kind="stable")
        order = order[~self.spreads[touched[order]] & (begins[order] < wet[touched[order]])]
        first, last, scale = np.full(len(wet), np.inf), np.full(len(wet), -np.inf), np.zeros(len(wet))
        first[touched[order]], sources[touched[order]] = begins[order], flames[order]
        np.maximum.at(last, touched[order], ends[order])
        np.maximum.at(scale, touched[order], scales[order])

        # For each flame, the time in which heat climbs as far as its reach, or goes that far on the level.
        materials, body = [track.body.material for track in self.tracks], self.mesh.body
        climbs = 1 + np.maximum(self.bodies.gain - 1, 0) * np.minimum((self.bodies.lift**2).sum(axis=1), 2)
        speeds = climbs * [material.speed_sideways / 1000 for material in materials]
        reach = scale * np.array([material.reach for material in materials])[body]
        span = reach / speeds[body] + 1e-9
        # One march serves them all: a body has one time limit, and a weaker flame sets out later.
        limits = np.maximum.reduceat(span, self.starts[:-1])[body]
        seeds = np.flatnonzero(np.isfinite(first))
        # Heat passes between a body's loose parts at once. Only such links start on these materials.
        mesh = self.mesh._replace(fuel=np.full_like(self.mesh.fuel, np.inf))
        bodies = self.bodies._replace(warm_up=np.zeros(len(materials)))
        always = links._replace(opens=np.full(len(links.opens), -np.inf), closes=np.full(len(links.opens), np.inf))
        limit = np.where(self.spreads | (wet == -np.inf), -np.inf, limits)
        travel = self._march(mesh, bodies, always, limit, seeds, (limits - span)[seeds])
        reached = np.flatnonzero(np.isfinite(travel.times))
        # Follow each front back, across the parts that it has crossed, to its flame. Each round doubles the way.
        own = np.arange(len(wet))
        came_from = np.where(travel.origins != own, travel.origins, np.where(travel.sources < 0, own, travel.sources))
        for _ in range(len(wet).bit_length()):
            came_from[reached] = came_from[came_from[reached]]
        origins = came_from[reached]
        way = np.maximum(travel.times[reached] - (limits - span)[origins], 0)
        # Those jumps are free, so over tiles or gravel there would be no end to them.
        parts = _joined([track.surface.parts for track in self.tracks])
        straight = np.linalg.norm(self.mesh.positions[reached] - self.mesh.positions[origins], axis=1)
        has_jumped = (parts[reached] != parts[origins]) | (travel.origins[reached] != origins)
        way = np.maximum(way, has_jumped * straight / speeds[body[reached]])
        kept = (way < span[origins]) & (way + first[origins] < wet[reached])
        reached, origins, way = reached[kept], origins[kept], way[kept]

        burns = np.array([material.combustible for material in materials])[body[reached]]
        # A vertex that stands for far more than the heated spot shows only a part of its heat.
        areas = _joined([track.surface.vertex_areas for track in self.tracks])[reached]
        filled = np.clip(reach[origins] / np.sqrt(areas / np.pi + 1e-30), _FAINTEST_SPOT, 1)
        strength = (1 - way / span[origins]) * np.where(burns, 1, filled)
        burn.started[reached], burn.arrival[reached] = first[origins], first[origins] + way
        afterflame = self.mesh.fuel[reached] * burns
        flame_gone = np.maximum(last[origins], burn.arrival[reached]) + afterflame
        burn.end[reached] = np.minimum(flame_gone + 1e-3, wet[reached])
        burn.strength[reached], burn.spent[reached] = strength, burns * np.minimum(2 * strength, 1)

    def _cause(self, burn: Burn, sources: np.ndarray, span: slice) -> tuple[str, int] | None:
        vertex = span.start + int(burn.arrival[span].argmin())
        if burn.arrival[vertex] == np.inf:
            return None
        if sources[vertex] >= 0:
            return "body", int(self.mesh.body[sources[vertex]])
        own = np.flatnonzero((self.sparks >= span.start) & (self.sparks < span.stop))
        own = own[np.lexsort((self.spark_frames[own], self.sparks[own] != vertex))]
        return ("igniter", int(self.spark_igniters[own[0]])) if len(own) else None


def _fitted(scene: _Scene) -> tuple[Burn, float]:
    """The burn at the time scale that ends it shortly before the last frame."""
    setup = scene.setup
    playback = max(_FILLED_SHARE * (setup.frame_end - scene.first_frame), 1) / setup.fps
    if scene.first_frame >= setup.frame_end:
        playback = max(_FILLED_SHARE * (setup.frame_end - setup.frame_start), 1) / setup.fps
    # Fires that start too late to finish cannot be fitted, and would rush all the others.
    latest_start = 0.95 * playback

    scale, too_slow, too_fast = 1.0, 0.0, np.inf
    best: tuple[tuple[bool, int, float], Burn, float] | None = None
    for _ in range(_FIT_TRIES):
        burn = scene.burn(scale)
        counted = np.isfinite(burn.end)
        late = scene.sparks[(scene.spark_frames - scene.first_frame) / setup.fps > latest_start]
        if len(late):
            counted &= ~np.isin(burn.started, burn.arrival[late]) | (burn.started <= latest_start * scale)
        if not counted.any():
            return burn, scale
        last = int(np.where(counted, burn.end, -np.inf).argmax())
        # Materials that only heat up need time to cool as well.
        length = float(burn.end[last]) * (1 if burn.spent.any() else 1.8)
        if not scene.keeps_time:
            return burn, float(np.clip(length / playback, _SLOWEST, _FASTEST))
        filled = length / scale / playback
        fits = filled <= 1 + _FIT_TOLERANCE
        merit = (fits, len(np.unique(scene.mesh.body[counted])) if fits else 0, -abs(filled - 1))
        if best is None or merit > best[0]:
            best = merit, burn, scale
        if abs(filled - 1) <= _FIT_TOLERANCE:
            break
        too_slow, too_fast = (too_slow, scale) if fits else (scale, too_fast)
        # The last fire may have waited for a timed igniter, and that wait does not shrink with the scale.
        waits = (scene.spark_frames - scene.first_frame) / setup.fps
        waited = waits[(burn.arrival[scene.sparks] == burn.started[last]) & (waits <= latest_start)].max(initial=0)
        scale = (length - waited * scale) / (playback - waited)
        if not too_slow < scale < too_fast:
            scale = (too_slow * too_fast) ** 0.5 if 0 < too_slow < too_fast < np.inf else scale
        scale = float(np.clip(scale, _SLOWEST, _FASTEST))
    assert best is not None
    return best[1], best[2]


def solve(setup: Setup, report: Report = lambda fraction, activity: None) -> Solution:
    """Each burn is in frames, on the welded vertices of its track's surface."""
    scene = _Scene(setup, report)
    scale = setup.settings.time_scale
    whole, scale = _fitted(scene) if setup.settings.fit_to_range else (scene.burn(scale), scale)
    burns = []
    for span, cause in zip(scene.spans, whole.causes, strict=True):
        arrival, end, started = (
            scene.first_frame + times[span] * (setup.fps / scale) for times in (whole.arrival, whole.end, whole.started)
        )
        burns.append(Burn(arrival, end, started, whole.spent[span], whole.strength[span], [cause]))
    return Solution(burns, scene.tracks, scale)
