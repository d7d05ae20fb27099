"""Solving a scene's burn."""

import numpy as np

from ...core.spread import solve as spread
from ...core.spread.attributes import BurnAttributes, attributes_of, rise_and_cooling
from ...core.spread.deformation import offsets_of
from ...core.spread.emitters import Emitters, emitters_of, peak_count, typical_height, within_budget
from ...core.spread.lamps import lamps_of
from ...core.spread.model import Body, Burn, Extinguisher, Igniter, Setup
from ...core.spread.motion import Track
from ...core.spread.nearest import nearest_among
from ...core.spread.surface import Surface
from ...core.spread.tools import nearest_vertex
from ...settings.materials import NEVER, BurnSettings, MaterialSettings, ObjectSettings
from ...settings.schema import updated
from ..progress import Report
from ..requests import BodyFields, SolveBurn
from ..results import SolvedBody, SolvedBurn, SolvedLamp

_SPREAD_SHARE = 0.7


def _body(fields: BodyFields) -> Body:
    return Body(
        fields["positions"],
        fields["triangles"],
        updated(MaterialSettings(), fields["material"], "The material"),
        updated(ObjectSettings(), fields["settings"], "The object"),
        fields.get("fuel"),
        fields["wind"],
        fields.get("poses"),
        fields.get("shapes"),
        fields.get("shape_frames"),
        fields.get("lamps", 1),
        fields.get("shares_light", True),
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


def _result(
    track: Track, burn: Burn, emitters: Emitters, render_positions: np.ndarray | None, frames_per_second: float
) -> SolvedBody:
    body, surface = track.body, track.surface
    table = np.vstack(
        [
            *attributes_of(body, surface, burn, frames_per_second),
            offsets_of(body, surface, np.isfinite(burn.arrival)).T,
        ],
        dtype=np.float32,
    )
    vertices = np.arange(len(body.positions))[surface.kept][emitters.vertex]
    meshes, render_vertices = [table[:, surface.welded]], vertices
    if render_positions is not None:
        meshes.append(_for_render_mesh(table, surface, render_positions))
        render_vertices = nearest_among(render_positions, body.positions[vertices])
    reached = np.isfinite(burn.arrival)
    rise, cooling = rise_and_cooling(burn, body.material.combustible)
    return {
        "meshes": [{**dict(zip(BurnAttributes._fields, mesh, strict=False)), "offset": mesh[-3:].T} for mesh in meshes],
        "emitters": emitters._asdict()
        | {"vertex": vertices, "render_vertex": render_vertices, "normal": surface.normals[emitters.vertex]},
        "size": surface.size,
        "height": typical_height(emitters, body, surface),
        "is_solid": surface.is_solid,
        "crowd": peak_count([emitters]),
        "lean": spread.wind_lift(body.wind),
        "rise": rise,
        "cooling": cooling,
        "first_frame": min(burn.arrival.min(), NEVER),
        "last_frame": burn.end[reached].max() if reached.any() else NEVER,
        "reached": surface.vertex_areas[reached].sum() / (surface.area or 1),
        "cause": {"kind": cause[0], "index": cause[1]} if (cause := burn.causes[0]) else None,
    }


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
    )
    burns, tracks, time_scale = spread.solve(setup, lambda done, activity: report(_SPREAD_SHARE * done, activity))
    emitters = [emitters_of(track.body, track.surface, burn) for track, burn in zip(tracks, burns, strict=True)]
    flaming = [index for index, body in enumerate(setup.bodies) if body.material.combustible]
    flames = [emitters[index] for index in flaming]
    lamps = lamps_of([tracks[index] for index in flaming], flames, setup.fps)
    for index, kept in zip(flaming, within_budget(flames, setup.settings.flame_budget), strict=True):
        emitters[index] = kept
    results: list[SolvedBody] = []
    for parts in zip(tracks, burns, emitters, render_positions, strict=True):
        report(_SPREAD_SHARE + (1 - _SPREAD_SHARE) * len(results) / len(tracks), "Shaping char and flames")
        results.append(_result(*parts, setup.fps / time_scale))
    return {
        "bodies": results,
        "lamps": [
            SolvedLamp(
                body=flaming[owner], frames=lamp.frames, places=lamp.places, watts=lamp.watts, radius=lamp.radius
            )
            for owner, lamp in lamps
        ],
        "igniter_bodies": [
            nearest_vertex(igniter, tracks)[0] if len(igniter.places) == 1 else -1 for igniter in setup.igniters
        ],
        "time_scale": time_scale,
    }
