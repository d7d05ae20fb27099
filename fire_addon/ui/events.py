"""Adds and removes tables of Blender's handlers."""

from collections.abc import Callable, Mapping

import bpy

Handlers = Mapping[str, Callable[..., None]]  # by the name of their list in `bpy.app.handlers`


def listen(handlers: Handlers) -> None:
    for event, handler in handlers.items():
        getattr(bpy.app.handlers, event).append(handler)


def stop_listening(handlers: Handlers) -> None:
    for event, handler in handlers.items():
        getattr(bpy.app.handlers, event).remove(handler)
