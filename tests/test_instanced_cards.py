"""Cards and flames inside instances, compared with the same things placed directly."""

import os
import subprocess
import sys

import numpy as np
import pytest

from support.burning import burnable, ignite, primitive, solve
from support.cards import add_card, add_instance, as_asset, set_inputs
from support.places import ROOT
from support.rendering import add_camera, render
from support.shading import sharp_pixels
from support.sheets import write_bake

bpy = pytest.importorskip("bpy", reason="bpy has wheels for Python 3.11 and 3.13 only")

PLACES = [
    ((-1.8, 0, 0), (0, 0, np.pi / 2), 1), ((-0.6, 0, 0), (0, 0, np.pi), 1), ((0.6, 0, 0), (0, 0, 0.37), 0.8),
    ((1.8, 0.5, 0), (0.3, 0.4, 4), 1.1),
]  # fmt: skip
SIZE = 96, 48


def direct_picture(scene, card, places, engine="CYCLES"):
    """Copies of the card with the transforms that its instances will have. The card itself leaves the scene."""
    copies = [card.copy() for _ in places]
    for copy, (location, rotation, scale) in zip(copies, places, strict=True):
        copy.location, copy.rotation_euler, copy.scale = location, rotation, np.array(card.scale) * scale
        scene.collection.objects.link(copy)
    asset = as_asset(card)
    sharp_pixels(scene)
    picture = render(scene, engine, SIZE, samples=1)
    bpy.data.batch_remove(copies)
    return picture, asset


def assert_alike(picture, expected):
    assert (expected[..., 2] > 0.5).sum() > 150
    assert np.abs(picture - expected)[..., :3].sum() < 0.03 * expected[..., :3].sum()


def is_flat(card):
    normals = np.array(
        [face.normal for face in card.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons]
    )
    return (normals @ normals[0]).min() > 0.99


@pytest.mark.parametrize(
    ("engine", "eye", "ortho_scale", "settings"),
    [
        ("CYCLES", (0, -8, 1), None, {}),
        ("CYCLES", (2, -6, 5), None, {"Lift": 0.3}),
        ("CYCLES", (3, -6, 2), 5, {}),
        ("CYCLES", (0, -6, 5), None, {"Tilt": 0.6, "Forward": 0.2}),
        ("CYCLES", (0.5, -2, 9), None, {"Upright": False}),
        ("CYCLES", (0, -7, -4), None, {"Upright": False}),
        ("EEVEE", (1, -8, 3), None, {}),
    ],
)
def test_each_instance_shows_what_a_card_in_its_place_would(scene, tmp_path, engine, eye, ortho_scale, settings):
    add_camera(scene, eye, (0, 0, 0.5), ortho_scale)
    expected, asset = direct_picture(scene, set_inputs(add_card(tmp_path), **settings), PLACES, engine)
    for place in PLACES:
        add_instance(asset, *place)
    assert_alike(render(scene, engine, SIZE, samples=1), expected)


@pytest.mark.parametrize("seed", range(4))
def test_random_instances_of_a_stretched_card_face_a_random_camera(scene, tmp_path, seed):
    random = np.random.default_rng(seed)
    card = set_inputs(add_card(tmp_path), Upright=bool(seed % 2))
    card.scale = random.uniform(0.8, 1.4, 3)
    add_camera(scene, (random.uniform(-3, 3), -8, random.uniform(-3, 4)), (0, 0, 0.5))
    places = [((x, 0, 0), random.uniform(-1, 1, 3) * (0.3, 0.3, 3), random.uniform(0.7, 1)) for x in (-1.8, 0, 1.8)]
    expected, asset = direct_picture(scene, card, places)
    for place in places:
        add_instance(asset, *place)
    assert_alike(render(scene, size=SIZE, samples=1), expected)


def test_a_linked_card_faces_the_camera_in_a_file_that_never_saw_the_addon(scene, tmp_path):
    add_camera(scene, (0, -8, 2), (0, 0, 0.5))
    expected, asset = direct_picture(scene, add_card(tmp_path / "bake"), PLACES)
    asset.use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "asset.blend"))
    script = f"""
import bpy, numpy
from support.cards import add_instance
from support.rendering import add_camera, render
bpy.ops.wm.read_homefile(use_empty=True)
scene = bpy.context.scene
assert not hasattr(scene, "fire")
with bpy.data.libraries.load("asset.blend", link=True) as (_, linked):
    linked.collections = ["Asset"]
for place in {PLACES}:
    add_instance(linked.collections[0], *place)
add_camera(scene, (0, -8, 2), (0, 0, 0.5))
scene.cycles.filter_width, scene.cycles.transparent_max_bounces = 0.01, 64
numpy.save("picture.npy", render(scene, size={SIZE}, samples=1))
"""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=False, timeout=200)
    assert_alike(np.load(tmp_path / "picture.npy"), expected)


