"""The shader groups, rendered and compared with numpy."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from fire_addon.core.flow.patterns import pattern
from fire_addon.settings.flowmaps import FlowmapSettings
from support.rendering import ENGINES, add_camera, render
from support.shading import glowing_plane, sharp_pixels

TILE = 32
V, U = (np.mgrid[:TILE, :TILE][:, ::-1] + 0.5) / TILE
UV = U + 1j * V
INTERFACE = {
    "Fire Flow Scroll": (["UV", "Scale", "Speed", "Time"], ["UV"]),
    "Fire UV Distortion": (["UV", "Flow", "Strength", "Gradient Power"], ["UV", "Gradient"]),
    "Fire Soft Particle": (["Distance"], ["Fade"]),
    "Fire Flipbook": (["UV", "Columns", "Rows", "Frames", "Frame"], ["UV", "Next UV", "Blend"]),
    "Fire Time": ([], ["Frame", "Seconds"]),
}


def sample(flow, uv):
    places = uv.imag * flow.shape[0] - 0.5, uv.real * flow.shape[1] - 0.5
    return ndimage.map_coordinates(flow, places, order=1, mode="grid-wrap")


@pytest.mark.parametrize("engine", ENGINES)
def test_distortion_time_and_flipbook_match_numpy(scene, engine):
    from fire_addon.nodes.distortion import flow_scroll, gradient_view, ripples, uv_distortion
    from fire_addon.nodes.flipbook import flipbook
    from fire_addon.nodes.texels import filtered
    from fire_addon.nodes.time import time
    from fire_addon.scene.flowmaps import new_flowmap

    flow = pattern(FlowmapSettings("turbulence", 32, 32, eddy_size=1, detail=0))
    image, seconds = new_flowmap("Flow", flow), 45.5 * 1.001 / 30

    def flow_at(nodes, uv, scale, speed):
        scrolled = nodes.use(flow_scroll, uv, scale, speed, nodes.use(time)["Seconds"])
        return filtered(nodes, image, scrolled)

    def every_formula(nodes, uv):
        """One formula to each unit of X, since EEVEE takes seconds over each material."""
        tile, uv = (uv.x * 6).floor(), nodes.combine(uv.x * 6 % 1, uv.y)
        first, second = flow_at(nodes, uv, 0.7, (0.1, -0.4, 0)), flow_at(nodes, uv, 0.5, (-0.3, 0.2, 0))
        plain = nodes.use(uv_distortion, uv, first, 0.3, 2)
        textured = nodes.use(uv_distortion, uv, first, 0.3, 1, True, True, uv.x)
        book = nodes.use(flipbook, uv, 5, 3, 13, -0.75)
        results = (
            nodes.combine(plain.x, plain.y, plain["Gradient"]), textured, nodes.use(ripples, uv, first, second, 0.2),
            nodes.combine(book.x, book.y, book["Blend"]), book["Next UV"], nodes.use(time) * (0.01, 0, 0),
        )  # fmt: skip
        glow = nodes.node(
            "ShaderNodeEmission", sum((item + (1, 1, 1)) * (abs(tile - at) < 0.5) for at, item in enumerate(results))
        )
        return nodes.use(gradient_view, glow, 0.5)

    glowing_plane(scene, every_formula, size=(6, 1))
    add_camera(scene, ortho_scale=6)
    scene.render.fps, scene.render.fps_base = 30, 1.001
    scene.frame_set(45, subframe=0.5)
    sharp_pixels(scene)
    tiles = np.split(render(scene, engine, (6 * TILE, TILE), samples=1)[..., :3] - 1, 6, axis=1)
    first, second = sample(flow, UV * 0.7 + (0.1 - 0.4j) * seconds), sample(flow, UV * 0.5 + (-0.3 + 0.2j) * seconds)
    expected = (
        (UV + first * 0.3 * V**2, V**2), (UV - first * 0.3 * U, 0), (UV + (first + second) * 0.1, 0),
        ((U + 2) / 5 + 1j * V / 3, 0.25), (U / 5 + 1j * (V + 2) / 3, 0), (0.455 + 0 * UV, 0),
    )  # fmt: skip
    for index, (tile, (uv, blue)) in enumerate(zip(tiles, expected, strict=True)):
        assert np.abs(tile @ (1, 1j, 0) - uv).max() < 0.01, index
        assert np.abs(tile[..., 2] - blue).max() < 0.01, index


def add_soft_scene(scene, perspective):
    """Four bands, seen against black: a card cut by a slanted wall, a ball, two crossing cards and a lone card."""
    import bpy

    from fire_addon.nodes.soft_particle import soft_particle

    def soft_card(height, colour, turn=0.0):
        card = glowing_plane(scene, lambda nodes, uv: nodes.node("ShaderNodeEmission", colour), size=(2, 0.5))
        card.location.z, card.rotation_euler.z = height, turn
        bpy.context.view_layer.objects.active = card
        bpy.ops.fire.make_soft()
        (node,) = soft_particle.nodes_in(card.active_material.node_tree)
        node.inputs["Distance"].default_value = 0.8
        return card, node

    soft_card(0.75, (1, 1, 1))
    soft_card(0.25, (1, 1, 1))[1].inputs["Spherical"].default_value = 1
    soft_card(-0.25, (1, 0, 0), 0.3)
    soft_card(-0.25, (0, 1, 0), -0.3)  # In another colour, or it would fill in whatever the first one lost.
    soft_card(-0.75, (1, 1, 1))
    # Added last, as a user would, with no click on anything of ours.
    wall = glowing_plane(scene, lambda nodes, uv: nodes.node("ShaderNodeEmission", (0, 0, 0)), size=(6, 1.5))
    wall.location.z, wall.rotation_euler.z = 0.75, np.pi / 4
    add_camera(scene, ortho_scale=None if perspective else 2).data.lens = 90
    sharp_pixels(scene)
    bpy.context.view_layer.update()


def check_soft_scene(picture, perspective):
    x = (np.arange(64) + 0.5) / 32 - 1

    def gap(height):
        return x / (1 - x / 5) * np.sqrt(25 + x**2 + height**2) / 5 if perspective else x

    assert np.abs(picture[8, :, 0] - (gap(0.734) / 0.8).clip(0, 1)).max() < 0.05
    thickness = 0.8 * np.sqrt((1 - x**2 - 0.0625**2).clip(0.01))
    assert np.abs(picture[24, :, 0] - ((gap(0.234) - (0.8 - thickness) / 2) / thickness).clip(0, 1))[:60].max() < 0.05
    assert np.allclose(picture[40, 8:-8, :2].max(axis=1), 1, atol=0.01), "the nearer of two crossing cards is whole"
    assert np.allclose(picture[56, :, :3], 1, atol=0.01)


@pytest.mark.parametrize(("engine", "perspective"), [("CYCLES", False), ("CYCLES", True), ("EEVEE", True)])
def test_soft_cards_fade_linearly_into_a_wall_and_not_into_each_other(scene, engine, perspective):
    add_soft_scene(scene, perspective)
    # Finer pixels, since EEVEE reads the depth up to one aside.
    check_soft_scene(render(scene, engine, (192, 192), samples=1)[1::3, 1::3], perspective)


def test_the_ray_cast_modifier_serves_every_version_and_is_upgraded_on_opening(scene, tmp_path, monkeypatch):
    """A file is made as 4.5 makes it, and opened by this Blender: first without the add-on, then with it."""
    import dataclasses

    import bpy

    from fire_addon.nodes import soft_particle as module
    from fire_addon.scene import soft_depth
    from support.places import ROOT

    with monkeypatch.context() as older:
        older.setattr(module, "CAN_RAYCAST", False)
        older.setattr(soft_depth, "CAN_RAYCAST", False)
        older.setattr(soft_depth, "RAYS_HIT_CARDS", False)
        add_soft_scene(scene, perspective=True)
        dataclasses.replace(module.soft_particle, variant="attribute").rebuild(module.soft_particle.tree())
        check_soft_scene(render(scene, samples=1), perspective=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "older.blend"))
    script = (
        "import bpy, numpy, sys; from support.rendering import render; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]);"
        "numpy.save(sys.argv[2], render(bpy.context.scene, samples=1))"
    )
    arguments = tmp_path / "older.blend", tmp_path / "picture.npy"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    subprocess.run([sys.executable, "-c", script, *arguments], env=environment, check=False, capture_output=True)
    check_soft_scene(np.load(arguments[1]), perspective=True)
    bpy.ops.wm.open_mainfile(filepath=str(arguments[0]))
    check_soft_scene(render(bpy.context.scene, samples=1), perspective=True)
    assert any("Fire Depth Gap" in obj.modifiers for obj in bpy.context.scene.objects) != module.CAN_RAYCAST


@pytest.mark.parametrize("count", [2, 3, 12])
def test_the_front_card_of_a_stack_fades_into_the_ground_behind_them_all(scene, count):
    import bpy

    from fire_addon.nodes.soft_particle import soft_particle

    for index in range(count):
        card = glowing_plane(scene, lambda nodes, uv: nodes.node("ShaderNodeEmission", (not scene.objects, 0, 0)))
        card.location.y, bpy.context.view_layer.objects.active = index * 0.01, card
        bpy.ops.fire.make_soft()
        soft_particle.nodes_in(card.active_material.node_tree)[0].inputs["Distance"].default_value = 0.6
    ground = glowing_plane(scene, lambda nodes, uv: nodes.node("ShaderNodeEmission", (0, 0, 0)), size=(9, 9))
    ground.rotation_euler.x = -np.pi / 4  # so that the gap equals the height
    add_camera(scene, ortho_scale=1)
    sharp_pixels(scene)
    height = 0.5 - (np.arange(32) + 0.5) / 32
    assert np.abs(render(scene, size=(32, 32), samples=1)[:, 15, 0] - (height / 0.6).clip(0, 1)).max() < 0.04


def test_a_card_fades_near_the_camera_and_not_for_a_deleted_wall(scene):
    import bpy

    from fire_addon.nodes.soft_particle import soft_particle

    add_soft_scene(scene, perspective=True)
    with bpy.context.temp_override(selected_objects=[max(scene.objects, key=lambda obj: obj.dimensions.x)]):
        bpy.ops.object.delete()
    for material in bpy.data.materials:
        for node in soft_particle.nodes_in(material.node_tree):
            node.inputs["Near Fade"].default_value = 8
    assert np.allclose(render(scene, samples=1)[8, :, 0], (5 - 4) / 4, atol=0.01)


def test_a_clear_sheet_just_in_front_does_not_fade_a_card_in_cycles(scene):
    add_soft_scene(scene, perspective=True)
    veil = glowing_plane(scene, lambda nodes, uv: nodes.node("ShaderNodeBsdfTransparent"), size=(2, 0.5))
    veil.location = 0, -0.05, -0.75
    assert np.allclose(render(scene, samples=1)[56, :, :3], 1, atol=0.01)


def test_make_soft_is_reversible_and_moves_none_of_the_user_s_nodes(scene):
    import bpy

    def state():
        tree = plane.active_material.node_tree
        nodes = {node.name: tuple(node.location) for node in tree.nodes}
        links = {(link.from_node.name, link.to_node.name) for link in tree.links}
        return nodes, links, plane.active_material.surface_render_method, len(plane.modifiers), len(bpy.data.objects)

    plane = glowing_plane(scene, lambda nodes, uv: nodes.node("ShaderNodeEmission", uv))
    bpy.context.view_layer.objects.active, before = plane, state()
    bpy.ops.fire.make_soft()
    bpy.ops.fire.make_soft()
    assert before[0].items() < state()[0].items() and len(state()[0]) == len(before[0]) + 3
    bpy.ops.fire.remove_layer(layer="SOFT")
    assert state() == before


def test_every_group_is_made_once_with_its_public_sockets_tooltips_and_a_readable_layout(scene):
    import bpy

    from fire_addon.nodes.library import shader_recipes

    bpy.ops.fire.add_node_groups()
    names = bpy.data.node_groups.keys()
    bpy.ops.fire.add_node_groups()
    assert bpy.data.node_groups.keys() == names and {recipe.name for recipe in shader_recipes()} <= set(names)
    for name, (inputs, outputs) in INTERFACE.items():
        sockets = bpy.data.node_groups[name].interface.items_tree
        assert [item.name for item in sockets if item.in_out == "INPUT"][: len(inputs)] == inputs
        assert [item.name for item in sockets if item.in_out == "OUTPUT"] == outputs
    for tree in bpy.data.node_groups:
        assert tree.description and not tree.animation_data, tree.name
        assert all(item.description for item in tree.interface.items_tree if item.item_type == "SOCKET"), tree.name
        assert all(link.is_valid and link.from_node.location.x < link.to_node.location.x for link in tree.links)
        assert len({tuple(node.location) for node in tree.nodes}) == len(tree.nodes)


def test_opening_a_file_upgrades_older_groups_and_leaves_newer_ones(scene, tmp_path):
    import bpy

    from fire_addon.nodes.card import card
    from fire_addon.nodes.distortion import flow_scroll
    from fire_addon.nodes.time import time

    for recipe, revision in (card, 0), (time, 0), (flow_scroll, 999):
        tree = recipe.tree()
        tree.nodes.clear()
        tree.name, tree.use_fake_user, tree["fire_revision"] = f"My {tree.name}", True, revision
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    groups = bpy.data.node_groups
    assert groups["My Fire Card"].nodes and groups["My Fire Time"].nodes and not groups["My Fire Flow Scroll"].nodes
    assert "Fire Time" not in groups
