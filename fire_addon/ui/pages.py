"""The switch at the top of the Fire tab, which shows the panels of one job at a time."""

import bpy
from bpy.app.handlers import persistent

from ..scene.access import present
from ..scene.burning.properties import scene_fire
from .burning import rehearsal
from .events import listen, stop_listening
from .panels import PAGE, FirePanel

_PAGES = [
    ("BAKE", "Bake", "Bake a looping fire, as a card, a volume or a sheet for a game"),
    ("BURN", "Burn", "Set the scene's objects on fire, direct the burn, and simulate its flames"),
    ("SHADE", "Shade", "Flowmaps, distortion and soft edges for any material"),
    ("EXPORT", "Export", "Sheets, footage and burn maps for a game engine"),
]


class FIRE_PT_pages(FirePanel):
    bl_label, bl_options = "Fire", {"HIDE_HEADER"}

    def draw(self, context: bpy.types.Context) -> None:
        row = present(self.layout).row()
        row.scale_y = 1.2
        row.prop(context.window_manager, PAGE, expand=True)
        if getattr(context.window_manager, PAGE) == "BURN":
            rehearsal.ask_once()


@persistent
def _after_load(*_: object) -> None:
    """A file with a burn opens on it."""
    scene = bpy.context.scene
    if scene and scene.is_property_set("fire") and scene_fire(scene).burn_digest:
        setattr(bpy.context.window_manager, PAGE, "BURN")


def attach() -> None:
    # On the window manager, so that turning a page is no undo step, and no undo turns one.
    setattr(bpy.types.WindowManager, PAGE, bpy.props.EnumProperty(name="Job", items=_PAGES, options=set()))
    listen({"load_post": _after_load})


def detach() -> None:
    rehearsal.detach()
    stop_listening({"load_post": _after_load})
    delattr(bpy.types.WindowManager, PAGE)
