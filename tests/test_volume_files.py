"""The volume in a bake's folder, and what its manifest says of it."""

import errno
import json
import re
import shutil

import numpy as np
import pytest

from fire_addon.errors import InputError
from fire_addon.files.manifest import read_manifest
from fire_addon.files.volume import VolumeWriter
from fire_addon.settings.flames import FlameSettings
from fire_addon.worker import resources
from fire_addon.worker.jobs import run_job
from fire_addon.worker.jobs.flames import prepare
from fire_addon.worker.requests import BakeFlames, DraftFlames
from support.exports import picture
from support.flames import bake, contents
from support.volumes import as_array, read_grids, sparse

TRIANGLE = np.eye(3, dtype=np.float32)[None]


def summary_of(folder, frames):
    with VolumeWriter(folder) as writer:
        for grids in frames:
            writer.add(grids)
        return writer.summary()


def test_the_summary_weighs_the_light_of_all_frames(tmp_path):
    column, spot = np.zeros((8, 8, 104)), np.zeros((8, 8, 8))
    column[2, 5, :100], spot[1, 2, 3] = 1, 12.5
    flame = sparse("flame", column, 0.1, (0, 0, 0.05), first_leaf=(-1, 0, 0))
    blue = sparse("blue", spot, 0.2, (1, 1, -0.5))
    smoke = sparse("density", np.ones((8, 8, 8)), 1.0, (0, 0, 20))
    summary = summary_of(tmp_path, [[flame, smoke], [flame, blue], []])
    assert (summary.grids, summary.voxel_size) == (["flame", "density", "blue"], 0.1)
    assert summary.light == pytest.approx([0.1, 0.2, 0])
    assert np.allclose(summary.bounds, [(-0.65, -0.5, 0), (7.5, 7.5, 27.5)])
    assert np.allclose(summary.light_centre, (2 * np.array([-0.6, 0.5, 5]) + (1.2, 1.4, 0.1)) / 3)
    assert summary.light_top == pytest.approx(8.25, abs=0.051)  # The spot is a third, so 82% of the column is needed.
    assert sorted(contents(tmp_path)) == [f"volume/fire_000{number}.vdb" for number in (1, 2, 3)]


def test_a_volume_without_light_still_has_a_centre(tmp_path):
    summary = summary_of(tmp_path, [[sparse("flame", np.zeros((8, 8, 8))), sparse("density", np.ones((8, 8, 8)), 1.0)]])
    assert (summary.light, summary.light_centre, summary.light_top) == ([0], [3.5, 3.5, 3.5], 7.5)


def test_a_write_that_fails_on_its_thread_stops_the_frames(tmp_path):
    (tmp_path / "volume" / "fire_0001.vdb").mkdir(parents=True)
    frames = iter([[sparse("flame", np.ones((8, 8, 8)))]] * 50)
    with pytest.raises(OSError) as failure:
        summary_of(tmp_path, frames)
    assert failure.value.errno in (errno.EISDIR, errno.EACCES) and len(list(frames)) > 40


def test_volume_files_belong_to_the_bake_and_go_with_it(tmp_path, capsys):
    assert bake(tmp_path, "--volume", "--set", "loop=cross_fade", name="campfire") == 0
    manifest = read_manifest(tmp_path)
    assert "baked as 'seamless'" in capsys.readouterr().err and manifest.loop == "seamless"
    assert sorted(manifest.files) == sorted(contents(tmp_path)) and "volume/fire_0004.vdb" in manifest.files
    assert len(manifest.volume.light) == 4
    assert bake(tmp_path) == 0
    assert not (tmp_path / "volume").exists() and read_manifest(tmp_path).volume is None


@pytest.mark.blender
@pytest.mark.parametrize(
    ("name", "options", "names"),
    [
        ("campfire", [], {"flame", "temperature"}),
        ("candle", ["--velocity", "--set", "smoke=1"], {"flame", "temperature", "blue", "density", "vel"}),
    ],
)
def test_the_library_finds_in_the_files_what_the_manifest_says(name, options, names, tmp_path):
    assert bake(tmp_path, "--volume", *options, name=name) == 0
    manifest, places, light = read_manifest(tmp_path), [], []
    volume, height = manifest.volume, manifest.settings["flame_height"]
    for number, total in enumerate(volume.light, 1):
        grids, first = read_grids(tmp_path / f"volume/fire_{number:04d}.vdb"), len(light)
        assert set(grids) == set(volume.grids) == names and 1000 < grids["temperature"].evalMinMax()[1] < 4000
        for grid in (grids[key] for key in names & {"flame", "blue"}):
            (values, corner), size = as_array(grid), grid.transform.voxelSize()[0]
            places.append(corner + size * np.argwhere(values))
            light.append(values[values != 0] * size**3)
        assert sum(part.sum() for part in light[first:]) == pytest.approx(total, rel=1e-3)
    places, light = np.vstack(places), np.concatenate(light)
    assert grids["flame"].transform.voxelSize()[0] == volume.voxel_size
    assert (volume.bounds[0] < places).all() and (places < volume.bounds[1]).all()
    assert np.allclose(np.average(places, 0, light), volume.light_centre, atol=1e-3 * height)
    assert light[places[:, 2] < volume.light_top].sum() / light.sum() == pytest.approx(0.89, abs=0.02)
    assert np.hypot(*volume.light_centre[:2]) < 0.15 * height and 0.3 * height < volume.light_top < 1.3 * height
    if "vel" in names:
        assert as_array(grids["vel"])[0][..., 2].max() > 0.2


