"""Solves a scene's burn: at once for a script, and in slices of a timer after an edit."""

import time
from collections.abc import Collection

import bpy

from ...errors import Cancelled, FireError, InputError, explain
from ...scene.access import present, scene_of, view_layer_of
from ...scene.burning.burnable import burnable_objects, fire_modifier
from ...scene.burning.igniters import aim
from ...scene.burning.pacing import Slice, Steps, finish
from ...scene.burning.properties import assign, scene_fire
from ...scene.burning.solving import Outcome, parts_digest, solve_steps
from ...scene.burning.store import STORING
from ...scene.burning.upkeep import keep_up
from ...scene.burning.wrapping import refresh_states
from .. import upkeep
from ..own_changes import own_changes, solving
from ..panels import redraw_sidebars
from .participants import participants_of, refresh_looks, refresh_materials
from .state import Run, all_states, state_of

_SETTLE_SECONDS, _POLL_SECONDS, _BREATH_SECONDS = 0.3, 0.05, 0.005
_UNSOLVED = "unsolved"


def _aim_igniters(scene: bpy.types.Scene) -> bool:
    state = state_of(scene)
    objects = {obj.session_uid: obj for obj in scene.objects} if state.new_targets else {}
    pairs = [
        (objects[one], objects[other]) for one, other in state.new_targets.items() if {one, other} <= objects.keys()
    ]
    state.new_targets = {}
    for igniter, target in pairs:
        aim(igniter, target)
    return bool(pairs)


def prepare(scene: bpy.types.Scene, only: Collection[bpy.types.Object] | None = None, restores: bool = False) -> bool:
    """Make whatever a solve will fill, inside an undo step. Tells whether anything changed."""
    with own_changes():
        state = state_of(scene)
        edited = [obj for obj in scene.objects if obj.session_uid in state.edited] if state.edited else []
        changed = keep_up(None if only is None else {*only, *edited}, restores) | refresh_materials()
        changed |= _aim_igniters(scene)
        refresh_looks(scene, [*edited, *(only or ())])
        state.edited.clear()
        state.is_rearranged &= only is not None
    return changed


def catch_up(scene: bpy.types.Scene) -> bool:
    """The task that `upkeep` runs after an edit."""
    state = state_of(scene)
    is_changed = not scene.library and prepare(scene, None if state.is_rearranged else ())
    if is_changed and scene_fire(scene).burn_digest:
        changed(scene, needs_upkeep=False)
    return is_changed


def _steps(scene: bpy.types.Scene, time_slice: Slice, skips_if_same: bool) -> Steps[Outcome | None]:
    state, fire = state_of(scene), scene_fire(scene)
    outcome = yield from solve_steps((yield from participants_of(scene)), state.readings, time_slice, skips_if_same)
    if outcome:
        state.new_targets = {one.session_uid: other.session_uid for one, other in outcome.new_targets.items()}
    assign(fire, is_out_of_date=bool(outcome and not outcome.is_whole), is_solve_wanted=False)
    return outcome


def _steps_after_edit(scene: bpy.types.Scene, time_slice: Slice) -> Steps[None]:
    """A solve makes no undo step, so an undo can leave a part of one. That is mended even if nothing is automatic."""
    fire = scene_fire(scene)
    if not (fire.auto_solve or fire.is_solve_wanted):
        is_solved = bool(fire.parts_digest) and state_of(scene).follows_undo
        if not is_solved or fire.parts_digest == (yield from parts_digest(burnable_objects(scene))):
            return
    yield from _steps(scene, time_slice, skips_if_same=True)


def running(scene: bpy.types.Scene | None = None) -> Run | None:
    return state_of(scene or scene_of(bpy.context)).run


def cancel(scene: bpy.types.Scene) -> None:
    """One that is already storing its result goes on, or it would leave parts of two."""
    state = state_of(scene)
    if not (state.run and state.run.progress()[1] == STORING):
        state.cancel()
        assign(scene_fire(scene), is_solve_wanted=False)


def wake() -> None:
    if not (bpy.app.background or bpy.app.timers.is_registered(tick)):
        bpy.app.timers.register(tick, first_interval=_POLL_SECONDS, persistent=True)


