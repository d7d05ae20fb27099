"""In files of data version 1, flames and lamps stood in one collection. As a file opens, each gets its owner."""

import shutil

import numpy as np
import pytest

from support.burning import census, instances, let_timers_run, read, select, solve
from support.places import ROOT

bpy = pytest.importorskip("bpy", reason="bpy has wheels for Python 3.11 and 3.13 only")


@pytest.fixture
def stored(scene, tmp_path):
    return shutil.copytree(ROOT / "tests" / "stored" / "0.1.0", tmp_path / "stored")


def edit_without_the_addon(addon, path, edit):
    """As the user did with the first release."""
    addon.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path))
        found = edit()
        bpy.ops.wm.save_mainfile()
    finally:
        addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return found


def lamps_at(frame):
    bpy.context.scene.frame_set(frame)
    lamps = (obj for obj in bpy.context.scene.objects if obj.name.startswith("Fire Light"))
    return {lamp.name: (lamp.data.energy, *lamp.matrix_world.translation) for lamp in lamps}


def test_flames_and_lamps_stay_as_they_were_and_then_belong_to_their_objects(addon, stored):
    def look():
        return [lamps_at(frame) for frame in (40, 100)], instances("Flame")

    lamps, flames = edit_without_the_addon(addon, stored / "used.blend", look)
    now, scene = look(), bpy.context.scene
    assert len(flames) and np.allclose(now[1], flames, atol=1e-4)
    for before, after in zip(lamps, now[0], strict=True):
        assert before and all(np.allclose(after[name], values, atol=1e-4) for name, values in before.items())
    assert "Fire Effects" not in bpy.data.collections and scene.objects["Igniter"].fire.target.name == "Crate"
    blocks = census()
    scene.objects["Crate"].fire.seed = 4
    let_timers_run()
    assert census() == blocks and not scene.fire.is_out_of_date and not scene.fire.burn_problem
    for name in "Crate", "Fence", "Flyer":
        scene.objects[name].hide_render = True
    bpy.context.view_layer.update()
    assert all(obj.hide_render for obj in scene.objects if obj.type == "LIGHT" or obj.name.endswith("Flames"))
    select(*(scene.objects[name] for name in ("Crate", "Fence", "Flyer")))
    bpy.ops.fire.remove()
    assert not bpy.data.lights and not any(obj.name.endswith(("Flames", "Burn", "Flame")) for obj in bpy.data.objects)


def test_a_hidden_collection_of_effects_and_a_copy_of_a_lamp_stay_the_users(addon, stored):
    def edit():
        bpy.data.collections["Fire Effects"].hide_render = True
        bpy.context.scene.collection.objects.link(copy := bpy.data.objects["Fire Light"].copy())
        copy.name = "Key"
        return set(bpy.data.collections["Fire Effects"].objects.keys()), lamps_at(60)["Fire Light"]

    members, lamp = edit_without_the_addon(addon, stored / "used.blend", edit)
    bpy.data.objects["Crate"].fire.light = 5
    solve()
    bpy.context.scene.frame_set(60)
    key = bpy.data.objects["Key"]
    assert np.allclose((key.data.energy, *key.location), lamp) and key.parent is None
    assert {bpy.data.objects[name].users_collection[0].name for name in members} == {"Fire Effects"}
    assert all(obj.users_collection[0].name == "Fire Effects" for obj in bpy.data.objects["Crate"].children if obj.data)


def test_a_stored_asset_brings_its_flames_once_its_library_is_saved_again(stored):
    bpy.ops.wm.open_mainfile(filepath=str(stored / "library.blend"))
    flames = instances("Flame")
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(stored / "linking.blend"))
    assert len(instances("Flame")) == 3 * len(flames) > 0, "with their spare cards"


@pytest.mark.parametrize("way", ["append", "override"])
def test_a_stored_asset_is_solved_in_another_file(stored, way):
    bpy.ops.wm.open_mainfile(filepath=str(stored / "library.blend"))
    before, count, frame = read(bpy.data.objects["Log"]), len(instances("Flame")), bpy.context.scene.frame_current
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(stored / "shot.blend"))
    scene = bpy.context.scene
    with bpy.data.libraries.load(str(stored / "library.blend"), link=way == "override") as (_, loaded):
        loaded.collections = ["Asset"]
    if way == "append":
        scene.collection.children.link(loaded.collections[0])
    else:
        loaded.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    bpy.data.objects["Log", None].fire.ash = 0.25
    solve()
    assert not scene.fire.burn_problem and bpy.data.objects["Log", None]["fire_look_char"][1] == 0.25
    for _ in range(3):
        overrides = [data.override_library for data in bpy.data.user_map() if data.override_library]
        assert all(override.hierarchy_root.name == "Asset" for override in overrides)
        bpy.context.scene.frame_set(frame)
        assert np.allclose(read(bpy.data.objects["Log", None]), before, atol=1) and len(instances("Flame")) in (
            count,
            3 * count,
        )
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.open_mainfile(filepath=str(stored / "shot.blend"))
