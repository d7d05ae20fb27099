"""Operators that add cards, and that add layers to a material."""

from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.types import Context, Event, Image, Material, Object, Operator

from ...errors import InputError
from ...files.manifest import read_manifest
from ...scene import cards, distortion, layers, picture_cards, soft_depth
from ...scene.access import present, scene_of
from ...scene.card_smoke import has_maps, smoke_lights, take_scene_light
from ...scene.firelight import add_firelight, strength_of
from ...scene.flowmaps import new_flowmap
from ...scene.services import worker
from ...scene.soft_material import harden, soften
from ...scene.volumes import is_volume
from ...settings.flowmaps import SheetSettings
from ...worker.client import Job
from ...worker.requests import MakeFlickerParts
from ...worker.results import FlickerParts
from ..operators import ONCE, FireOperator, JobOperator, Status
from ..properties import as_properties, read_settings
from ..viewport import show_materials

_DEFAULT_FLOW = "fire_default_flow"
FILE_CHOICE = {
    "filepath": bpy.props.StringProperty(name="File", description="The file's path", subtype="FILE_PATH", options=ONCE),
    "filter_folder": bpy.props.BoolProperty(description="Show folders", default=True, options=ONCE),
}
IMAGE_CHOICE = {
    **FILE_CHOICE,
    "filter_image": bpy.props.BoolProperty(description="Show images", default=True, options=ONCE),
}


def chosen_path(operator: Operator) -> Path:
    return Path(bpy.path.abspath(operator.properties.filepath))


def browse(operator: Operator, context: Context, event: Event) -> Status:
    """An `invoke` that opens the file browser."""
    present(context.window_manager).fileselect_add(operator)
    return {"RUNNING_MODAL"}


def _turbulence(parts: FlickerParts) -> Image:
    """The file's one default flowmap."""
    image = next((image for image in bpy.data.images if image.get(_DEFAULT_FLOW) and not image.library), None)
    if image is None:
        image = new_flowmap("Flow Turbulence", parts["flow"])
        image[_DEFAULT_FLOW] = True
    return image


def _active_material(context: Context) -> Material:
    material = context.object.active_material if context.object else None
    layers.editable(material)
    return present(material)


def _card_from_file(context: Context, path: Path, make: Callable[[Image], Object]) -> None:
    image = picture_cards.load_picture(path)
    try:
        make(image)
    except InputError:
        bpy.data.images.remove(image)
        raise
    show_materials(context)


class FIRE_OT_add_still_fire(JobOperator[FlickerParts]):
    """Add a card that makes a flickering fire from one still picture and a flowmap"""

    bl_idname = "fire.add_still_fire"
    bl_label = "Still Fire"
    __annotations__ = dict(FILE_CHOICE)

    def start(self, context: Context) -> Job[FlickerParts]:
        return worker().submit(MakeFlickerParts(with_flame=not self.properties.filepath))

    def finish(self, context: Context, result: FlickerParts) -> None:
        if "flame" in result:
            image = picture_cards.new_picture("Still Flame", result["flame"])
            picture_cards.add_still_fire(context, image, _turbulence(result), "Still Fire")
            show_materials(context)
            return
        path = chosen_path(self)
        _card_from_file(
            context, path, lambda image: picture_cards.add_still_fire(context, image, _turbulence(result), path.stem)
        )


class FIRE_OT_choose_still_fire(FireOperator):
    """Make a flickering fire from your own picture of a flame, with alpha or on black"""

    bl_idname = "fire.choose_still_fire"
    bl_label = "Fire from Image"
    bl_options = {"INTERNAL"}
    __annotations__ = dict(IMAGE_CHOICE)

    def invoke(self, context: Context, event: Event) -> Status:
        return browse(self, context, event)

    def run(self, context: Context) -> None:
        if not chosen_path(self).is_file():
            raise InputError(f"There is no image at {chosen_path(self)}.")
        add = bpy.ops.fire.add_still_fire  # type: ignore[attr-defined]
        add("INVOKE_DEFAULT", True, filepath=str(chosen_path(self)))


class FIRE_OT_add_sheet_card(FireOperator):
    """Add a card that plays your own sprite sheet, read from the top left by rows"""

    bl_idname = "fire.add_sheet_card"
    bl_label = "Card from Sheet"
    __annotations__ = {**IMAGE_CHOICE, **as_properties(SheetSettings)}

    def invoke(self, context: Context, event: Event) -> Status:
        return browse(self, context, event)

    def run(self, context: Context) -> None:
        path, layout = chosen_path(self), read_settings(self, SheetSettings())
        _card_from_file(context, path, lambda image: picture_cards.add_sheet_card(context, image, layout, path.stem))


class FIRE_OT_add_bake_card(FireOperator):
    """Add a card that plays an earlier bake. Choose its folder"""

    bl_idname = "fire.add_bake_card"
    bl_label = "Card from Bake"
    __annotations__ = dict(FILE_CHOICE)

    def invoke(self, context: Context, event: Event) -> Status:
        return browse(self, context, event)

    def run(self, context: Context) -> None:
        path = chosen_path(self)
        folder = path.parent if path.is_file() else path
        card = cards.show_bake(context, read_manifest(folder), folder, folder.name)
        show_materials(context, with_lamps=has_maps(cards.card_material(card)))


