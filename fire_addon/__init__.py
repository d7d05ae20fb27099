"""Fire: filmic looping fire and burnable objects for Blender."""

import sys

__version__ = "0.2.0"


def register() -> None:
    from . import ui  # Imported late: the worker and the command line have no bpy.

    ui.register()
    # Blender keeps our classes for ever, and they keep `bpy`; so the bpy 4.x wheel would hang at exit, waiting to be
    # freed. Python empties the modules that are still alive at exit, so the classes keep those alive too.
    ui.FireScene.modules = [module for name, module in sys.modules.items() if name.startswith(__name__)]  # type: ignore[attr-defined]


def unregister() -> None:
    from . import ui

    ui.unregister()
