"""The Godot export in Godot 4 itself. Screenshots are left in build/screenshots/godot."""

import os
import shutil
import subprocess
import sys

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


def godot(project, *arguments):
    screen = ["xvfb-run", "-a"] if sys.platform == "linux" and not os.environ.get("DISPLAY") else []
    command = [*screen, "godot", "--path", project, "--audio-driver", "Dummy", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
    assert run.returncode == 0 and "ERROR" not in run.stdout + run.stderr, run.stdout[-1000:] + run.stderr[-4000:]
    return run.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    if not shutil.which("godot"):
        pytest.skip("needs Godot 4 on the PATH, as `godot`")
    folder = tmp_path_factory.mktemp("godot")
    make_exports(folder, "godot")
    (folder / "project.godot").write_text("config_version=5\n")
    shutil.copy(ROOT / "tests" / "godot" / "shoot.gd", folder)
    godot(folder, "--headless", "--import")
    return folder


@pytest.mark.parametrize(("renderer", "banner"), [("gl_compatibility", "Compatibility"), ("forward_plus", "Forward+")])
def test_godot_plays_the_export(project, renderer, banner):
    shots = project / "shots"
    shots.mkdir(exist_ok=True)
    assert banner in godot(project, "--rendering-method", renderer, "--resolution", "64x64", "--script", "shoot.gd")
    shutil.copytree(shots, ROOT / "build" / "screenshots" / "godot" / renderer, dirs_exist_ok=True)

    def shot(name):
        return picture(shots / f"{name}.png")

    assert table(shots / "facts.json") == {"name": AWKWARD_NAME, "fps": 30}
    numbers = [number_shown(to_linear(shot(f"numbered_{frame}")[128, 128] / 255)) for frame in range(15)]
    assert numbers == pytest.approx(range(15), abs=0.2)
    assert_rises_as_one_ball([shot(f"ball_{step}") for step in range(5)], shot("ball_faded"))
    assert tuple(shot("ball_0")[..., 2:3].max(axis=(0, 1))) == pytest.approx((20,), abs=6), "sRGB is decoded once"
    assert_fades_into_the_floor(shot("hard"), shot("soft"))
    assert difference(shot("autoplay_0"), shot("autoplay_1")) > 0.3
    assert difference(shot("plain"), shot("distorted")) > 0.3 and difference(shot("plain"), shot("data")) < 1
    assert shot("hdr")[..., 1].mean() > 1.15 * shot("plain")[..., 1].mean()
