"""Both displays beside a burn: its cards and lamps, undo, other scenes, and a Blender without the add-on."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.burning import blob_bake, burnable, census, ignite, instances, keyframe, parts, primitive, solve
from support.displays import block, camera_of, facing, shown, stored, write_frame
from support.rendering import add_camera, render, set_background

bpy = pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")
FRAMES = range(100, 106)
both_modes = pytest.mark.parametrize("mode", ["CAMERA", "VOLUME"])


def glow_at(frame):
    """It drifts, grows hotter, and is three times as bright on every other frame."""
    step = frame - FRAMES.start
    return 0.5 + 0.02 * step, 0.2, 0.4, 0.05, 0.1 + 0.2 * (step % 2), 1200 + 150 * step


def write_fire(scene, folder, digest="a", gain=1):
    """High above the burning plane, and brighter on odd frames."""
    simulation, camera = stored(folder, FRAMES, digest), camera_of(scene, (8, 8))
    for frame in FRAMES:
        level = gain * (1 + 2 * (frame % 2))
        layer = facing(camera, 5, np.full((4, 4, 4), (level, 0, 0, 0), np.float32))
        grids = [
            block(name, (-0.4, -0.4, 19.6), value) for name, value in (("flame", level / 50), ("temperature", 1500))
        ]
        write_frame(simulation, frame, camera, [layer], grids, [glow_at(frame)])
    return simulation


@pytest.fixture(scope="module")
def burning_file(addon, tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, folder = bpy.context.scene, tmp_path_factory.mktemp("burning")
    obj = burnable(primitive("plane"), detail=8, flame_bake=blob_bake(folder / "blob"))
    ignite((1, 1, 0))
    solve()
    obj.hide_render = True  # Its shaders would take most of a render's time.
    add_camera(scene, (0, -5, 20), (0, 0, 20), ortho_scale=0.4)
    set_background(scene, (0, 0, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "burning.blend"))
    return bpy.data.filepath


@pytest.fixture
def scene(burning_file):
    bpy.ops.wm.open_mainfile(filepath=burning_file)
    return bpy.context.scene


@pytest.fixture
def plane(scene):
    return scene.objects["Plane"]


@pytest.fixture
def simulation(scene, plane, tmp_path):
    return write_fire(scene, tmp_path / "project" / "fire")


def has_cards(frame):
    bpy.context.scene.frame_set(frame)
    return bool(len(instances("Flame")))


def seen(frame, scene=None):
    (scene := scene or bpy.context.scene).frame_set(frame)
    return float(render(scene, size=(8, 8), samples=2)[..., 0].mean())


def light(frame):
    """The lamps' watts, with their mean place and colour."""
    bpy.context.scene.frame_set(frame)
    lamps = [obj for obj in bpy.context.scene.objects if obj.type == "LIGHT"]
    watts = [lamp.data.energy for lamp in lamps]
    rows = [(*lamp.matrix_world.translation, *lamp.data.color) for lamp in lamps]
    return np.array([sum(watts), *np.average(rows, 0, watts)])


def test_cards_give_way_on_just_the_frames_that_have_files(scene, simulation):
    from fire_addon.files.simulation import names

    @settings(max_examples=10)
    @given(st.sampled_from(["CAMERA", "VOLUME", "CARDS"]), st.sets(st.sampled_from(FRAMES)))
    def check(mode, lost):
        write_fire(scene, simulation.folder)
        for frame in lost:
            simulation.path(names.VOLUME if mode == "VOLUME" else names.LAYOUT, frame).unlink()
        left = [] if mode == "CARDS" else [frame for frame in FRAMES if frame not in lost]
        assert shown(scene, simulation, mode) == left
        assert [frame for frame in range(98, 108) if not has_cards(frame)] == left
        assert (seen(102) > 0) == (102 in left)

    check()


@both_modes
def test_lamps_follow_the_flames_and_then_the_cards_again(scene, plane, simulation, mode):
    keyframe(plane, "location", {1: (0, 0, 0), 200: (0.4, 0, 0)})
    solve()
    before = {frame: light(frame) for frame in range(98, 108)}
    shown(scene, simulation, mode)
    during, glows = np.array([light(frame) for frame in FRAMES]), np.array([glow_at(frame) for frame in FRAMES])
    assert during[:, 0] / during[0, 0] == pytest.approx(glows[:, 4] / glows[0, 4], rel=1e-3)
    assert during[:, 1:4] == pytest.approx(glows[:, :3], abs=0.1) and (np.diff(during[:, 5]) > 0).all()
    for frame in 98, 99, 106, 107:
        assert light(frame) == pytest.approx(before[frame], rel=1e-3)
    scene.fire.simulation.brightness = 2
    assert light(100)[0] == pytest.approx(2 * during[0, 0], rel=1e-3)
    scene.fire.simulation.display = "CARDS"
    assert light(101) == pytest.approx(before[101], rel=1e-3)


