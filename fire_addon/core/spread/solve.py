"""Solves a scene's burn: when fire reaches each vertex, and when it dies there.

Nothing later may change what came before. So the time scale comes from the igniters alone, and a body's burn also
tells how it would go under the first fire alone, and with no extinguisher.
"""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from . import notes
from .cues import BY_PIECE, Cues, Sparks, plain_cues, run, wind_keys
from .fit import fitted
from .model import Burn, Dousing, Setup
from .motion import Track
from .network import Network, Report, joined, wind_lift
from .recall import Recall
from .tools import find_sparks, wet_frames

__all__ = ["Landings", "Report", "Solution", "solve", "wind_lift"]
_SCATTER_ROUNDS = 4
_SAME_FRAMES = 0.5


class Solution(NamedTuple):
    burns: list[Burn]
    tracks: list[Track]
    time_scale: float


class Landings(NamedTuple):
    """Where burning pieces set fire. Each is of (sparks,)."""

    bodies: np.ndarray
    vertices: np.ndarray  # the welded ones of those bodies
    frames: np.ndarray
    sources: np.ndarray  # the bodies that the pieces came from


def _own(network: Network, whole: Burn, index: int) -> Burn:
    span = network.spans[index]
    arrival, end, started, spent, charred = (
        column[span].copy() for column in (whole.arrival, whole.end, whole.started, whole.spent, whole.charred_at)
    )
    spent *= not network.setup.bodies[index].material.burner
    return Burn(arrival, end, started, spent, whole.strength[span], [whole.causes[index]], charred)


def _doused(dry: Burn, burn: Burn, wet: np.ndarray, first_frame: float, shifts: np.ndarray) -> Burn:
    """`burn` with the past of `dry`, to the last bit. `shifts` is how far the notes have moved each arrival."""
    is_past = dry.lit & (dry.arrival - shifts < first_frame)
    arrival = burn.arrival + shifts
    # The front's rounding differs near what is wet, and metal may follow a weaker flame, which came sooner.
    is_near = np.isclose(arrival, dry.arrival, rtol=0, atol=_SAME_FRAMES) | (burn.arrival < first_frame)
    arrival = np.where(is_past | is_near, np.where(dry.arrival < wet, dry.arrival, np.inf), arrival)
    is_same = dry.lit & (arrival == dry.arrival)
    is_cut_off = burn.lit & (burn.end < dry.end - 0.1)  # The flame that heats it has been put out.
    end = np.where(is_same, np.minimum(np.where(is_cut_off, burn.end, dry.end), wet), burn.end)
    end = np.where(np.isfinite(arrival), np.maximum(end, arrival), np.inf)
    charred = np.minimum(np.where(is_same, dry.charred_at, burn.charred_at), end)
    spent = burn.spent * np.isfinite(arrival)
    whole = np.maximum(dry.charred_at[is_same] - arrival[is_same], 1e-9)
    spent[is_same] = dry.spent[is_same] * (charred[is_same] - arrival[is_same]) / whole
    if np.isinf(wet).all() and np.array_equal(arrival, dry.arrival) and np.array_equal(end, dry.end):
        return dry
    started, strength = (
        np.where(is_same, *pair) for pair in ((dry.started, burn.started), (dry.strength, burn.strength))
    )
    causes = dry.causes if is_past.any() else burn.causes
    return Burn(arrival, end, started, spent, strength, causes, charred, dousing=Dousing(dry, wet, first_frame))


