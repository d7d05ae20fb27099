"""A whole solve, from the scene and back to it. It reads, and then only overwrites what the objects own."""

import collections
import dataclasses
from collections.abc import Iterable, Sequence
from typing import cast

import bpy
import numpy as np

from ...errors import InputError
from ...settings.materials import NEVER
from ...worker.results import SolvedBody, SolvedBurn
from .. import compat
from ..access import present
from ..cards import TRANSPARENT_BOUNCES, allow_overlap
from ..services import worker
from ..units import metres_per_unit
from . import claims, held_fit, parts, store, templates
from .burnable import Burnable, is_editable
from .digests import digest_of
from .effects import refresh_look
from .igniters import is_aimed, keep_aim
from .meshes import Mesh
from .missed_notes import why_note_is_missed
from .pacing import Slice, Steps, at_progress
from .properties import assign, object_fire, scene_fire
from .readings import Readings
from .snapshot import Participants, Snapshot, take_snapshot
from .store_effects import quiet_bodies, store_flames, store_lamps
from .store_fall import store_fall

_MOST_WARNINGS = 4


@dataclasses.dataclass
class Outcome:
    skipped: dict[bpy.types.Object, str]
    warnings: list[str]
    raised: list[str] = dataclasses.field(default_factory=list)  # render settings, in words
    # The igniters that have been moved to another object. Aiming one sets a pointer, which is left to the caller.
    new_targets: dict[bpy.types.Object, bpy.types.Object] = dataclasses.field(default_factory=dict)
    is_whole: bool = True  # or some object had no parts to hold its burn


def parts_digest(objects: Iterable[bpy.types.Object]) -> Steps[str]:
    """Of what the objects' parts and templates hold."""
    held, cards = [], set()
    for obj in filter(is_editable, objects):
        held.append(parts.written_results(obj))
        cards.add(templates.card_of(obj))
        yield "Reading the scene", 1.0
    return digest_of(held, sorted(templates.held_keys(card) for card in cards if card))


def _fill_templates(snapshot: Snapshot, result: SolvedBurn, outcome: Outcome) -> Steps[None]:
    seen = set()
    for (item, _), body in zip(snapshot.meshes, result["bodies"], strict=True):
        if len(body["emitters"]["vertex"]) and (card := templates.card_of(item.obj)) and card not in seen:
            seen.add(card)
            try:
                yield from templates.fill_card(card, item.obj)
            except InputError as error:
                outcome.warnings.append(f"'{item.obj.name}' burns without flames. {error}")
        yield "Reading flame templates", 1.0


def _report(
    obj: bpy.types.Object,
    scene_id: str,
    problem: str = "",
    vertices: int = 0,
    body: SolvedBody | None = None,
    lit_by: str = "",
) -> None:
    first, last, reached = (body["first_frame"], body["last_frame"], body["reached"]) if body else (NEVER, NEVER, 0)
    first, last, reached = np.array([first, last, reached], np.float32).tolist()  # as Blender will hold them
    assign(
        object_fire(obj), problem=problem, vertices=vertices, first_frame=first, last_frame=last, reached=reached,
        lit_by=lit_by, burn_scene=scene_id,
    )  # fmt: skip


def _by_mesh(items: Sequence[Burnable]) -> Iterable[list[int]]:
    """The indices of those that share a mesh. They are written at once, since writing one has Blender evaluate all."""
    groups = collections.defaultdict(list)
    for number, item in enumerate(items):
        groups[item.obj.data].append(number)
    return groups.values()


