"""`scene.fire.flame`: the settings of the next bake."""

from typing import Any

import bpy

from ...scene.flame_sources import SOLID_TYPES
from ...settings.flames import FlameSettings
from ...settings.presets import LONGEST_NAME, Preset
from ..properties import as_properties, path_property, write_settings
from .gallery import GALLERY

DISPLAYS = (
    ("CARD", "Card", "A picture that faces the camera: crisp, and quick to render", "IMAGE_PLANE", 0),
    ("VOLUME", "Volume", "Fire in three dimensions, for any view, with its firelight", "VOLUME_DATA", 1),
)


def apply_preset(flame: Any, preset: Preset[FlameSettings]) -> None:
    write_settings(flame, preset.settings)
    flame.preset_key, flame.fire_name = preset.key, preset.label


def _items(flame: Any, context: Any) -> Any:
    return GALLERY.refresh().items


def _picked(flame: Any) -> int:
    keys = list(GALLERY.refresh().presets)
    return keys.index(flame.preset_key) if flame.preset_key in keys else 0


def _pick(flame: Any, index: int) -> None:
    apply_preset(flame, list(GALLERY.presets.values())[index])


def _has_silhouette(flame: Any, obj: Any) -> bool:
    return obj.type in SOLID_TYPES


def _source_changed(flame: Any, context: Any) -> None:
    active = getattr(context, "object", None)
    if flame.source == "OBJECT" and not flame.source_object and active and active.type in SOLID_TYPES:
        flame.source_object = active


class FireFlame(bpy.types.PropertyGroup):
    __annotations__ = as_properties(FlameSettings) | {
        "source": as_properties(FlameSettings, _source_changed)["source"],
        # The picker's positions shift as presets come and go, so the file stores the key.
        "preset_key": bpy.props.StringProperty(default="campfire", options={"HIDDEN"}),
        "preset": bpy.props.EnumProperty(
            name="Preset",
            description="Start from a ready-made fire",
            items=_items,
            get=_picked,
            set=_pick,
            options=set(),
        ),
        "fire_name": bpy.props.StringProperty(
            name="Name",
            description="Baking under the same name updates that fire's card. Another name adds another fire",
            default="Campfire",
            maxlen=4 * LONGEST_NAME,
        ),
        "directory": path_property(
            name="Folder",
            description="Where this fire's files go. Leave it empty for a folder beside the .blend file",
            subtype="DIR_PATH",
        ),
        "display": bpy.props.EnumProperty(
            name="Bake As", description="What plays the fire", items=DISPLAYS, options=set()
        ),
        "motion_blur": bpy.props.BoolProperty(
            name="Motion Blur",
            description="Also store the gas's velocity, by which Cycles blurs the volume. The files get larger",
            options=set(),
        ),
        "obstacles": bpy.props.PointerProperty(
            name="Obstacles",
            description="The objects that the fire flows round, where they stand now",
            type=bpy.types.Collection,
        ),
        "play_draft": bpy.props.BoolProperty(
            name="Play Draft", description="Play the draft, or hold it still", default=True, options=set()
        ),
        "source_object": bpy.props.PointerProperty(
            name="Object",
            description="The mesh, curve or text whose silhouette burns",
            type=bpy.types.Object,
            poll=_has_silhouette,
        ),
    }
