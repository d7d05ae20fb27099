"""Adds and removes data-blocks after edits that none of our operators sees, such as a duplicate or a deletion.

Undo keeps in memory whatever is the same in two steps, with its pointers. So a data-block that is made, freed or
pointed to between steps can be lost or left dangling. Handlers and timers therefore only ask for such work, and it gets
an undo step of its own.
"""

from collections.abc import Callable

import bpy
from bpy.app.handlers import persistent

from ..scene.access import present, scene_of
from .events import listen, stop_listening

_POLL_SECONDS = 0.1
_GLOBAL_UNDO_MODES = "OBJECT", "POSE", "PAINT_WEIGHT"  # The other modes' steps hold no data-blocks.

# Does whatever the scene lacks, and tells whether there was anything.
Task = Callable[[bpy.types.Scene], bool]
_wanted: list[Task] = []
_is_held = False


def is_dragging(context: bpy.types.Context) -> bool:
    return any(
        operator.bl_idname.startswith(("TRANSFORM", "PAINT", "SCULPT"))
        for window in present(context.window_manager).windows
        for operator in window.modal_operators
    )


def is_rendering() -> bool:
    return bool(bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE"))


def keeps_undo_steps() -> bool:
    """In background mode, Blender keeps none until a script asks for one."""
    return not bpy.app.background or bpy.ops.ed.undo.poll() or bpy.ops.ed.redo.poll()  # type: ignore[call-arg]


def record_step(name: str) -> None:
    """For an operator that makes no undo step of its own, after it has changed data-blocks."""
    if keeps_undo_steps():
        bpy.ops.ed.undo_push(message=name)


def request(task: Task) -> None:
    """Run the task once the user is at rest. What an undo itself brings about is left, or it could not be undone."""
    if _is_held:
        return
    if task not in _wanted:
        _wanted.append(task)
    if not (bpy.app.background or bpy.app.timers.is_registered(tick)):
        bpy.app.timers.register(tick, first_interval=_POLL_SECONDS, persistent=True)


def tick() -> float | None:
    context = bpy.context
    if _wanted and (context.mode not in _GLOBAL_UNDO_MODES or is_dragging(context) or is_rendering()):
        return _POLL_SECONDS
    tasks, _wanted[:] = _wanted[:], []
    if sum(task(scene_of(context)) for task in tasks):
        bpy.ops.ed.undo_push(message="Update Fire")
    return _POLL_SECONDS if _wanted else None


@persistent
def _hold(*_: object) -> None:
    global _is_held
    _is_held = True
    _wanted.clear()


@persistent
def _release(*_: object) -> None:
    global _is_held
    try:
        present(bpy.context.view_layer).update()
    finally:
        _is_held = False


def is_undoing() -> bool:
    """Whether the updates that a handler sees come from an undo or a redo, and not from an edit."""
    return _is_held


def can_work_at_once() -> bool:
    """As in most scripts, which have no history to harm, run no timer and may render next."""
    return not (is_undoing() or keeps_undo_steps())


@persistent
def _forget(*_: object) -> None:
    _wanted.clear()


_HANDLERS = {"undo_pre": _hold, "redo_pre": _hold, "undo_post": _release, "redo_post": _release, "load_pre": _forget}


def attach() -> None:
    """Call it last, so that what other handlers do after an undo counts as part of it."""
    listen(_HANDLERS)


def detach() -> None:
    _forget()
    stop_listening(_HANDLERS)
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
