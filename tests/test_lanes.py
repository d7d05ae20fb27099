import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fire_addon.core import lanes
from fire_addon.core.cubic import sample
from fire_addon.core.lookups import voxels_at
from fire_addon.core.sparse import Lattice, SparseField


@numba.njit
def sample_at(volume, places, out):
    lanes.store(out, 0, sample(volume, lanes.load(places, 0), lanes.load(places, 8), lanes.load(places, 16)))


@numba.njit
def formulas(values, out):
    a, b = lanes.load(values, 0), lanes.load(values, 8)
    lanes.store(out, 0, (2 - a) * b / lanes.maximum(lanes.absolute(a), 0.5) + lanes.floor(b) + lanes.iota(1))
    lanes.store(out, 8, lanes.broadcast(values, 3) + lanes.smallest(b) * lanes.total(b) + lanes.largest(a))


@numba.njit
def look_up(table, pool, places, out):
    lanes.store(out, 0, voxels_at(table, pool, lanes.load(places, 0), lanes.load(places, 8), lanes.load(places, 16)))


def catmull_rom(volume, place):
    for at in place:
        cell, t = int(at), at % 1
        a, b, c, d = volume[cell - 1 : cell + 3]
        volume = b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    return volume


@given(st.integers(0, 999))
def test_lanes_do_what_numpy_does(seed):
    a, b = values = np.random.default_rng(seed).normal(size=(2, 8)).astype(np.float32)
    formulas(values, out := np.empty_like(values))
    assert np.allclose(out[0], (2 - a) * b / np.maximum(abs(a), 0.5) + np.floor(b) + np.arange(1, 9), atol=1e-4)
    assert np.allclose(out[1], a[3] + b.min() * b.sum() + a.max(), atol=1e-4)


@given(st.integers(0, 999), st.booleans())
def test_cubic_samples_match_a_plain_spline(seed, are_consecutive):
    random = np.random.default_rng(seed)
    volume = random.random((6, 7, 12), np.float32)
    places = random.uniform(1, np.array(volume.shape)[:, None] - 2.01, (3, 8)).astype(np.float32)
    if are_consecutive:
        places[:] = places % 1 + np.array([[2] * 8, [3] * 8, range(1, 9)])
    sample_at(volume, places, out := np.empty(8, np.float32))
    assert np.allclose(out, [catmull_rom(volume, place) for place in places.T], atol=1e-5)


def test_cubic_samples_stay_inside_whatever_the_place():
    guarded = np.full((3, 4, 4, 4), np.nan, np.float32)
    guarded[1] = 1
    places = np.tile(np.array([np.nan, np.inf, -np.inf, 1e30, -1e30, 0, 3, 2], np.float32), (3, 1))
    sample_at(guarded[1], places, out := np.empty(8, np.float32))
    assert np.allclose(out, 1)


def test_voxels_are_found_in_their_bricks_and_nowhere_outside():
    dense = 1 + np.random.default_rng(0).random((16, 8, 24), np.float32)
    field = SparseField.from_dense(Lattice((0, 0, 0), 1, (2, 1, 3)), dense)
    places = [
        (0, 0, 0),
        (15.9, 7.9, 23.9),
        (9, 2.5, 11),
        (-0.1, 1, 1),
        (1, 8, 1),
        (1, 1, 24),
        (np.nan, 1, 1),
        (1, 1e30, 1),
    ]
    look_up(field.table, field.pool, np.array(places, np.float32).T.copy(), out := np.empty(8, np.float32))
    assert out.tolist() == [dense[0, 0, 0], dense[15, 7, 23], dense[9, 2, 11], 0, 0, 0, 0, 0]
