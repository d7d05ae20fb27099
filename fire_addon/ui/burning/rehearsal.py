"""Has the worker compile a burn's kernels while the user is still choosing a material."""

import contextlib

import bpy

from ...errors import FireError
from ...scene.services import worker
from ...worker.requests import RehearseBurn

_is_asked = False


def _start() -> None:
    with contextlib.suppress(FireError, OSError):  # The first real solve will name the cause.
        worker().submit(RehearseBurn())


def ask_once() -> None:
    """For a panel's `draw`."""
    global _is_asked
    if not _is_asked:
        _is_asked = True
        bpy.app.timers.register(_start)


def detach() -> None:
    global _is_asked
    _is_asked = False
    if bpy.app.timers.is_registered(_start):
        bpy.app.timers.unregister(_start)
