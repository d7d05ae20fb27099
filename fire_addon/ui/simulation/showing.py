"""Keeps a scene's display true to what its folder holds."""

from pathlib import Path

import bpy

from ...files.simulation.folder import newest, shown
from ...scene.burning.properties import assign
from ...scene.paths import stored_path
from ...scene.simulation import display
from ...scene.simulation.folders import folder_of
from ...scene.simulation.properties import shot_settings, simulation_of
from ...scene.simulation.recording import stored_look
from ..own_changes import own_changes


def refresh(scene: bpy.types.Scene) -> None:
    folder = folder_of(scene)
    with own_changes():
        if simulation := folder and (shown(folder) or newest(folder)):
            display.show(scene, simulation, simulation_of(scene).display, stored_look(simulation), shot_settings(scene))
        else:
            display.show(scene, None, "CARDS")


def mend(scene: bpy.types.Scene) -> list[str]:
    """Inside an undo step. Gives messages."""
    with own_changes():
        messages = display.make_display(scene)
        refresh(scene)
    return messages


def attach(scene: bpy.types.Scene, folder: Path, mode: str) -> list[str]:
    """Show what is in `folder`, and what comes to it. Inside an undo step. Gives messages."""
    with own_changes():
        assign(simulation_of(scene), folder=stored_path(folder), display=mode)
        return mend(scene)


def detach(scene: bpy.types.Scene) -> None:
    with own_changes():
        assign(simulation_of(scene), folder="", display="CARDS")
        display.remove_display(scene)
