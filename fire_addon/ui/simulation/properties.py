"""`scene.fire.simulation`."""

from typing import cast

import bpy

from ...scene.simulation.properties import is_simulated
from ...settings.schema import Spec, specs
from ...settings.simulation import ShotSettings, SimulationSettings
from ..own_changes import is_own_change
from ..properties import Property, as_property, declare, path_property
from . import showing

_DISPLAYS = [
    ("CARDS", "Cards", "The instant preview: many small flames"),
    ("VOLUME", "Volume", "The simulated fire as a volume, for any view. Softer, and slower to render"),
    ("CAMERA", "Camera", "The simulated fire as the scene's camera sees it. Crisp, and quick to render"),
]
_LAST_FRAME = 1_048_574  # Blender's own


def _show(group: bpy.types.bpy_struct, context: bpy.types.Context) -> None:
    if not is_own_change() and is_simulated(scene := cast(bpy.types.Scene, group.id_data)):
        showing.mend(scene)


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
        **{key: as_property(spec, _show) for key, spec in specs(ShotSettings).items()},
        "display": declare(
            "Enum", name="Display", description="What shows the flames", items=_DISPLAYS, options=set(), update=_show
        ),
        "directory": path_property(
            name="Folder", description="Where the simulation's files go. If empty, beside the .blend file",
            subtype="DIR_PATH",
        ),
        "folder": path_property(description="Where the simulation that is shown lies", subtype="DIR_PATH"),
        "use_scene_range": declare(
            "Bool", name="Scene's Frame Range", description="Simulate all of the scene's frames", default=True,
            options=set(),
        ),
        "frame_start": _frame("Start", "The first frame to simulate", 1),
        "frame_end": _frame("End", "The last frame to simulate", 100),
    }  # fmt: skip
