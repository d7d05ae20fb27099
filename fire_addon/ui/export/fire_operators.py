"""Operators that export a baked fire, and that make a bake of footage."""

import dataclasses
from pathlib import Path
from typing import Any

import bpy

from ...errors import FireError, InputError
from ...files import manifest
from ...scene.cards import show_bake
from ...scene.fires import Fire
from ...scene.footage import footage_card, footage_name, stamp_footage
from ...scene.services import worker
from ...settings.export import ExportSettings, FootageSettings
from ...settings.schema import specs, updated
from ...worker.client import Job
from ...worker.requests import ExportBake, PackFootage
from ...worker.results import Written
from ..operators import ONCE, JobOperator
from ..properties import path_property, read_settings
from ..shaders.card_operators import browse
from ..viewport import show_materials
from .options import chosen_export
from .places import bake_to_export, export_folder

props: Any = bpy.props
_FRAME = path_property(name="Frame", description="Any frame of the sequence", subtype="FILE_PATH")


def _for_bake(export: ExportSettings, is_footage: bool) -> ExportSettings:
    """The panel's Data Sheet is for simulated fires, and must not stand in the way of footage."""
    return dataclasses.replace(export, data=export.data and not is_footage)


class FIRE_OT_export(JobOperator[Written]):
    """Write the engine's files for a fire that is baked already: the active card's, or else the panel's"""

    bl_idname, bl_label, bl_options = "fire.export", "Export Fire", {"REGISTER"}
    __annotations__ = {
        "target": props.StringProperty(
            name="Target", description=specs(ExportSettings)["target"].allowed(), options=ONCE
        ),
        "bake": props.StringProperty(name="Bake", description="The folder of the bake to export", options=ONCE),
        "directory": props.StringProperty(name="Folder", description="The folder to write into", options=ONCE),
    }

    def start(self, context: Any) -> Job[Written]:
        given: Any = self.properties
        export = updated(chosen_export(context), {"target": given.target} if given.target else {}, self.bl_label)
        bake = Fire("", given.bake).folder() if given.bake else bake_to_export(context)
        if not (bake / manifest.NAME).exists():
            raise InputError(f"There is no bake in {bake}. Press Bake Fire first.")
        self._out = Fire("", given.directory).folder() if given.directory else export_folder(context, bake, export)
        export = _for_bake(export, "footage" in manifest.read_manifest(bake).settings)
        return worker().submit(ExportBake(folder=bake, out=self._out, export=export))

    def finish(self, context: Any, result: Written) -> None:
        self.report({"INFO"}, f"Exported into {self._out}")
        for warning in result["warnings"]:
            self.report({"WARNING"}, warning)


class FIRE_OT_import_footage(JobOperator[Written]):
    """Loop and pack your own image sequence, with the Export panel's choices, and play it on a card"""

    bl_idname, bl_label, bl_options = "fire.import_footage", "Import Footage", {"UNDO"}
    __annotations__ = {"filepath": _FRAME}

    def start(self, context: Any) -> Job[Written]:
        given: Any = self.properties
        if not given.filepath:
            raise InputError("Choose a frame of the image sequence.")
        self._source = Path(bpy.path.abspath(given.filepath)).absolute()
        self._name, self._scene = footage_name(self._source), context.scene.session_uid
        self._folder = Fire(self._name).folder()
        settings = read_settings(context.scene.fire.footage, FootageSettings())
        export = _for_bake(chosen_export(context), is_footage=True)
        return worker().submit(PackFootage(source=self._source, folder=self._folder, settings=settings, export=export))

    def finish(self, context: Any, result: Written) -> None:
        if context.scene.session_uid != self._scene:
            raise FireError(f"The scene changed meanwhile, so no card was added. The files are in {self._folder}.")
        baked, card = manifest.read_manifest(self._folder), footage_card(context.scene, self._source)
        card = show_bake(context, baked, self._folder, self._name, card)
        stamp_footage(card, self._source, self._name, self._folder)
        show_materials(context)
        self.report({"INFO"}, f"Packed {baked.frames} frames into {self._folder}")
        for warning in result["warnings"]:
            self.report({"WARNING"}, warning)


class FIRE_OT_choose_footage(bpy.types.Operator):
    """Choose any frame of an image sequence, to loop and pack it with the Export panel's choices"""

    # A file browser can only call `execute`, which would block. So this hands over to a job that shows its progress.
    bl_idname, bl_label, bl_options = "fire.choose_footage", "Import Footage", {"INTERNAL"}
    __annotations__ = {
        "filepath": _FRAME,
        "filter_image": props.BoolProperty(default=True, options=ONCE),
        "filter_folder": props.BoolProperty(default=True, options=ONCE),
    }
    invoke = browse

    def execute(self, context: Any) -> Any:
        given: Any = self.properties
        operators: Any = bpy.ops
        try:
            operators.fire.import_footage("INVOKE_DEFAULT", True, filepath=given.filepath)
        except RuntimeError as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
            return {"CANCELLED"}
        return {"FINISHED"}


CLASSES = FIRE_OT_export, FIRE_OT_import_footage, FIRE_OT_choose_footage
