"""Baked pools against real ones, and against footage."""

import dataclasses

import numpy as np
import pytest

from benchmarks.pools import heskestad_height, measure, puffing_rate
from fire_addon.core.flames import recipe
from support.flames import lights, pictures, preset


@pytest.mark.parametrize("size, kilowatts", [(0.2, 4), (0.2, 30), (0.66, 135), (1.5, 600), (1.5, 4000)])
def test_a_pool_has_heskestads_height_and_puffs_at_its_own_rate(size, kilowatts):
    height = heskestad_height(kilowatts, size)
    mean, pulse = measure(preset("campfire", size=size, flame_height=height, width=96, height=96))
    assert mean == pytest.approx(height, rel=0.15) and pulse == pytest.approx(puffing_rate(size), rel=0.15)


def test_the_pulse_comes_from_the_flow(monkeypatch):
    """With no flicker nothing drives the gas. Gravity, which only the gas feels, then sets the rate."""
    pool = preset("campfire", size=1.5, flame_height=2, flicker=0, width=64, height=64)
    on_earth, gas = measure(pool)[1], recipe._gas
    monkeypatch.setattr(recipe, "_gas", lambda *plan: dataclasses.replace(gas(*plan), gravity=9.81 / 2))
    assert on_earth == pytest.approx(puffing_rate(1.5), rel=0.15)
    assert measure(pool)[1] == pytest.approx(on_earth / 2**0.5, rel=0.15)


@pytest.fixture(scope="module")
def campfire():
    return pictures(preset("campfire", width=256, height=256, frames=32, glow=0))


def test_white_cores_stand_beside_dim_red_veils(campfire):
    red, green, blue, alpha = campfire[campfire[..., 3] > 25].T
    assert (blue > 200).mean() > 0.005 and ((alpha < 200) & (green < 0.5 * red)).mean() > 0.32


def test_tongues_are_rooted_at_different_heights(campfire):
    solid = campfire[..., 3] > 127
    feet = solid[:, :-50:-1].argmax(1)[:, solid[:, -50:].any(1).all(0)]
    assert feet.std(1).mean() > 3.5 and feet.std(0).mean() > 1


def test_the_shutter_streaks_the_tips_more_than_the_roots():
    def sharpness(shutter):
        heat = np.array([light.heat for light in lights(preset("campfire", width=192, height=192, shutter=shutter))])
        steps = (np.diff(heat, axis=1) ** 2).sum((0, 2))
        return np.array([steps[:110].sum(), steps[165:].sum()])

    tips, roots = sharpness(0.6) / sharpness(0)
    assert tips < 0.5 and tips < 0.8 * roots
