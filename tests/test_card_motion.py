"""Cards follow a bake's motion vectors."""

import numpy as np
import pytest

from fire_addon.files.manifest import read_manifest
from support.engines import assert_rises_as_one_ball
from support.exports import blob, run, write_footage
from support.rendering import add_camera, render, set_background
from support.sheets import show_plainly


@pytest.mark.parametrize(("engine", "target"), [("CYCLES", "blender"), ("CYCLES", "godot"), ("EEVEE", "blender")])
def test_slow_motion_shows_one_sharp_ball_and_a_bake_without_vectors_drops_them(scene, tmp_path, engine, target):
    import bpy

    from fire_addon.scene.cards import show_bake

    source = write_footage(tmp_path / "in", [blob(32, 50 - 8 * step) for step in range(4)])
    add_camera(scene, (0, -5, 0.5), (0, 0, 0.5), ortho_scale=1)
    set_background(scene, (0, 0, 0))
    scene.render.fps = 24

    def show(*options, card=None):
        assert run("footage", source, "--out", tmp_path / "out", "--loop", "none", "--fps", 6, *options) == 0
        return show_bake(bpy.context, read_manifest(tmp_path / "out"), tmp_path / "out", "Ball", card)

    def shot(frame):
        scene.frame_set(frame)
        return np.round(255 * render(scene, engine, (160, 160), samples=1))

    card = show_plainly(show("--motion", "--target", target))
    steps = [shot(frame) for frame in range(5, 10)]
    assert bpy.data.images["Ball Motion"].packed_file
    show(card=card)
    assert_rises_as_one_ball(steps, shot(7))
    assert "Ball Motion" not in bpy.data.images
