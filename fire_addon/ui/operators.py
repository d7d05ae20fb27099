"""Bases for operators: errors become reports, and worker jobs show progress and can be cancelled."""

from typing import TYPE_CHECKING, ClassVar, Generic

import bpy

from ..errors import Cancelled, FireError, explain
from ..scene.access import present
from ..worker.client import Job
from ..worker.jobs import COMPILING
from ..worker.requests import Result
from .panels import Icon, redraw_sidebars

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import OperatorReturnItems

Status = set["OperatorReturnItems"]
# The options of an argument that the next call must not inherit. Each kind of property types its options differently.
ONCE: set = {"SKIP_SAVE", "HIDDEN"}
_POLL_SECONDS = 0.1


class FireOperator(bpy.types.Operator):
    """Subclasses write `run`, and raise FireError to fail with a message."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Status:
        try:
            self.run(context)
        except (FireError, OSError) as error:
            return self.fail(error)
        return {"FINISHED"}

    def fail(self, error: Exception) -> Status:
        self.report({"WARNING" if isinstance(error, Cancelled) else "ERROR"}, str(explain(error)))
        return {"CANCELLED"}


class JobOperator(FireOperator, Generic[Result]):
    """Subclasses write `start` and `finish`. A script blocks on the job; a click leaves Blender responsive.

    Undo can free any Blender data between the two, so keep names or `session_uid`s, not references.
    """

    running: ClassVar[dict[str, Job[object]]] = {}  # by bl_idname as written in the class, for panels

    def start(self, context: bpy.types.Context) -> Job[Result]:
        raise NotImplementedError

    def finish(self, context: bpy.types.Context, result: Result) -> None:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        self.finish(context, self.start(context).wait())

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if bpy.app.background:
            return self.execute(context)
        try:
            if type(self).bl_idname in self.running:
                raise FireError(f"{self.bl_label} is already running. Press Esc to cancel it.")
            self._job = self.running[type(self).bl_idname] = self.start(context)
        except (FireError, OSError) as error:
            return self.fail(error)
        self._timer = present(context.window_manager).event_timer_add(_POLL_SECONDS, window=context.window)
        present(context.window_manager).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if event.type == "ESC" and event.value == "PRESS":
            self._job.cancel()
            if self._job.progress.activity != COMPILING:
                return {"RUNNING_MODAL"}
            self.cancel(context)  # The compiler cannot be stopped, but nobody need wait for it.
            return self.fail(Cancelled("Cancelled."))
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        redraw_sidebars()
        if not self._job.poll():
            present(context.workspace).status_text_set(f"{self.bl_label}: {self._job.progress}. Esc to cancel")
            return {"PASS_THROUGH"}
        self.cancel(context)
        try:
            self.finish(context, self._job.wait())
        except (FireError, OSError) as error:
            return self.fail(error)
        return {"FINISHED"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this too, when it opens another file or closes the window."""
        self._job.cancel()
        self.running.pop(type(self).bl_idname, None)
        present(context.window_manager).event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)


def draw_job_button(layout: bpy.types.UILayout, idname: str, icon: Icon = "NONE", text: str | None = None) -> None:
    """The operator's button, with a progress bar below it while it runs.

    Blender keeps the state of whatever is under the mouse, so the button is neither replaced nor disabled.
    """
    column = layout.column(align=True)
    column.operator(idname, text=text, icon=icon)
    if job := JobOperator.running.get(idname):
        column.progress(factor=job.progress.fraction, text=str(job.progress))
