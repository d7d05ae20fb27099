"""What follows a click on Simulate Flames, and what the panel says is out of date."""

import pytest

from fire_addon.files.simulation.folder import newest, simulations
from support.burning import census, keyframe, primitive, select
from support.simulating import changes, files_in, open_burning_tile, run_timer, simulate, state, write_job

bpy = pytest.importorskip("bpy")


@pytest.fixture
def scene(addon):
    return open_burning_tile()


@pytest.fixture
def tile(scene):
    return scene.objects["Tile"]


def click(folder, frames=range(5, 8), purpose="SIMULATE"):
    """A background Blender would block in the operator."""
    from fire_addon.scene.simulation.submitting import Order
    from fire_addon.ui.simulation import working

    working.begin(bpy.context.scene, Order(purpose, folder, frames))


def start(folder, frames=range(5, 8)):
    click(folder, frames)
    run_timer(lambda: state().work.is_ready)
    assert bpy.ops.fire.start_simulation() == {"FINISHED"}


def until_idle():
    run_timer(lambda: not state().work)
    assert not state().failure


def test_a_click_asks_first_and_gives_what_a_script_does(scene, tmp_path):
    keyframe(primitive("cube", size=0.1), "location", {1: (0, 0, 0.3), 9: (0.2, 0, 0.3)})
    scene.frame_set(3)
    simulate(tmp_path / "script")
    before = census()
    click(folder := tmp_path / "click")
    run_timer(lambda: state().work.is_ready)
    cost = state().work.submission.cost
    assert cost.seconds > 0 and cost.bytes > 0 and not newest(folder)
    assert census() == before and scene.frame_current == 3
    bpy.ops.fire.cancel_simulation()
    assert not state().work and not files_in(folder)

    start(folder)
    until_idle()
    assert files_in(folder / "volume") == files_in(tmp_path / "script/volume")
    assert state().contents.folder == folder and changes() == ([], [])
    click(folder)
    run_timer(lambda: state().work.is_ready)
    assert (state().work.submission.frames_kept, state().work.submission.cost.seconds) == (3, 0)


def test_an_edit_restarts_the_reading_and_a_refusal_reaches_the_panel(scene, tmp_path):
    from fire_addon.files.simulation.inputs import open_scenery

    box = primitive("cube", size=0.1, location=(0, 0, 0.3))
    click(tmp_path)
    run_timer(lambda: state().work.reading and state().work.reading.progress()[1] == "Writing the scene")
    bpy.data.objects.remove(box)
    bpy.context.view_layer.update()
    run_timer(lambda: state().work.is_ready)
    bpy.ops.fire.start_simulation()
    until_idle()
    with open_scenery(tmp_path / "inputs/scenery.zip") as scenery:
        assert [mesh.name for mesh in scenery.meshes] == ["Tile"]
    click(tmp_path, range(9000, 9002))
    run_timer(lambda: not state().work)
    assert "Nothing" in state().failure and state().contents.frames_done == 3


def test_frames_show_as_they_come_and_a_cancelled_run_resumes_or_is_discarded(scene, tmp_path):
    simulate(tmp_path)
    earlier = files_in(tmp_path / "volume")
    for ending in "discard", "resume":
        start(tmp_path, range(5, 35))
        made = census()
        run_timer(lambda: state().contents.shown.is_next)
        assert bpy.data.images["Fire Layout"].filepath.startswith(str(tmp_path / "next"))
        bpy.ops.fire.cancel_simulation()
        until_idle()
        assert 0 < state().contents.frames_done < 30 and files_in(tmp_path / "volume") == earlier
        assert census() == made, "a timer made a data-block"
        if ending == "discard":
            bpy.ops.fire.discard_unfinished()
            assert state().contents.shown.record.frames == range(5, 8) and len(simulations(tmp_path)) == 1
        else:
            click(tmp_path, purpose="RESUME")
            until_idle()
            assert state().contents.frames_done == 30 and len(simulations(tmp_path)) == 1
        assert bpy.data.images["Fire Layout"].filepath.startswith(str(tmp_path / "camera"))


