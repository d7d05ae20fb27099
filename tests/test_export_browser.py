"""The web export in headless Chromium, under three.js and PixiJS. Screenshots are left in build/screenshots/browser."""

import shutil
import subprocess

import numpy as np
import pytest

from fire_addon.core.image.palette import to_linear
from support.engines import (
    AWKWARD_NAME,
    assert_fades_into_the_floor,
    assert_rises_as_one_ball,
    difference,
    make_exports,
)
from support.exports import picture, table
from support.places import ROOT
from support.sheets import number_shown

pytestmark = pytest.mark.browser
SCRIPTS, SHOTS = ROOT / "tests" / "browser", ROOT / "build" / "screenshots" / "browser"


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    chromium, node, npm = (shutil.which(name) for name in ("chromium", "node", "npm"))
    if not (chromium and node and npm):
        pytest.skip("needs chromium, node and npm on the PATH")
    installed = SCRIPTS / "node_modules" / ".package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (SCRIPTS / "package-lock.json").stat().st_mtime:
        subprocess.run([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=SCRIPTS, check=True, timeout=300)
    exports = tmp_path_factory.mktemp("web")
    make_exports(exports, "web")
    shutil.rmtree(SHOTS, ignore_errors=True)
    SHOTS.mkdir(parents=True)
    subprocess.run([node, SCRIPTS / "drive.js", chromium, exports, SHOTS], check=True, timeout=240)
    assert table(SHOTS / "report.json")["errors"] == []
    return lambda name: picture(SHOTS / f"{name}.png")


def test_pixi_plays_the_atlas_in_order_and_loops(shot):
    shown = [number_shown(to_linear(shot(f"pixi_numbered_{tick}")[205:215, 120:136] / 255)) for tick in range(17)]
    assert np.abs(np.array(shown).T - [*range(15), 0, 1]).max() < 0.2


@pytest.mark.parametrize(("engine", "straight"), [("pixi", "fire_0"), ("three", "frame_0")])
def test_both_kinds_of_alpha_look_the_same(shot, engine, straight):
    other = shot(f"{engine}_premultiplied" + "_0" * (engine == "pixi"))
    assert other[..., 0].max() > 240 and difference(shot(f"{engine}_{straight}"), other) < 0.3


def test_the_three_material_animates_and_loops(shot):
    assert difference(shot("three_frame_0"), shot("three_frame_1")) > 1
    assert difference(shot("three_frame_0"), shot("three_frame_16")) < 0.05


def test_the_three_material_moves_upward_between_frames(shot):
    assert_rises_as_one_ball([shot(f"three_ball_{step}") for step in range(5)], shot("three_ball_faded"))


def test_the_three_material_fades_into_a_floor(shot):
    assert_fades_into_the_floor(shot("three_hard"), shot("three_soft"))


def test_distortion_moves_the_tips_and_spares_the_base(shot):
    plain, distorted = shot("three_frame_0"), shot("three_distorted")
    assert difference(plain[60:150], distorted[60:150]) > 3 * difference(plain[205:], distorted[205:]) > 0


def test_the_data_sheet_gives_the_same_fire_and_the_exr_a_brighter_one(shot):
    plain, hdr = shot("three_frame_0"), shot("three_hdr")
    assert 0 < difference(plain, shot("three_data")) < 1
    assert hdr[..., 1].mean() > 1.15 * plain[..., 1].mean() and hdr[..., 0][plain[..., 0] > 100].min() > 90


def test_the_page_plays_alone_and_shows_the_name_as_text(shot):
    assert table(SHOTS / "report.json")["title"] == [AWKWARD_NAME] * 2
    playing, paused, later, sky = (shot(f"page_{name}")[:340] for name in ("playing", "paused", "still_paused", "sky"))
    assert (paused[..., 0] > 200).mean() > 0.01 and difference(playing, paused) > 0.05
    assert difference(paused, later) == 0 and sky[..., 2].mean() > 180
