"""Simulate Flames."""

import bpy

from . import operators, properties

CLASSES: tuple[type, ...] = (properties.FireSimulation, *operators.CLASSES)
SCENE_PROPERTIES = {"simulation": bpy.props.PointerProperty(type=properties.FireSimulation)}


def attach() -> None:
    pass


def detach() -> None:
    pass
