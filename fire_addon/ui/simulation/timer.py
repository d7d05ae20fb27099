"""Advances each scene's work, shows frames as they come, and looks for what has made a simulation out of date."""

import time

import bpy

from ...errors import Cancelled, FireError, explain
from ...scene.access import present, scene_of, view_layer_of
from ...scene.burning.pacing import Slice, Steps
from ...scene.simulation.changes import changes_since
from ...scene.simulation.properties import is_simulated
from .. import upkeep
from ..burning.state import Run
from ..panels import redraw_sidebars
from . import showing, working
from .state import SceneState, Work, all_states, forget_state, state_of

_BREATH_SECONDS, _POLL_SECONDS, _IDLE_SECONDS, _SETTLE_SECONDS = 0.005, 0.1, 1.0, 0.3


def wake() -> None:
    if not bpy.app.background:
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)  # It may be in a long sleep.
        bpy.app.timers.register(tick, first_interval=_POLL_SECONDS, persistent=True)


def watch(scene: bpy.types.Scene) -> None:
    """Drawing the panel calls this, so a closed panel costs no search for changes."""
    state_of(scene).is_watched = True
    if is_simulated(scene) and not (bpy.app.background or bpy.app.timers.is_registered(tick)):
        wake()


def note_edit(state: SceneState, stops_reading: bool = True) -> None:
    """Whatever holds Blender data starts again."""
    state.check, state.check_due = None, time.monotonic() + _SETTLE_SECONDS
    if stops_reading and state.work and not state.work.job:
        state.work.stop_reading()
        state.work.due = state.check_due


def _find_changes(scene: bpy.types.Scene, state: SceneState) -> Steps[None]:
    state.changes = yield from changes_since(scene, present(state.contents.newest).record, state.meshes)


def _check(scene: bpy.types.Scene, state: SceneState) -> None:
    if run := state.check:
        state.check = None  # so that a failure ends it
        if not run.advance():
            state.check = run
        else:
            state.is_watched = False
            redraw_sidebars()
    elif state.wants_check and time.monotonic() >= present(state.check_due) and not working.is_solving(scene):
        time_slice = Slice()
        state.check, state.check_due = Run(_find_changes(scene, state), time_slice), None


def _ask(context: bpy.types.Context) -> bool:
    """Open the dialog, unless the user is in the middle of something."""
    windows = [window for window in present(context.window_manager).windows if window.scene == context.scene]
    if bpy.app.background or not windows or any(window.modal_operators for window in windows):
        return False
    with context.temp_override(window=windows[0]):
        bpy.ops.fire.start_simulation("INVOKE_DEFAULT", True)  # type: ignore[attr-defined]
    return True


def _redraw(state: SceneState, work: Work) -> None:
    """Only for news, since drawing would take processor time from the job."""
    news = str(work.job.progress) if work.job else time.monotonic() // _POLL_SECONDS
    if (seen := (news, state.contents.stamp, state.work is work, work.is_ready)) != work.seen:
        work.seen = seen
        redraw_sidebars()


def _turn(context: bpy.types.Context, scene: bpy.types.Scene, state: SceneState) -> None:
    may_read = scene == context.scene and not context.mode.startswith(("EDIT", "SCULPT"))
    if work := state.work:
        working.advance(scene, work, may_read)
        if work.is_ready and may_read and not work.has_asked:
            work.has_asked = _ask(context)
        _redraw(state, work)
    elif may_read:
        if not state.check and showing.has_new_files(scene):
            showing.refresh(scene)
            redraw_sidebars()
        _check(scene, state)


def _pause(state: SceneState) -> float:
    if (run := state.check or (state.work and state.work.reading)) and not run.is_waiting():
        return _BREATH_SECONDS
    return _POLL_SECONDS if state.work or state.wants_check else _IDLE_SECONDS


def tick() -> float | None:
    context = bpy.context
    if upkeep.is_dragging(context) or upkeep.is_rendering():
        return 2 * _POLL_SECONDS
    view_layer_of(context).update()  # An edit that Blender has yet to report is noted now.
    scenes, pauses = {scene.session_uid: scene for scene in bpy.data.scenes}, []
    state_of(scene_of(context))
    for uid, state in all_states().items():
        if not (scene := scenes.get(uid)):
            forget_state(uid)
        elif state.work or is_simulated(scene):
            if scene != context.scene:  # Blender reports no edits to it.
                note_edit(state)
            try:
                _turn(context, scene, state)
            except (FireError, OSError, MemoryError) as error:
                state.stop()
                state.failure = "" if isinstance(error, Cancelled) else str(explain(error))
                redraw_sidebars()
            except BaseException:
                state.stop()  # or a reading that broke off would pass for finished
                redraw_sidebars()  # The panel then starts the timer again.
                raise
            pauses.append(_pause(state))
    return min(pauses, default=None)
