"""`scene.fire.simulation`."""

import contextlib
from typing import cast

import bpy

from ...errors import FireError
from ...files.simulation.folder import shown
from ...scene.simulation.folders import folder_of, next_folder
from ...scene.simulation.properties import is_simulated, simulation_of
from ...settings.schema import Spec, specs
from ...settings.simulation import ShotSettings, SimulationSettings
from ..own_changes import is_own_change
from ..properties import Property, as_property, declare, path_property
from . import showing
from .state import state_of

_DISPLAYS = [
    ("CARDS", "Cards", "The instant preview: many small flames"),
    ("VOLUME", "Volume", "The simulated fire as a volume, for any view. Softer, and slower to render"),
    ("CAMERA", "Camera", "The simulated fire as the scene's camera sees it. Crisp, and quick to render"),
]
_LAST_FRAME = 1_048_574  # Blender's own


def _scene(group: bpy.types.bpy_struct) -> bpy.types.Scene:
    return cast(bpy.types.Scene, group.id_data)


def _switch(group: bpy.types.bpy_struct, context: bpy.types.Context) -> None:
    if not is_own_change() and is_simulated(_scene(group)):
        showing.tell(_scene(group), showing.mend(_scene(group)))


def _restyle(group: bpy.types.bpy_struct, context: bpy.types.Context) -> None:
    if not is_own_change() and is_simulated(_scene(group)):
        showing.refresh(_scene(group))


def _open_folder(group: bpy.types.bpy_struct, context: bpy.types.Context) -> None:
    """Choosing a folder that holds a simulation shows it."""
    scene = _scene(group)
    if is_own_change() or state_of(scene).work or not simulation_of(scene).directory:
        return
    with contextlib.suppress(FireError, OSError):  # Simulate Flames will name the fault.
        if (found := shown(folder := next_folder(scene))) and folder != folder_of(scene):
            showing.tell(scene, showing.attach(scene, folder, showing.fitting_display(scene, found.has_shot)))


def _setting(spec: Spec) -> Property:
    """Lengths are metres whatever the unit scale, which Blender's own length fields would apply."""
    if spec.unit != "m":
        return as_property(spec)
    return declare(
        "Float", name=f"{spec.label} (m)", description=spec.tooltip, min=spec.low, max=spec.high,
        soft_max=spec.soft and spec.soft[1], precision=4, step=0.1, options=set(),
    )  # fmt: skip


def _frame(name: str, tooltip: str, default: int) -> Property:
    return declare("Int", name=name, description=tooltip, default=default, min=0, max=_LAST_FRAME, options=set())


class FireSimulation(bpy.types.PropertyGroup):
    __annotations__ = {
        **{key: _setting(spec) for key, spec in specs(SimulationSettings).items()},
        **{key: as_property(spec, _restyle) for key, spec in specs(ShotSettings).items()},
        "display": declare(
            "Enum", name="Display", description="What shows the flames", items=_DISPLAYS, options=set(), update=_switch
        ),
        "directory": path_property(
            name="Folder", description="Where the simulation's files go. If empty, beside the .blend file",
            subtype="DIR_PATH", update=_open_folder,
        ),
        "folder": path_property(description="Where the simulation that is shown lies", subtype="DIR_PATH"),
        "use_scene_range": declare(
            "Bool", name="Scene's Frame Range", description="Simulate all of the scene's frames", default=True,
            options=set(),
        ),
        "frame_start": _frame("Start", "The first frame to simulate", 1),
        "frame_end": _frame("End", "The last frame to simulate", 100),
    }  # fmt: skip
