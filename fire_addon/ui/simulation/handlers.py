"""Keeps simulations with their files through edits, undo, loading and saving. A change of frame never comes here."""

import contextlib
import dataclasses
import logging
from pathlib import Path

import bpy
from bpy.app.handlers import persistent

from ...errors import FireError
from ...files.simulation.folder import free
from ...scene.access import original
from ...scene.bake_folders import unsaved_bakes
from ...scene.burning.sampler import is_scratch
from ...scene.paths import stored_path
from ...scene.simulation.folders import folder_of
from ...scene.simulation.properties import is_simulated, simulation_of
from ..events import listen, stop_listening
from ..own_changes import is_own_change, own_changes
from . import showing, timer, working
from .preview import PREVIEW
from .state import Work, all_states, forget_state, state_of

_LOG = logging.getLogger(__name__)
_moved: dict[Path, Path] = {}  # where saving has put the simulations of an unsaved file


def _simulated() -> list[bpy.types.Scene]:
    return [scene for scene in bpy.data.scenes if is_simulated(scene) and not scene.library]


@persistent
def _after_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.mode == "RENDER" or is_scratch(scene) or not (state := all_states().get(scene.session_uid)):
        return
    if is_own_change():
        if working.is_solving(scene):
            timer.note_edit(state)
        return
    for update in depsgraph.updates if state.meshes else ():
        if update.id and update.is_updated_geometry:
            data = original(update.id)
            for other in all_states().values():
                other.meshes.pop((getattr(data, "data", None) or data).session_uid, None)
    timer.note_edit(state)


@persistent
def _before_undo(*_: object) -> None:
    for state in all_states().values():
        state.check, state.check_due = None, 0
        state.meshes.clear()
        if state.work and not state.work.job:
            state.stop()


@persistent
def _after_undo(*_: object) -> None:
    """Frames come, and files go, without an undo step."""
    for scene in _simulated():
        if (folder := folder_of(scene)) in _moved:
            with own_changes(evaluates=False):
                simulation_of(scene).folder = stored_path(_moved[folder])
        showing.refresh(scene, evaluates=False)
        timer.wake()


def _forget() -> None:
    for uid in all_states():
        forget_state(uid)
    _moved.clear()


@persistent
def _before_load(*_: object) -> None:
    _forget()


def _refresh_and_warn(scene: bpy.types.Scene) -> None:
    contents = showing.refresh(scene, evaluates=False)
    if simulation_of(scene).display == "CARDS":
        return
    if contents.problem:
        _LOG.warning("Fire: %s The scene '%s' shows cards instead.", contents.problem, scene.name)
    elif contents.shown and (lacking := len(contents.shown.record.frames) - len(contents.shown.volume_frames())):
        _LOG.warning("Fire: the simulation of '%s' lacks %d frames, which may show cards.", scene.name, lacking)


@persistent
def _after_load(*_: object) -> None:
    for scene in _simulated():
        _refresh_and_warn(scene)
        timer.wake()


@persistent
def _before_rendering(scene: bpy.types.Scene, *_: object) -> None:
    """A script runs no timer. In a window this is called on the render's own thread, which may change nothing."""
    if bpy.app.background and is_simulated(scene) and not scene.library and showing.has_new_files(scene):
        _refresh_and_warn(scene)


@persistent
def _after_saving(*_: object) -> None:
    """The first save has linked the simulations beside the file. Their jobs follow, and the old files go."""
    left = set()
    for scene in _simulated():
        state, new = state_of(scene), folder_of(scene)
        if (old := state.contents.folder) and new and old != new and old.is_relative_to(unsaved_bakes()):
            work, _moved[old] = state.work, new
            goes_on = bool(work and not (work.job and work.job.is_cancelled))
            working.stop_and_wait(scene)
            if work and goes_on:
                order = dataclasses.replace(work.order, folder=new if work.order.folder == old else work.order.folder)
                state.work = Work(order, job=work.job and order.start())
            left.add(old)
            showing.refresh(scene, evaluates=False)
    for folder in left:
        with contextlib.suppress(FireError, OSError):
            free(folder)


_HANDLERS = {
    "depsgraph_update_post": _after_update,
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "load_pre": _before_load,
    "load_post": _after_load,
    "save_post": _after_saving,
    "render_init": _before_rendering,
}


def attach() -> None:
    listen(_HANDLERS)


def detach() -> None:
    _forget()
    stop_listening(_HANDLERS)
    PREVIEW.close()
    if bpy.app.timers.is_registered(timer.tick):
        bpy.app.timers.unregister(timer.tick)
