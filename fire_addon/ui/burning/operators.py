"""Operators that solve the burn and shape it."""

from typing import Any

import bpy

from ...scene.burning.burnable import burnable_objects
from ...scene.burning.tools import add_empty
from ..operators import FireOperator
from . import auto_solve
from .materials import out_of_edit_mode, skipped_message
from .properties import select_only


class FIRE_OT_solve(FireOperator):
    """Work out now when fire reaches each part of the scene"""

    bl_idname, bl_label, bl_options = "fire.solve", "Solve", {"UNDO"}

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background or context.mode.startswith("EDIT"):
            return self.execute(context)
        auto_solve.solve_in_background(context.scene)
        return {"FINISHED"}

    def run(self, context: Any) -> None:
        with out_of_edit_mode(context):
            outcome = auto_solve.solve_now(context.scene)
        skipped = {obj: fate.problem for obj, fate in outcome.fates.items() if fate.problem}
        if not burnable_objects(context.scene):
            outcome.warnings.append("Nothing is burnable. Select a mesh and give it a material.")
        for message in filter(None, (skipped_message(skipped), *outcome.warnings)):
            self.report({"WARNING"}, message)
        for message in outcome.raised:
            self.report({"INFO"}, message)


class FIRE_OT_cancel_solve(FireOperator):
    """Stop solving, and keep the earlier burn"""

    bl_idname, bl_label, bl_options = "fire.cancel_solve", "Cancel Solve", {"INTERNAL"}

    def run(self, context: Any) -> None:
        auto_solve.cancel()


class FIRE_OT_dismiss_notice(FireOperator):
    """Hide this message"""

    bl_idname, bl_label, bl_options = "fire.dismiss_notice", "Dismiss", {"INTERNAL"}

    def run(self, context: Any) -> None:
        context.scene.fire.burn_notice = ""


class FIRE_OT_add_extinguisher(FireOperator):
    """Add a sphere at the 3D cursor that puts fire out from the current frame on. Scale and animate it freely"""

    bl_idname, bl_label = "fire.add_extinguisher", "Add Extinguisher"

    def run(self, context: Any) -> None:
        scene = context.scene
        largest = max((max(obj.dimensions) for obj in burnable_objects(scene)), default=0) or 2
        extinguisher = add_empty(context, "Extinguisher", scene.cursor.location, 1)
        extinguisher.scale = (largest / 3,) * 3
        extinguisher.fire.frame, extinguisher.fire.role = scene.frame_current, "EXTINGUISHER"
        select_only(context, extinguisher)


CLASSES = (FIRE_OT_solve, FIRE_OT_cancel_solve, FIRE_OT_dismiss_notice, FIRE_OT_add_extinguisher)
