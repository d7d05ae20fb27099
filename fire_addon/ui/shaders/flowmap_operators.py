"""Operators that bake, mend and save flowmaps."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context, Event, Image, Material

from ...errors import InputError
from ...files.flowmaps import write_flowmap
from ...nodes.sheet import sheet_of
from ...scene.access import present, view_layer_of
from ...scene.card_material import sheet_node
from ...scene.distortion import flow_textures, set_flowmap
from ...scene.flowmaps import is_data, new_flowmap, stored_values
from ...scene.layers import FLICKER, LAYER, RIPPLES
from ...scene.painting import mended
from ...scene.services import worker
from ...settings.flowmaps import FlowmapSettings
from ...settings.schema import as_label, specs, updated
from ...worker.client import Job
from ...worker.requests import BakeFlowmap, SheetToMeasure
from ...worker.results import Flowmap
from ..operators import FireOperator, JobOperator, Status
from ..properties import read_settings
from .card_operators import IMAGE_CHOICE, browse, chosen_path
from .properties import flowmap_properties


def image_editor(context: Context) -> bpy.types.SpaceImageEditor | None:
    return context.space_data if isinstance(context.space_data, bpy.types.SpaceImageEditor) else None


def edited_image(context: Context) -> Image | None:
    """The image in the Image Editor, or elsewhere the flowmap last baked."""
    editor = image_editor(context)
    return editor.image if editor else flowmap_properties(context).image


def _material(context: Context) -> Material | None:
    obj = view_layer_of(context).objects.active
    return obj.active_material if obj else None


def _sheet_to_measure(context: Context) -> SheetToMeasure:
    node = sheet_node(_material(context))
    sheet = sheet_of(present(node.node_tree)) if node else None
    if sheet is None or sheet.image is None or sheet.frames < 3:
        raise InputError("Select the card of a baked fire, whose motion is to be measured.")
    packed = sheet.image.packed_file
    source = np.frombuffer(packed.data, np.uint8) if packed else Path(sheet.image.filepath_from_user())
    return {"file": source, "columns": sheet.columns, "rows": sheet.rows, "frames": sheet.frames}


class FIRE_OT_bake_flowmap(JobOperator[Flowmap]):
    """Make a flowmap that tiles. The active material's Flicker or Ripples take it at once"""

    bl_idname = "fire.bake_flowmap"
    bl_label = "Bake Flowmap"
    bl_options = {"UNDO"}
    # Text and not an enum, so that a script may write the kind in either case.
    __annotations__ = {
        "kind": bpy.props.StringProperty(
            name="Kind", description=specs(FlowmapSettings)["kind"].allowed(), options={"SKIP_SAVE"}
        )
    }

    def start(self, context: Context) -> Job[Flowmap]:
        settings = read_settings(flowmap_properties(context), FlowmapSettings())
        if self.properties.kind:
            settings = updated(settings, {"kind": self.properties.kind}, self.bl_label)
        material = _material(context)
        self._kind, self._material = settings.kind, material.session_uid if material else None
        sheet = _sheet_to_measure(context) if settings.kind == "fire" else None
        return worker().submit(BakeFlowmap(settings=settings, sheet=sheet))

    def finish(self, context: Context, result: Flowmap) -> None:
        image = flowmap_properties(context).image = new_flowmap(f"Flow {as_label(self._kind)}", result["flow"])
        for material in bpy.data.materials:
            # A blank map, or the flow of the card's own fire, would only stop its flicker.
            if material.session_uid == self._material and not material.library and self._kind not in ("blank", "fire"):
                for texture in flow_textures(material):
                    if texture.get(LAYER) in (FLICKER, RIPPLES):
                        set_flowmap(texture, image)
        if editor := image_editor(context):
            editor.image = image
        self.report({"INFO"}, f"Baked the image '{image.name}'.")


class FIRE_OT_mend_flowmaps(FireOperator):
    """Give the active material Non-Color copies of its flowmaps. The images themselves stay as they are"""

    bl_idname = "fire.mend_flowmaps"
    bl_label = "Read as Data"

    def run(self, context: Context) -> None:
        material = _material(context)
        for texture in flow_textures(material) if material else ():
            if texture.image and not is_data(texture.image):
                mended(texture.image)


class FIRE_OT_save_flowmap(FireOperator):
    """Write the flowmap as a 16-bit PNG. Import it as linear data, not as sRGB"""

    bl_idname = "fire.save_flowmap"
    bl_label = "Save Flowmap"
    bl_options = set()
    __annotations__ = {
        **IMAGE_CHOICE,
        "check_existing": bpy.props.BoolProperty(description="Warn of overwriting", default=True, options={"HIDDEN"}),
    }

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Bake or choose a flowmap first")
        return edited_image(context) is not None

    def invoke(self, context: Context, event: Event) -> Status:
        self.filepath = bpy.path.clean_name(present(edited_image(context)).name) + ".png"
        return browse(self, context, event)

    def run(self, context: Context) -> None:
        write_flowmap(chosen_path(self), stored_values(present(edited_image(context))))


CLASSES = FIRE_OT_bake_flowmap, FIRE_OT_mend_flowmaps, FIRE_OT_save_flowmap
