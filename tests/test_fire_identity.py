"""A bake never takes another fire's folder, and an export gives what the card shows."""

import json
import random
import shutil

import numpy as np
import pytest
from PIL import Image

from support.exports import blob, contents, table, write_footage
from support.fires import (
    PALETTES,
    activate,
    bake,
    bring,
    choose,
    colour_in,
    exported,
    fires,
    folder_of,
    new_file,
    save,
    sheet_image,
    shown,
    switch_to,
)  # fmt: skip

bpy = pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")


def told(obj):
    """By the card, by its folder and by its export."""
    return shown(obj), colour_in(folder_of(obj)), exported(obj)


def conflict():
    from fire_addon.ui.flames import state

    fire = state.chosen_fire(bpy.context)
    return state.folder_conflict(fire, fire.objects(bpy.context.scene))


def as_first_released(card):
    record = table(folder_of(card) / "bake.json")
    record.pop("owner", None)
    (folder_of(card) / "bake.json").write_text(json.dumps(record))
    for key in set(card["fire_bake"].keys()) - {"version", "name", "directory", "folder", "preset", "settings"}:
        del card["fire_bake"][key]
    del sheet_image(card)["fire_record"]
    return card


@pytest.mark.parametrize("kind", ["NEW", "FULL_COPY"])
def test_namesakes_in_two_scenes_keep_their_own_cards_and_folders(scene, kind):
    blue = bake("blue")
    bpy.ops.scene.new(type=kind)
    bake("red")
    folder = folder_of(green := fires(bpy.context.scene)[0])
    bake("green")
    assert told(blue) == ("blue",) * 3 and told(green) == ("green",) * 3 and folder_of(green) == folder
    switch_to(scene)
    bake("red")
    assert told(blue) == ("red",) * 3 and told(green) == ("green",) * 3
    assert len(list(folder.parent.iterdir())) == len(bpy.data.images) == 2


def test_names_that_share_a_stem_share_no_folder_even_once_a_card_is_deleted(scene):
    blue, green = bake("blue", "Torch A"), bake("green", "torch-a")
    assert told(blue) == ("blue",) * 3 and told(green) == ("green",) * 3
    first = folder_of(blue)
    bpy.data.objects.remove(blue)
    bake("red", "TORCH A")
    assert colour_in(first) == "blue"
    assert folder_of(bake("green", "Torch A")) == first, "a script's next run finds its fire where it was"


def test_copies_follow_a_bake_whatever_the_fire_and_the_objects_are_called_now(scene, tmp_path):
    card = bake("blue", directory=str(tmp_path / "mine"))
    bpy.ops.object.duplicate()
    copy, card.name, card.active_material.name = bpy.context.object, "Other", "Mine"
    instanced = card.copy()
    bpy.data.collections.new("Asset").objects.link(instanced)
    (tmp_path / "alias").symlink_to(tmp_path / "mine")  # as another case is, on a disk that ignores case
    bake("green", "Renamed", directory=str(tmp_path / "alias"))
    assert len(fires(scene)) == 2 and [shown(obj) for obj in (card, copy, instanced)] == ["green"] * 3


def test_a_copy_with_its_own_material_stays_and_can_be_edited_as_a_fire_of_its_own(scene):
    card = bake("blue")
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.active_material = copy.active_material.copy()
    bake("green")
    assert (shown(copy), exported(copy)) == ("blue", "blue")
    bpy.ops.fire.edit_fire()
    bake("red")
    assert told(card) == ("green",) * 3 and told(copy) == ("red",) * 3


def test_a_card_exports_the_fire_whose_material_it_wears_or_whose_folder_it_was_added_from(scene):
    blue, green = bake("blue", "One"), bake("green", "Two")
    bpy.ops.fire.add_bake_card(filepath=str(folder_of(blue)))
    assert exported(bpy.context.object) == "blue"
    blue.active_material = green.active_material
    assert exported(blue) == "green"
    bake("red", "One")
    assert (shown(blue), shown(green)) == ("red", "green")


