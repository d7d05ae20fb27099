"""Operators that solve the burn and shape it."""

import bpy

from ...errors import InputError
from ...scene.access import scene_of
from ...scene.burning import claims, held_fit
from ...scene.burning.burnable import burnable_objects, is_editable
from ...scene.burning.properties import object_fire, scene_fire
from ...scene.burning.tools import add_empty
from ...scene.placing import select_alone
from ...settings.materials import TIMING_RULES
from ..operators import FireOperator, Status
from . import auto_solve
from .materials import out_of_edit_mode, skipped_message


class FIRE_OT_solve(FireOperator):
    """Work out now when fire reaches each part of the scene"""

    bl_idname, bl_label, bl_options = "fire.solve", "Solve", {"UNDO"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if bpy.app.background or context.mode.startswith("EDIT") or scene_of(context).library:
            return self.execute(context)
        auto_solve.solve_in_background(scene_of(context))
        return {"FINISHED"}

    def run(self, context: bpy.types.Context) -> None:
        with out_of_edit_mode(context):
            outcome = auto_solve.solve_now(scene_of(context))
        if not burnable_objects(scene_of(context)):
            outcome.warnings.append("Nothing is burnable. Select a mesh and give it a material.")
        for message in filter(None, (skipped_message(outcome.skipped), *outcome.warnings)):
            self.report({"WARNING"}, message)
        for message in outcome.raised:
            self.report({"INFO"}, message)


class FIRE_OT_refit(FireOperator):
    """Fit the time scale to the burn as it is now. Catches, Ends and extinguishers do not count"""

    bl_idname, bl_label, bl_options = "fire.refit", "Fit Again", {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return scene_fire(scene_of(context)).fit_to_range and not scene_of(context).library

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if bpy.app.background or context.mode.startswith("EDIT"):
            return self.execute(context)
        held_fit.forget(scene_of(context))
        auto_solve.solve_in_background(scene_of(context))
        return {"FINISHED"}

    def run(self, context: bpy.types.Context) -> None:
        held_fit.forget(scene_of(context))
        with out_of_edit_mode(context):
            auto_solve.solve_now(scene_of(context))


class FIRE_OT_update_timing(FireOperator):
    """Let thick parts of the selected objects burn longer, and their fronts follow a changing wind. It retimes them"""

    bl_idname, bl_label, bl_options = "fire.update_timing", "Update Timing", {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        selected = {context.object, *(context.selected_objects or ())}
        if not (
            objects := [obj for obj in burnable_objects(scene_of(context)) if obj in selected and is_editable(obj)]
        ):
            raise InputError("None of the selected objects is burnable and can be edited.")
        for obj in objects:
            object_fire(obj).timing_rules = TIMING_RULES


class FIRE_OT_take_over_burn(FireOperator):
    """Let this scene solve the selected objects from now on. The other scene will show them with this one's burn"""

    bl_idname, bl_label, bl_options = "fire.take_over_burn", "Burn in This Scene", {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        scene, selected = scene_of(context), set(context.selected_objects or ())
        chosen = (obj for obj in burnable_objects(scene) if obj in selected and is_editable(obj))
        if not (objects := claims.burning_elsewhere(scene, chosen)):
            raise InputError("None of the selected objects burns in another scene.")
        for obj in objects:
            object_fire(obj).burn_scene = claims.burn_id(scene)
        auto_solve.watch(scene)


class FIRE_OT_cancel_solve(FireOperator):
    """Stop solving, and keep the earlier burn"""

    bl_idname, bl_label, bl_options = "fire.cancel_solve", "Cancel Solve", {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        auto_solve.cancel(scene_of(context))


class FIRE_OT_dismiss_notice(FireOperator):
    """Hide this message"""

    bl_idname, bl_label, bl_options = "fire.dismiss_notice", "Dismiss", {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        scene_fire(scene_of(context)).burn_notice = ""


class FIRE_OT_add_extinguisher(FireOperator):
    """Add a sphere at the 3D cursor that puts fire out from the current frame on. Scale and animate it freely"""

    bl_idname, bl_label = "fire.add_extinguisher", "Add Extinguisher"

    def run(self, context: bpy.types.Context) -> None:
        scene = scene_of(context)
        largest = max((max(obj.dimensions[:]) for obj in burnable_objects(scene)), default=0) or 2
        extinguisher = add_empty(context, "Extinguisher", scene.cursor.location, 1)
        extinguisher.scale = (largest / 3,) * 3
        fire = object_fire(extinguisher)
        fire.frame, fire.role = scene.frame_current_final, "EXTINGUISHER"
        select_alone(context, extinguisher)


CLASSES = (
    FIRE_OT_solve,
    FIRE_OT_refit,
    FIRE_OT_update_timing,
    FIRE_OT_take_over_burn,
    FIRE_OT_cancel_solve,
    FIRE_OT_dismiss_notice,
    FIRE_OT_add_extinguisher,
)
