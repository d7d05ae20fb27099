"""The Godot export in Godot 4 itself. Screenshots are left in build/screenshots/godot."""

import dataclasses
import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fire_addon.core.image.palette import to_linear
from support.charts import CASES, FRAMES, assert_burns_on_time, copy_shots, export_chart, write_burns, write_plan
from support.engines import (
    AWKWARD_NAME,
    assert_fades_into_the_floor,
    assert_rises_as_one_ball,
    difference,
    make_exports,
)
from support.exports import picture, table
from support.flipbook import error_in_levels, expected
from support.places import ROOT
from support.sheets import number_shown

RENDERERS = {"gl_compatibility": "Compatibility", "forward_plus": "Forward+"}
SETTINGS = "config_version=5\n[rendering]\nlimits/time/time_rollover_secs=0.7\n"


@functools.cache
def program():
    tool = ROOT / "tools" / "godot"
    if shutil.which("godot"):
        return ["godot"]
    if sys.platform == "linux" and subprocess.run([tool, "ready"], check=False).returncode == 0:
        return [tool, "run"]
    pytest.skip("needs Godot 4 on the PATH as `godot`, or `tools/godot setup`")


def godot(project, *arguments):
    screen = ["xvfb-run", "-a"] if sys.platform == "linux" and not os.environ.get("DISPLAY") else []
    command = [*screen, *program(), "--path", project, "--audio-driver", "Dummy", *arguments]
    home = {f"XDG_{kind}_HOME": str(project.parent / "godot home") for kind in ("CONFIG", "DATA")}
    environment = os.environ | home | {"GALLIVM_PERF": ""}
    run = subprocess.run(command, capture_output=True, text=True, timeout=400, check=False, env=environment)
    assert run.returncode == 0 and "ERROR" not in run.stdout + run.stderr, run.stdout[-1000:] + run.stderr[:4000]
    return run.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory, one_shot):
    program()
    folder = tmp_path_factory.mktemp("godot")
    make_exports(folder, "godot")
    for unused in folder.glob("**/*frames/"):
        (unused / ".gdignore").touch()
    write_plan(folder, export_chart(one_shot, "godot", folder / "chart"))
    write_burns(folder / "burns", "godot")
    (folder / "project.godot").write_text(SETTINGS)
    shutil.copytree(ROOT / "tests" / "godot", folder, dirs_exist_ok=True)
    godot(folder, "--headless", "--import")
    return folder


@dataclasses.dataclass(frozen=True)
class Played:
    project: Path
    renderer: str

    @property
    def folder(self):
        return ROOT / "build" / "screenshots" / "godot" / self.renderer

    def shot(self, name):
        return picture(self.folder / f"{name}.png")

    def error(self, name, case):
        wanted = expected(self.project / "chart", case, table(self.project / "plan.json")["view"])
        return error_in_levels(self.shot(name), wanted, blends_levels=self.renderer == "gl_compatibility")


# On a software driver, Forward+ takes a minute to compile its own shaders.
@pytest.fixture(scope="module", params=os.environ.get("FIRE_GODOT_RENDERERS", "gl_compatibility").split(","))
def played(project, request):
    shots, played = project / "shots", Played(project, request.param)
    shots.mkdir(exist_ok=True)
    options = "--rendering-method", request.param, "--resolution", "64x64", "--fixed-fps", "60"
    assert RENDERERS[request.param] in godot(project, *options, "--script", "shoot.gd")
    copy_shots(shots, played.folder)
    return played


def test_godot_plays_the_export(played):
    shot, facts = played.shot, table(played.folder / "facts.json")
    assert (facts["name"], facts["fps"]) == (AWKWARD_NAME, 30)
    numbers = [number_shown(to_linear(shot(f"numbered_{frame}")[128, 128] / 255)) for frame in range(15)]
    assert numbers == pytest.approx(range(15), abs=0.2)
    assert_rises_as_one_ball([shot(f"ball_{step}") for step in range(5)], shot("ball_faded"))
    assert tuple(shot("ball_0")[..., 2:3].max(axis=(0, 1))) == pytest.approx((20,), abs=6), "sRGB is decoded once"
    assert_fades_into_the_floor(shot("hard"), shot("soft"))
    assert difference(shot("autoplay_0"), shot("autoplay_1")) > 0.3
    assert difference(shot("plain"), shot("distorted")) > 0.3 and difference(shot("plain"), shot("data")) < 1
    assert shot("hdr")[..., 1].mean() > 1.15 * shot("plain")[..., 1].mean()
    assert shot("swarm")[..., 0].mean() > 0.8 * shot("plain")[..., 0].mean(), "looping particles burn from the start"


def test_six_way_light_vectors_and_the_path_are_as_calculated(played):
    errors = {name: played.error(f"chart_{name}", case) for name, case in CASES.items()}
    # The Compatibility renderer decodes sRGB by a cubic, which is coarse near black.
    assert errors.pop("dark") < (10 if played.renderer == "gl_compatibility" else 5)
    assert max(errors.values()) < 4, errors


@pytest.mark.parametrize("kind", ["once", "particle"])
def test_a_one_shot_plays_every_frame_once_and_is_gone(played, kind):
    def is_at(step, head):
        return played.error(f"{kind}_{step}", dataclasses.replace(CASES["ambient"], head=head)) < 5

    lag = next(lag for lag in range(-1, 4) if is_at(6, (6 - lag) / 2))  # Particles reach the screen a little late.
    assert all(is_at(half + lag, half / 2) for half in range(1, 2 * FRAMES))
    assert not any(played.shot(f"{kind}_{step}")[..., :3].any() for step in range(2 * FRAMES + lag + 1, 20))


def test_each_one_shot_has_its_own_time_and_says_when_it_is_over(played):
    facts = table(played.folder / "facts.json")
    assert len(facts["finished"]) == 1 and facts["is_freed"] and facts["ages"][0] > 0.03 and facts["ages"][1] == 0
    assert played.shot("once_again")[..., :3].any()


def test_a_loop_does_not_jump_when_the_clock_rolls_over(played):
    numbers = [number_shown(to_linear(played.shot(f"clock_{step}")[64, 64] / 255)) for step in range(45)]
    assert set(np.diff(np.round(numbers)) % 15) == {0, 1}


@pytest.mark.parametrize("kind", ["burn", "burn_mesh"])
def test_a_burn_dissolves_on_time(played, kind):
    assert_burns_on_time(lambda moment: played.shot(f"{kind}_{moment}"))