def test_after_an_undo_the_earlier_bake_is_exported_and_the_later_ones_folder_is_left_alone(scene):
    from fire_addon.ui.export.places import bake_to_export

    for colour in "blue", "green":
        bake(colour)
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    folder = folder_of(bpy.context.object)
    before = contents(folder)
    assert "now holds another bake" in bake_to_export(bpy.context).loss()
    bpy.ops.fire.export(target="unity")
    [out] = folder.parent.glob("exports/torch_*/unity")
    assert colour_in(out) == "blue" and contents(folder) == before


def test_an_export_from_the_card_alone_equals_one_from_its_folder(scene, tmp_path):
    card, export = bake("red", frames=5), scene.fire.export
    export.motion, export.data, export.format = True, True, "EXR"
    bpy.ops.fire.export(target="godot", directory=str(tmp_path / "whole"))
    shutil.rmtree(folder_of(card))
    bpy.ops.fire.export(target="godot", directory=str(tmp_path / "packed"))
    assert (tmp_path / "packed/sheet.exr").exists() and contents(tmp_path / "packed") == contents(tmp_path / "whole")


def test_a_volume_exports_the_bake_that_it_plays(scene):
    for colour in "blue", "green":
        bake(colour, display="VOLUME")
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    volume = bpy.context.object
    assert exported(volume) == "blue"
    shutil.rmtree(folder_of(volume))
    with pytest.raises(RuntimeError, match=r"is gone.*Bake it again"):
        exported(volume)


def test_a_chosen_folder_that_is_another_fires_is_named_and_a_script_may_still_take_it(scene, tmp_path, capfd):
    scene.fire.flame.directory = str(tmp_path / "fire")
    blue = bake("blue")
    assert not conflict()
    bpy.ops.scene.new(type="FULL_COPY")
    assert "'Torch' in the scene 'Scene'" in conflict()
    bake("green")
    assert "replaced the bake of 'Torch'" in "".join(capfd.readouterr())
    assert told(blue) == ("blue", "green", "blue") and not conflict()
    save(tmp_path / "first.blend")
    bake("red")
    save(tmp_path / "second.blend")
    assert "first.blend" in conflict()
    (tmp_path / "first.blend").unlink()
    assert not conflict()


@pytest.mark.parametrize("how", ["append", "link", "override"])
def test_a_card_from_another_file_is_not_taken_for_its_namesake(scene, tmp_path, how):
    library = save(tmp_path / "assets/torch.blend")
    bake("blue")
    save(library)
    before = contents(library.parent)
    scene = new_file(tmp_path / "shots/one/torch.blend")
    own = bake("red")
    guest = bring(library, "Torch", how)
    bake("green")
    assert told(own) == ("green",) * 3 and told(guest) == ("blue",) * 3 and len(fires(scene)) == 2
    if how == "append":
        bpy.ops.fire.edit_fire()
        bake("red")
        assert told(own) == ("green",) * 3 and told(guest) == ("red",) * 3
    assert contents(library.parent) == before


def test_two_appended_namesakes_are_never_guessed_between(scene, tmp_path):
    for colour in "blue", "green":
        new_file()
        bake(colour)
        save(tmp_path / f"{colour}.blend")
    new_file()
    blue, green = (bring(tmp_path / f"{colour}.blend", "Torch", "append") for colour in ("blue", "green"))
    with pytest.raises(RuntimeError, match="different fires with the same name"):
        bake("red")
    activate(green)
    bpy.ops.fire.edit_fire()
    bake("red")
    assert (shown(blue), shown(green)) == ("blue", "red")


def test_the_first_releases_cards_that_share_a_folder_are_told_apart(scene):
    blue, green = as_first_released(bake("blue", "Torch A")), as_first_released(bake("green", "torch-a"))
    shutil.rmtree(folder := folder_of(blue))
    folder_of(green).rename(folder)
    green["fire_bake"]["folder"] = str(folder)
    assert exported(green) == "green"
    with pytest.raises(RuntimeError, match="holds another bake"):
        exported(blue)
    bake("red", "Torch A")
    assert told(blue) == ("red",) * 3 and told(green) == ("green",) * 3
    bake("blue", "torch-a")
    assert folder_of(green) == folder and len(fires(scene)) == 2


