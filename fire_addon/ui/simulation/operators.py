"""Simulate Flames, Render Flames and Free Simulation."""

from pathlib import Path

import bpy

from ...errors import InputError
from ...files.simulation.folder import free, shown
from ...files.simulation.preparing import check_frames, preparing
from ...scene.access import scene_of
from ...scene.burning.pacing import Slice, finish
from ...scene.services import worker
from ...scene.simulation.folders import folder_of, next_folder, owner_of
from ...scene.simulation.properties import chosen_ends, simulation_of, simulation_settings
from ...scene.simulation.recording import record_scene
from ...worker.requests import RenderFlames, SimulateFlames
from ..burning import auto_solve
from ..burning.materials import out_of_edit_mode
from ..operators import ONCE, FireOperator
from ..own_changes import solving
from . import showing


def _folder(scene: bpy.types.Scene) -> Path:
    if not (folder := folder_of(scene)):
        raise InputError("This scene has no simulation. Use Simulate Flames first.")
    return folder


class FIRE_OT_simulate(FireOperator):
    """Turn the burning scene into one simulated fire, with its smoke and embers"""

    bl_idname, bl_label, bl_options = "fire.simulate", "Simulate Flames", {"UNDO"}
    __annotations__ = {
        "directory": bpy.props.StringProperty(name="Folder", description="Where the files go", options=ONCE),
        "frame_start": bpy.props.IntProperty(name="Start", description="The first frame", options=ONCE),
        "frame_end": bpy.props.IntProperty(name="End", description="The last frame", options=ONCE),
    }

    def run(self, context: bpy.types.Context) -> None:
        scene, given = scene_of(context), self.properties
        first, last = (
            getattr(given, key) if given.is_property_set(key) else end
            for key, end in zip(("frame_start", "frame_end"), chosen_ends(scene), strict=True)
        )
        check_frames(frames := range(first, last + 1))
        folder = next_folder(scene, given.directory)
        with out_of_edit_mode(context), preparing(folder, owner_of(scene)) as job:
            auto_solve.solve_now(scene)
            with solving():
                recording = finish(record_scene(scene, frames, job, Slice()))
            job.commit_simulation(frames, simulation_settings(scene), recording.notes)
        worker().submit(SimulateFlames(folder)).wait()
        is_volume = simulation_of(scene).display == "VOLUME" or not recording.pixels
        for message in showing.attach(scene, folder, "VOLUME" if is_volume else "CAMERA"):
            self.report({"INFO"}, message)
        for message in recording.warnings:
            self.report({"WARNING"}, message)


class FIRE_OT_render_flames(FireOperator):
    """Make the Camera display's pictures again, from the stored volumes"""

    bl_idname, bl_label, bl_options = "fire.render_flames", "Render Flames", {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        scene = scene_of(context)
        if not (simulation := shown(folder := _folder(scene))):
            raise InputError(f"{folder} holds no simulated frame. Simulate first.")
        with out_of_edit_mode(context), preparing(folder, owner_of(scene)) as job:
            with solving():
                recording = finish(record_scene(scene, simulation.record.frames, job, Slice(), only_shot=True))
            job.commit_shot(recording.notes)
        worker().submit(RenderFlames(folder)).wait()
        showing.attach(scene, folder, "CAMERA")


class FIRE_OT_free_simulation(FireOperator):
    """Delete the simulation's files, and go back to cards"""

    bl_idname, bl_label, bl_options = "fire.free_simulation", "Free Simulation", {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        scene = scene_of(context)
        free(_folder(scene), owner_of(scene))
        showing.detach(scene)


CLASSES = FIRE_OT_simulate, FIRE_OT_render_flames, FIRE_OT_free_simulation