class FIRE_OT_add_heat_haze(JobOperator[FlickerParts]):
    """Add a clear card that makes what lies behind it shimmer. Turns on Raytracing, which EEVEE needs for it"""

    bl_idname = "fire.add_heat_haze"
    bl_label = "Heat Haze"

    def start(self, context: Context) -> Job[FlickerParts]:
        return worker().submit(MakeFlickerParts(with_flame=False))

    def finish(self, context: Context, result: FlickerParts) -> None:
        picture_cards.add_haze_card(context, _turbulence(result))
        if not present(scene_of(context).eevee).use_raytracing:
            present(scene_of(context).eevee).use_raytracing = True
            self.report({"INFO"}, "Turned on EEVEE's Raytracing, which heat haze needs.")
        show_materials(context)


_DISTORTIONS = [
    ("FLICKER", layers.FLICKER, "Distort the picture by a rising flowmap: steady at the base, and most at the tip"),
    ("RIPPLES", layers.RIPPLES, "Distort the picture evenly by two flowmaps that scroll different ways"),
]
_LAYERS = [
    *_DISTORTIONS,
    ("PAINTED", layers.PAINTED, "The strokes painted on the picture"),
    ("SOFT", layers.SOFT, "The fade into nearby surfaces"),
]


def _layer_named(key: str) -> str:
    return next(name for identifier, name, _ in _LAYERS if identifier == key)


class FIRE_OT_add_distortion(JobOperator[FlickerParts]):
    """Move the active material's picture by a scrolling flowmap"""

    bl_idname = "fire.add_distortion"
    bl_label = "Add Distortion"
    __annotations__ = {
        "layer": bpy.props.EnumProperty(name="Layer", description="Which distortion to add", items=_DISTORTIONS)
    }

    def start(self, context: Context) -> Job[FlickerParts]:
        self._material = _active_material(context).session_uid
        return worker().submit(MakeFlickerParts(with_flame=False))

    def finish(self, context: Context, result: FlickerParts) -> None:
        material = next((item for item in bpy.data.materials if item.session_uid == self._material), None)
        if material is None:
            raise InputError("The material has been deleted.")
        if layers.layer_nodes(material, _layer_named(self.properties.layer)):
            return
        if self.properties.layer == "FLICKER":
            distortion.add_flicker(material, _turbulence(result), 0.1)
        else:
            distortion.add_ripples(material, _turbulence(result))


class FIRE_OT_make_soft(FireOperator):
    """Fade the active material where it nears the surface behind it. Sets its render method to Blended"""

    bl_idname = "fire.make_soft"
    bl_label = "Make Soft"

    def run(self, context: Context) -> None:
        material, obj = _active_material(context), present(context.object)
        if obj.type != "MESH":
            raise InputError(f"'{obj.name}' is not a mesh. Convert it to one first.")
        soften(material, 0.15 * max(obj.dimensions[:]))
        soft_depth.refresh(scene_of(context))
        if cards.allow_overlap(scene_of(context)):
            self.report({"INFO"}, f"Raised Cycles' transparent bounces to {cards.TRANSPARENT_BOUNCES}.")


class FIRE_OT_remove_layer(FireOperator):
    """Take these nodes out of the active material again"""

    bl_idname = "fire.remove_layer"
    bl_label = "Remove Layer"
    __annotations__ = {
        "layer": bpy.props.EnumProperty(name="Layer", description="Which nodes to take out", items=_LAYERS)
    }

    def run(self, context: Context) -> None:
        if self.properties.layer == "SOFT":
            harden(_active_material(context))
            soft_depth.refresh(scene_of(context))
        else:
            layers.remove_layer(_active_material(context), _layer_named(self.properties.layer))


class FIRE_OT_take_scene_light(FireOperator):
    """Let the scene's lamps and world light this card's smoke or fog"""

    bl_idname = "fire.take_scene_light"
    bl_label = "Light as Smoke"

    def run(self, context: Context) -> None:
        material = _active_material(context)
        take_scene_light(material)
        if not smoke_lights(material):
            raise InputError(f"'{material.name}' is not a card's material. Add Fire Smoke Light in the Shader Editor.")


class FIRE_OT_add_firelight(FireOperator):
    """Put a lamp in this fire's flame that flickers in step with it. Use it again after changing a card's timing"""

    bl_idname = "fire.add_firelight"
    bl_label = "Add Firelight"
    __annotations__ = {
        "strength": bpy.props.FloatProperty(
            name="Strength",
            description="Scales the lamp's light. Unless it is given, a lamp keeps its own",
            default=1,
            min=0,
            max=1000,
            soft_max=10,
            options={"SKIP_SAVE"},
        )
    }

    def run(self, context: Context) -> None:
        fire = context.object
        if fire is None or not (cards.is_card(fire) or is_volume(fire)) or fire.library:
            raise InputError(
                "Select a fire's card or volume first. One that is linked from a library must be made local."
            )
        if not self.properties.is_property_set("strength"):
            self.properties.strength = strength_of(fire)
        add_firelight(scene_of(context), fire, self.properties.strength)
        show_materials(context, with_lamps=True)


class FIRE_OT_allow_overlap(FireOperator):
    """Raise Cycles' transparent bounces, so that overlapping cards do not render black"""

    bl_idname = "fire.allow_overlap"
    bl_label = "Raise Transparent Bounces"

    def run(self, context: Context) -> None:
        cards.allow_overlap(scene_of(context))


CLASSES = (
    FIRE_OT_add_still_fire, FIRE_OT_choose_still_fire, FIRE_OT_add_sheet_card, FIRE_OT_add_bake_card,
    FIRE_OT_add_heat_haze, FIRE_OT_add_distortion, FIRE_OT_make_soft, FIRE_OT_remove_layer, FIRE_OT_take_scene_light,
    FIRE_OT_add_firelight, FIRE_OT_allow_overlap,
)  # fmt: skip
