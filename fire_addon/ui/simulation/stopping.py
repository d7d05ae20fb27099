"""The operators that stop a simulation, or delete it."""

import bpy

from ...errors import InputError
from ...files.simulation.folder import discard_unfinished, free, newest
from ...scene.access import present, scene_of
from ...scene.simulation.folders import lender_of, owner_of
from ..operators import FireOperator, Status
from . import showing, working
from .operators import editable_scene, simulated_folder
from .state import state_of


class FIRE_OT_cancel_simulation(FireOperator):
    """Stop. The finished frames are kept, and Resume goes on from them"""

    bl_idname, bl_label, bl_options = "fire.cancel_simulation", "Cancel Simulation", {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        state_of(scene_of(context)).stop()


class FIRE_OT_dismiss_simulation_notices(FireOperator):
    """Hide these messages"""

    bl_idname, bl_label, bl_options = "fire.dismiss_simulation_notices", "Dismiss", {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        state = state_of(scene_of(context))
        state.failure, state.notices = "", []


class _Deleting(FireOperator):
    bl_options = {"UNDO"}
    question = ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if bpy.app.background:
            return self.execute(context)
        return present(context.window_manager).invoke_confirm(
            self, event, message=f"{self.question} Undo cannot bring files back.", confirm_text="Delete", icon="WARNING"
        )


class FIRE_OT_free_simulation(_Deleting):
    """Delete the simulation's files, and go back to cards"""

    bl_idname, bl_label = "fire.free_simulation", "Free Simulation"
    question = "Delete all of its frames?"

    def run(self, context: bpy.types.Context) -> None:
        folder = simulated_folder(scene := editable_scene(context))
        working.stop_and_wait(scene)
        try:
            lender = lender_of(scene, folder)
            reason = lender and f"They belong to {lender}."
        except InputError as error:  # Without a record that can be read, no file is known to be ours.
            reason = str(error)
        if reason:
            self.report({"WARNING"}, f"The files in {folder} were kept. {reason}")
        else:
            free(folder, owner_of(scene))
        showing.detach(scene)


class FIRE_OT_discard_unfinished(_Deleting):
    """Delete the unfinished simulation, and show the earlier one again"""

    bl_idname, bl_label = "fire.discard_unfinished", "Back to the Earlier Simulation"
    question = "Delete the unfinished one?"

    def run(self, context: bpy.types.Context) -> None:
        folder = simulated_folder(scene := editable_scene(context))
        working.stop_and_wait(scene)
        if lender := lender_of(scene, folder):
            raise InputError(f"The simulation in {folder} belongs to {lender}.")
        if not ((latest := newest(folder)) and latest.is_next):
            raise InputError("There is no earlier simulation to go back to.")
        discard_unfinished(folder, owner_of(scene))
        showing.refresh(scene)


CLASSES = (
    FIRE_OT_cancel_simulation,
    FIRE_OT_dismiss_simulation_notices,
    FIRE_OT_free_simulation,
    FIRE_OT_discard_unfinished,
)
