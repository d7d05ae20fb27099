"""What a simulation reads of a scene, against what Blender itself evaluates."""

import numpy as np
import pytest

from fire_addon.core.scene_fire.placing import world_positions
from support.burning import keyframe, primitive, read, solve
from support.rendering import add_camera
from support.simulating import inputs_of, open_burning_tile, write_job

bpy = pytest.importorskip("bpy")


@pytest.fixture
def scene(addon):
    return open_burning_tile()


@pytest.fixture
def tile(scene):
    return scene.objects["Tile"]


def box(name, **arguments):
    obj = primitive("cube", **{"size": 0.1, "location": (0, 0, 0.3)} | arguments)
    obj.name = name
    return obj


def names_in(scenery, frame=6):
    return sorted(mesh.name for mesh, shown in zip(scenery.meshes, scenery.at(frame).present, strict=True) if shown)


def placed(scenery, name, frame):
    """The points of each mesh of this name."""
    found = [(index, mesh) for index, mesh in enumerate(scenery.meshes) if mesh.name == name]
    return [world_positions(mesh, index, scenery.at(frame), frame) for index, mesh in found]


def test_moving_and_deforming_objects_are_followed_in_metres(scene, tile, tmp_path):
    scene.unit_settings.scale_length = 0.5
    keyframe(tile, "rotation_euler", {1: (0, 0, 0), 12: (0.5, 0, 1)})
    wavy, child = box("Wavy"), box("Child", location=(0.2, 0, 0.2))
    wavy.modifiers.new("Wave", "WAVE").height, child.parent = 0.1, tile
    tile.shape_key_add()
    key = tile.shape_key_add()
    key.data[0].co.z += 0.1
    keyframe(key, "value", {1: 0, 9: 1})
    scene.frame_set(2)
    child.location.y = 0.05
    with inputs_of(tmp_path) as (scenery, shot):
        assert scene.frame_current == 2
        for frame in 5, 7:
            for obj in tile, wavy, child:
                expected = 0.5 * read(obj, "position", frame)
                for found in scenery, shot.scenery:
                    assert np.abs(placed(found, obj.name, frame)[0] - expected).max() < 1e-4, (obj.name, frame)
        assert np.abs(placed(scenery, "Wavy", 5)[0] - placed(scenery, "Wavy", 7)[0]).max() > 1e-3


def test_a_rigid_body_falls_as_in_blender(scene, tmp_path):
    falling = box("Falling", location=(0.3, 0, 1))
    bpy.ops.rigidbody.object_add()
    with inputs_of(tmp_path) as (scenery, _):
        path = [read(falling, "position", frame) for frame in range(1, 8)]
        assert path[-1][0, 2] < path[0][0, 2] - 0.1
        assert np.abs(placed(scenery, "Falling", 7)[0] - path[-1]).max() < 1e-4


def test_obstacles_are_what_is_near_and_rendered_unless_the_user_says_otherwise(scene, tile, tmp_path):
    box("Near"), box("Far", location=(0, 200, 0))
    box("Unrendered").hide_render = box("Disabled").hide_viewport = box("Stand-in").hide_render = True
    bpy.data.objects["Stand-in"].fire.obstacle, box("Net").fire.obstacle = "ALWAYS", "NEVER"
    keyframe(box("Vanishing"), "hide_render", {1: False, 7: True})
    glass = bpy.data.materials.new("Glass")
    from fire_addon.scene import compat

    compat.node_tree(glass).nodes["Principled BSDF"].inputs["Transmission Weight"].default_value = 1
    box("Glass").data.materials.append(glass)
    excluded = box("Excluded")
    scene.collection.children.link(collection := bpy.data.collections.new("Off"))
    scene.collection.objects.unlink(excluded)
    collection.objects.link(excluded)
    bpy.context.view_layer.layer_collection.children["Off"].exclude = True
    tile.fire.obstacle = "NEVER"
    with inputs_of(tmp_path) as (scenery, shot):
        assert names_in(scenery) == ["Disabled", "Glass", "Near", "Stand-in", "Tile", "Vanishing"]
        assert "Vanishing" not in names_in(scenery, 7)
        assert [mesh.name for mesh in scenery.meshes if not mesh.is_solid] == ["Tile"]
        assert names_in(shot.scenery) == ["Disabled", "Near", "Net", "Tile", "Vanishing"]