def _begin(scene: bpy.types.Scene) -> None:
    """Blender does not report what a script edits just before a frame change, so only contents are trusted."""
    if scene.library:
        raise InputError(f"The scene '{scene.name}' is linked from a library, so its burn cannot be changed.")
    for layer in scene.view_layers:
        if layer != bpy.context.view_layer:
            layer.update()  # Its list of objects lags behind a script.
    prepare(scene, restores=True)
    state = state_of(scene)
    state.cancel()
    state.follows_undo = False
    state.readings.distrust()


def solve_now(scene: bpy.types.Scene) -> Outcome:
    _begin(scene)
    with solving():
        outcome = present(finish(_steps(scene, Slice(), skips_if_same=False)))
    with own_changes():
        _aim_igniters(scene)
    return outcome


def solve_in_background(scene: bpy.types.Scene) -> None:
    _begin(scene)
    with own_changes():
        fire = scene_fire(scene)
        # The operator's undo step holds no result yet. This has it solved again if an undo comes back to that step.
        assign(fire, is_solve_wanted=True, burn_digest=fire.burn_digest or _UNSOLVED)
    time_slice = Slice()
    state_of(scene).run = Run(_steps(scene, time_slice, skips_if_same=False), time_slice)
    wake()


def changed(scene: bpy.types.Scene, needs_upkeep: bool = True) -> None:
    """The scene's burn may no longer be right."""
    if scene.library:
        return
    state = state_of(scene)
    state.cancel()
    state.due, state.follows_undo = time.monotonic() + _SETTLE_SECONDS, upkeep.is_undoing()
    state.new_targets = {}
    assign(scene_fire(scene), is_out_of_date=True)
    if needs_upkeep:
        upkeep.request(catch_up)
    wake()


def watch(scene: bpy.types.Scene) -> None:
    """A scene is watched once it has a digest, so that files with no fire cost nothing."""
    assign(scene_fire(scene), burn_digest=scene_fire(scene).burn_digest or _UNSOLVED)
    changed(scene, needs_upkeep=False)


def _must_wait(context: bpy.types.Context) -> bool:
    is_editing = context.mode in ("EDIT_MESH", "SCULPT") and any(
        obj.mode != "OBJECT" and fire_modifier(obj) for obj in view_layer_of(context).objects
    )
    return is_editing or upkeep.is_dragging(context) or upkeep.is_rendering()


def will_solve(context: bpy.types.Context) -> bool:
    """Whether a solve is about to start by itself."""
    scene = scene_of(context)
    return bool(scene_fire(scene).auto_solve and state_of(scene).due) and not context.mode.startswith(
        ("EDIT", "SCULPT")
    )


def _work(scene: bpy.types.Scene) -> None:
    state = state_of(scene)
    if state.has_edited_states:
        with own_changes():
            state.has_edited_states, needs_upkeep = False, refresh_states()
        if needs_upkeep and not state.follows_undo:
            upkeep.request(catch_up)
    elif state.due:
        upkeep.tick()
        time_slice = Slice()
        state.due, state.run = None, Run(_steps_after_edit(scene, time_slice), time_slice)
    elif run := state.run:
        has_ended = True  # so that a failure of any kind ends it
        try:
            has_ended = run.advance()
        finally:
            state.run = None if has_ended else state.run
        if has_ended and state.new_targets and not state.follows_undo:
            upkeep.request(catch_up)


def tick() -> float | None:
    context = bpy.context
    scene = scene_of(context)
    state = state_of(scene)
    for other in all_states():
        if other.run and other is not state:  # It goes on when its scene is shown again.
            other.cancel()
            other.due = time.monotonic()
    if not (state.run or state.due or state.has_edited_states):
        return None
    if _must_wait(context):
        return 2 * _POLL_SECONDS
    view_layer_of(context).update()  # An edit that Blender has yet to report ends the run now.
    if state.due and time.monotonic() < state.due:
        return _POLL_SECONDS
    try:
        _work(scene)
    except Cancelled:
        pass
    except (FireError, OSError, MemoryError) as error:
        assign(scene_fire(scene), burn_problem=str(explain(error)), is_solve_wanted=False)
    redraw_sidebars()
    return _POLL_SECONDS if state.run and state.run.is_waiting() else _BREATH_SECONDS
