"""Stored paths lead to the same files after Save As, Save Copy, Append, an undo or a move."""

import os
import shutil
from pathlib import Path

import pytest

from support.burning import burnable, ignite, primitive, solve
from support.exports import blob, write_footage
from support.fires import activate, bake, bring, choose, colour_in, fires, folder_of, new_file, save
from support.sheets import numbered_frames, write_bake

bpy = pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")
TYPED = {
    "flame.directory": "//out/", "flame.image": "//../masks/a.png", "flame.font": "//a.ttf",
    "flame.shape_image": "//b.png", "export.directory": "//../game", "burn_map.directory": "//maps",
}  # fmt: skip


def place(stored):
    return Path(os.path.normpath(bpy.path.abspath(stored)))


def places():
    fire = bpy.context.scene.fire
    return [place(fire.path_resolve(key)) for key in TYPED] + [place(bpy.data.objects["Log"].fire.flame_bake)]


def type_paths(scene):
    for key, path in TYPED.items():
        group, name = key.split(".")
        setattr(getattr(scene.fire, group), name, path)
    scene.collection.objects.link(log := bpy.data.objects.new("Log", bpy.data.meshes.new("Log")))
    log.fire.flame_bake = "//flames"
    return places()


@pytest.mark.parametrize("copy", [False, True])
def test_typed_paths_keep_their_places_in_the_new_file_and_in_the_open_one(scene, tmp_path, copy):
    save(tmp_path / "a/shot.blend")
    before = type_paths(scene)
    moved = save(tmp_path / "b/deep/shot.blend", copy=copy)
    assert places() == before and scene.fire.flame.directory == ("//out/" if copy else "//../../a/out/")
    bpy.ops.wm.open_mainfile(filepath=str(moved))
    assert places() == before


def test_a_failed_save_changes_no_path(scene, tmp_path):
    save(tmp_path / "a/shot.blend")
    before = type_paths(scene)
    with pytest.raises(RuntimeError):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "no/such/shot.blend"))
    assert places() == before


def test_an_appended_object_keeps_its_own_flame(scene, tmp_path):
    library = save(tmp_path / "a/log.blend")
    type_paths(scene)
    save(library)
    for shot in None, tmp_path / "b/deep/shot.blend":
        new_file(shot)
        assert place(bring(library, "Log", "append").fire.flame_bake) == tmp_path / "a/flames"


def test_an_undo_past_a_save_as_keeps_paths_and_volumes(scene, tmp_path):
    save(tmp_path / "a/shot.blend")
    before = type_paths(scene)
    for colour in "blue", "green":
        scene.fire.flame.image = TYPED["flame.image"]
        bake(colour, display="VOLUME")
        bpy.ops.ed.undo_push()
    save(tmp_path / "b/deep/shot.blend")
    bpy.ops.ed.undo_push()
    for step in bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo, bpy.ops.ed.redo:
        step()
        assert places() == before and place(bpy.data.volumes[0].filepath).is_file()


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("is_saved_first", [False, True])
def test_a_card_exports_from_its_folder_after_saving_elsewhere_and_moving_it_all(scene, tmp_path, copy, is_saved_first):
    if is_saved_first:
        save(tmp_path / "old/a/shot.blend")
    bake("blue")
    save(tmp_path / "old/b/shot.blend", copy=copy)
    (tmp_path / "old").rename(tmp_path / "new")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new/b/shot.blend"))
    bpy.ops.fire.export(target="unity")
    assert colour_in(tmp_path / "new" / ("a" if is_saved_first else "b") / "shot_fire/torch/unity") == "blue"


def test_a_moved_project_finds_its_mask_and_its_footage_again(scene, tmp_path):
    save(tmp_path / "old/a/shot.blend")
    write_footage(tmp_path / "old/a/clip", [blob(32, 40)] * 3)
    bpy.ops.fire.import_footage(filepath="//clip/shot_001.png")
    flame = choose("red")
    flame.source, flame.image = "IMAGE", "//clip/shot_001.png"
    bake("red")
    flame.preset = "candle"
    save(tmp_path / "old/b/shot.blend")
    (tmp_path / "old").rename(tmp_path / "new")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new/b/shot.blend"))
    bpy.ops.fire.edit_fire()
    bpy.ops.fire.bake()
    bpy.ops.fire.import_footage(filepath=str(tmp_path / "new/a/clip/shot_002.png"))
    assert len(bpy.context.scene.objects) == 2


def test_a_volumes_files_outlive_the_bakes_of_a_file_of_the_same_name(scene, tmp_path):
    first = save(tmp_path / "a/shot.blend")
    bake("blue", display="VOLUME")
    save(first)
    second = save(tmp_path / "b/shot.blend")
    bpy.ops.wm.open_mainfile(filepath=str(first))
    for _ in range(2):
        bake("green", display="VOLUME")
        save(first)
    bpy.ops.wm.open_mainfile(filepath=str(second))
    assert colour_in(place(bpy.data.volumes[0].filepath).parents[1]) == "blue"


def test_a_card_of_the_first_release_exports_after_save_as(scene, tmp_path):
    from support.places import ROOT

    stored = shutil.copytree(ROOT / "tests/stored/0.1.0", tmp_path / "stored")
    bpy.ops.wm.open_mainfile(filepath=str(stored / "scene.blend"))
    card = activate(fires(bpy.context.scene)[0])
    save(tmp_path / "else/where/shot.blend")
    bpy.ops.fire.export(target="unity")
    assert folder_of(card) == stored / "bake" and (stored / "bake/unity/sheet.png").is_file()


@pytest.mark.parametrize("copy", [False, True])
def test_saving_elsewhere_leaves_a_burn_with_its_own_flame_up_to_date(scene, tmp_path, copy):
    save(tmp_path / "a/shot.blend")
    write_bake(tmp_path / "a/flames", numbered_frames(), 5)
    burnable(primitive("plane"), detail=8, flame_bake="//flames")
    ignite((0, 0, 0))
    solve()
    save(tmp_path / "b/shot.blend", copy=copy)
    bpy.context.view_layer.update()
    assert not scene.fire.is_out_of_date
