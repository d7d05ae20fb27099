"""Undo and redo round what the add-on does by itself, between undo steps."""

import numpy as np
import pytest

from support.burning import (
    NEVER,
    blob_bake,
    burnable,
    census,
    ignite,
    instances,
    let_timers_run,
    primitive,
    read,
    select,
)
from support.rendering import add_camera, render

bpy = pytest.importorskip("bpy", reason="bpy has wheels for Python 3.11 and 3.13 only")


def step(operator=None):
    """Record an undo step, or move through them, and then wait as a user would."""
    (operator or bpy.ops.ed.undo_push)()
    let_timers_run()


def burn(name="Plane"):
    bpy.context.scene.frame_set(100)
    power = sum(obj.data.energy for obj in bpy.context.scene.objects if obj.type == "LIGHT")
    return read(bpy.data.objects[name]).tolist(), len(instances("Flame")), round(power, 2)


@pytest.fixture
def plane(scene, tmp_path):
    obj = burnable(primitive("plane"), detail=8, flame_bake=blob_bake(tmp_path / "blob"))
    scene.frame_set(100)
    step()
    return obj


def test_a_background_solve_makes_and_frees_nothing(scene, plane):
    from fire_addon.ui.burning import auto_solve

    igniter = ignite((1, 1, 0))
    blocks = census()
    for edit in (
        (lambda: None),
        (lambda: setattr(plane, "scale", (2, 2, 2))),
        (lambda: setattr(igniter.fire, "frame", 30)),
    ):
        before = burn()
        edit()
        let_timers_run(until=lambda: census() != blocks)
        assert census() == blocks and not auto_solve.running() and burn() != before and burn()[1] and burn()[2]


@pytest.mark.parametrize("is_automatic", [True, False])
def test_undo_and_redo_after_background_solves_leave_a_whole_burn(scene, plane, is_automatic):
    from fire_addon.ui.burning import auto_solve

    def solved_step():
        if not is_automatic:
            auto_solve.solve_in_background(bpy.context.scene)
        step()
        return burn()

    scene.fire.auto_solve = is_automatic
    history = [solved_step()]
    ignite((1, 1, 0))
    history.append(solved_step())
    bpy.data.objects["Igniter"].fire.frame = 40
    history.append(solved_step())
    bpy.data.objects["Plane"].fire.detail = 16
    history.append(solved_step())
    assert min(history[0][0]) >= NEVER and history[0][1:] == (0, 0) and len(set(map(str, history))) == 4
    place = 3
    for move in -1, -1, -1, 1, 1, -1, 1, 1:
        step(bpy.ops.ed.undo if move < 0 else bpy.ops.ed.redo)
        place += move
        assert burn() == history[place]


def test_undoing_a_bake_after_a_background_solve_leaves_cards_their_groups(scene, plane, tmp_path):
    def bake(name):
        bpy.ops.fire.bake(preset="classic", directory=str(tmp_path / name), width=32, height=32, frames=2)
        step()

    plane.location.x = 50
    add_camera(scene, (0, -4, 0.5), (0, 0, 0.5))
    ignite((51, 1, 0))
    step()
    bake("first")
    picture, burning = render(scene, size=(16, 16)), burn()
    bake("second")
    for operator in bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo:
        step(operator)
        assert burn() == burning
    assert picture[..., 0].max() > 0.2 and np.array_equal(render(bpy.context.scene, size=(16, 16)), picture)


@pytest.mark.parametrize("edit", ["duplicate", "delete", "move the igniter"])
def test_the_step_that_an_edit_adds_can_be_undone_and_redone(scene, plane, edit):
    def names():
        return sorted((obj.name, obj.parent and obj.parent.name) for obj in bpy.context.scene.objects)

    burnable(primitive("plane", location=(9, 0, 0)), detail=4)
    igniter = ignite((1, 1, 0))
    select(plane)
    step()
    before, burning = names(), burn()
    {
        "duplicate": bpy.ops.object.duplicate,
        "delete": bpy.ops.object.delete,
        "move the igniter": lambda: setattr(igniter, "location", (9, 0, 0)),
    }[edit]()
    step()
    after = names()
    assert after != before
    for _ in range(2):
        step(bpy.ops.ed.undo), step(bpy.ops.ed.undo)
        assert names() == before and burn() == burning
        step(bpy.ops.ed.redo), step(bpy.ops.ed.redo)
        assert names() == after and not bpy.context.scene.fire.is_out_of_date
