"""Solving a scene's burn."""

import functools
import json
from typing import NamedTuple

import numpy as np

from ...core.falling.assembly import Obstacle
from ...core.falling.solve import Falling
from ...core.falling.tracks import FallenTrack
from ...core.spread import solve as spread
from ...core.spread.attributes import attributes_of, further_columns, rise_and_cooling
from ...core.spread.deformation import offsets_of
from ...core.spread.emitters import (
    Emitters,
    capped,
    doused_at,
    peak_count,
    planned_and_lit,
    share_in_budget,
    thinned,
    typical_height,
)
from ...core.spread.lamps import lamps_of
from ...core.spread.model import Body, Burn, Extinguisher, Igniter, Setup
from ...core.spread.motion import Track
from ...core.spread.nearest import nearest_among
from ...core.spread.recall import MOST_RECALLED_VERTICES, Recall, fingerprint
from ...core.spread.surface import Surface
from ...core.spread.tools import nearest_vertex
from ...settings.materials import NEVER, BurnSettings, MaterialSettings, ObjectSettings
from ...settings.schema import Settings, updated
from ..progress import Report
from ..requests import BodyFields, SolveBurn
from ..results import SolvedBody, SolvedBurn, SolvedLamp
from .fall import add_fall

_SPREAD_SHARE = 0.7
_SURFACES, _LOOKS = Recall(), Recall()
_MATERIAL, _OBJECT = MaterialSettings(), ObjectSettings()


@functools.lru_cache(maxsize=256)
def _checked(default: Settings, values: str, origin: str) -> Settings:
    """The objects of a set share a few materials."""
    return updated(default, json.loads(values), origin)


def _body(fields: BodyFields) -> Body:
    return Body(
        fields["positions"],
        fields["triangles"],
        _checked(_MATERIAL, json.dumps(fields["material"]), "The material"),
        _checked(_OBJECT, json.dumps(fields["settings"]), "The object"),
        fields.get("fuel"),
        fields["wind"],
        fields.get("poses"),
        fields.get("shapes"),
        fields.get("shape_frames"),
        fields.get("lamps", 1),
        fields.get("shares_light", True),
        fields.get("winds"),
        scatter=fields.get("scatter"),
    )


def _for_render_mesh(table: np.ndarray, surface: Surface, positions: np.ndarray) -> np.ndarray:
    """The table at the vertices of another tessellation of the same surface."""
    surface.tree.reshape(surface.positions)
    _, corners, weights = surface.tree.nearest(positions)
    nearest = corners[np.arange(len(corners)), weights.argmax(axis=1)]
    resampled = np.empty((len(table), len(positions)), np.float32)
    for values, into in zip(table, resampled, strict=True):
        around = values[corners]
        into[:] = np.where((around < NEVER).all(axis=1), (around * weights).sum(axis=1), values[nearest])
    return resampled


def _offsets(body: Body, surface: Surface, burn: Burn) -> np.ndarray:
    """What stays unburnt holds the char beside it. If an extinguisher saved it, only the char that comes later."""
    if surface.is_meadow:  # Its ground lies still, and the nodes shrivel its blades.
        return np.zeros_like(surface.positions)
    burns = burn.planned.lit
    offsets = offsets_of(body, surface, burns, burn.planned.arrival)
    if not burn.dousing or burn.life is None:
        return offsets
    lateness = np.clip((np.minimum(burn.arrival, NEVER) - burn.dousing.first_frame) / (0.3 * burn.life + 1e-9), 0, 1)
    if not lateness[burn.lit].any():
        return offsets
    return np.asarray(
        offsets + (offsets_of(body, surface, burns & burn.lit, burn.planned.arrival) - offsets) * lateness[:, None]
    )


class _Look(NamedTuple):
    """What follows from one body's own burn."""

    planned: Emitters
    emitters: Emitters
    names: list[str]  # of the table's rows, but for the last three: the offset
    table: np.ndarray


def _look(track: Track, burn: Burn, frames_per_second: float, recall: Recall) -> _Look:
    body, surface = track.body, track.surface

    def find() -> _Look:
        attributes = attributes_of(body, surface, burn, frames_per_second)
        columns = attributes._asdict() | further_columns(burn, attributes)
        table = np.vstack([*columns.values(), _offsets(body, surface, burn).T], dtype=np.float32)
        return _Look(*planned_and_lit(body, surface, burn), list(columns), table)

    key = surface, body.material, body.settings, fingerprint(body.fuel), burn.content, frames_per_second
    return recall.get(key, find)