def test_lamps_keep_what_the_user_set_and_outlast_a_solve(scene, plane, simulation):
    for lamp in (lamps := parts(plane, "LIGHT")):
        lamp.data.color, lamp.data.use_shadow, lamp.data.shadow_soft_size = (0, 0.5, 1), False, 0.75
    shown(scene, simulation)
    watts, plane.fire.light = light(101)[0], 3 * plane.fire.light
    solve()
    assert light(101)[[0, 4, 5, 6]] == pytest.approx((3 * watts, 0, 0.5, 1), rel=1e-3)
    assert {(lamp.data.use_shadow, lamp.data.shadow_soft_size) for lamp in lamps} == {(False, 0.75)}


@both_modes
def test_removing_the_display_leaves_nothing(scene, simulation, mode):
    from fire_addon.ui.simulation import showing

    def traces():
        animations = [data.animation_data for data in (*bpy.data.objects, *bpy.data.lights) if data.animation_data]
        remembered = [sorted(data.keys()) for data in (scene, *bpy.data.actions)]
        return census(), remembered, sum(len(animation.drivers) for animation in animations), light(101).tolist()

    seen(101)
    before = traces()
    shown(scene, simulation, mode)
    assert seen(101)
    showing.detach(scene)
    assert traces() == before and has_cards(101)


@both_modes
def test_undo_and_redo(scene, simulation, mode):
    def state():
        return has_cards(101), seen(101) > 0, round(light(101)[0], 2)

    bpy.ops.ed.undo_push()
    states = [state()]
    for change in (
        lambda: shown(scene, simulation, mode),
        lambda: setattr(scene.fire.simulation, "display", "CARDS"),
        lambda: setattr(scene.fire.simulation, "display", mode),
    ):
        change()
        bpy.ops.ed.undo_push()
        states.append(state())
    assert states[0] == states[2] != states[1] == states[3]
    for operator, indices in (bpy.ops.ed.undo, (2, 1, 0)), (bpy.ops.ed.redo, (1, 2, 3)):
        for index in indices:
            operator()
            assert state() == states[index]


@both_modes
@pytest.mark.parametrize("kind", ["FULL_COPY", "LINK_COPY"])
def test_a_copied_scene_shows_the_fire_and_can_have_its_own(scene, simulation, tmp_path, mode, kind):
    from fire_addon.ui.simulation import showing

    shown(scene, simulation, mode)
    level = seen(100)
    bpy.ops.scene.new(type=kind)
    copy = bpy.context.scene
    assert copy != scene and seen(100, copy) == pytest.approx(level, rel=0.1) and not has_cards(100)
    shown(copy, write_fire(copy, tmp_path / "other", "b", 2), mode)
    assert (seen(100, copy), seen(100, scene)) == pytest.approx((2 * level, level), rel=0.1)
    showing.detach(copy)
    bpy.context.window.scene = scene
    assert (seen(100, copy), seen(100, scene)) == pytest.approx((0, level), rel=0.1) and not has_cards(100)


def test_another_scene_with_the_same_objects_keeps_its_cards(scene, plane, simulation):
    shown(scene, simulation)
    bpy.context.window.scene = other = bpy.data.scenes.new("Other")
    for obj in plane, *plane.children:
        other.collection.objects.link(obj)
    assert has_cards(101)


@both_modes
def test_a_moved_project_plays_without_the_add_on_and_with_scripts_off(scene, simulation, tmp_path, mode):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "project" / "shot.blend"))
    shown(scene, write_fire(scene, simulation.folder, "earlier", 7), mode)
    seen(100)
    shown(scene, write_fire(scene, simulation.folder), mode)
    expected = [(seen(frame), light(frame)[0], has_cards(frame)) for frame in (99, 100, 101)]
    assert expected[2][0] == pytest.approx(3 * expected[1][0], rel=0.1) and expected[1][0] > 0
    bpy.ops.wm.save_mainfile()
    there = (tmp_path / "project").rename(tmp_path / "moved")
    script = """if True:
        import json, sys, bpy
        bpy.ops.wm.open_mainfile(filepath=sys.argv[1] + "/shot.blend", use_scripts=False)
        scene, found = bpy.context.scene, []
        for frame in 99, 100, 101:
            scene.frame_set(frame)
            scene.render.filepath = f"{sys.argv[1]}/{frame}.exr"
            bpy.ops.render.render(write_still=True)
            reds = bpy.data.images.load(scene.render.filepath).pixels[:][::4]
            instances = bpy.context.evaluated_depsgraph_get().object_instances
            has_cards = any(item.parent and item.parent.name.endswith("Flames") for item in instances)
            found.append((sum(reds) / len(reds), sum(lamp.energy for lamp in bpy.data.lights), has_cards))
        print("FOUND", json.dumps(found))
    """
    output = subprocess.run([sys.executable, "-c", script, there], capture_output=True, text=True, check=True).stdout
    found = json.loads(output.split("FOUND")[1].splitlines()[0])
    assert np.array(found) == pytest.approx(np.array(expected), rel=0.02)
