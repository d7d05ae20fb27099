"""A bake shows a fire, or says why it does not."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fire_addon.errors import InputError
from fire_addon.settings.export import FootageSettings
from fire_addon.worker.jobs import run_job
from fire_addon.worker.requests import BakeFlames, PackFootage
from support.flames import SOLVER_PRESETS, contents, preset

SOURCES = "disc", "line", "point", "ring", "text", "explosion", "fireball", "flamethrower"


def bake(folder, name, **changes):
    chosen = preset(name, **{"frames": 4, "sparks": 0} | changes)
    return run_job(BakeFlames(settings=chosen, folder=folder), lambda *_: None)["warnings"]


def alpha(folder):
    return np.asarray(Image.open(folder / "sheet.png"))[..., 3]


def test_a_classic_fire_from_the_smallest_source_shows(tmp_path):
    assert not bake(tmp_path, "classic", size=0.005, width=128, height=128)
    assert (alpha(tmp_path)[:128, :128] > 128).any(axis=1).sum() > 25  # rows of flame


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("automaton", {"source": "text", "size": 0.005}, "only 0.005 m wide.*raise 'size'"),
        ("classic", {"brightness": 0.0001}, "'brightness' is only 0.0001"),
        ("campfire", {"brightness": 0.0001, "smoke": 0, "detail": 0.5}, "'brightness' is only 0.0001"),
    ],
)
def test_empty_frames_are_refused_with_the_cause_and_the_earlier_bake_stays(name, changes, cause, tmp_path):
    bake(tmp_path, "automaton")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"Every frame is empty.*{cause}"):
        bake(tmp_path, name, **changes)
    assert contents(tmp_path) == before


def test_a_speck_is_baked_with_a_warning(tmp_path):
    (warning,) = bake(
        tmp_path, "classic", source="explosion", size=0.005, width=256, height=256, loop="none", frames=16
    )
    assert "covers only" in warning and "raise 'size'" in warning


@settings(max_examples=8)
@given(st.sampled_from(SOLVER_PRESETS), st.sampled_from(SOURCES), st.sampled_from([0.005, 0.02]))
def test_any_tiny_source_gives_a_fire_or_names_its_size(tmp_path, name, source, size):
    try:
        bake(tmp_path, name, source=source, size=size, detail=0.5, throw_speed=1)
    except InputError as error:
        assert "raise 'size'" in str(error)
    else:
        assert alpha(tmp_path).max() > 8


def test_black_footage_is_refused(tmp_path):
    for number in range(4):
        Image.new("RGB", (16, 16)).save(tmp_path / f"shot_{number}.png")
    request = PackFootage(source=tmp_path / "shot_0.png", folder=tmp_path / "out", settings=FootageSettings())
    with pytest.raises(InputError, match="clear or black"):
        run_job(request, lambda *_: None)