def test_obstacles_reach_the_draft_and_the_bake(tmp_path):
    settings = FlameSettings(width=32, height=32, frames=4)
    corners = np.array([(-0.5, -0.5, 0.3), (0.5, -0.5, 0.3), (0.5, 0.5, 0.3), (-0.5, 0.5, 0.3)], np.float32)
    lid = [corners[[(0, 1, 2), (0, 2, 3)],]]
    free, covered = (
        run_job(DraftFlames(settings=settings, side=32, count=4, obstacles=obstacles), lambda *_: None)["frames"]
        for obstacles in ([], lid)
    )
    assert covered[:, :20, 13:19, 3].sum() < 0.5 * free[:, :20, 13:19, 3].sum()
    run_job(BakeFlames(settings=settings, folder=tmp_path, obstacles=lid), lambda *_: None)
    assert read_manifest(tmp_path).obstacles == 1
    assert np.array_equal(picture(tmp_path / "frames/frame_0001.png"), covered[0])


def test_a_fire_too_large_for_memory_is_refused_with_the_figures(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(resources, "free_memory", lambda: 100_000_000)
    assert bake(tmp_path / "out", name="campfire") == 2 and not (tmp_path / "out").exists()
    assert re.search(r"needs about [\d.]+ [MG]B of memory, and 100.0 MB is free", capsys.readouterr().err)
    assert bake(tmp_path / "out", name="classic") == 0


def test_a_volume_too_large_for_the_disk_is_refused_with_the_figures(tmp_path, monkeypatch, capsys):
    usage = shutil.disk_usage(tmp_path)._replace(free=5_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert bake(tmp_path / "out", "--volume", "--frames", 1024, name="campfire") == 2
    said = capsys.readouterr().err
    assert re.search(r"volume needs about [\d.]+ [MG]B in .*out, and 5.0 MB is free", said) and "Baking" not in said
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "option", "words"), [("classic", "--volume", "'classic' is flat"), ("campfire", "--velocity", "--volume")]
)
def test_a_volume_that_cannot_be_is_refused(name, option, words, tmp_path, capsys):
    assert bake(tmp_path / "out", option, name=name) == 2
    assert words in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("solver", "obstacle", "words"),
    [
        ("automaton", TRIANGLE, "cannot flow round obstacles"),
        ("volume", TRIANGLE[0], r"Obstacle 2 must be triangles"),
        ("volume", np.full((1, 3, 3), np.nan), "Obstacle 2 has a vertex"),
    ],
)
def test_obstacles_that_cannot_be_are_refused(solver, obstacle, words):
    with pytest.raises(InputError, match=words):
        prepare(lambda *_: None, FlameSettings(solver=solver), obstacles=[TRIANGLE, obstacle])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"format_version": 2}, "Update the add-on"),
        ({"format_version": None}, "'volume' is damaged"),
        ({"grids": [1]}, "volume.grids"),
        ({"voxel_size": -1}, "volume.voxel_size"),
        ({"bounds": [[0, 0, 1], [1, 1, 0]]}, "volume.bounds"),
        ({"light_centre": [0, 0]}, "volume.light_centre"),
        ({"light_top": "high"}, "volume.light_top"),
        ({"light": [1, 1, 1]}, "volume.light"),
    ],
)
def test_a_damaged_volume_table_is_refused(damage, words, tmp_path):
    bake(tmp_path)
    volume = {"format_version": 1, "grids": ["flame"], "voxel_size": 0.01, "bounds": [[0, 0, 0], [1, 1, 1]]}
    volume |= {"light_centre": [0, 0, 0.5], "light_top": 0.8, "light": [1, 2, 3, 4]}
    table = json.loads((tmp_path / "bake.json").read_text())
    (tmp_path / "bake.json").write_text(json.dumps(table | {"volume": volume}))
    assert vars(read_manifest(tmp_path).volume) == volume
    (tmp_path / "bake.json").write_text(json.dumps(table | {"volume": volume | damage}))
    with pytest.raises(InputError, match=words):
        read_manifest(tmp_path)