class _Solver:
    def __init__(self, setup: Setup, report: Report, recall: Recall) -> None:
        self.network = network = Network(setup, report, recall)
        igniters = Sparks(*find_sparks(setup.igniters, network.tracks, network.starts))
        self.wet = joined([wet_frames(setup.extinguishers, track) for track in network.tracks])
        noted = notes.catch_sparks(network, igniters, None)
        self.known: tuple[Cues, Burn] | None = None
        plain = plain_cues(network, igniters)
        self.time_scale = self._time_scale(plain if len(igniters.frames) else plain_cues(network, noted))

        first_frame = igniters.joined(noted).frames.min(initial=np.inf)
        firsts = igniters.only(igniters.frames <= self._first_of(igniters)).joined(
            noted.only(noted.frames <= first_frame)
        )
        is_all = len(firsts.frames) == len(igniters.frames) and not (noted.frames <= first_frame).any()
        self.first_cues = plain if is_all else plain_cues(network, firsts)
        self.undirected = self._run(self.first_cues)

        self.cues = plain
        if len(noted.frames):
            natural = self.undirected if len(igniters.frames) else None
            sparks = igniters.joined(notes.catch_sparks(network, igniters, natural, self.wet))
            self.cues = dataclasses.replace(plain, sparks=sparks)
        if any(map(len, wind_keys(network))):
            self.cues = dataclasses.replace(self.cues, turns_with_wind=True)

    def _first_of(self, igniters: Sparks) -> np.ndarray:
        """For each spark, the frame up to which it belongs to the first fire. All of a torch's way does."""
        first = igniters.frames.min(initial=np.inf)
        return np.where(np.isin(igniters.causes, igniters.causes[igniters.frames == first]), np.inf, first)

    def _time_scale(self, cues: Cues) -> float:
        setup = self.network.setup
        if not setup.settings.fit_to_range:
            return setup.settings.time_scale
        if setup.fitted_scale:
            return setup.fitted_scale
        burn, scale = fitted(self.network, cues)
        self.known = cues, burn
        return scale

    def _run(self, cues: Cues) -> Burn:
        """Most scenes have no direction, and so need one run in all."""
        if not (self.known and self.known[0] is cues):
            self.known = cues, run(self.network, cues, self.time_scale)
        return self.known[1]

    def solution(self, landings: Landings | None = None) -> Solution:
        network, cues, burns = self.network, self.cues, []
        if landings:
            vertices = network.starts[landings.bodies] + landings.vertices
            sparks = cues.sparks.joined(Sparks(vertices, landings.frames, BY_PIECE - landings.sources))
            cues = dataclasses.replace(cues, sparks=sparks)
        cues, dry = notes.with_ends(network, notes.gated(network, cues), self.time_scale)
        dry, first_wet = dry or self._run(cues), float(self.wet.min())
        doused = run(network, dataclasses.replace(cues, wet=self.wet), self.time_scale) if first_wet < np.inf else None
        for index, (body, span) in enumerate(zip(network.setup.bodies, network.spans, strict=True)):
            burn = _own(network, dry, index)
            notes.finish(network, index, burn, cues.stops[index], network.setup.fps / self.time_scale)
            if doused:
                shifts = np.subtract(burn.arrival, dry.arrival[span], np.zeros(len(burn.end)), where=burn.lit)
                burn = _doused(burn, _own(network, doused, index), self.wet[span], first_wet, shifts)
            burn.life = network.mesh.fuel[span] * (network.setup.fps / self.time_scale)
            if dry is not self.undirected:
                burn.undirected = _own(network, self.undirected, index)
                if body.settings.catch_mode == "already":
                    notes.finish(network, index, burn.undirected, np.inf, network.setup.fps / self.time_scale)
            burns.append(burn)
        return Solution(burns, network.tracks, self.time_scale)


def _effective(landings: Landings, solution: Solution) -> Landings:
    """Those that come no later than the fire does."""
    places = zip(landings.bodies, landings.vertices, strict=True)
    arrivals = np.array([solution.burns[body].arrival[vertex] for body, vertex in places])
    return Landings(*(column[landings.frames <= arrivals + 1e-6] for column in landings))


def solve(
    setup: Setup,
    report: Report = lambda fraction, activity: None,
    scatter: Callable[[Solution], Landings] | None = None,
    recall: Recall | None = None,
) -> Solution:
    """Each burn is in frames, on the welded vertices of its track's surface.

    `scatter` tells where the pieces of a solution set fire. Its last call is with the solution that is returned.
    """
    recall = recall or Recall()
    recall.begin()
    solver = _Solver(setup, report, recall)
    recall.end()
    solution, used = solver.solution(), Landings(*np.empty((4, 0), int))
    for rounds_left in range(_SCATTER_ROUNDS, -1, -1) if scatter else ():
        assert scatter
        landings = _effective(Landings(*scatter(solution)), solution)
        if not rounds_left or all(map(np.array_equal, landings, used)):
            break
        solution, used = solver.solution(landings), landings
    return solution
