"""Simulate Flames and its fellows, as a script calls them."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from fire_addon.files.simulation.folder import newest
from fire_addon.files.vdb_reader import read_vdb
from support.burning import census, solve
from support.places import ROOT
from support.rendering import render
from support.simulating import files_in, open_burning_tile, run_timer, simulate, state, write_job

bpy = pytest.importorskip("bpy")


@pytest.fixture
def scene(addon):
    return open_burning_tile()


@pytest.fixture
def tile(scene):
    return scene.objects["Tile"]


def flame_light(frame=7):
    """Above the tile, which has no cards."""
    bpy.context.scene.frame_set(frame)
    return float(render(bpy.context.scene, size=(48, 32))[:18, :, 0].mean())


def flame_middle(path):
    grid = next(grid for grid in read_vdb(path) if grid.name == "flame")
    weights = grid.values.reshape(len(grid.values), -1).sum(axis=1)
    return np.average((8 * grid.leaves + 3.5) * grid.voxel_size + grid.origin, axis=0, weights=weights)


def save(path, **options):
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)


def test_a_simulation_is_shown_rendered_again_and_freed(scene, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    before, dark = census(), flame_light()
    simulate(tmp_path)
    assert sorted(path.name for path in (tmp_path / "volume").iterdir()) == [f"fire_000{n}.vdb" for n in (5, 6, 7)]
    assert scene.fire.simulation.display == "CAMERA" and (lit := flame_light()) > dark + 0.02
    scene.fire.simulation.display = "CARDS"
    assert flame_light() == pytest.approx(dark, abs=1e-3)
    scene.fire.simulation.display = "VOLUME"
    assert flame_light() > dark + 0.01

    volumes, scene.fire.simulation.brightness = files_in(tmp_path / "volume"), 0.3
    assert bpy.ops.fire.render_flames() == {"FINISHED"}
    assert scene.fire.simulation.display == "CAMERA" and dark < flame_light() < 0.7 * lit
    assert files_in(tmp_path / "volume") == volumes

    assert bpy.ops.fire.free_simulation() == {"FINISHED"}
    assert list(files_in(tmp_path)) == ["notes.txt"] and scene.fire.simulation.display == "CARDS"
    left = [data for data in bpy.data.user_map() if data.session_uid not in before]
    assert {type(data).__name__ for data in left} <= {"GeometryNodeTree", "ShaderNodeTree", "Image"}
    assert flame_light() == pytest.approx(dark, abs=1e-3)


def test_a_stale_burn_is_solved_first_and_the_fire_is_in_world_space(scene, tile, tmp_path):
    tile.location.x, tile.fire.combustible = 3, False
    solve()
    tile.fire.combustible = True
    simulate(tmp_path)
    assert np.abs(flame_middle(tmp_path / "volume/fire_0007.vdb")[:2] - (3, 0)).max() < 0.1


def test_without_a_camera_it_is_a_volume_until_there_is_one(scene, tmp_path, capfd):
    camera, scene.camera = scene.camera, None
    simulate(tmp_path)
    assert scene.fire.simulation.display == "VOLUME" and "no camera" in capfd.readouterr().out
    with pytest.raises(RuntimeError, match="no camera"):
        bpy.ops.fire.render_flames()
    volumes, scene.camera = files_in(tmp_path / "volume"), camera
    simulate()
    assert scene.fire.simulation.display == "CAMERA" and newest(tmp_path).picture_frames() == [5, 6, 7]
    assert files_in(tmp_path / "volume") == volumes


def test_bad_input_is_refused_and_the_simulation_stays(scene, tmp_path):
    for operator in bpy.ops.fire.render_flames, bpy.ops.fire.free_simulation, bpy.ops.fire.resume_simulation:
        with pytest.raises(RuntimeError, match="has no simulation"):
            operator()
    simulate(folder := tmp_path / "fire")
    before = files_in(folder)
    (tmp_path / "file").touch()
    for arguments, words in [
        ({"first": 9, "last": 8}, "before the first"),
        ({"first": -4}, "before frame 0"),
        ({"last": 20_000}, "at most 10,000"),
        ({"folder": tmp_path / "file"}, "not a folder"),
        ({"folder": "//fire"}, "Save the file first"),
        ({"first": 9000, "last": 9001}, "Nothing that is rendered burns"),
    ]:
        with pytest.raises(RuntimeError, match=words):
            simulate(**arguments)
    scene.fire.simulation.cell_size, scene.fire.simulation.voxel_size = 0, 1e-5
    with pytest.raises(RuntimeError, match="The limits are"):
        simulate()
    assert files_in(folder) == before and scene.fire.simulation.display == "CAMERA"


def test_every_setting_reaches_the_job(scene, tmp_path):
    from fire_addon.files.simulation.inputs import open_shot
    from fire_addon.settings.simulation import ShotSettings, SimulationSettings

    settings, shot = SimulationSettings("FINAL", 0.02, 0.08, 0.3, 7, 5), ShotSettings(0.7, 1.3, 0.1, True)
    panel = scene.fire.simulation
    for key, value in (vars(settings) | vars(shot)).items():
        setattr(panel, key, value)
    panel.directory, panel.use_scene_range, panel.frame_start, panel.frame_end = str(tmp_path), False, 6, 9
    bpy.ops.fire.write_farm_job()
    assert (newest(tmp_path).record.settings, newest(tmp_path).record.frames) == (settings, range(6, 10))
    with open_shot(tmp_path / "inputs/shot.zip") as stored:
        assert stored.settings == shot
    panel.use_scene_range = True
    bpy.ops.fire.write_farm_job()
    assert newest(tmp_path).record.frames == range(1, 13)


WITHOUT_THE_ADD_ON = """
import sys, bpy
from support.rendering import render
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set(7)
assert not hasattr(bpy.context.scene, "fire")
print("LIGHT", render(bpy.context.scene, size=(48, 32))[:18, :, 0].mean())
"""


def test_a_farm_job_plays_in_a_moved_project_without_the_add_on(scene, tmp_path):
    dark = flame_light()
    write_job(tmp_path / "here/fire")
    assert not (tmp_path / "here/fire/volume").exists() and (tmp_path / "here/fire/template.json").exists()
    save(tmp_path / "here/shot.blend")
    there = (tmp_path / "here").rename(tmp_path / "there é")
    subprocess.run([sys.executable, "-m", "fire_addon", "simulate", there / "fire"], cwd=ROOT, check=True)
    script = f"import sys; sys.path.append({str(ROOT / 'tests')!r})\n{WITHOUT_THE_ADD_ON}"
    output = subprocess.check_output([sys.executable, "-c", script, there / "shot.blend"], cwd=ROOT, text=True)
    assert float(output.partition("LIGHT")[2].split()[0]) > dark + 0.02
    bpy.ops.wm.open_mainfile(filepath=str(there / "shot.blend"))
    assert state().contents.frames_done == 3 and flame_light() > dark + 0.02


def test_the_first_save_takes_the_simulation_along(scene, tmp_path):
    bpy.ops.ed.undo_push(message="Start")
    simulate()
    bpy.ops.ed.undo_push(message="Simulate")
    first, lit = state().contents.folder, flame_light()
    save(tmp_path / "copy/shot.blend", copy=True)
    assert state().contents.folder == first and flame_light() == pytest.approx(lit, rel=0.01)
    save(tmp_path / "here/shot.blend")
    assert not files_in(first) and state().contents.folder.parent == tmp_path / "here/shot_fire"
    bpy.ops.ed.undo_push(message="Later")
    bpy.ops.ed.undo()
    assert state().contents.frames_done == 3
    for name in "copy", "here":
        moved = (tmp_path / name).rename(tmp_path / f"{name} moved")
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(str(moved / "shot.blend"), link=True) as (source, target):
            target.volumes, target.images = source.volumes, ["Fire Layout", "Fire Layers"]
        assert all(data.filepath.startswith("//shot_fire/") for data in (*target.volumes, *target.images))
        bpy.ops.wm.open_mainfile(filepath=str(moved / "shot.blend"))
        assert flame_light() == pytest.approx(lit, rel=0.01)


def test_a_file_saved_under_another_name_leaves_the_first_ones_simulation_alone(scene, tmp_path):
    save(tmp_path / "v1.blend")
    simulate()
    bpy.ops.wm.save_mainfile()
    before = files_in(tmp_path / "v1_fire")
    save(tmp_path / "later/v2.blend")
    for change, makes_own in (
        (bpy.ops.fire.render_flames, True),
        (simulate, True),
        (bpy.ops.fire.free_simulation, False),
    ):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "later/v2.blend"))
        assert state().contents.frames_done == 3
        bpy.context.scene.camera.location.x = 0.1
        change()
        assert files_in(tmp_path / "v1_fire") == before
        if makes_own:
            assert state().contents.folder.parent == tmp_path / "later/v2_fire"
            bpy.ops.fire.free_simulation()
    assert not files_in(tmp_path / "later/v2_fire")


def test_a_copied_scene_shows_its_originals_simulation_until_it_has_its_own(scene, tmp_path):
    simulate(tmp_path)
    before, lit = files_in(tmp_path), flame_light()
    bpy.ops.scene.new(type="FULL_COPY")
    assert bpy.context.scene != scene and flame_light() == pytest.approx(lit, rel=0.01)
    with pytest.raises(RuntimeError, match="another scene"):
        simulate(tmp_path)
    bpy.context.scene.fire.simulation.brightness = 0.3
    simulate()
    assert flame_light() < 0.7 * lit
    bpy.ops.fire.free_simulation()
    bpy.context.window.scene = scene
    assert files_in(tmp_path) == before and flame_light() == pytest.approx(lit, rel=0.01)


def test_a_missing_cache_falls_back_to_cards_and_is_found_again(scene, tmp_path, caplog):
    dark = flame_light()
    simulate(folder := tmp_path / "fire")
    scene.fire.simulation.display = "VOLUME"
    save(tmp_path / "shot.blend")
    folder.rename(tmp_path / "elsewhere")
    assert flame_light() == pytest.approx(dark, abs=1e-3) and "shows cards instead" in caplog.text
    caplog.clear()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert "missing" in state().contents.problem and str(folder) in caplog.text
    bpy.context.scene.fire.simulation.directory = "//elsewhere"
    assert not state().contents.problem and flame_light() > dark + 0.01


def test_resume_makes_only_what_is_lacking(scene, tmp_path):
    simulate(tmp_path)
    before, kept = files_in(tmp_path / "volume"), (tmp_path / "volume/fire_0005.vdb").stat().st_mtime_ns
    (tmp_path / "volume/fire_0006.vdb").unlink()
    shutil.rmtree(tmp_path / "camera")
    bpy.ops.fire.resume_simulation()
    assert files_in(tmp_path / "volume") == before and (tmp_path / "volume/fire_0005.vdb").stat().st_mtime_ns == kept
    assert (state().contents.frames_done, state().contents.pictures_lacking) == (3, 0)


def test_a_damaged_record_deletes_nothing(scene, tmp_path):
    simulate(tmp_path)
    (tmp_path / "simulation.json").write_text("{")
    before = files_in(tmp_path)
    scene.fire.simulation.display = "VOLUME"
    assert "simulation.json" in state().contents.problem
    bpy.ops.fire.free_simulation()
    assert files_in(tmp_path) == before and scene.fire.simulation.display == "CARDS"


def test_a_linked_scene_keeps_its_display_and_refuses_changes(scene, tmp_path):
    simulate(tmp_path / "fire")
    lit, scene.name = flame_light(), "Shot"
    save(tmp_path / "shot.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "shot.blend"), link=True) as (source, target):
        target.scenes = source.scenes
    bpy.context.window.scene = target.scenes[0]
    run_timer(lambda: state().contents.frames_done == 3)
    assert flame_light() == pytest.approx(lit, rel=0.01)
    with pytest.raises(RuntimeError, match="linked from a library"):
        bpy.ops.fire.free_simulation()


def test_undo_and_redo_pass_through_a_simulation(scene, tmp_path):
    dark = flame_light()
    bpy.ops.ed.undo_push(message="Start")
    simulate(tmp_path)
    bpy.ops.ed.undo_push(message="Simulate")
    lit = flame_light()
    bpy.ops.ed.undo()
    assert flame_light() == pytest.approx(dark, abs=1e-3) and newest(tmp_path).record.is_complete
    bpy.ops.ed.redo()
    assert flame_light() == pytest.approx(lit, rel=0.01)
    bpy.ops.fire.free_simulation()
    bpy.ops.ed.undo_push(message="Free")
    bpy.ops.ed.undo()
    assert "missing" in state().contents.problem and flame_light() == pytest.approx(dark, abs=1e-3)


def test_switching_the_display_tells_which_render_settings_it_changes(scene, tmp_path):
    scene = open_burning_tile()
    simulate(tmp_path / "fire", 5, 5)
    scene.fire.burn_notice, scene.fire.simulation.display = "", "VOLUME"
    assert scene.eevee.volumetric_tile_size == "2" and "EEVEE" in scene.fire.burn_notice
