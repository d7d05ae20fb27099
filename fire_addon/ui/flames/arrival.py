"""For jobs that end by adding to the scene, when the user may have gone on to other work."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import bpy

from ...errors import FireError
from ...scene.access import present
from ...worker.results import Written
from ..operators import JobOperator, Status
from ..upkeep import is_dragging, is_rendering

Data = TypeVar("Data", bound=bpy.types.ID)


def find_again(items: Iterable[Data], session_uid: int | None) -> Data | None:
    return next((item for item in items if item.session_uid == session_uid), None)


def hindrance(context: bpy.types.Context) -> str:
    """Why nothing may be added now. The undo steps of other modes hold no data-blocks."""
    if context.mode not in ("OBJECT", "POSE", "PAINT_WEIGHT"):
        return "Done. It will appear when you return to Object Mode."
    return "Done. It will appear in a moment." if is_dragging(context) or is_rendering() else ""


@contextlib.contextmanager
def in_scene(context: bpy.types.Context, session_uid: int, folder: Path) -> Iterator[bpy.types.Context]:
    """The context of the scene in which a job was started, whose files are in `folder`."""
    if (scene := find_again(bpy.data.scenes, session_uid)) is None:
        raise FireError(f"The scene was deleted meanwhile. The files are in {folder}.")
    layer = scene.view_layers[0]
    elsewhere = {"scene": scene, "view_layer": layer, "collection": present(layer.active_layer_collection).collection}
    with context.temp_override(**({} if scene == context.scene else elsewhere)):  # type: ignore[arg-type]
        yield bpy.context


class PatientOperator(JobOperator[Written]):
    """Keeps a finished job until the scene can take its result."""

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        is_done = self._job.poll() and not isinstance(self._job.outcome, FireError)
        if is_done and (reason := hindrance(context)):
            present(context.workspace).status_text_set(f"{self.bl_label}: {reason}")
            return {"PASS_THROUGH"}
        return super().modal(context, event)
