"""A whole solve, from the scene and back to it, in steps that a script runs at once and a timer one by one."""

import dataclasses
from collections.abc import Generator
from typing import Any

import numpy as np

from ...errors import InputError
from ...settings.materials import NEVER
from ...worker.client import Job
from ...worker.results import SolvedBurn
from ..cards import TRANSPARENT_BOUNCES, allow_overlap
from ..services import worker
from . import effects, store
from .burnable import discard_unused_data, solved_data
from .effect_materials import discard_unused_materials, effect_materials
from .snapshot import Cast, Snapshot, metres_per_unit, take_snapshot
from .templates import discard_unused_cards, flame_card

# What a step is doing, and how far it is or the job that it waits for.
Step = tuple[str, float | Job[object]]


@dataclasses.dataclass(frozen=True)
class Fate:
    """What became of one object."""

    problem: str = ""
    vertices: int = 0
    first_frame: float = NEVER
    last_frame: float = NEVER
    reached: float = 0.0  # the share of its area
    lit_by: str = ""


@dataclasses.dataclass
class Outcome:
    digest: str
    fates: dict[Any, Fate] = dataclasses.field(default_factory=dict)
    time_scale: float = 0.0  # 0 where nothing burns
    raised: list[str] = dataclasses.field(default_factory=list)  # render settings, in words
    warnings: list[str] = dataclasses.field(default_factory=list)


def _named(activity: str, steps: Generator[Any, None, Any]) -> Generator[Step, None, Any]:
    try:
        while True:
            yield activity, next(steps)
    except StopIteration as end:
        return end.value


def tidy(scene: Any) -> None:
    effects.discard_empty_collection(scene)
    effects.discard_orphans()
    discard_unused_data()
    discard_unused_cards()
    discard_unused_materials()


def _store(cast: Cast, snapshot: Snapshot, result: SolvedBurn, cards: list[Any], outcome: Outcome) -> None:
    scene, metres, bodies = cast.scene, metres_per_unit(cast.scene), result["bodies"]
    ignitions = [body["meshes"][0]["ignition"] for body in bodies]
    last = max(np.max(frames, where=frames < NEVER, initial=-NEVER) for frames in ignitions)
    span = min(frames.min() for frames in ignitions), last + 1e-3
    lighters = {"igniter": [tool.obj for tool in cast.igniters], "body": [item.obj for item, _ in snapshot.meshes]}
    materials = effect_materials()
    for (item, mesh), body, card in zip(snapshot.meshes, bodies, cards, strict=True):
        store.store_burn(item, mesh, body, metres, span)
        effects.add_effects(scene, item, mesh, body, metres, {"Flame": card, **materials})
        lit_by = lighters[cause["kind"]][cause["index"]].name if (cause := body["cause"]) else ""
        outcome.fates[item.obj] = Fate(
            "", len(mesh.positions), body["first_frame"], body["last_frame"], body["reached"], lit_by
        )
    for lamp in result["lamps"]:
        effects.add_lamp(scene, lamp, metres)
    if any(body["first_frame"] < NEVER for body in bodies):
        outcome.time_scale = result["time_scale"]
        if allow_overlap(scene):
            outcome.raised.append(
                f"Raised Cycles' transparent bounces to {TRANSPARENT_BOUNCES}, so flames can overlap."
            )


def solve_steps(cast: Cast, known_digest: str = "") -> Generator[Step, None, Outcome | None]:
    """Returns None if the scene still has `known_digest`. Until the last step, the earlier solve stays as it is."""
    snapshot = yield from _named("Following motion", take_snapshot(cast))
    outcome = Outcome(snapshot.digest(), {obj: Fate(reason) for obj, reason in snapshot.skipped.items()})
    if outcome.digest == known_digest and all(
        solved_data(item.obj) or not cast.igniters for item, _ in snapshot.meshes
    ):
        return None
    result, cards = None, []
    if snapshot.request and cast.igniters:
        job = worker().submit(snapshot.request)
        yield "", job
        result = job.wait()
        known: dict[tuple[bool, str, str], Any] = {}
        for (item, _), body in zip(snapshot.meshes, result["bodies"], strict=True):
            key = item.material.combustible, item.flame_bake, item.material.flame_template
            if key not in known and len(body["emitters"]["vertex"]):
                try:
                    known[key] = yield from _named("Baking a flame template (first use only)", flame_card(item))
                except InputError as error:
                    known[key] = None
                    outcome.warnings.append(f"'{item.obj.name}' burns without flames. {error}")
            cards.append(known.get(key))
    effects.clear_effects(cast.scene)
    for item in cast.burnables:
        if not item.obj.library:
            store.forget_burn(item.obj)
    if result:
        _store(cast, snapshot, result, cards, outcome)
    else:
        for item, mesh in snapshot.meshes:
            store.refine(item, mesh)
            outcome.fates[item.obj] = Fate(vertices=len(mesh.positions))
    tidy(cast.scene)
    return outcome
