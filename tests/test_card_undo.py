"""Cards through undo and redo, in two scenes, and from other files."""

import numpy as np
import pytest

from support.burning import primitive, select
from support.cards import add_card
from support.rendering import add_camera, render
from support.shading import glowing_plane, sharp_pixels

bpy = pytest.importorskip("bpy", reason="bpy has wheels for Python 3.11 and 3.13 only")

from fire_addon.nodes.soft_particle import CAN_RAYCAST  # noqa: E402

WHITE = np.full((2, 4, 4, 4), 255, np.uint8)


def add_wall(name="Wall"):
    """Black, and just behind the right half of a card at the origin."""
    wall = glowing_plane(bpy.context.scene, lambda nodes, uv: nodes.node("ShaderNodeEmission", (0, 0, 0)), (2, 4))
    wall.name, wall.location = name, (1, 0.01, 0)
    return wall


def set_stage(scene):
    add_camera(scene, (0, -5, 0.5), (0, 0, 0.5), ortho_scale=1)
    sharp_pixels(scene)


def fade_at_wall(scene=None):
    """The card's brightness before the wall, over that beside it."""
    left, right = render(scene or bpy.context.scene, size=(8, 8), samples=1)[4, (1, 6), 0]
    assert left > 0.9
    return right / left


def step():
    """As in a window: the edit's step is made before any handler runs. Tells whether upkeep added one."""
    from fire_addon.ui import upkeep

    bpy.ops.ed.undo_push()
    bpy.context.view_layer.update()
    before = structure()
    upkeep.tick()
    return structure() != before


def structure():
    """What may change only inside an undo step."""
    kinds = "objects", "meshes", "collections", "node_groups", "materials"
    modifiers = {obj.name: [item.node_group.name for item in obj.modifiers] for obj in bpy.data.objects}
    return [sorted(getattr(bpy.data, kind).keys()) for kind in kinds], modifiers


@pytest.mark.skipif(CAN_RAYCAST, reason="from Blender 5.2, no collection holds the surfaces")
def test_undoing_a_new_object_beside_a_card_leaves_no_trace_of_it(scene, tmp_path):
    primitive("plane")
    add_card(tmp_path)
    for _ in range(3):  # until the collection is the same from step to step
        step()
    bpy.ops.mesh.primitive_cube_add("EXEC_DEFAULT", True)

    def count(*_):
        counts.append(sum(len(collection.objects) for collection in bpy.data.collections))

    counts = []
    count()
    bpy.app.handlers.undo_post.insert(0, count)
    bpy.ops.ed.undo()
    bpy.app.handlers.undo_post.remove(count)
    count()
    assert counts == [2, 0, 1]


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_edits_undo_and_redo_restores_each_step(scene, tmp_path, seed):
    from fire_addon.ui import upkeep

    def cards():
        return [obj for obj in bpy.context.scene.objects if "Fire Card" in obj.modifiers]

    def toggle_wall():
        bpy.data.objects.remove(bpy.data.objects["Wall"]) if "Wall" in bpy.data.objects else add_wall()

    def toggle_card():
        bpy.data.batch_remove(cards()) if cards() else add_card(tmp_path, WHITE)

    def duplicate_card():
        for card in cards()[:1]:
            bpy.context.scene.collection.objects.link(copy := card.copy())
            copy.location.x = 9

    def share_material():
        for card in cards()[:1]:
            plane = glowing_plane(bpy.context.scene, lambda nodes, uv: nodes.node("ShaderNodeEmission"))
            plane.location.x, plane.data.materials[0] = -9, card.active_material

    random = np.random.default_rng(seed)
    set_stage(scene)
    add_card(tmp_path, WHITE)
    step()
    history, now = [structure()], 0
    for _ in range(20):
        action = random.choice(["undo", "undo", "redo", toggle_wall, toggle_card, duplicate_card, share_material])
        if action in ("undo", "redo"):
            if 0 <= (target := now + (1 if action == "redo" else -1)) < len(history):
                getattr(bpy.ops.ed, action)()
                now = target
                upkeep.tick()
        else:
            action()
            history[now + 1 :] = [structure()]
            if step():
                history.append(structure())
            now = len(history) - 1
        assert structure() == history[now], action
        assert all(obj.name in bpy.data.objects for group in bpy.data.collections for obj in group.objects)
        if cards():
            assert (fade_at_wall() < 0.7) == ("Wall" in bpy.data.objects)


def test_ordinary_edits_get_no_undo_step_of_ours(scene, tmp_path):
    card = add_card(tmp_path)
    for edit in add_wall, lambda: scene.collection.objects.link(card.copy()), lambda: bpy.data.objects.remove(card):
        step()
        edit()
        before = structure()
        assert not step() and structure() == before


@pytest.mark.parametrize("kind", ["FULL_COPY", "LINK_COPY"])
def test_a_card_fades_in_a_copy_of_its_scene_too(scene, tmp_path, kind):
    set_stage(scene)
    add_card(tmp_path, WHITE)
    add_wall()
    step()
    bpy.ops.scene.new(type=kind)
    step()
    assert len(bpy.data.scenes) == 2 and all(fade_at_wall(each) < 0.7 for each in bpy.data.scenes)
    if kind == "FULL_COPY":
        bpy.data.objects.remove(bpy.data.objects["Wall.001"])
        step()
        assert fade_at_wall(scene) < 0.7 and fade_at_wall() > 0.99


@pytest.mark.parametrize("way", ["append", "link", "override"])
def test_a_card_from_another_file_plays_and_fades(scene, tmp_path, way):
    add_card(tmp_path / "Card", WHITE)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "card.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    set_stage(bpy.context.scene)
    bring = bpy.ops.wm.append if way == "append" else bpy.ops.wm.link
    bring(directory=str(tmp_path / "card.blend" / "Object"), filename="Card")
    if way == "override":
        select(bpy.data.objects["Card"])
        bpy.data.objects["Card"].override_create(remap_local_usages=True)
    step()
    add_wall()
    assert not step() and bpy.context.scene.cycles.transparent_max_bounces >= 256
    assert (fade_at_wall() < 0.7) == (CAN_RAYCAST or way != "link")
    bpy.ops.ed.undo()
    assert fade_at_wall() > 0.99
