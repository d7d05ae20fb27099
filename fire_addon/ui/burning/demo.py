"""Add Demo Scene."""

from typing import Any

import bpy

from ...scene.burning.demo import build_demo
from ..operators import FireOperator
from . import auto_solve
from .cast import own_changes
from .ignite import add_igniter
from .materials import library, make_burnable


class FIRE_OT_add_demo_scene(FireOperator):
    """Add a new scene in which a curtain lights a table, its papers and a plastic cup, while a can only glows"""

    bl_idname, bl_label, bl_options = "fire.add_demo_scene", "Add Demo Scene", {"UNDO"}

    def _build(self, context: Any) -> Any:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        demo = build_demo()
        context.window.scene = demo.scene
        with context.temp_override(scene=demo.scene, view_layer=demo.scene.view_layers[0]):
            for preset, objects in demo.materials.items():
                make_burnable(demo.scene, objects, library().load(preset))
            with own_changes():
                for obj, settings in demo.settings.items():
                    for key, value in settings.items():
                        setattr(obj.fire, key, value)
            add_igniter(bpy.context, demo.first_flame, demo.scene.frame_start)
        return demo.scene

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background:
            return self.execute(context)
        auto_solve.solve_in_background(self._build(context))
        if context.area and context.area.type == "VIEW_3D":
            view = context.area.spaces.active
            view.region_3d.view_perspective, view.shading.type = "CAMERA", "MATERIAL"
            view.region_3d.view_camera_zoom = 12
            view.shading.use_scene_lights = view.shading.use_scene_world = True
        return {"FINISHED"}

    def run(self, context: Any) -> None:
        auto_solve.solve_now(self._build(context))


CLASSES = (FIRE_OT_add_demo_scene,)
