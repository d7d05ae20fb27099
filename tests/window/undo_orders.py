"""Undo and redo in many orders, by the keyboard and with the timers live."""

import importlib
import os
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))
from production import used_file
from production.artist import Artist
from production.steps import random_run

ORDERS = (
    "apply ignite wait bake move undo wait undo wait redo redo wait",  # a background solve, then Bake Fire
    "edit:1 interrupt undo wait redo interrupt undo redo wait",  # during a solve
    "duplicate:1 wait undo undo wait redo redo wait duplicate:4 undo wait redo wait",
    "delete wait undo undo wait redo redo wait undo undo wait",
    "solve_by_timer interrupt undo wait redo wait remove undo wait",
)
SEED = int(os.environ.get("FIRE_RANDOM_RUNS", "0").split(":")[0])


def steps(window):
    solver, upkeep = (
        importlib.import_module(f"{window.package}.ui.{name}") for name in ("burning.auto_solve", "upkeep")
    )

    def is_at_rest():
        return not any(map(bpy.app.timers.is_registered, (solver.tick, upkeep.tick)))

    def can(operator):
        with window.context():
            return operator.poll()

    def do(step):
        print("STEP", step, flush=True)
        match step.partition(":")[0]:
            case "wait":
                could_redo = can(bpy.ops.ed.redo)
                yield from window.until(is_at_rest, "the timers")
                with window.context():
                    artist.check_at_rest(could_redo)
            case "interrupt":
                yield from window.until(lambda: solver.running() or is_at_rest(), "a solve to start")
            case "undo" | "redo" as name:
                if can(getattr(bpy.ops.ed, name)) and not (name == "undo" and artist.is_at_start()):
                    yield from window.press("Z", ctrl=True, shift=name == "redo")
                    with window.context():
                        artist.check_travelled()
            case _:
                with window.context():
                    artist.do(step)
                window.area().spaces.active.shading.type = "SOLID"  # A bake turns on EEVEE, which is slow in software.
                yield

    used_file.write_presets(window.home)
    with window.context():
        artist = Artist(window.home, window.package)
    window.area().spaces.active.overlay.show_overlays = False  # Each redraw is slow in software.
    others = "reopen", "link_library", "append"
    for step in [*" ".join(ORDERS).split(), *random_run(SEED, 25, without=others), "wait"]:
        yield from do(step)