def _store(
    scene: bpy.types.Scene, snapshot: Snapshot, result: SolvedBurn, outcome: Outcome, is_intact: bool
) -> Steps[None]:
    """If the last solve's parts are intact, those whose burn is the same are left alone."""
    metres, scene_id, bodies = metres_per_unit(scene), claims.burn_id(scene), result["bodies"]
    first, last = NEVER, -NEVER
    for body in bodies:
        frames = body["meshes"][0]["ignition"]
        first, last = min(first, float(frames.min())), float(np.max(frames, where=frames < NEVER, initial=last))
        yield store.STORING, 0.0
    lighters = {"igniter": [tool.obj for tool in snapshot.igniters], "body": [item.obj for item, _ in snapshot.meshes]}
    lamps = collections.defaultdict(list)
    for lamp in result["lamps"]:
        lamps[lamp["body"]].append(lamp)
    span, frames, done = (first, max(first, last) + 0.01), present(snapshot.request).frames, 0
    quiet = quiet_bodies(bodies)
    for group in _by_mesh([item for item, _ in snapshot.meshes]):
        tables, digests = collections.defaultdict(list), {}
        for number in group:
            item, mesh = snapshot.meshes[number]
            digests[number] = digest_of(
                snapshot.body_digests[number], bodies[number], span, bool(quiet[number]), metres, frames
            )
            if is_intact and object_fire(item.obj).result == digests[number]:
                continue
            for source, found in zip((mesh, mesh.for_render), bodies[number]["meshes"], strict=False):
                steps = store.burn_columns(present(source), found, metres, span)
                tables[number].append((yield from at_progress(steps, done / len(bodies))))
        for number in group:
            (item, mesh), body = snapshot.meshes[number], bodies[number]
            if _has_parts(item, outcome):
                path, fields = snapshot.paths[item.obj], present(snapshot.request).bodies[number]
                if number in tables:
                    store.store_burn(item, mesh, tables[number], body, metres, digests[number])
                    outcome.is_whole &= store_fall(item.obj, body.get("fall"), mesh.matrix, metres)
                    store_flames(item.obj, mesh, body, path, frames, metres, fields, bool(quiet[number]))
                store_lamps(item.obj, lamps[number], path, frames, metres, lighters["body"])
                refresh_look(scene, item)
                lit_by = lighters[cause["kind"]][cause["index"]].name if (cause := body["cause"]) else ""
                _report(item.obj, scene_id, "", len(mesh.positions), body, lit_by)
                outcome.warnings += filter(None, [why_note_is_missed(item, body)])
        done += len(group)
        yield store.STORING, done / len(bodies)
    for tool, number in zip(snapshot.igniters, result["igniter_bodies"], strict=True):
        if number >= 0 and is_editable(tool.obj):
            if object_fire(tool.obj).target == lighters["body"][number]:
                keep_aim(tool.obj)
            elif not is_aimed(tool.obj):
                outcome.new_targets[tool.obj] = lighters["body"][number]


def _has_parts(item: Burnable, outcome: Outcome) -> bool:
    """A duplicate has none of its own until they are made, inside an undo step."""
    has_parts = bool(parts.burns_of(item.obj))
    outcome.is_whole &= has_parts
    return has_parts


def _store_unlit(scene: bpy.types.Scene, meshes: list[tuple[Burnable, Mesh]], outcome: Outcome) -> Steps[None]:
    scene_id = claims.burn_id(scene)
    for group in _by_mesh([item for item, _ in meshes]):
        for item, mesh in (meshes[number] for number in group):
            if _has_parts(item, outcome):
                store.clear_burn(item.obj)
                store.refine(item, mesh)
                refresh_look(scene, item)
                _report(item.obj, scene_id, vertices=len(mesh.positions))
        yield store.STORING, group[0] / len(meshes)


def _suit_scene(scene: bpy.types.Scene, snapshot: Snapshot, result: SolvedBurn, outcome: Outcome) -> None:
    fire = scene_fire(scene)
    if not any(body["first_frame"] < NEVER for body in result["bodies"]):
        return
    if fire.fit_to_range:
        compat.set_quietly(cast(bpy.types.PropertyGroup, fire), "time_scale", float(result["time_scale"]))
        held_fit.record(scene, present(snapshot.fit_basis))
    # Only once, so that a lower value that the user sets afterwards stays.
    if assign(fire, has_allowed_overlap=True) and allow_overlap(scene):
        outcome.raised.append(f"Raised Cycles' transparent bounces to {TRANSPARENT_BOUNCES}, so flames can overlap.")
        fire.burn_notice = " ".join(outcome.raised)


def _in_brief(warnings: list[str]) -> str:
    more = len(warnings) - _MOST_WARNINGS
    return " ".join(warnings[:_MOST_WARNINGS]) + (f" And {more} more." if more > 0 else "")


def solve_steps(
    participants: Participants, readings: Readings, time_slice: Slice, skips_if_same: bool
) -> Steps[Outcome | None]:
    """Returns None if it is told to skip a scene that already holds this very burn."""
    scene, objects = participants.scene, [item.obj for item in participants.burnables]
    fire = scene_fire(scene)
    snapshot = yield from take_snapshot(participants, readings, time_slice)
    is_intact = bool(fire.parts_digest) and fire.parts_digest == (yield from parts_digest(objects))
    if skips_if_same and is_intact and snapshot.digest == fire.burn_digest:
        return None
    outcome = Outcome(snapshot.skipped, list(snapshot.warnings))
    if snapshot.request:
        job = worker().submit(snapshot.request)
        yield "", job
        result = job.wait()
        yield from _fill_templates(snapshot, result, outcome)
        yield from _store(scene, snapshot, result, outcome, is_intact)
        _suit_scene(scene, snapshot, result, outcome)
    else:
        yield from _store_unlit(scene, snapshot.meshes, outcome)
    for obj, problem in snapshot.skipped.items():
        store.clear_burn(obj)
        _report(obj, claims.burn_id(scene), problem)
        yield store.STORING, 1.0
    held = yield from parts_digest(objects)
    assign(
        fire, burn_digest=snapshot.digest, parts_digest=held if outcome.is_whole else "",
        burn_problem=_in_brief(outcome.warnings),
    )  # fmt: skip
    return outcome
