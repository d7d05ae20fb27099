"""Adding igniters, by script or by clicking on a surface."""

import math
from typing import Any

import bpy
from bpy_extras import view3d_utils

from ...errors import FireError, InputError
from ...scene.burning.burnable import burnable_objects, why_not_burnable
from ...scene.burning.snapshot import metres_per_unit
from ...scene.burning.tools import add_empty, gap_to_box, nearest_vertex, surface_under_ray
from ..operators import FireOperator
from ..viewport import show_materials
from . import auto_solve
from .cast import burnable, own_changes, tool_objects
from .materials import out_of_edit_mode

_HINT = "Click a burnable surface to light it. Shift-click to light more. Esc to stop"
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD", "MOUSEROTATE", "TIMER")
_MARKER_SHARE = 0.02


def add_igniter(context: Any, location: Any, frame: float, among: list[Any] | None = None) -> Any:
    scene, everything = context.scene, burnable_objects(context.scene)
    if not all(map(math.isfinite, (*location, frame))):
        raise InputError("An igniter's location and frame must be finite numbers.")
    with own_changes():
        context.view_layer.update()
        gaps = {obj: gap_to_box(obj, location) for obj in among or everything if not why_not_burnable(obj)}
        # Only objects whose box is near enough need their vertices read.
        sound = (far for obj, (gap, far) in gaps.items() if gap < far and not obj.fire.problem)
        bound = min(sound, default=math.inf)
        near = [burnable(obj) for obj, (gap, _) in gaps.items() if not gap > bound]
        parent, place, size = nearest_vertex(scene, near, len(everything), location, scene.frame_current_final)
        igniter = add_empty(context, "Igniter", place, _MARKER_SHARE * size, parent)
        fire = igniter.fire
        fire.role, fire.frame, fire.torch_reach = "IGNITER", frame, 2 * _MARKER_SHARE * size * metres_per_unit(scene)
        igniter.show_in_front = True
    auto_solve.watch(scene)
    return igniter


def default_frame(scene: Any) -> float:
    """The first fire starts with the scene. Later ones start where the playhead is."""
    return float(scene.frame_current if tool_objects(scene, "IGNITER") else scene.frame_start)


def _clicked_surface(context: Any, event: Any) -> tuple[Any, Any] | None:
    """The button that starts the operator is in the sidebar, so find the view under the mouse."""
    for area in context.screen.areas:
        for region in area.regions if area.type == "VIEW_3D" else ():
            at = event.mouse_x - region.x, event.mouse_y - region.y
            if region.type == "WINDOW" and 0 <= at[0] < region.width and 0 <= at[1] < region.height:
                origin = view3d_utils.region_2d_to_origin_3d(region, region.data, at)
                direction = view3d_utils.region_2d_to_vector_3d(region, region.data, at)
                depsgraph = context.evaluated_depsgraph_get()
                return surface_under_ray(depsgraph, burnable_objects(context.scene), origin, direction)
    return None


class FIRE_OT_ignite(FireOperator):
    """Click a burnable surface to add an igniter at its nearest vertex"""

    bl_idname, bl_label, bl_options = "fire.ignite", "Ignite", {"UNDO"}
    __annotations__ = {
        "location": bpy.props.FloatVectorProperty(
            name="Location", description="A world position. The 3D cursor if left out", options={"SKIP_SAVE"}
        ),
        "frame": bpy.props.FloatProperty(
            name="Frame", description="When it lights", min=-1e6, max=1e6, options={"SKIP_SAVE"}
        ),
    }

    def _frame(self, scene: Any) -> float:
        chosen: Any = self.properties
        return float(chosen.frame) if chosen.is_property_set("frame") else default_frame(scene)

    def run(self, context: Any) -> None:
        chosen: Any = self.properties
        location = chosen.location if chosen.is_property_set("location") else context.scene.cursor.location
        with out_of_edit_mode(context):
            add_igniter(context, tuple(location), self._frame(context.scene))

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background or self.properties.is_property_set("location"):
            return self.execute(context)
        if not burnable_objects(context.scene):
            return self.fail(InputError("Nothing is burnable yet. Select a mesh and click a material first."))
        if context.mode.startswith("EDIT"):
            bpy.ops.object.mode_set(mode="OBJECT")
        self._has_lit, self._lights_at = False, self._frame(context.scene)
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(_HINT)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type.startswith(_NAVIGATION) or (event.alt and event.type == "LEFTMOUSE"):
            return {"PASS_THROUGH"}
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC", "RET"):
            return {"RUNNING_MODAL"}
        if event.type == "LEFTMOUSE":
            if not (hit := _clicked_surface(context, event)):
                context.workspace.status_text_set(f"Nothing burnable is there. {_HINT}")
                return {"RUNNING_MODAL"}
            try:
                add_igniter(context, hit[1], self._lights_at, [hit[0]])
            except FireError as error:
                self.cancel(context)
                return self.fail(error)
            if len(tool_objects(context.scene, "IGNITER")) == 1 and not context.scene.fire.show_ignition:
                show_materials(context, with_lamps=True)
            self._has_lit = True
            if event.shift:
                return {"RUNNING_MODAL"}
        self.cancel(context)
        return {"FINISHED" if self._has_lit else "CANCELLED"}

    def cancel(self, context: Any) -> None:
        if context.window:
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(None)


CLASSES = (FIRE_OT_ignite,)
