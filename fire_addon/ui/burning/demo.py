"""Add Demo Scene."""

from typing import TYPE_CHECKING

import bpy

from ...scene.access import present
from ...scene.burning.properties import object_fire, scene_fire
from ...scene.demos import DEMOS
from ..operators import FireOperator, Status
from ..own_changes import own_changes
from . import auto_solve
from .ignite import add_igniter
from .materials import library, make_burnable


class FIRE_OT_add_demo_scene(FireOperator):
    """Add a new scene that is already burning"""

    bl_idname, bl_label, bl_options = "fire.add_demo_scene", "Add Demo Scene", {"UNDO"}
    if TYPE_CHECKING:
        demo: str
    __annotations__ = {
        "demo": bpy.props.EnumProperty(
            name="Demo", description="Which scene to add", options={"SKIP_SAVE"},
            items=[(key, entry.label, entry.description) for key, entry in DEMOS.items()],
        )
    }  # fmt: skip

    def _build(self, context: bpy.types.Context) -> bpy.types.Scene:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        demo = DEMOS[self.demo].build()
        present(context.window).scene = demo.scene
        with context.temp_override(scene=demo.scene, view_layer=demo.scene.view_layers[0]):
            chosen = {name: library().load(name) for name in demo.materials}
            make_burnable(
                demo.scene, {obj: chosen[name] for name, objects in demo.materials.items() for obj in objects}
            )
            with own_changes():
                for obj, settings in demo.settings.items():
                    for key, value in settings.items():
                        setattr(object_fire(obj), key, value)
                if demo.time_scale:
                    scene_fire(demo.scene).fit_to_range, scene_fire(demo.scene).time_scale = False, demo.time_scale
            for place, frame in demo.igniters:
                add_igniter(bpy.context, place, frame)
        return demo.scene

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if bpy.app.background:
            return self.execute(context)
        auto_solve.solve_in_background(self._build(context))
        if isinstance(view := context.space_data, bpy.types.SpaceView3D):
            present(view.region_3d).view_perspective, view.shading.type = "CAMERA", "MATERIAL"
            present(view.region_3d).view_camera_zoom = 12
            view.shading.use_scene_lights = view.shading.use_scene_world = True
        return {"FINISHED"}

    def run(self, context: bpy.types.Context) -> None:
        auto_solve.solve_now(self._build(context))


CLASSES = (FIRE_OT_add_demo_scene,)
