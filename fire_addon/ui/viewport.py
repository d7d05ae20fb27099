"""Switches the 3D view to a shading in which fire can be seen."""

import bpy


def show_materials(context: bpy.types.Context, with_lamps: bool = False) -> None:
    """Solid view shows a flame as a plain polygon, and Material Preview leaves the scene's lamps out unless asked."""
    areas = [context.area, *context.screen.areas] if context.screen and not bpy.app.background else []
    spaces = (area.spaces.active for area in areas if area)
    if view := next((space for space in spaces if isinstance(space, bpy.types.SpaceView3D)), None):
        if view.shading.type in ("SOLID", "WIREFRAME"):
            view.shading.type = "MATERIAL"
        if with_lamps:
            view.shading.use_scene_lights = True
