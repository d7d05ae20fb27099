"""A solve only reads, and reads only what has changed."""

import numpy as np
import pytest

from support.burning import (
    NEVER,
    burnable,
    evenly,
    ignite,
    keyframe,
    let_timers_run,
    parts,
    primitive,
    read,
    select,
    solve,
)

bpy = pytest.importorskip("bpy", reason="bpy has wheels for Python 3.11 and 3.13 only")


def moving_cube(scene, mover):
    scene.frame_end = 30
    cube = primitive("cube", location=(0, 0, 3))
    if mover == "rigid body":
        bpy.ops.rigidbody.object_add()
    elif mover == "cloth":
        cube.modifiers.new("Cloth", "CLOTH")
    else:
        keyframe(cube, "location", {1: (0, 0, 3), 30: (0, 0, 0)})
        cube.modifiers.new("Subdivision", "SUBSURF").render_levels = 3
    return burnable(cube, detail=8)


@pytest.mark.parametrize("solver", [solve, let_timers_run])
@pytest.mark.parametrize("mover", ["keys", "rigid body", "cloth"])
def test_unkeyed_edits_and_the_frame_outlast_a_solve(scene, mover, solver):
    cube = moving_cube(scene, mover)
    bpy.ops.object.light_add()
    lamp, material = bpy.context.object, bpy.data.materials.new("Wall")
    primitive("plane").data.materials.append(material)
    key = bpy.context.object.shape_key_add()
    lamp['dim"mer'] = 1.0
    lamp.keyframe_insert('["dim\\"mer"]', frame=1)
    animated = (lamp.data, "energy", 77.0), (material, "roughness", 0.25), (key, "value", 0.5)
    for owner, path, _ in animated:
        keyframe(owner, path, {1: 0.0, 30: 1.0})
    keyframe(lamp, "location", {1: (0, 0, 0), 30: (1, 1, 1)})
    scene.frame_set(9, subframe=0.5)
    for owner, path, value in animated:
        setattr(owner, path, value)
    lamp.location, lamp['dim"mer'] = (5, 6, 7), 3.0
    ignite((1, 1, 4))
    solver()
    bpy.context.view_layer.update()
    assert read(cube).min() == 1 and (scene.frame_current, scene.frame_subframe) == (9, 0.5)
    assert [getattr(owner, path) for owner, path, _ in animated] == [value for *_, value in animated]
    assert (tuple(lamp.location), lamp['dim"mer'], len(bpy.data.scenes)) == ((5, 6, 7), 3, 1)


def test_following_keys_calls_no_frame_handler_with_another_frame(scene):
    moving_cube(scene, "keys")
    scene.frame_set(9)
    frames = set()
    bpy.app.handlers.frame_change_post.append(lambda changed, _: frames.add(changed.frame_current))
    ignite((1, 1, 4))
    solve()
    assert frames == {9}


def test_a_background_solve_reads_only_the_object_that_was_edited(scene, monkeypatch):
    from fire_addon.scene.burning import sampler

    cubes = [primitive("cube", location=(3 * number, 0, 0)) for number in range(3)]
    for cube in cubes:
        cube.modifiers.new("Bevel", "BEVEL")
        burnable(cube, detail=8)
    keyframe(cubes[2], "location", {1: (6, 0, 0), 50: (7, 0, 0)})
    ignite((0, 0, 1))
    let_timers_run()
    looked_at, evaluated = set(), sampler.Sampler.evaluated
    monkeypatch.setattr(sampler.Sampler, "evaluated", lambda self, obj: looked_at.add(obj) or evaluated(self, obj))
    before = read(cubes[0])
    cubes[0].fire.seed = 5
    let_timers_run()
    assert looked_at <= {cubes[0]} and not np.array_equal(read(cubes[0]), before)
    looked_at.clear()
    cubes[1].modifiers["Bevel"].segments = 4
    let_timers_run()
    assert looked_at == {cubes[1]} and cubes[1].fire.vertices == len(read(cubes[1]))
    keyframe(cubes[2], "location", {50: (0, 2.01, 0)})
    let_timers_run()
    assert looked_at == {cubes[1], cubes[2]} and cubes[2].fire.lit_by


