"""Bases for operators: errors become reports, and worker jobs show progress and can be cancelled."""

from typing import Any, ClassVar, Generic

import bpy

from ..errors import Cancelled, FireError, explain
from ..worker.client import Job
from ..worker.jobs import COMPILING
from ..worker.requests import Result
from .panels import redraw_sidebars

ONCE: Any = {"SKIP_SAVE", "HIDDEN"}  # the options of an argument that the next call must not inherit
_POLL_SECONDS = 0.1


class FireOperator(bpy.types.Operator):
    """Subclasses write `run`, and raise FireError to fail with a message."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        try:
            self.run(context)
        except (FireError, OSError) as error:
            return self.fail(error)
        return {"FINISHED"}

    def fail(self, error: Exception) -> Any:
        self.report({"WARNING" if isinstance(error, Cancelled) else "ERROR"}, str(explain(error)))
        return {"CANCELLED"}


class JobOperator(FireOperator, Generic[Result]):
    """Subclasses write `start` and `finish`. A script blocks on the job; a click leaves Blender responsive.

    Undo can free any Blender data between the two, so keep names or `session_uid`s, not references.
    """

    running: ClassVar[dict[str, Job[object]]] = {}  # by bl_idname as written in the class, for panels

    def start(self, context: Any) -> Job[Result]:
        raise NotImplementedError

    def finish(self, context: Any, result: Result) -> None:
        raise NotImplementedError

    def run(self, context: Any) -> None:
        self.finish(context, self.start(context).wait())

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background:
            return self.execute(context)
        try:
            if type(self).bl_idname in self.running:
                raise FireError(f"{self.bl_label} is already running. Press Esc to cancel it.")
            self._job = self.running[type(self).bl_idname] = self.start(context)
        except (FireError, OSError) as error:
            return self.fail(error)
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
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
            context.workspace.status_text_set(f"{self.bl_label}: {self._job.progress}. Esc to cancel")
            return {"PASS_THROUGH"}
        self.cancel(context)
        try:
            self.finish(context, self._job.wait())
        except (FireError, OSError) as error:
            return self.fail(error)
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        """Blender calls this too, when it opens another file or closes the window."""
        self._job.cancel()
        self.running.pop(type(self).bl_idname, None)
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)


def draw_job_button(layout: Any, idname: str, **button: Any) -> None:
    """The operator's button, with a progress bar below it while it runs.

    Blender keeps the state of whatever is under the mouse, so the button is neither replaced nor disabled.
    """
    column = layout.column(align=True)
    column.operator(idname, **button)
    if job := JobOperator.running.get(idname):
        column.progress(factor=job.progress.fraction, text=str(job.progress))
