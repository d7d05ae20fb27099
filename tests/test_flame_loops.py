import dataclasses
import os

import numpy as np
import pytest

from fire_addon.core.fluid import looping
from fire_addon.core.image.layers import LightLayers
from fire_addon.core.image.loops import blend_ends, burn_through_mask
from fire_addon.errors import InputError
from fire_addon.settings.flames import SHOWCASE, FlameSettings, check
from support.flames import SOLVER_PRESETS, lights, pictures, premultiplied, preset
from support.settings import random_values
from support.threads import use_threads


@pytest.mark.parametrize("name", SHOWCASE)
def test_a_preset_fills_its_frame_keeps_clear_of_the_edge_and_loops(name):
    fire = preset(name)
    if fire.loop == "none":
        frames = pictures(preset(name, frames=20, fps=10))
        assert not frames[-1, ..., 3].any()
    else:
        frames = pictures(fire, beyond=1)
        assert abs(frames[0] - frames[-1]).max() <= 1
        assert (frames[0] != frames[3]).any()
    shown = frames[..., 3].max(0) > 0
    assert not shown[[0, -1]].any() and shown[:, [0, -1]].any() == fire.tile
    assert max(shown.any(0).mean(), shown.any(1).mean()) > 0.6


def random_fire(name, seed):
    """Slow motion is left out for its cost alone."""
    random = np.random.default_rng(seed)
    changes = random_values(FlameSettings, random, spared=("solver", "height", "image", "object"))
    fire = preset(name, **changes | {"width": int(random.integers(16, 60)), "frames": int(random.integers(2, 9))})
    fire = dataclasses.replace(fire, fps=min(fire.fps, max(6, 30 * fire.speed / fire.flame_height**0.5)))
    try:
        check(fire)
    except InputError:
        return random_fire(name, seed + 1000)
    return fire


@pytest.mark.parametrize("name", SOLVER_PRESETS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("FIRE_RANDOM_FIRES", 8))))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_settings_in_range_give_finite_frames_that_loop(name, seed):
    fire = random_fire(name, seed)
    seamless, frames = fire.loop == "seamless", fire.frames
    result = lights(fire, beyond=seamless)
    assert len(result) == frames + seamless
    assert all(layer is None or np.isfinite(layer).all() for light in result for layer in light.layers())
    if seamless:
        pairs = zip(result[0].layers(), result[-1].layers(), strict=True)
        assert all(first is None or abs(first - last).max() < 1e-3 for first, last in pairs)


@pytest.mark.parametrize("name", ["campfire", "torch", "wall"])
def test_in_the_open_the_seam_has_nothing_visible_to_ease_out(name, monkeypatch):
    monkeypatch.setattr(looping, "_SEAM_STEPS", 0)
    frames = pictures(preset(name, frames=24, width=128, height=128), beyond=1)
    assert abs(premultiplied(frames[0]) - premultiplied(frames[-1])).max() <= 4


@pytest.mark.parametrize("name", ["classic", "automaton"])
def test_stylised_loops_with_sparks_repeat_exactly(name):
    result = lights(preset(name, sparks=200, spark_pop=1, feed_chance=0.4, frames=30), beyond=1)
    assert np.array_equal(result[0].heat, result[-1].heat)


@pytest.mark.parametrize("name", ["smoke", "classic"])
def test_frames_depend_on_the_seed_and_not_on_the_thread_count(name, monkeypatch):
    def with_threads(count, **changes):
        use_threads(monkeypatch, count)
        return np.array([light.heat for light in lights(preset(name, frames=3, **changes))])

    alone = with_threads(1)
    assert np.array_equal(alone, with_threads(13)) and not np.array_equal(alone, with_threads(2, seed=1))


@pytest.mark.parametrize("name", SOLVER_PRESETS)
@pytest.mark.parametrize("loop", ["cross_fade", "burn_through"])
def test_a_blended_loop_has_no_jump_at_its_seam(name, loop):
    frames = premultiplied(pictures(preset(name, loop=loop, frames=16, overlap=0.4, fps=60)))
    jumps = abs(frames - np.roll(frames, -1, 0)).mean((1, 2, 3))
    assert len(frames) == 16 and jumps[-1] < 1.25 * jumps[:-1].max()


@pytest.mark.parametrize("name", SOLVER_PRESETS)
def test_a_one_shot_ignites_burns_and_dies(name):
    cover = pictures(preset(name, loop="none", frames=40))[..., 3].sum((1, 2))
    assert cover[0] < 0.4 * cover.max() and 4 < cover.argmax() < 32 and cover[-1] == 0


def test_a_cross_fade_is_linear():
    numbered = (LightLayers(np.full((1, 1), number, np.float32)) for number in range(12))
    blended = [
        light.heat.item()
        for light in blend_ends(numbered, preset("classic", loop="cross_fade", frames=9, overlap=0.33))
    ]
    assert blended == [3, 4, 5, 6, 7, 8, 9 * 0.75, 10 * 0.5 + 0.5, 11 * 0.25 + 1.5]


def test_the_burn_through_front_is_ragged_and_climbs():
    early, middle, late = (burn_through_mask(preset("classic"), progress) for progress in (0.25, 0.5, 0.75))
    assert early.mean() < middle.mean() < late.mean()
    assert middle[-1].min() > 0.99 and middle[0].max() < 0.01 and np.ptp(middle.sum(0)) > 4
