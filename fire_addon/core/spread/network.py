"""A scene's bodies as one mesh, with the links between them: all that no frame number or time scale changes."""

from collections.abc import Callable

import numpy as np

from . import front
from .contacts import find_contacts
from .fuel import fuel_of, has_fuel, slowness_of
from .model import Body, Setup
from .motion import Track
from .recall import Recall, fingerprint
from .scatter import surface_of
from .surface import Surface, list_fans

Report = Callable[[float, str], None]
_EVENTS_PER_REPORT = 300_000


def wind_lift(wind: np.ndarray) -> np.ndarray:
    """Wind of (..., 3) as a share of buoyancy. It levels off, since thin fuels stop speeding up in a gale."""
    strength = np.maximum(np.linalg.norm(wind, axis=-1, keepdims=True), 1e-30)
    return np.asarray(wind * (1.2 * np.tanh(strength / 2.5) / strength), np.float64)


def joined(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _prepared(body: Body, recall: Recall) -> tuple[Surface, np.ndarray, np.ndarray]:
    """Its surface, fuel and slowness."""
    shape = fingerprint(body.positions, body.triangles), body.scatter is not None and object()
    surface = recall.get(shape, lambda: surface_of(body))
    key = surface, body.material, body.settings, fingerprint(body.fuel)
    return surface, *recall.get(key, lambda: (fuel_of(body, surface), slowness_of(body, surface)))


class Network:
    """Vertices are the welded ones, numbered scene-wide. `spans` gives each body's."""

    def __init__(self, setup: Setup, report: Report, recall: Recall) -> None:
        self.setup, self.report = setup, report
        self.tracks, fuels, slownesses = [], [], []
        for index, body in enumerate(setup.bodies):
            report(0.15 * index / len(setup.bodies), "Preparing surfaces")
            surface, fuel, slowness = _prepared(body, recall)
            self.tracks.append(Track(body, surface, setup.frames))
            fuels.append(fuel)
            slownesses.append(slowness)
        surfaces = [track.surface for track in self.tracks]
        counts = [len(surface.positions) for surface in surfaces]
        self.starts = np.r_[0, np.cumsum(counts)].astype(np.int64)
        self.spans = [slice(*self.starts[index : index + 2]) for index in range(len(counts))]
        fans = surfaces[0].fans
        if len(surfaces) > 1:
            numbered = [surface.triangles + int(span.start) for surface, span in zip(surfaces, self.spans, strict=True)]
            fans = list_fans(int(self.starts[-1]), np.concatenate(numbered))
        self.mesh = front.Mesh(
            joined([surface.positions for surface in surfaces]),
            *fans,
            np.repeat(np.arange(len(counts), dtype=np.int32), counts),
            joined(slownesses),
            joined(fuels),
        )
        self.bodies = self._bodies()
        self.spreads = np.repeat([body.material.spreads for body in setup.bodies], counts)
        self.has_fuel = joined([has_fuel(track.body, track.surface) for track in self.tracks])
        links = find_contacts(
            self.tracks, self.starts, recall, lambda done: report(0.15 + 0.35 * done, "Finding contacts")
        )
        order = np.argsort(links[0], kind="stable")
        self.link_sources, self.link_targets, self.link_opens, self.link_closes = (column[order] for column in links)
        self.link_starts = np.zeros(self.starts[-1] + 1, np.int32)
        np.cumsum(np.bincount(self.link_sources, minlength=self.starts[-1]), out=self.link_starts[1:])

    def _bodies(self) -> front.Bodies:
        """In the wind of the first frame, and with no clock hurried."""
        bodies = self.setup.bodies
        materials = [body.material for body in bodies]
        return front.Bodies(
            self.starts,
            self.lift(np.array([body.wind for body in bodies], float)),
            np.array([material.speed_up / material.speed_sideways for material in materials]),
            np.array([material.speed_sideways / material.speed_down for material in materials]),
            np.array([material.warm_up for material in materials]),
            np.array([body.is_sphere for body in bodies]),
            np.full(len(bodies), np.inf),
            np.ones(len(bodies)),
            np.zeros(len(bodies) + 1, np.int64),
            np.empty(0),
            np.empty((0, 3)),
        )

    def lift(self, winds: np.ndarray) -> np.ndarray:
        """Of (count, 3), with buoyancy."""
        return np.asarray(wind_lift(winds) + (0, 0, self.setup.settings.buoyancy**0.5))

    def march(
        self, mesh: front.Mesh, bodies: front.Bodies, links: front.Links, wet: np.ndarray, *starts: np.ndarray
    ) -> front.State:
        vertices, times = starts
        state = front.new_state(wet, len(self.tracks))
        queued = front.light(state, 0, vertices.astype(np.int64), times.astype(np.float64))
        while queued := front.advance(mesh, bodies, links, state, queued, _EVENTS_PER_REPORT):
            self.report(0.5 + 0.5 * np.isfinite(state.times[::64]).mean(), "Spreading fire")
        return state
