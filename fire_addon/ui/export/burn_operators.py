"""Operators that export the selected objects' burn."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import bpy

from ...errors import InputError
from ...files.burn_maps import BurnTiming, staged_burn_maps
from ...scene.access import scene_of, view_layer_of
from ...scene.burn_maps import look_of, scene_timing, surface, write_gltf
from ...scene.burning.burnable import burnable_objects, fire_modifier
from ...scene.burning.idling import in_detail
from ...scene.burning.properties import scene_fire
from ...scene.services import worker
from ...settings.export import BurnMapSettings
from ...worker.client import Job
from ...worker.requests import DrawBurnMaps
from ...worker.results import Written
from ..burning import auto_solve
from ..burning.materials import out_of_edit_mode
from ..burning.participants import burnable
from ..operators import ONCE, FireOperator, JobOperator
from ..own_changes import own_changes
from ..properties import read_settings
from ..upkeep import record_step
from .places import burn_map_folder

_DIRECTORY = bpy.props.StringProperty(name="Folder", description="The folder to write into", options=ONCE)


def selected_burnables(context: bpy.types.Context) -> list[bpy.types.Object]:
    return [obj for obj in view_layer_of(context).objects.selected if fire_modifier(obj)]


def _settings(context: bpy.types.Context) -> BurnMapSettings:
    return read_settings(scene_of(context).path_resolve("fire.burn_map"), BurnMapSettings())


@contextlib.contextmanager
def _solved(context: bpy.types.Context) -> Iterator[tuple[list[bpy.types.Object], BurnTiming]]:
    """The objects to export. A burn that is out of date is solved first."""
    if not (objects := selected_burnables(context)):
        raise InputError("Select the burnable objects whose burn is to be exported.")
    if scene_fire(scene_of(context)).is_out_of_date or not scene_fire(scene_of(context)).burn_digest:
        auto_solve.solve_now(scene_of(context))
        record_step("Solve")
    with own_changes(), in_detail(burnable_objects(scene_of(context))):
        yield objects, scene_timing(context)


class FIRE_OT_export_burn_texture(JobOperator[Written]):
    """Write when each selected object ignites (red) and burns out (green), as textures for its active UV map"""

    bl_idname, bl_label, bl_options = "fire.export_burn_texture", "Export Burn Texture", {"REGISTER"}
    if TYPE_CHECKING:
        directory: str
    __annotations__ = {"directory": _DIRECTORY}

    def start(self, context: bpy.types.Context) -> Job[Written]:
        self._folder = burn_map_folder(context, self.directory)
        with out_of_edit_mode(context), _solved(context) as (objects, timing):
            surfaces = [surface(context, obj, timing) for obj in objects]
            looks = [look_of(context, burnable(obj)) for obj in objects]
        return worker().submit(
            DrawBurnMaps(
                surfaces=surfaces, looks=looks, timing=timing, folder=self._folder, settings=_settings(context)
            )
        )

    def finish(self, context: bpy.types.Context, result: Written) -> None:
        self.report({"INFO"}, f"Exported into {self._folder}")


class FIRE_OT_export_burn_gltf(FireOperator):
    """Write a glTF copy of each selected object, with when it ignites and burns out as its second UV map"""

    bl_idname, bl_label, bl_options = "fire.export_burn_gltf", "Export Burn glTF", {"REGISTER"}
    if TYPE_CHECKING:
        directory: str
    __annotations__ = {"directory": _DIRECTORY}

    def run(self, context: bpy.types.Context) -> None:
        folder = burn_map_folder(context, self.directory)
        with out_of_edit_mode(context), _solved(context) as (objects, timing):
            looks, settings = {obj.name: look_of(context, burnable(obj)) for obj in objects}, _settings(context)
            with staged_burn_maps(folder, looks, "gltf", timing, settings) as paths:
                for obj, path in zip(objects, paths, strict=True):
                    write_gltf(context, obj, timing, path, settings.vertex_colours)
        self.report({"INFO"}, f"Exported into {folder}")


CLASSES = FIRE_OT_export_burn_texture, FIRE_OT_export_burn_gltf
