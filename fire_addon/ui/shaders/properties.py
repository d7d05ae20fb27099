"""The flowmap's and the brush's settings, kept in the scene."""

from typing import Protocol, cast

import bpy

from ...scene.access import scene_of
from ...settings.flowmaps import BrushSettings, FlowmapSettings
from ..properties import as_properties, declare

_LAST = declare("Pointer", type=bpy.types.Image, name="Flowmap", description="The flowmap last baked")


class FlowmapProperties(Protocol):
    kind: str
    width: int
    height: int
    image: bpy.types.Image | None


class BrushProperties(Protocol):
    radius: int
    show_arrows: bool


def flowmap_properties(context: bpy.types.Context) -> FlowmapProperties:
    return cast(FlowmapProperties, scene_of(context).path_resolve("fire.flowmap"))


def brush_properties(context: bpy.types.Context) -> BrushProperties:
    return cast(BrushProperties, scene_of(context).path_resolve("fire.flow_brush"))


class FireFlowmap(bpy.types.PropertyGroup):
    __annotations__ = {**as_properties(FlowmapSettings), "image": _LAST}


class FireFlowBrush(bpy.types.PropertyGroup):
    __annotations__ = as_properties(BrushSettings)


class FireStrokePoint(bpy.types.PropertyGroup):
    __annotations__ = {
        "uv": bpy.props.FloatVectorProperty(name="UV", description="A place on the picture", size=2, min=-8, max=8),
        "pressure": bpy.props.FloatProperty(name="Pressure", description="The pen's pressure", default=1, min=0, max=1),
    }


CLASSES = FireFlowmap, FireFlowBrush, FireStrokePoint
