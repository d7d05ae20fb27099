"""The dialog that shows a simulation's time and disk, and starts it."""

import os

import bpy

from ...files.simulation.costs import as_size, as_time
from ...scene.access import present, scene_of
from ...scene.simulation.submitting import Submission
from ..operators import FireOperator, Status
from ..panels import draw_wrapped, redraw_sidebars
from ..viewport import show_materials
from . import timer, working
from .state import state_of

_WIDTH = 380


def _ready(context: bpy.types.Context) -> Submission | None:
    work = state_of(scene_of(context)).work
    return work.submission if work and work.is_ready else None


def _facts(submission: Submission) -> dict[str, str]:
    frames, plan, cost, kept = submission.order.frames, submission.plan, submission.cost, submission.frames_kept
    cores = "" if submission.order.purpose == "PREPARE" else f", shared among {os.cpu_count()} cores"
    return {
        "Frames": f"{frames[0]} to {frames[-1]}" + (f", of which {kept} are done" if kept else ""),
        "Quality": f"{submission.settings.quality.title()}, with voxels of {1000 * plan.voxel:.3g} mm",
        "Processor Time": f"About {as_time(cost.seconds)}{cores}",
        "Disk": f"About {as_size(cost.bytes)}",
    }


class FIRE_OT_start_simulation(FireOperator):
    """Start the simulation that has been planned"""

    bl_idname, bl_label, bl_options = "fire.start_simulation", "Simulate Flames", {"UNDO", "INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if not (submission := _ready(context)):
            return self.execute(context)
        title, verb = ("Write Farm Job", "Write") if submission.order.purpose == "PREPARE" else (self.bl_label, "Start")
        return present(context.window_manager).invoke_props_dialog(self, width=_WIDTH, title=title, confirm_text=verb)

    def draw(self, context: bpy.types.Context) -> None:
        layout = present(self.layout)
        if not (submission := _ready(context)):
            return
        column = layout.column(align=True)
        for name, text in _facts(submission).items():
            row = column.split(factor=0.28)
            row.label(text=name)
            row.label(text=text, translate=False)
        draw_wrapped(layout, str(submission.order.folder), _WIDTH, "FILE_FOLDER")
        for message in submission.recording.warnings:
            draw_wrapped(layout, message, _WIDTH, "ERROR")

    def run(self, context: bpy.types.Context) -> None:
        working.confirm(scene_of(context))
        if state_of(scene_of(context)).work:
            show_materials(context, with_lamps=True)
        timer.wake()
        redraw_sidebars()

    def cancel(self, context: bpy.types.Context) -> None:
        if context.scene and _ready(context):
            state_of(context.scene).stop()
            redraw_sidebars()


CLASSES = (FIRE_OT_start_simulation,)
