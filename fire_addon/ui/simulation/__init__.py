"""Simulate Flames."""

import bpy

from . import obstacles, operators, panels, properties, starting, stopping
from .handlers import attach, detach

__all__ = ["CLASSES", "SCENE_PROPERTIES", "attach", "detach"]

CLASSES: tuple[type, ...] = (
    properties.FireSimulation, *operators.CLASSES, *starting.CLASSES, *stopping.CLASSES, *obstacles.CLASSES,
    *panels.CLASSES,
)  # fmt: skip
SCENE_PROPERTIES = {"simulation": bpy.props.PointerProperty(type=properties.FireSimulation)}