def test_footage_shares_no_folder_with_its_namesakes_or_with_itself_in_another_scene(scene, tmp_path):
    def footage(path, colour):
        write_footage(tmp_path / "plain", [blob(32, 40)] * 3)
        path.parent.mkdir(exist_ok=True)
        pixels = np.array(Image.open(next((tmp_path / "plain").iterdir())).convert("RGBA"))
        pixels[..., :3] = 255 * (np.array(list(PALETTES)) == colour)
        Image.fromarray(pixels).save(path)
        bpy.ops.fire.import_footage(filepath=str(path))
        return bpy.context.object

    cards = [bake("red", "a b Footage"), footage(tmp_path / "a b1.png", "green")]
    cards += [footage(tmp_path / "a-b1.png", "blue"), footage(tmp_path / "a b1.tga", "red")]
    bpy.ops.scene.new(type="FULL_COPY")
    footage(tmp_path / "a b1.png", "blue")
    assert [told(card) for card in cards] == [(colour,) * 3 for colour in ("red", "green", "blue", "red")]
    assert sorted(map(shown, bpy.context.scene.objects)) == ["blue", "blue", "red", "red"]


def test_each_scene_has_its_own_burn_maps_and_keeps_them_when_renamed(scene):
    from fire_addon.ui.export.places import burn_map_folder

    first = burn_map_folder(bpy.context)
    bpy.ops.scene.new(type="FULL_COPY")
    second = burn_map_folder(bpy.context)
    bpy.context.scene.name = "A"
    assert first.name == "burn_maps" and burn_map_folder(bpy.context) == second != first
    switch_to(scene)
    assert burn_map_folder(bpy.context) == first


def test_edit_this_fire_brings_back_the_object_and_the_passes_and_names_what_was_deleted(scene, tmp_path, capfd):
    bpy.ops.mesh.primitive_monkey_add()
    flame = choose("red")
    flame.source, scene.fire.export.motion = "OBJECT", True
    card = bake("red")
    first = contents(folder_of(card))["sheet.png"]
    flame.preset, flame.source_object, scene.fire.export.motion = "candle", None, False
    bpy.data.objects["Suzanne"].name = "Logo"
    save(tmp_path / "shot.blend")
    bpy.ops.wm.revert_mainfile()
    bpy.ops.fire.edit_fire()
    bpy.ops.fire.bake()
    [card], flame = fires(bpy.context.scene), bpy.context.scene.fire.flame
    assert (folder_of(card) / "sheet.png").read_bytes() == first and (folder_of(card) / "motion.png").exists()
    activate(bpy.data.objects["Logo"])
    bpy.ops.object.delete()
    activate(card)
    bpy.ops.fire.edit_fire()
    assert flame.source_object is None
    assert "'Logo', which this fire was baked from, was deleted" in "".join(capfd.readouterr())


@pytest.mark.parametrize("seed", range(2))
def test_whatever_the_user_does_a_card_changes_only_by_its_own_bake_and_exports_what_it_shows(scene, tmp_path, seed):
    chance, expected = random.Random(seed), {}
    for step in range(14):
        action = chance.choice(["bake"] * 4 + ["copy scene", "switch", "save", "lose"]) if step else "bake"
        if action == "bake":
            colour, name = chance.choice(list(PALETTES)), chance.choice(["A b", "a-b"])
            bake(colour, name)
            expected[bpy.context.scene.name, name] = colour
        elif action == "copy scene":
            old = bpy.context.scene.name
            bpy.ops.scene.new(type="FULL_COPY")
            expected |= {(bpy.context.scene.name, key[1]): value for key, value in expected.items() if key[0] == old}
        elif action == "switch":
            switch_to(chance.choice(bpy.data.scenes[:]))
        elif action == "save":
            save(tmp_path / chance.choice("xy") / "shot.blend", copy=chance.random() < 0.3)
        else:
            shutil.rmtree(folder_of(chance.choice(fires(bpy.context.scene))), ignore_errors=True)
        cards = {(each.name, obj["fire_bake"]["name"]): obj for each in bpy.data.scenes for obj in fires(each)}
        assert {key: shown(card) for key, card in cards.items()} == expected
    assert {key: exported(card) for key, card in cards.items()} == expected
