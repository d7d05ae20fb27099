"""The obstacles that Blender's objects give a bake."""

import numpy as np
import pytest

bpy = pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")


def add(kind, **arguments):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**arguments)
    return bpy.context.object


def use(*objects):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.ops.fire.use_obstacles()


def solids():
    from fire_addon.ui.flames.draft import draft_request
    from fire_addon.ui.flames.state import chosen_settings

    return draft_request(bpy.context, chosen_settings(bpy.context), 1).obstacles


def signed_volume(triangles):
    return np.linalg.det(triangles.astype(float)).sum() / 6


def middle(triangles):
    return (triangles.min(axis=(0, 1)) + triangles.max(axis=(0, 1))) / 2


def test_modifiers_and_mirrored_objects_give_outward_solids_in_metres_from_the_cursor(scene):
    scene.unit_settings.scale_length, scene.cursor.location = 0.5, (10, 0, 2)
    cube = add("cube", location=(12, 4, 2))
    cube.scale = -1, 1, 2
    cube.modifiers.new("Array", "ARRAY").relative_offset_displace = 0, 0, 2
    add("monkey")
    use(cube)
    (solid,) = solids()
    assert solid.dtype == np.float32 and solid.shape == (24, 3, 3)
    assert signed_volume(solid) == pytest.approx(2 * 1 * 1 * 2) and np.allclose(middle(solid), (1, 2, 2))
    assert cube.users_collection[0] != cube.users_collection[1] and not scene.collection.children


def test_curves_text_and_instances_each_give_one_solid(scene):
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, 0, 1))
    ring = bpy.context.object
    ring.data.bevel_depth = 0.1
    bpy.ops.object.text_add(location=(0, 0, 2))
    text, log, logs = bpy.context.object, add("cube", location=(0, 0, 0)), bpy.data.collections.new("Logs")
    logs.objects.link(log)
    scene.collection.objects.unlink(log)
    instancers = []
    for z, x_scale in (3, 1), (4, -1):
        bpy.ops.object.collection_instance_add(collection="Logs", location=(0, 0, z))
        instancers.append(bpy.context.object)
        instancers[-1].scale.x = x_scale
    use(ring, text, *instancers)
    found = sorted(solids(), key=lambda solid: middle(solid)[2])
    assert np.allclose([middle(solid)[2] for solid in found], [1, 2, 3, 4])
    assert [signed_volume(found[index]) for index in (0, 2, 3)] == pytest.approx([2 * np.pi**2 * 0.01, 8, 8], rel=0.1)


def test_hidden_stand_ins_count_and_disabled_ones_are_named(scene):
    from mathutils import Matrix

    from fire_addon.scene.obstacles import read_obstacles

    hidden, disabled, deleted = (add(kind) for kind in ("cube", "monkey", "cone"))
    use(hidden, disabled, deleted)
    hidden.hide_set(True)
    hidden.hide_render = disabled.hide_viewport = True
    scene.collection.objects.unlink(deleted)
    found = read_obstacles(scene.fire.flame.obstacles, bpy.context.evaluated_depsgraph_get(), Matrix())
    assert [len(solid) for solid in found.triangles] == [12] and found.left_out == ["Suzanne"]


def test_a_flat_solver_has_no_obstacles(scene):
    use(add("cube"))
    scene.fire.flame.preset = "classic"
    assert not solids() and scene.fire.flame.obstacles


def test_the_draft_notices_an_obstacle_that_is_moved_or_reshaped(scene):
    from fire_addon.ui.flames.draft import _subject

    def subject():
        bpy.context.view_layer.update()
        return _subject(bpy.context)

    cube, other = add("cube"), add("cone")
    use(cube)
    first, other.location.x = subject(), 1
    assert subject() == first
    cube.location.x = 1
    moved = subject()
    cube.modifiers.new("Bevel", "BEVEL")
    assert first != moved != subject()


def test_bad_obstacles_are_refused_by_name(scene, monkeypatch):
    from fire_addon.scene import obstacles

    with pytest.raises(RuntimeError, match="Select the meshes"):
        bpy.ops.fire.use_obstacles()
    cube = add("cube")
    use(cube)
    cube.data.vertices[0].co.x = np.nan
    with pytest.raises(RuntimeError, match=r"'Cube' has a vertex"):
        bpy.ops.fire.bake()
    monkeypatch.setattr(obstacles, "MOST_TRIANGLES", 11)
    with pytest.raises(RuntimeError, match=r"'Cube'.* over 11 triangles"):
        bpy.ops.fire.bake()
