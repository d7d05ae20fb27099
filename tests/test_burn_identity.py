"""Scenes, igniters and vertex groups are known by identity, and what is lost is reported."""

import numpy as np
import pytest

from support.burning import NEVER, add_mesh, burnable, ignite, let_timers_run, primitive, read, select, solve
from support.meshes import grid

bpy = pytest.importorskip("bpy", reason="bpy has wheels for Python 3.11 and 3.13 only")


def show(scene):
    bpy.context.window.scene = scene
    return scene


@pytest.mark.parametrize("way", ["link", "LINK_COPY"])
def test_a_second_scene_leaves_the_first_ones_burn_and_says_whose_it_is(scene, tmp_path, way):
    plane = burnable(primitive("plane"), detail=8)
    ignite((1, 1, 0))
    solve()
    before = read(plane)
    if way == "link":
        show(bpy.data.scenes.new("A Shot")).collection.objects.link(plane)
    else:
        bpy.ops.scene.new(type=way)
        bpy.context.scene.name = "A Shot"
    scene.name = "Renamed"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "two.blend"))
    plane, second = bpy.data.objects["Plane"], bpy.context.scene
    solve()
    ignite((-1, -1, 0), 40)
    solve()
    assert np.array_equal(read(plane), before) and "'Plane' belongs to the scene 'Renamed'" in second.fire.burn_problem
    select(plane)
    bpy.ops.fire.take_over_burn()
    solve()
    taken = read(plane)
    assert not second.fire.burn_problem and not np.array_equal(taken, before)
    first = show(bpy.data.scenes["Renamed"])
    solve()
    assert np.array_equal(read(plane), taken) and "'A Shot'" in first.fire.burn_problem
    bpy.data.scenes.remove(second)
    solve()
    assert not first.fire.burn_problem and not np.array_equal(read(plane), taken)


def test_a_full_copy_of_a_scene_burns_by_itself(scene):
    plane = burnable(primitive("plane"), detail=8)
    ignite((1, 1, 0))
    solve()
    before, curve = read(plane), [len(light.animation_data.action.frame_range) for light in bpy.data.lights]
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.data.objects["Igniter.001"].fire.frame = 60
    solve()
    assert read(bpy.data.objects["Plane.001"]).min() == 60 and not bpy.context.scene.fire.burn_problem
    assert len(bpy.data.lights) == 2 * len(curve)
    show(scene)
    assert np.array_equal(read(plane), before)


@pytest.mark.parametrize("way", ["delete", "remove the data-block", "modifier"])
def test_an_igniter_whose_object_is_gone_lights_nothing_until_it_is_moved(scene, way):
    table = burnable(primitive("plane"), detail=8, ignitable_distance=0)
    paper = burnable(primitive("plane", size=0.3, location=(0, 0, 0.001)), detail=8, ignitable_distance=0)
    paper.name = "Paper"
    igniter = ignite((0.1, 0.1, 0.01))
    paper.location.x = 0.2
    solve()
    assert read(paper).min() == 1
    select(paper)
    {
        "delete": bpy.ops.object.delete,
        "remove the data-block": lambda: bpy.data.objects.remove(paper),
        "modifier": lambda: paper.modifiers.clear(),
    }[way]()
    for _ in range(2):
        solve()
        assert read(table).min() >= NEVER and "'Igniter' lights nothing, since 'Paper'" in scene.fire.burn_problem
    assert ("Paper" in bpy.data.objects) == (way == "modifier") and "Plane.001 Flames" not in bpy.data.objects
    igniter.location = 0.5, 0.5, 0
    solve()
    assert read(table).min() == 1 and not scene.fire.burn_problem


def test_an_igniter_keeps_its_object_until_the_user_drags_it_to_another(scene):
    first, second = (burnable(primitive("plane", location=(x, 0, 0)), detail=8, ignitable_distance=0) for x in (0, 5))
    igniter = ignite((1, 1, 0))
    igniter.parent = None
    first.location.y, second.location.x = 30, 0
    let_timers_run()
    assert read(first).min() == 1 and read(second).min() >= NEVER
    igniter.location = 0.9, 0.9, 0
    let_timers_run()
    assert read(second).min() == 1 and read(first).min() >= NEVER and igniter.fire.target == second


@pytest.fixture
def sheet(scene):
    """A firebreak runs across its middle."""
    obj = burnable(add_mesh(*grid(21)), detail=0, ignitable_distance=0)
    obj.vertex_groups.new(name="Other")
    line = [vertex.index for vertex in obj.data.vertices if abs(vertex.co.x) < 0.11]
    obj.vertex_groups.new(name="Break").add(line, 1, "REPLACE")
    obj.fire.fuel_group, obj.fire.invert_fuel = "Break", True
    ignite((-0.5, 0, 0))
    solve()
    assert 0.3 < obj.fire.reached < 0.5
    return obj


def test_a_renamed_firebreak_holds(scene, sheet):
    before = read(sheet)
    sheet.vertex_groups["Break"].name = "Wet Stripe"
    solve()
    assert sheet.fire.fuel_group == "Wet Stripe" and np.array_equal(read(sheet), before) and not scene.fire.burn_problem


@pytest.mark.parametrize("cause", ["deleted", "replaced", "Remesh"])
def test_a_lost_firebreak_is_reported_with_the_cause(scene, sheet, cause):
    if cause == "Remesh":
        sheet.modifiers.new("Solidify", "SOLIDIFY").thickness = 0.2
        sheet.modifiers.new("Remesh", "REMESH").voxel_size = 0.05
    else:
        sheet.vertex_groups.remove(sheet.vertex_groups["Break"])
    if cause == "replaced":
        bpy.context.view_layer.update()
        sheet.vertex_groups.new(name="Hair")
    solve()
    assert "'Break'" in scene.fire.burn_problem and ("Remesh" in scene.fire.burn_problem) == (cause == "Remesh")
    assert sheet.fire.fuel_group == "Break"


def test_a_firebreak_group_with_no_paint_is_no_problem(scene):
    plane = primitive("plane")
    plane.modifiers.new("Triangles", "TRIANGULATE")  # which could be blamed for the lack of paint
    burnable(plane, detail=8)
    bpy.ops.fire.paint_fuel()
    bpy.ops.object.mode_set(mode="OBJECT")
    ignite((0, 0, 0))
    solve()
    assert not scene.fire.burn_problem and plane.fire.reached == pytest.approx(1)