def test_solve_sees_an_edit_that_blender_never_reported(scene):
    cube = primitive("cube")
    cube.modifiers.new("Bevel", "BEVEL")
    burnable(cube, detail=0)
    ignite((0, 0, 1))
    solve()
    before = cube.fire.vertices
    cube.modifiers["Bevel"].segments = 4
    scene.frame_set(2)
    solve()
    assert cube.fire.vertices > before


def test_transparent_bounces_that_the_user_lowers_stay_low(scene):
    burnable(primitive("plane"), detail=4)
    ignite((0, 0, 0))
    solve()
    assert scene.cycles.transparent_max_bounces == 256
    scene.cycles.transparent_max_bounces = 40
    solve()
    assert scene.cycles.transparent_max_bounces == 40


@pytest.mark.parametrize("stretch", [200, 50])
def test_with_time_stretching_frames_mean_what_a_keyframes_do(scene, stretch):
    scene.render.frame_map_new = stretch
    plane = burnable(primitive("plane"), detail=16)
    select(plane)
    bpy.ops.fire.ignite(location=(0, 0, 0))
    solve()
    assert read(plane, "fire_burn", 1).max() == 0 < read(plane, "fire_burn", 3).max()
    assert read(plane, "fire_burn", 200).min() < 1 == read(plane, "fire_burn", 250).min()
    scene.frame_set(125)
    assert sum(lamp.data.energy for lamp in parts(plane, "LIGHT")) > 0
    visitor = burnable(primitive("plane", size=0.5), detail=8, ignition_delay=0.01)
    keyframe(visitor, "location", {59: (0, 0, 5), 60: (0, 0, 0.01)})
    plane.fire.fuel = 5000
    evenly(scene, 10)
    solve()
    assert read(visitor).min() == pytest.approx(60, abs=2.1)


def test_scattered_instances_are_not_refined_with_their_ground(scene):
    from fire_addon.nodes.builder import Group

    plane, tree = primitive("plane"), bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    g = Group(tree)
    ground = g.input("Geometry", "Geometry", "")
    rocks = g.node("GeometryNodeInstanceOnPoints", ground, Instance=g.node("GeometryNodeMeshIcoSphere", 0.1, 3))
    g.output("Geometry", "", g.node("GeometryNodeJoinGeometry", [ground, rocks]))
    plane.modifiers.new("Scatter", "NODES").node_group = tree
    burnable(plane, detail=16)
    ignite((0, 0, 0))
    solve()
    scattered = (item for item in bpy.context.evaluated_depsgraph_get().object_instances if item.is_instance)
    assert [len(item.object.data.polygons) for item in scattered if item.parent.original == plane] == [320] * 4
    assert len(read(plane)) > 100 and read(plane).max() < NEVER


def test_a_cloth_is_followed_alike_in_slices_and_at_once(scene, monkeypatch):
    from fire_addon.scene.burning import motion

    monkeypatch.setattr(motion, "_SHORTEST_SECONDS", 0)
    scene.frame_end = 40
    floor = burnable(primitive("plane", size=4), detail=8, fuel=5000)
    floor.modifiers.new("Collision", "COLLISION")
    cloth = primitive("grid", size=1, x_subdivisions=4, y_subdivisions=4, location=(0, 0, 2))
    cloth.modifiers.new("Cloth", "CLOTH")
    burnable(cloth, "paper", detail=8, ignitable_distance=0.1, deformation_max=1)
    evenly(scene, 200)
    ignite((0, 0, 0))
    let_timers_run()
    in_slices = read(cloth)
    solve()
    assert 12 < in_slices.min() < 30 and np.allclose(read(cloth), in_slices, atol=1e-3)