@pytest.mark.parametrize("way", ["collection", "vertices", "particles", "nodes"])
def test_a_card_has_spare_planes_only_while_it_is_instanced_and_looks_the_same(scene, tmp_path, way):
    from fire_addon.nodes.builder import Nodes

    add_camera(scene, (1, -3, 1), (0, 0, 0.5))
    card, holder = add_card(tmp_path), primitive("plane", location=(50, 0, 0))
    assert is_flat(card)
    picture = render(scene, size=(32, 32), samples=1)
    if way == "collection":
        bpy.data.objects.remove(holder)
        holder = add_instance(bpy.data.collections.new("Asset"), (50, 0, 0))
        holder.instance_collection.objects.link(card)
    elif way == "vertices":
        card.parent, holder.instance_type = holder, "VERTS"
    elif way == "particles":
        particles = holder.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
        particles.count, particles.render_type, particles.instance_object = 1, "OBJECT", card
    else:
        tree = holder.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new("Mine", "GeometryNodeTree")
        Nodes(tree).node("GeometryNodeObjectInfo", card)
    bpy.context.view_layer.update()
    assert not is_flat(card) and scene.cycles.transparent_max_bounces == 1024
    assert way == "vertices" or np.allclose(render(scene, size=(32, 32), samples=1), picture, atol=0.01)
    bpy.data.objects.remove(holder)
    bpy.context.view_layer.update()
    assert is_flat(card)
    set_inputs(card, Instanced=True)
    bpy.context.view_layer.update()
    assert not is_flat(card), "what the user has turned on stays on"
    card.material_slots[0].material = bpy.data.materials.new("Mine")
    bpy.context.view_layer.update()
    assert is_flat(card), "this material would show them all"


@pytest.mark.parametrize("part", ["flame_size", "smoke", "embers"])
def test_a_burning_asset_shows_as_much_fire_in_a_turned_instance(scene, tmp_path, part):
    y, x = np.mgrid[-1:1:16j, -1:1:16j]
    frames = np.full((4, 16, 16, 4), (255, 140, 20, 0), np.uint8)
    frames[..., 3] = 255 * np.clip(1.3 - 1.5 * np.hypot(x, y), 0, 1)
    write_bake(tmp_path, frames, 2, anchor=[0.5, 0.1], extent=[0.6, 1.0])
    parts = {"flame_size": 2, "smoke": 0, "embers": 0, "heat_min": 0, "heat_max": 0, "light": 0} | {part: 2}
    parts |= {"flame_bake": str(tmp_path)} if part == "flame_size" else {}
    disc = burnable(primitive("circle", fill_type="TRIFAN"), **parts, detail=8, fuel=5000)
    disc.visible_camera, scene.render.film_transparent, scene.fire.flame_budget = False, True, 30
    ignite((0, 0, 0))
    solve()
    scene.frame_set(120)

    def cover(eye, shift=(0, 0, 0), scale=1):
        add_camera(scene, np.multiply(eye, scale) + shift, np.multiply((0, 0, 1.5), scale) + shift)
        return render(scene, size=(32, 32), samples={"embers": 48, "smoke": 8}.get(part, 2))[..., 3].sum()

    level, above = (0, -12, 2), (0, -1, 14)
    expected = {eye: cover(eye) for eye in (level, above)}
    instance = add_instance(as_asset(*(obj for obj in scene.objects if obj.type == "MESH")))
    assert expected[level] > 0.1 and cover(level) == pytest.approx(expected[level], rel=0.1)
    for eye, shift, turn, scale in (
        (level, (0, 0, 0), np.pi / 2, 1),
        (level, (9, 3, 1), 2.6, 0.5),
        (above, (0, 0, 0), 1, 1),
    ):
        instance.location, instance.rotation_euler.z, instance.scale = shift, turn, (scale,) * 3
        assert 0.65 < cover(eye, shift, scale) / expected[eye] < 1.6, (eye, turn)