def test_instances_burn_and_block_where_they_stand(scene, tile, tmp_path):
    collection = bpy.data.collections.new("Asset")
    for obj in tile, box("Lid"):
        collection.objects.link(obj)
    bpy.ops.object.collection_instance_add(collection="Asset", location=(2, 0, 0))
    keyframe(bpy.context.object, "location", {5: (2, 0, 0), 7: (2, 0.1, 0)})
    with inputs_of(tmp_path) as (scenery, _):
        middles = sorted(points.mean(axis=0).tolist() for points in placed(scenery, "Tile", 7))
        assert np.allclose(middles, [(0, 0, 0), (2, 0.1, 0)], atol=1e-4)
        assert np.allclose(placed(scenery, "Asset", 7)[0].mean(axis=0), (2, 0.1, 0.3), atol=1e-4)
    tile.hide_render = True
    bpy.data.objects["Asset"].hide_render = True
    with pytest.raises(RuntimeError, match="Nothing that is rendered burns"):
        write_job(tmp_path)


def test_force_fields_keep_their_keys_and_their_fall_off(scene, tmp_path):
    for kind in "WIND", "VORTEX", "MAGNET", "TURBULENCE":
        bpy.ops.object.effector_add(type=kind, location=(1, 2, 3))
    bpy.context.object.hide_render = True
    vortex = next(obj for obj in scene.objects if obj.field and obj.field.type == "VORTEX")
    vortex.field.use_max_distance, vortex.field.distance_max, vortex.field.falloff_power = True, 4, 2
    keyframe(vortex.field, "strength", {5: 1, 7: 3})
    with inputs_of(tmp_path) as (scenery, _):
        first, last = ({field.kind: field for field in scenery.at(frame).fields} for frame in (5, 7))
    assert set(first) == {"WIND", "VORTEX"} and (first["VORTEX"].strength, last["VORTEX"].strength) == (1, 3)
    assert (last["VORTEX"].distance_max, last["VORTEX"].falloff_power, last["WIND"].distance_max) == (4, 2, None)
    assert last["WIND"].matrix[:3, 3].tolist() == [1, 2, 3]


def test_time_scale_hurries_the_burn_and_leaves_the_flames_in_real_time(scene, tile, tmp_path):
    scene.render.fps, found = 30, []
    for scale in 2, 4:
        scene.fire.time_scale = scale
        solve()
        with inputs_of(tmp_path) as (scenery, _):
            burn = scenery.meshes[0].burn
            assert np.allclose(burn.ignition, read(tile)) and scenery.frame_seconds == pytest.approx(1 / 30)
            found.append(float(np.median(burn.burnout - burn.ignition)))
    assert found[0] == pytest.approx(2 * found[1], rel=0.02)


def test_the_shot_cuts_and_shifts_as_blenders_camera_does(scene, tmp_path):
    from bpy_extras.object_utils import world_to_camera_view
    from mathutils import Vector

    first, second = scene.camera, add_camera(scene, (1, 0.5, 0.6), (0, 0, 0.1))
    second.data.shift_x, second.data.shift_y, second.data.sensor_fit = 0.2, -0.1, "VERTICAL"
    keyframe(second.data, "lens", {5: 20, 7: 60})
    keyframe(first, "location", {1: (0, -1, 0.3), 9: (0.3, -2, 0.3)})
    for frame, camera in (1, first), (6, second):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    bpy.ops.object.light_add(type="SPOT", location=(1, 0, 2))
    keyframe(bpy.context.object.data, "energy", {5: 10, 7: 30})
    point = np.array([0.1, -0.05, 0.25])
    with inputs_of(tmp_path) as (_, shot):
        for frame in 5, 6, 7:
            scene.frame_set(frame)
            camera = shot.view(frame).camera
            (x, y, z), (left, right, bottom, top) = (
                (point - camera.matrix[:3, 3]) @ camera.matrix[:3, :3],
                camera.window,
            )
            found = (x / -z - left) / (right - left), (y / -z - bottom) / (top - bottom), -z
            assert np.allclose(found, world_to_camera_view(scene, scene.camera, Vector(point)), atol=1e-4)
            assert scene.camera == (first if frame == 5 else second)
        powers = [[lamp.power[0] for lamp in shot.view(frame).lamps] for frame in (5, 7)]
        assert powers == [[10], [30]], "the fire's own lamps are left out"


def test_too_many_triangles_are_refused_or_left_out(scene, tmp_path, monkeypatch, capfd):
    from fire_addon.scene.simulation import reading

    box("Near"), box("Beyond", location=(0, 0, 0.8))
    monkeypatch.setattr(reading, "AUTO_TRIANGLES", 20)
    with inputs_of(tmp_path) as (scenery, _):
        assert names_in(scenery) == ["Near", "Tile"] and "passes through 'Beyond'" in capfd.readouterr().out
    monkeypatch.setattr(reading, "MOST_TRIANGLES", 10)
    with pytest.raises(RuntimeError, match="the limit is 10"):
        write_job(tmp_path)
