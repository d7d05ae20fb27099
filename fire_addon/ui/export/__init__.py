"""Export to game engines: fires, footage and burn maps."""

import bpy

from . import burn_operators, fire_operators, panels, properties

CLASSES: tuple[type, ...] = (*properties.CLASSES, *fire_operators.CLASSES, *burn_operators.CLASSES, *panels.CLASSES)
SCENE_PROPERTIES: dict[str, object] = {
    "export": bpy.props.PointerProperty(type=properties.FireExport),
    "footage": bpy.props.PointerProperty(type=properties.FireFootage),
    "burn_map": bpy.props.PointerProperty(type=properties.FireBurnMap),
}


def attach() -> None:
    return


def detach() -> None:
    return