def _result(track: Track, burn: Burn, look: _Look, render_positions: np.ndarray | None) -> SolvedBody:
    body, surface, reached = track.body, track.surface, burn.lit
    planned, emitters, columns, table = look
    planned = planned if len(planned.born.vertex) else emitters
    emitters = emitters if len(emitters.born.vertex) else emitters.born
    vertices = np.arange(len(body.positions))[surface.kept][emitters.vertex]
    meshes, render_vertices = [table[:, surface.welded]], vertices
    if render_positions is not None:
        meshes.append(_for_render_mesh(table, surface, render_positions))
        render_vertices = nearest_among(render_positions, body.positions[vertices])
    rise, cooling = rise_and_cooling(burn.planned, body.material.combustible)
    result: SolvedBody = {
        "meshes": [{**dict(zip(columns, mesh, strict=False)), "offset": mesh[-3:].T} for mesh in meshes],
        "emitters": emitters._asdict()
        | {"vertex": vertices, "render_vertex": render_vertices, "normal": surface.normals[emitters.vertex]}
        | {"doused": doused_at(emitters, burn)},
        "size": surface.size,
        "height": typical_height(planned, body, surface),
        "is_solid": surface.is_solid,
        "crowd": peak_count([planned]),
        "lean": spread.wind_lift(body.wind if body.winds is None else body.winds[0, 1:]),
        "rise": rise,
        "cooling": cooling,
        "first_frame": min(burn.arrival.min(), NEVER),
        "last_frame": burn.end[reached].max() if reached.any() else NEVER,
        "reached": surface.vertex_areas[reached].sum() / (surface.area or 1),
        "cause": {"kind": cause[0], "index": cause[1]} if (cause := burn.causes[0]) else None,
    }
    if body.winds is not None:
        result["winds"] = np.column_stack([body.winds[:, 0], spread.wind_lift(body.winds[:, 1:])])
    return result


def solve(report: Report, request: SolveBurn) -> SolvedBurn:
    render_positions = [body.get("render_positions") for body in request.bodies]
    setup = Setup(
        [_body(body) for body in request.bodies],
        [Igniter(**fields) for fields in request.igniters],
        [Extinguisher(**fields) for fields in request.extinguishers],
        updated(BurnSettings(), request.settings, "The scene"),
        request.frame_start,
        request.frame_end,
        request.fps,
        request.frames,
        request.fitted_scale,
    )
    loose = [index for index, body in enumerate(setup.bodies) if body.settings.falling and body.scatter is None]
    obstacles = [Obstacle(**fields) for fields in request.obstacles]
    falling = Falling(setup, loose, obstacles, _offsets, lambda done: report(_SPREAD_SHARE * done, "Dropping pieces"))
    surfaces, recall = _SURFACES, _LOOKS
    if sum(len(body.positions) for body in setup.bodies) > MOST_RECALLED_VERTICES:
        surfaces.clear()
        recall.clear()
        surfaces, recall = Recall(), Recall()
    burns, tracks, time_scale = spread.solve(
        setup, lambda done, activity: report(_SPREAD_SHARE * done, activity), falling.scatter if loose else None,
        surfaces,
    )  # fmt: skip
    tracks = [FallenTrack(track, falling.falls[n]) if n in falling.falls else track for n, track in enumerate(tracks)]
    looks: list[_Look] = []
    recall.begin()
    for track, burn in zip(tracks, burns, strict=True):
        report(_SPREAD_SHARE + (1 - _SPREAD_SHARE) * len(looks) / len(tracks), "Shaping char and flames")
        looks.append(_look(track, burn, setup.fps / time_scale, recall))
    recall.end()
    flaming = [index for index, body in enumerate(setup.bodies) if body.material.combustible]
    plans, flames = [looks[index].planned for index in flaming], [looks[index].emitters for index in flaming]
    doused = [doused_at(looks[index].emitters, burns[index]) for index in flaming]
    frame_range = setup.frame_start, setup.frame_end
    lamps = lamps_of([tracks[index] for index in flaming], flames, setup.fps, frame_range, plans, doused)
    share = share_in_budget(plans, budget := setup.settings.flame_budget)
    for index, plan, kept in zip(flaming, thinned(plans, share), capped(thinned(flames, share), budget), strict=True):
        looks[index] = looks[index]._replace(planned=plan, emitters=kept)
    results = [_result(*parts) for parts in zip(tracks, burns, looks, render_positions, strict=True)]
    for index, fall in falling.falls.items():
        add_fall(results[index], fall, tracks[index].surface, render_positions[index])
    return {
        "bodies": results,
        "lamps": [
            SolvedLamp(
                body=flaming[owner],
                frames=lamp.frames,
                places=lamp.places,
                watts=lamp.watts,
                radius=lamp.radius,
                lifts=lamp.lifts,
                flicker=lamp.flicker,
                guests=[flaming[guest] for guest in lamp.guests],
                shares=list(lamp.guests.values()),
            )
            for owner, lamp in lamps
        ],
        "igniter_bodies": [
            nearest_vertex(igniter, tracks)[0] if len(igniter.places) == 1 else -1 for igniter in setup.igniters
        ],
        "time_scale": time_scale,
    }
