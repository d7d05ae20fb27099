"""Firelights in a used file, and bakes that end after the user has gone on."""

import pytest

from support.fires import activate, bake, bring, choose, fires, folder_of, new_file, save, shown, switch_to
from support.rendering import add_camera, render

bpy = pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")


def lit(display="CARD"):
    fire = bake("red", display=display)
    bpy.ops.fire.add_firelight()
    return fire, fire.children[0]


def state_of(lamp):
    keys = [tuple(key.co) for curve in curves(lamp.data) for key in curve.keyframe_points]
    return lamp.name, lamp.location[:], lamp.data.color[:], keys


def curves(data):
    from fire_addon.scene.compat import curves_of

    return curves_of(data)


@pytest.mark.parametrize("forms", [("CARD",), ("CARD", "VOLUME")])
def test_the_floor_is_dark_while_the_fire_is_hidden_by_keyframes(scene, tmp_path, forms):
    fire, _ = lit()
    for frame, fire.hide_render in (1, False), (5, True), (9, False):
        fire.keyframe_insert("hide_render", frame=frame)
    bake("red", display=forms[-1])
    bpy.ops.mesh.primitive_plane_add(size=9)
    add_camera(scene, (2, 0, 1), (2, 0, 0), ortho_scale=0.5)
    save(tmp_path / "shot.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"), use_scripts=False)
    scene = bpy.context.scene
    before, hidden, after = (scene.frame_set(frame) or render(scene, size=(4, 4))[..., 0].mean() for frame in (1, 6, 9))
    assert hidden == 0 and min(before, after) > 0.005


@pytest.mark.parametrize("linked", [False, True])
def test_a_users_copy_of_a_firelight_is_never_changed_or_deleted(scene, linked):
    fire, lamp = lit()
    activate(lamp)
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object
    copy.name = "A Fill"
    before = state_of(copy)
    bake("blue")
    assert state_of(copy) == before and lamp.data.color.b == 1
    activate(lamp)
    bpy.ops.object.delete()
    bake("green")
    activate(fire)
    bpy.ops.fire.add_firelight()
    assert state_of(copy) == before and sum(obj.type == "LIGHT" for obj in scene.objects) == 2


def test_a_fire_copied_with_its_lamp_has_its_own_and_one_copied_alone_has_none(scene):
    from fire_addon.scene.firelight_links import firelight_of

    fire, lamp = lit()
    bpy.ops.object.duplicate()
    alone = bpy.context.object
    lamp.select_set(bool(activate(fire)))
    bpy.ops.object.duplicate()
    pair = bpy.context.object
    bake("blue")
    assert firelight_of(alone) is None and [obj.children[0].data.color.b for obj in (fire, pair)] == [1, 1]
    pair.hide_render = True
    scene.frame_set(2)
    assert pair.children[0].hide_render and not lamp.hide_render


def test_append_brings_the_lamp_unless_it_was_deleted(scene, tmp_path):
    _, lamp = lit()
    save(tmp_path / "lit.blend")
    bpy.ops.ed.undo_push()
    activate(lamp)
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    save(tmp_path / "dark.blend")
    bpy.ops.ed.undo()
    bake("blue")
    assert bpy.data.objects["Torch Light"].data.color.b == 1
    for name, lamps in ("lit", 1), ("dark", 0):
        new_file()
        assert len(bring(tmp_path / f"{name}.blend", "Torch", "append").children) == len(bpy.data.lights) == lamps


def test_a_lamp_of_the_first_release_is_told_from_its_copy_and_hides_with_its_fire(scene, tmp_path):
    fire, lamp = lit()
    del fire["fire_lamp"], lamp["fire_is_tied"]
    lamp.animation_data_clear()
    activate(lamp)
    bpy.ops.object.duplicate()
    save(tmp_path / "old.blend")
    bpy.ops.wm.revert_mainfile()
    bpy.data.objects["Torch"].hide_render = True
    bake("blue")
    lamps = [bpy.data.objects[name] for name in ("Torch Light", "Torch Light.001")]
    assert [(lamp.hide_render, lamp.data.color.b == 1) for lamp in lamps] == [(True, True), (False, False)]


@pytest.mark.parametrize("display", ["CARD", "VOLUME"])
@pytest.mark.parametrize("how", ["link", "override"])
def test_a_fire_from_a_library_exports_is_refused_clearly_and_is_left_alone(scene, tmp_path, how, display):
    lit(display)
    library = save(tmp_path / "assets/torch.blend")
    scene = new_file(tmp_path / "shots/one/shot.blend")
    guest = activate(bring(library, "Torch", how))
    bpy.ops.fire.export(target="unity")
    assert (tmp_path / "assets/torch_fire/torch/unity/sheet.png").is_file()
    for operator in bpy.ops.fire.edit_fire, bpy.ops.fire.add_firelight:
        with pytest.raises(RuntimeError, match="library"):
            operator()
    for _ in range(2):
        bake("blue", display=display)
    save(tmp_path / "elsewhere.blend")
    assert len(fires(scene)) == 2 and folder_of(guest) == tmp_path / "assets/torch_fire/torch"


@pytest.fixture
def meanwhile(monkeypatch):
    """Has the user do something between the start of the next bake and its end."""
    from fire_addon.worker.client import Job

    def arrange(action):
        def wait(job):
            monkeypatch.undo()
            action()
            return job.wait()

        monkeypatch.setattr(Job, "wait", wait)

    return arrange


@pytest.mark.parametrize("display", ["CARD", "VOLUME"])
def test_a_bake_ends_in_its_own_scene(scene, meanwhile, display):
    other = bpy.data.scenes.new("Other")
    other.collection.children.link(props := bpy.data.collections.new("Props"))
    other.view_layers[0].update()
    other.view_layers[0].active_layer_collection = other.view_layers[0].layer_collection.children[0]
    meanwhile(lambda: switch_to(other))
    bake("blue", display=display)
    assert len(fires(scene)) == 1 and not other.objects and not props.objects and bpy.context.scene == other


@pytest.mark.parametrize("undos", [1, 2])
def test_a_bake_that_ends_after_an_undo_leaves_one_card_and_can_be_undone(scene, meanwhile, undos):
    bpy.ops.ed.undo_push()
    for colour in "blue", "red":
        bake(colour)
        bpy.ops.ed.undo_push()
    meanwhile(lambda: [bpy.ops.ed.undo() for _ in range(undos)])
    bake("green")
    bpy.ops.ed.undo_push()
    seen = [step() and list(map(shown, fires(bpy.context.scene))) for step in (bpy.ops.ed.undo, bpy.ops.ed.redo)]
    assert seen == [["blue"] * (2 - undos), ["green"]]


def test_a_card_in_edit_mode_is_refused_before_its_folder_is_touched(scene):
    record = folder_of(bake("blue")) / "bake.json"
    before = record.read_bytes()
    bpy.ops.object.mode_set(mode="EDIT")
    choose("green")
    with pytest.raises(RuntimeError, match="Edit Mode"):
        bpy.ops.fire.bake()
    assert record.read_bytes() == before
