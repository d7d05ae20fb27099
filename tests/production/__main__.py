"""From the folder `tests`: `python -m production apply:0 ignite:0 wait undo` does one run.

Without steps, it does one for each line of its input. It prints each step first, so that a crash shows where it was.
"""

import faulthandler
import os
import sys
import tempfile
import traceback
from pathlib import Path

import bpy

import fire_addon
from fire_addon.ui.burning import auto_solve

from . import facts, used_file
from .artist import Artist


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def run(steps, folder):
    new_file()
    artist = Artist(folder)
    for step in [*steps, "wait"]:
        print("STEP", step, flush=True)
        artist.do(step)
    for _ in bpy.data.scenes:
        print("STEP render", flush=True)
        facts.check_render()
        artist.check(lambda _, fact: fact == "unkeyed")
        artist.do("switch_scene")
        artist.do("wait")


def main():
    faulthandler.enable()
    fire_addon.register()
    auto_solve._SETTLE_SECONDS = 0
    with tempfile.TemporaryDirectory() as folder:
        new_file()
        used_file.write_presets(Path(folder))
        used_file.write_library(Path(folder))
        for steps in [sys.argv[1:]] if sys.argv[1:] else map(str.split, sys.stdin):
            try:
                run(steps, Path(folder))
            except Exception:  # noqa: BLE001  The next run starts from a new file.
                traceback.print_exc(file=sys.stdout)
            print("\nEND OF RUN", flush=True)
    fire_addon.unregister()
    os._exit(0)  # The bpy wheel can hang as it frees itself.


main()
