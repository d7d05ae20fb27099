"""Carries out an order: at once for a script, and in turns of a timer after a click."""

import contextlib
import time

import bpy

from ...errors import Cancelled, FireError
from ...scene.access import present
from ...scene.burning.pacing import Slice, finish
from ...scene.burning.properties import scene_fire
from ...scene.simulation.folders import folder_of
from ...scene.simulation.submitting import Order, Submission
from .. import upkeep
from ..burning import auto_solve
from ..burning import state as burn_state
from ..burning.state import Run
from ..own_changes import solving
from . import showing
from .state import Work, state_of

_SECONDS_BETWEEN_SHOWS = 0.5


def is_solving(scene: bpy.types.Scene) -> bool:
    return bool(burn_state.state_of(scene).run or burn_state.state_of(scene).due)


def stop_and_wait(scene: bpy.types.Scene) -> None:
    state = state_of(scene)
    state.stop()
    if state.work and state.work.job:
        with contextlib.suppress(FireError):
            state.work.job.wait()
    state.work, state.failure, state.notices = None, "", []


def _display_for(scene: bpy.types.Scene, submission: Submission) -> str:
    is_render = submission.order.purpose == "RENDER"
    return "CAMERA" if is_render else showing.fitting_display(scene, bool(submission.recording.pixels))


def submit_now(scene: bpy.types.Scene, order: Order) -> Submission:
    with contextlib.closing(Submission(scene, order)) as submission:
        if order.purpose != "RENDER":
            auto_solve.solve_now(scene)
        with solving():
            finish(submission.read(scene, Slice()))
        submission.commit()
    return submission


def run_now(scene: bpy.types.Scene, submission: Submission) -> list[str]:
    """Gives messages. If it fails, the scene keeps any simulation that it had in another folder."""
    order, mode = submission.order, _display_for(scene, submission)
    try:
        if order.purpose != "PREPARE":
            order.start().wait()
    except (FireError, KeyboardInterrupt):
        if folder_of(scene) in (None, order.folder):
            showing.attach(scene, order.folder, mode)
            upkeep.record_step("Simulate Flames")
        raise
    return showing.attach(scene, order.folder, mode)


def begin(scene: bpy.types.Scene, order: Order) -> None:
    """Inside an undo step, since a solve may need new data-blocks."""
    state = state_of(scene)
    if state.work:
        raise FireError("This scene's simulation is still busy. Wait, or cancel it.")
    if order.purpose in ("SIMULATE", "PREPARE") and scene_fire(scene).is_out_of_date and not auto_solve.running(scene):
        auto_solve.solve_in_background(scene)
    state.work = Work(order, job=order.start() if order.purpose == "RESUME" else None)
    state.failure, state.notices = "", []


def _commit(scene: bpy.types.Scene, work: Work) -> None:
    state, submission = state_of(scene), present(work.submission)
    state.work = work.submission = None
    submission.commit()
    state.notices += submission.recording.warnings
    if work.order.purpose != "PREPARE":
        state.work = Work(work.order, job=work.order.start())


def confirm(scene: bpy.types.Scene) -> None:
    """Start what has been read. Inside an undo step."""
    state = state_of(scene)
    if not ((work := state.work) and work.is_ready):
        raise FireError("The scene has changed since it was read. Start again.")
    mode = _display_for(scene, present(work.submission))
    _commit(scene, work)
    state.notices += showing.attach(scene, work.order.folder, mode)


def _follow_job(scene: bpy.types.Scene, work: Work) -> None:
    job = present(work.job)
    if folder_of(scene) != work.order.folder:  # An undo has gone back to before its start.
        job.cancel()
    if job.poll():
        state_of(scene).work = None
        showing.refresh(scene)
        with contextlib.suppress(Cancelled):
            job.wait()
    elif time.monotonic() > work.shown_at + _SECONDS_BETWEEN_SHOWS and showing.has_new_files(scene):
        showing.refresh(scene)
        work.shown_at = time.monotonic()


def _read(scene: bpy.types.Scene, work: Work) -> None:
    if not work.submission:
        work.submission, time_slice = Submission(scene, work.order), Slice()
        work.reading = Run(work.submission.read(scene, time_slice), time_slice)
    elif work.reading and work.reading.advance():
        work.reading = None
        if work.order.purpose == "RENDER":  # It needs no word from the user, and no new data-block.
            _commit(scene, work)
            showing.refresh(scene)


def advance(scene: bpy.types.Scene, work: Work, may_read: bool) -> None:
    if work.job:
        _follow_job(scene, work)
    elif may_read and not is_solving(scene) and time.monotonic() >= work.due:
        _read(scene, work)
