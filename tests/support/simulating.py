"""A tiny burning scene, and what a simulation reads of it."""

import contextlib
import os
import time
from pathlib import Path

from support.burning import burnable, evenly, ignite, let_timers_run, primitive, solve
from support.rendering import add_camera


def save_burning_tile(path):
    """It is alight all over, until about frame 100. Its simulation takes a few milliseconds a frame."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_end, scene.render.resolution_x, scene.render.resolution_y = 12, 48, 32
    tile = primitive("grid", size=0.2, x_subdivisions=4, y_subdivisions=4)
    tile.name = "Tile"
    burnable(tile, detail=0, speed_sideways=1000, fuel=12, deformation_max=0)
    evenly(scene, 2)
    ignite((0, 0, 0), frame=-30)
    add_camera(scene, (0, -1.2, 0.3), (0, 0, 0.2))
    scene.fire.simulation.quality, scene.fire.simulation.cell_size = "DRAFT", 0.04
    solve()
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)


def open_burning_tile():
    """As an unsaved file. That is several times quicker than making it."""
    import bpy

    path = Path(os.environ["FIRE_ADDON_HOME"]).with_name("tile.blend")
    if not path.exists():
        save_burning_tile(path)
    bpy.ops.wm.read_homefile(filepath=str(path))
    return bpy.context.scene


def simulate(folder=None, first=5, last=7, **arguments):
    import bpy

    arguments |= {"directory": str(folder)} if folder else {}
    assert bpy.ops.fire.simulate(frame_start=first, frame_end=last, **arguments) == {"FINISHED"}


def write_job(folder, first=5, last=7):
    import bpy

    assert bpy.ops.fire.write_farm_job(directory=str(folder), frame_start=first, frame_end=last) == {"FINISHED"}


@contextlib.contextmanager
def inputs_of(folder, first=5, last=7):
    """The scenery and the shot that the scene gives."""
    from fire_addon.files.simulation import names
    from fire_addon.files.simulation.inputs import open_scenery, open_shot

    write_job(folder, first, last)
    with open_scenery(folder / names.SCENERY) as scenery, open_shot(folder / names.SHOT) as shot:
        yield scenery, shot


def state():
    import bpy

    from fire_addon.ui.simulation.state import state_of

    return state_of(bpy.context.scene)


def run_timer(until):
    """As with the panel open. Timers do not fire in background mode."""
    import bpy

    from fire_addon.ui.simulation import timer

    deadline = time.monotonic() + 600
    while not until():
        assert time.monotonic() < deadline
        let_timers_run()
        timer.watch(bpy.context.scene)
        state().check_due = state().check_due and 0
        timer.tick()
        time.sleep(0.001)


def changes():
    """What the panel comes to say has changed: for the simulation, and for its pictures."""
    import bpy

    bpy.context.view_layer.update()
    run_timer(lambda: state().check_due is None and not state().check)
    assert not state().failure
    return list(state().changes.to_simulation), list(state().changes.to_pictures)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
