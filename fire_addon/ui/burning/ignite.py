"""Adding igniters, by script or by clicking on a surface."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import bpy
from bpy_extras import view3d_utils
from mathutils import Vector

from ...errors import FireError, InputError
from ...scene.access import present, scene_of
from ...scene.burning.burnable import burnable_objects, why_not_burnable
from ...scene.burning.igniters import aim
from ...scene.burning.properties import object_fire, scene_fire, tool_objects
from ...scene.burning.tools import add_empty, gap_to_box, nearest_vertex, surface_under_ray
from ...scene.timeline import frame_range
from ...scene.units import metres_per_unit
from ..operators import FireOperator, Status
from ..own_changes import own_changes
from ..viewport import show_materials
from . import auto_solve
from .materials import out_of_edit_mode
from .participants import burnable

_HINT = "Click a burnable surface to light it. Shift-click to light more. Esc to stop"
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD", "MOUSEROTATE", "TIMER")
_MARKER_SHARE = 0.02


def add_igniter(
    context: bpy.types.Context, location: Sequence[float], frame: float, among: Sequence[bpy.types.Object] = ()
) -> bpy.types.Object:
    scene, everything = scene_of(context), burnable_objects(scene_of(context))
    if not all(map(math.isfinite, (*location, frame))):
        raise InputError("An igniter's location and frame must be finite numbers.")
    with own_changes():
        gaps = {obj: gap_to_box(obj, location) for obj in among or everything if not why_not_burnable(obj)}
        # Only objects whose box is near enough need their vertices read.
        sound = (far for obj, (gap, far) in gaps.items() if gap < far and not object_fire(obj).problem)
        bound = min(sound, default=math.inf)
        near = [burnable(obj) for obj, (gap, _) in gaps.items() if not gap > bound]
        parent, place, size = nearest_vertex(context, near, len(everything), location)
        igniter = add_empty(context, "Igniter", place, _MARKER_SHARE * size, parent)
        fire = object_fire(igniter)
        fire.role, fire.frame, fire.torch_reach = "IGNITER", frame, 2 * _MARKER_SHARE * size * metres_per_unit(scene)
        igniter.show_in_front = True
        aim(igniter, parent)
    auto_solve.watch(scene)
    return igniter


def default_frame(scene: bpy.types.Scene) -> float:
    """The first fire starts with the scene. Later ones start where the playhead is."""
    return scene.frame_current_final if tool_objects(scene, "IGNITER") else frame_range(scene)[0]


def _clicked_surface(context: bpy.types.Context, event: bpy.types.Event) -> tuple[bpy.types.Object, Vector] | None:
    """The button that starts the operator is in the sidebar, so find the view under the mouse."""
    for area in present(context.screen).areas:
        for region in area.regions if area.type == "VIEW_3D" else ():
            at = event.mouse_x - region.x, event.mouse_y - region.y
            if region.type == "WINDOW" and 0 <= at[0] < region.width and 0 <= at[1] < region.height:
                origin = view3d_utils.region_2d_to_origin_3d(region, present(region.data), at)
                direction = view3d_utils.region_2d_to_vector_3d(region, present(region.data), at)
                objects = burnable_objects(scene_of(context))
                items = [burnable(obj) for obj in objects if obj.type != "MESH" or len(obj.modifiers) > 1]
                with own_changes():
                    return surface_under_ray(context.evaluated_depsgraph_get(), objects, origin, direction, items)
    return None


class FIRE_OT_ignite(FireOperator):
    """Click a burnable surface to add an igniter at its nearest vertex"""

    bl_idname, bl_label, bl_options = "fire.ignite", "Ignite", {"UNDO"}
    if TYPE_CHECKING:
        location: Vector
        frame: float
    __annotations__ = {
        "location": bpy.props.FloatVectorProperty(
            name="Location", description="A world position. The 3D cursor if left out", options={"SKIP_SAVE"}
        ),
        "frame": bpy.props.FloatProperty(
            name="Frame", description="When it lights", min=-1e6, max=1e6, options={"SKIP_SAVE"}
        ),
    }

    def _frame(self, scene: bpy.types.Scene) -> float:
        return self.frame if self.properties.is_property_set("frame") else default_frame(scene)

    def run(self, context: bpy.types.Context) -> None:
        location = self.location if self.properties.is_property_set("location") else scene_of(context).cursor.location
        with out_of_edit_mode(context):
            add_igniter(context, location[:], self._frame(scene_of(context)))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if bpy.app.background or self.properties.is_property_set("location"):
            return self.execute(context)
        if not burnable_objects(scene_of(context)):
            return self.fail(InputError("Nothing is burnable yet. Select a mesh and click a material first."))
        if context.mode.startswith("EDIT"):
            bpy.ops.object.mode_set(mode="OBJECT")
        self._has_lit, self._lights_at = False, self._frame(scene_of(context))
        present(context.window).cursor_modal_set("CROSSHAIR")
        present(context.workspace).status_text_set(_HINT)
        present(context.window_manager).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if event.type.startswith(_NAVIGATION) or (event.alt and event.type == "LEFTMOUSE"):
            return {"PASS_THROUGH"}
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC", "RET"):
            return {"RUNNING_MODAL"}
        if event.type == "LEFTMOUSE":
            if not (hit := _clicked_surface(context, event)):
                present(context.workspace).status_text_set(f"Nothing burnable is there. {_HINT}")
                return {"RUNNING_MODAL"}
            try:
                add_igniter(context, hit[1][:], self._lights_at, [hit[0]])
            except FireError as error:
                self.cancel(context)
                return self.fail(error)
            if len(tool_objects(scene_of(context), "IGNITER")) == 1 and not scene_fire(scene_of(context)).show_ignition:
                show_materials(context, with_lamps=True)
            self._has_lit = True
            if event.shift:
                return {"RUNNING_MODAL"}
        self.cancel(context)
        return {"FINISHED" if self._has_lit else "CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        if context.window:
            context.window.cursor_modal_restore()
            present(context.workspace).status_text_set(None)


CLASSES = (FIRE_OT_ignite,)