def test_a_job_follows_the_first_save_and_an_undo_stops_it(scene, tmp_path):
    from fire_addon.scene.simulation.folders import next_folder

    bpy.ops.ed.undo_push(message="Start")
    start(first := next_folder(scene), range(5, 2005))
    bpy.ops.ed.undo_push(message="Simulate")
    run_timer(lambda: state().contents.frames_done)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    folder, done = state().contents.folder, state().contents.frames_done
    run_timer(lambda: state().contents.frames_done > done)
    assert folder.parent == tmp_path / "shot_fire" and not files_in(first)
    bpy.ops.ed.undo()
    until_idle()
    assert done < len(newest(folder).volume_frames()) < 2000


def test_render_flames_by_a_click_brings_the_pictures_up_to_date(scene, tmp_path):
    simulate(tmp_path)
    before, scene.camera.location.x = files_in(tmp_path / "camera"), 0.2
    assert changes() == ([], ["the camera"])
    click(tmp_path, purpose="RENDER")
    reading = state().work
    until_idle()
    assert not reading.is_ready, "it would open the dialog"
    assert changes() == ([], []) and not set(files_in(tmp_path / "camera").items()) & set(before.items())


def test_the_panel_names_what_has_changed_and_nothing_else(scene, tile, tmp_path):
    from fire_addon.scene import compat
    from support.rendering import set_background

    box, far = primitive("cube", size=0.1, location=(0, 0, 0.3)), primitive("cube", location=(90, 0, 0))
    keyframe(box, "location", {1: (0, 0, 0.3), 9: (0.2, 0, 0.3)})
    nodes = primitive("cube", size=0.1, location=(0.3, 0, 0))
    bpy.ops.node.new_geometry_nodes_modifier()
    group, bevel = nodes.modifiers[0].node_group, nodes.modifiers.new("Bevel", "BEVEL")
    value = group.nodes.new("ShaderNodeMath").inputs[0]
    bpy.ops.object.effector_add(type="VORTEX")
    field = bpy.context.object.field
    bpy.ops.object.light_add(location=(1, 0, 1))
    lamp, panel = bpy.context.object, scene.fire.simulation
    keyframe(lamp.data, "energy", {1: 5, 9: 50})
    set_background(scene, (0.1, 0.1, 0.1))
    write_job(tmp_path / "fire")
    key = compat.curves_of(box)[0].keyframe_points[1]
    sky = scene.world.node_tree.nodes["Background"].inputs["Strength"]
    solid = ["obstacles"], ["objects in view"]
    for owner, name, new, expected in [
        (scene, "frame_current", 6, ([], [])),
        (far, "location", (80, 0, 0), ([], [])),
        (scene.camera.data, "show_limits", True, ([], [])),
        (tile.fire, "light", 0.2, ([], [])),
        (tile.fire, "smoke", 0.9, (["the burn"], [])),
        (tile.fire, "speed_sideways", 500, (["the burn"], [])),
        (panel, "seed", 3, (["the settings"], [])),
        (field, "strength", 4, (["force fields"], [])),
        (far, "location", (0, 1.5, 0), solid),
        (box, "hide_render", True, solid),
        (key, "co", (9, 0.4), solid),
        (bevel, "width", 0.01, solid),
        (value, "default_value", 3, solid),
        (box.fire, "obstacle", "NEVER", (["obstacles"], [])),
        (scene.camera.data, "lens", 30, ([], ["the camera"])),
        (scene.camera.data.dof, "use_dof", True, ([], ["the camera"])),
        (scene.render, "resolution_x", 64, ([], ["the camera"])),
        (lamp.data, "color", (1, 0, 0), ([], ["the lighting"])),
        (sky, "default_value", 2, ([], ["the lighting"])),
        (panel, "smoke_density", 2, ([], ["the look"])),
    ]:
        old = getattr(owner, name)
        old = tuple(old) if isinstance(new, tuple) else old
        for given, said in (new, expected), (old, ([], [])):
            setattr(owner, name, given)
            owner.id_data.update_tag()
            assert changes() == said, (name, given)
    for shift, said in (1, solid), (-1, ([], [])):
        box.data.vertices[0].co.x *= 2**shift
        box.data.update()
        assert changes() == said
    select(box)
    scene.frame_set(8)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert changes() == ([], [])
    bpy.ops.fire.set_obstacle(mode="NEVER")
    assert changes() == (["obstacles"], [])
