"""Motion vectors, judged by what they do to the frames."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from fire_addon.core.motion.measure import features, measure
from support.exports import bake, blob, cells, picture, premultiplied, run, table, vectors, warped, write_footage


def frames_of(folder):
    return premultiplied(cells(picture(folder / "sheet.png"), table(folder / "bake.json")))


def leftover(now, later, shift):
    return np.abs(warped(now, -shift) - later).mean() / np.abs(now - later).mean()


@pytest.mark.parametrize("preset", ["classic", "automaton", "campfire"])
def test_vectors_carry_each_frame_onto_the_next_and_the_last_onto_the_first(tmp_path, preset):
    folder = bake(tmp_path, "--motion", preset=preset, size=128, frames=8)
    frames, shifts = frames_of(folder), vectors(folder)
    left = [leftover(*step) for step in zip(frames, np.roll(frames, -1, 0), shifts, strict=True)]
    assert max(left) < 0.8 and np.mean(left) < 0.7
    assert np.average(shifts[..., 1], weights=frames[..., 3]) < -0.5, "fire rises"
    assert np.abs(picture(folder / "motion.png")[..., :2] - 127.5).max() > 115, "the scale uses the whole range"


@given(st.integers(-7, 7), st.integers(-7, 7))  # up to a ninth of the frame, which the manual states
def test_a_known_shift_is_found_and_padded_past_the_edge(right, down):
    first = blob(32 - right / 2, 32 - down / 2)
    flow = measure(features(first), features(blob(32 + right / 2, 32 + down / 2))) * 64
    around = ndimage.binary_dilation(blob(32, 32)[..., 3] > 0, iterations=3)
    assert np.abs(flow[:, around].T - (right, down)).max() < 1


@given(st.integers(16, 300), st.integers(16, 300), st.integers(0, 99))
def test_a_picture_of_any_size_does_not_move_against_itself(width, height, seed):
    noise = features(np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8))
    assert np.abs(measure(noise, noise)).max() < 1e-5


def test_a_still_picture_gives_neutral_vectors(tmp_path):
    source = write_footage(tmp_path / "in", [blob(30, 30)] * 4)
    assert run("footage", source, "--out", tmp_path / "out", "--loop", "seamless", "--motion") == 0
    assert (picture(tmp_path / "out/motion.png") == 128).all()
    assert table(tmp_path / "out/bake.json")["motion_scale"] > 0
    assert (picture(bake(tmp_path / "one", "--motion", frames=1) / "motion.png") == 128).all()


def test_a_one_shot_ends_still(tmp_path):
    stored = cells(
        picture(bake(tmp_path, "--motion", "--set", "loop=none") / "motion.png"), table(tmp_path / "bake.json")
    )
    assert (stored[-1] == 128).all() and (stored[5] != 128).any()


def test_motion_crosses_the_seam_of_a_fire_that_tiles():
    first, second = (np.roll(blob(32, 32), shift, axis=1) for shift in (29, 35))
    flow = measure(features(first, tiles=True), features(second, tiles=True)) * 64
    assert flow[0, 32, [0, -1]] == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize(("target", "rises"), [("blender", 1), ("unity", 1), ("web", 1), ("unreal", -1), ("godot", -1)])
def test_green_follows_the_target(tmp_path, target, rises):
    bake(tmp_path, "--motion", "--target", target, size=64, frames=4)
    for folder in {tmp_path, tmp_path / ("" if target == "blender" else target)}:
        assert rises * (picture(folder / "motion.png")[..., 1].mean() - 128) > 2


def test_an_engines_vectors_fit_its_trimmed_cells_and_stay_inside_them(tmp_path):
    folder = bake(tmp_path, "--motion", "--target", "godot", size=128, frames=16) / "godot"
    frames = premultiplied(cells(picture(folder / "sheet.png"), table(folder / "export.json")))
    shifts = vectors(folder, "export.json")
    assert leftover(frames[3], frames[4], shifts[3]) < 0.5
    size = np.array(shifts.shape[2:0:-1])
    middles = np.moveaxis(np.indices(shifts.shape[1:3])[::-1], 0, 2) + 0.5
    assert (np.abs(shifts) <= np.minimum(middles, size - middles) + 0.5).all()
