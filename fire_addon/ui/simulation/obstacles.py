"""Choosing whether objects are obstacles."""

from typing import TYPE_CHECKING

import bpy

from ...errors import InputError
from ...scene.burning.burnable import is_editable
from ...scene.burning.properties import object_fire
from ...scene.obstacles import can_block
from ...scene.simulation.roles import obstacle_mode
from ..burning.properties import OBSTACLE_MODES
from ..operators import FireOperator


class FIRE_OT_set_obstacle(FireOperator):
    """Choose whether simulated flames and smoke flow round the selected objects"""

    bl_idname, bl_label, bl_options = "fire.set_obstacle", "Set Obstacle", {"UNDO", "INTERNAL"}
    if TYPE_CHECKING:
        mode: str
    __annotations__ = {
        "mode": bpy.props.EnumProperty(name="Obstacle", description="Whether it is one", items=OBSTACLE_MODES)
    }

    def run(self, context: bpy.types.Context) -> None:
        chosen = {*(context.selected_objects or ()), context.object}
        if not (objects := [obj for obj in chosen if obj and can_block(obj) and is_editable(obj)]):
            raise InputError("Select a mesh that is not linked from a library.")
        for obj in objects:
            if obstacle_mode(obj) != self.mode:
                object_fire(obj).obstacle = self.mode
                obj.update_tag(refresh={"OBJECT"})


CLASSES = (FIRE_OT_set_obstacle,)
