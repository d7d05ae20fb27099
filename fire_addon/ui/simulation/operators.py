"""The operators that start work on a simulation. A script blocks on them; a click leaves Blender responsive."""

from pathlib import Path

import bpy

from ...errors import FireError, InputError
from ...files.simulation.folder import shown, to_simulate
from ...files.simulation.preparing import check_frames
from ...scene.access import scene_of
from ...scene.simulation.folders import folder_of, next_folder, own_copy
from ...scene.simulation.properties import chosen_ends
from ...scene.simulation.submitting import Order, Purpose
from ...scene.simulation.views import why_no_shot
from ..burning.materials import out_of_edit_mode
from ..operators import ONCE, FireOperator, Status
from . import showing, timer, working


def editable_scene(context: bpy.types.Context) -> bpy.types.Scene:
    if (scene := scene_of(context)).library:
        raise InputError(f"The scene '{scene.name}' is linked from a library, so its simulation cannot be changed.")
    return scene


def simulated_folder(scene: bpy.types.Scene) -> Path:
    if not (folder := folder_of(scene)):
        raise InputError("This scene has no simulation. Use Simulate Flames first.")
    return folder


class _Ordering(FireOperator):
    bl_options = {"UNDO"}

    def order(self, scene: bpy.types.Scene) -> Order:
        """It refuses what it can, before anything is read."""
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if bpy.app.background:
            return self.execute(context)
        try:
            scene = editable_scene(context)
            order = self.order(scene)
            if order.purpose != "RESUME" and context.mode.startswith(("EDIT", "SCULPT")):
                bpy.ops.object.mode_set(mode="OBJECT")
            working.begin(scene, order)
        except (FireError, OSError) as error:
            return self.fail(error)
        timer.wake()
        return {"FINISHED"}

    def run(self, context: bpy.types.Context) -> None:
        working.stop_and_wait(scene := editable_scene(context))
        with out_of_edit_mode(context):
            submission = working.submit_now(scene, self.order(scene))
        for message in working.run_now(scene, submission):
            self.report({"INFO"}, message)
        for message in submission.recording.warnings:
            self.report({"WARNING"}, message)


def _arguments() -> dict[str, object]:
    """The frames have no range here: Blender would clamp them silently."""
    return {
        "directory": bpy.props.StringProperty(name="Folder", description="Where the files go", options=ONCE),
        "frame_start": bpy.props.IntProperty(name="Start", description="The first frame", options=ONCE),
        "frame_end": bpy.props.IntProperty(name="End", description="The last frame", options=ONCE),
    }


def _new_order(purpose: Purpose, scene: bpy.types.Scene, given: bpy.types.OperatorProperties) -> Order:
    """An argument that is left out takes the panel's value."""
    first, last = (
        getattr(given, key) if given.is_property_set(key) else end
        for key, end in zip(("frame_start", "frame_end"), chosen_ends(scene), strict=True)
    )
    check_frames(frames := range(first, last + 1))
    return Order(purpose, next_folder(scene, given.directory), frames)


class FIRE_OT_simulate(_Ordering):
    """Turn the burning scene into one simulated fire, with its smoke and embers. Shows the time and the disk first"""

    bl_idname, bl_label = "fire.simulate", "Simulate Flames"
    __annotations__ = _arguments()

    def order(self, scene: bpy.types.Scene) -> Order:
        return _new_order("SIMULATE", scene, self.properties)


class FIRE_OT_write_farm_job(_Ordering):
    """Write the simulation's folder without simulating, for a render farm or the command line"""

    bl_idname, bl_label = "fire.write_farm_job", "Write Farm Job"
    __annotations__ = _arguments()

    def order(self, scene: bpy.types.Scene) -> Order:
        return _new_order("PREPARE", scene, self.properties)


class FIRE_OT_render_flames(_Ordering):
    """Make the Camera display's pictures again, from the stored volumes"""

    bl_idname, bl_label = "fire.render_flames", "Render Flames"

    def order(self, scene: bpy.types.Scene) -> Order:
        if not (simulation := shown(folder := simulated_folder(scene))):
            raise InputError(f"{folder} holds no simulated frame. Use Simulate Flames first.")
        if reason := why_no_shot(scene, simulation.record.frames):
            raise InputError(reason)
        showing.tell(scene, showing.attach(scene, folder := own_copy(scene, folder), "CAMERA"))
        return Order("RENDER", folder, simulation.record.frames)


class FIRE_OT_resume_simulation(_Ordering):
    """Make the frames and the pictures that are lacking, of the scene as it was when the simulation began"""

    bl_idname, bl_label = "fire.resume_simulation", "Resume"

    def order(self, scene: bpy.types.Scene) -> Order:
        frames = to_simulate(folder := simulated_folder(scene)).record.frames
        showing.tell(scene, showing.attach(scene, folder := own_copy(scene, folder)))
        return Order("RESUME", folder, frames)

    def run(self, context: bpy.types.Context) -> None:
        working.stop_and_wait(scene := editable_scene(context))
        try:
            self.order(scene).start().wait()
        finally:
            showing.refresh(scene)


CLASSES = FIRE_OT_simulate, FIRE_OT_write_farm_job, FIRE_OT_render_flames, FIRE_OT_resume_simulation
