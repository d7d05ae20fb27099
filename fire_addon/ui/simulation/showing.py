"""Keeps a scene's display true to what its folder holds."""

import contextlib
import dataclasses
from pathlib import Path

import bpy

from ...errors import FireError, explain
from ...files.simulation import names
from ...files.simulation.folder import newest, shown
from ...files.simulation.stored import Simulation
from ...scene.burning.properties import assign, scene_fire
from ...scene.paths import stored_path
from ...scene.simulation import display
from ...scene.simulation.changes import Changes
from ...scene.simulation.folders import folder_of
from ...scene.simulation.properties import shot_settings, simulation_of
from ...scene.simulation.recording import stored_look
from ...settings.flames import FlameSettings
from ..own_changes import own_changes
from .state import Contents, state_of

_WATCHED = names.RECORD, *(str(Path(name).parent) for name in (names.VOLUME, names.LAYOUT, names.RECEIPT))


def _stamp(folder: Path | None) -> object:
    times = []
    for path in (place / name for place in (folder, folder / names.NEXT) for name in _WATCHED) if folder else ():
        with contextlib.suppress(OSError):
            times.append(path.stat().st_mtime_ns)
    return folder, times


def _read(folder: Path | None, counts_pictures: bool) -> Contents:
    found = Contents(folder, _stamp(folder))
    if not folder:
        return found
    try:
        if not (latest := newest(folder)):
            return dataclasses.replace(found, problem=f"The simulation is missing from {folder}.")
        done = latest.volume_frames()
        lacking = len(latest.frames_to_render(done)) if counts_pictures else 0
        return Contents(folder, found.stamp, shown(folder) or latest, latest, len(done), lacking)
    except (FireError, OSError) as error:
        return dataclasses.replace(found, problem=str(explain(error)))


def _show(scene: bpy.types.Scene, simulation: Simulation | None) -> None:
    """A linked scene stays as its own file has it."""
    if not scene.library:
        look = stored_look(simulation) if simulation else FlameSettings()
        display.show(scene, simulation, simulation_of(scene).display, look, shot_settings(scene))


def has_new_files(scene: bpy.types.Scene) -> bool:
    return _stamp(folder_of(scene)) != state_of(scene).contents.stamp


def refresh(scene: bpy.types.Scene, evaluates: bool = True) -> Contents:
    """It only overwrites, so a timer may call it."""
    state = state_of(scene)
    before, state.contents = state.contents, _read(folder_of(scene), counts_pictures=not state.work)
    latest = state.contents.newest
    if (before.newest and before.newest.record.notes) != (latest and latest.record.notes):
        state.changes = Changes()
    state.check, state.check_due = None, state.check_due or 0
    with own_changes(evaluates):
        try:
            _show(scene, state.contents.shown)
        except (FireError, OSError) as error:
            state.contents = Contents(state.contents.folder, state.contents.stamp, problem=str(explain(error)))
            _show(scene, None)
    return state.contents


def mend(scene: bpy.types.Scene) -> list[str]:
    """Inside an undo step. Gives messages."""
    with own_changes():
        messages = display.make_display(scene)
        refresh(scene)
    return messages


def attach(scene: bpy.types.Scene, folder: Path, mode: str = "") -> list[str]:
    """Show what is in `folder`, and what comes to it. Inside an undo step. Gives messages."""
    with own_changes():
        assign(simulation_of(scene), folder=stored_path(folder), display=mode or simulation_of(scene).display)
        state_of(scene).changes = Changes()
        return mend(scene)


def tell(scene: bpy.types.Scene, messages: list[str]) -> None:
    """For those of `mend` or `attach` that no operator reports."""
    if messages:
        scene_fire(scene).burn_notice = " ".join(messages)


def detach(scene: bpy.types.Scene) -> None:
    with own_changes():
        assign(simulation_of(scene), folder="", display="CARDS")
        display.remove_display(scene)
        refresh(scene)


def fitting_display(scene: bpy.types.Scene, has_shot: bool) -> str:
    """Camera, unless the user has chosen Volume over it."""
    earlier = state_of(scene).contents.shown
    prefers_volume = simulation_of(scene).display == "VOLUME" and (not earlier or earlier.has_shot)
    return "CAMERA" if has_shot and not prefers_volume else "VOLUME"
