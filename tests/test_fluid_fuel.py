"""Fuel and soot: where they go, and where they never get."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import convolve1d
from scipy.spatial.transform import Rotation

from fire_addon.core.fluid import diffusion
from fire_addon.core.fluid.inputs import Obstacle, Wind
from fire_addon.core.fluid.meshes import closed_faces, first_hit
from fire_addon.core.fluid.physics import Decay, GasModel, Physics
from fire_addon.core.fluid.simulate import simulate
from fire_addon.core.fluid.solids import solid_mask
from fire_addon.core.sparse import Lattice, SparseField
from support.fluid import SMOKY, amount, box, burner, clock, domain, few, quad, sphere, voxels
from support.places import shared

COLD = Physics(GasModel(edge_drag=0))


def run(emitters, obstacles=(), forces=(), frames=30, physics=SMOKY, cells=None, **timing):
    return list(
        simulate(cells or domain(), emitters, obstacles, forces, physics=physics, clock=clock(frames, **timing))
    )


def centre(field):
    places, values = voxels(field)
    return np.average(places, 0, values)


@given(st.tuples(*[st.floats(-1.5, 1.5)] * 3), st.sampled_from([2, 3.5, 6]))
@few(8)
def test_a_puff_travels_with_the_wind_and_keeps_its_fuel(wind, refine):
    source = burner((0, 0, 0.6), velocity=wind, until=0.01, patchiness=0)
    frames = run([source], forces=[Wind(wind)], frames=7, physics=COLD, cells=domain(ground=False, refine=refine))
    assert np.allclose(centre(frames[-1].fuel) - centre(frames[0].fuel), np.multiply(wind, 0.2), atol=0.012)
    assert amount(frames[-1].fuel) == pytest.approx(amount(frames[0].fuel), rel=0.2)
    assert np.allclose(frames[-1].velocity[:, 12, 12, 12], wind, atol=0.02)


def test_fuel_decays_at_its_rate():
    physics = dataclasses.replace(COLD, fuel=Decay(mixing=3))
    frames = run([burner(until=0.01)], frames=11, physics=physics)
    assert amount(frames[-1].fuel) / amount(frames[0].fuel) == pytest.approx(np.exp(-1), rel=0.01)


def test_fine_fields_take_memory_only_where_there_is_fire_and_soot_has_its_own_voxels():
    small, large = (
        run([burner()], frames=10, cells=domain((-side, -side, 0), (side, side, 1.2), refine=4))[-1]
        for side in (0.6, 2.4)
    )
    assert large.fuel.table.size == 16 * small.fuel.table.size
    assert large.fuel.pool.nbytes + large.soot.pool.nbytes < 1.3 * (small.fuel.pool.nbytes + small.soot.pool.nbytes)
    assert large.soot.lattice.voxel == 2 * large.fuel.lattice.voxel == 0.025 and amount(large.soot) > 0


def test_the_box_may_lie_anywhere():
    offset = np.array([1000.0, -250.0, 40.0])
    moved = dataclasses.replace(domain(), corner=tuple(domain().corner + offset))
    ceiling = quad((0, 0, 0.5), (0.2, 0, 0), (0, 0.2, 0.03))
    here = run([burner()], [Obstacle(ceiling)], frames=8)[-1]
    there = run([burner(offset + (0, 0, 0.1))], [Obstacle(ceiling + offset)], frames=8, cells=moved)[-1]
    assert here.fuel.dense().max() > 0.3 and abs(here.fuel.dense() - there.fuel.dense()).max() < 0.01


@given(st.integers(0, 999))
@few(5)
def test_a_sealed_box_holds_its_smoke(seed):
    turn, middle = Rotation.random(random_state=seed).as_matrix(), np.array([0, 0, 0.6])
    source = burner(middle - (0, 0, 0.12), until=0.25)
    frames = run([source], [Obstacle(box(middle, 0.3, turn), hollow=True)], [Wind((2, 0, 0))], frames=50)
    for frame in frames[::3]:
        for field in frame.fuel, frame.soot:
            assert (abs((voxels(field)[0] - middle) @ turn) < 0.3).all()
    burnt_out = next(frame for frame in frames if not amount(frame.fuel))
    assert burnt_out.time < 1 and amount(frames[-1].soot) == pytest.approx(amount(burnt_out.soot), rel=0.3)
    assert centre(frames[-1].soot)[2] > 0.58


@given(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5), st.floats(0.45, 0.55))
@few(6)
def test_nothing_leaks_through_a_sheet_at_any_slant(slope_x, slope_y, height):
    sheet = quad((0, 0, height), (3, 0, 3 * slope_x), (0, 3, 3 * slope_y))
    nearest = []
    for frame in run([burner()], [Obstacle(sheet)], frames=20):
        for field in frame.fuel, frame.soot:
            nearest += [(voxels(field)[0] @ (-slope_x, -slope_y, 1) - height).max(initial=-1)]
    assert -0.04 < max(nearest) < 0


def test_smoke_goes_round_a_plate():
    frames = run([burner()], [Obstacle(quad((0, 0, 0.41), (0.2, 0, 0), (0, 0.2, 0)))], frames=25)
    first = next(places for frame in frames if (places := voxels(frame.soot)[0])[:, 2].max(initial=0) > 0.41)
    assert (abs(first[first[:, 2] > 0.41, :2]).max(1) > 0.17).all()
    assert voxels(frames[-1].soot)[0][:, 2].max() > 0.8


@pytest.mark.parametrize("speed", [0.5, 3])
def test_a_moving_sheet_sweeps_the_fuel_before_it(speed):
    def wall(time):
        return quad((-0.3 + speed * time, 0, 0.5), (0, 3, 0), (0, 0, 3))

    frames = run([burner((0, 0, 0.5), until=0.01)], [Obstacle(wall)], frames=int(14 / speed) + 1, physics=COLD)
    for frame in frames:
        assert voxels(frame.fuel)[0][:, 0].min() > -0.3 + speed * frame.time
    assert -0.3 + speed * frames[-1].time > 0.09 and amount(frames[-1].fuel) > 0.5 * amount(frames[0].fuel)


def test_a_sheet_that_burns_on_one_side_gives_no_fuel_to_the_other():
    wall = quad((0, 0, 0.5), (0, 3, 0), (0, 0, 3))
    places, _ = voxels(run([burner((0, 0, 0.3), normal=(1, 0, 0))], [Obstacle(wall)], frames=15)[-1].fuel)
    assert 0 < places[:, 0].min() < 0.03 and places[:, 2].max() > 0.55


def test_no_fuel_is_given_inside_a_solid_but_a_room_takes_it():
    block = box(np.array([0.3, 0, 0.2]), 0.3)
    for triangles, hollow, fills in (block, False, False), (block, True, True), (block[:, ::-1], False, True):
        places, _ = voxels(run([burner(radius=0.2)], [Obstacle(triangles, hollow)], frames=3)[-1].fuel)
        assert (places[:, 0] < -0.1).any() and (places[:, 0] > 0.1).any() == fills


def test_surface_points_act_by_their_rate_normal_and_velocity():
    def last(**changes):
        return run([burner((0, 0, 0.3), **changes)], frames=12)[-1].fuel

    plain = last()
    assert amount(last(rate=0)) == 0 and amount(last(rate=60)) < 0.4 * amount(plain)
    assert centre(last(normal=(0, 1, 0), outflow=2))[1] > centre(last(normal=(0, 1, 0)))[1] + 0.05 > 0.05
    places, _ = voxels(run([burner((-0.45, 0, 0.2), velocity=(2, 0, 0))], frames=13)[-1].fuel)
    low, high = places[places[:, 2] < 0.28], places[places[:, 2] > 0.33]
    assert low[:, 0].max() > 0.4 and high[:, 0].mean() < 0.25


def test_a_fast_point_leaves_an_unbroken_trail():
    physics = dataclasses.replace(COLD, fuel=Decay())
    source = burner((-0.1, 0, 0.5), radius=0.001, velocity=(12, 0, 0), patchiness=0)
    along = run([source], frames=1, physics=physics)[-1].fuel.dense().max((1, 2))
    assert (along[np.flatnonzero(along)[2:-2]] > 0.3).all() and np.count_nonzero(along) > 0.35 / (0.05 / 3)
    assert (np.diff(np.flatnonzero(along)) == 1).all()


@given(st.integers(0, 999))
@few(10)
def test_a_solids_voxels_are_those_inside_it_and_those_that_it_touches(seed):
    random, lattice = np.random.default_rng(seed), domain().fuel_lattice
    middle, radius = random.uniform(-0.6, 0.6, 3) + (0, 0, 0.6), random.uniform(0.1, 0.7)
    ball = sphere(middle, radius)
    solid = np.isnan(solid_mask(lattice, ball, closed_faces(ball)).dense())
    distance = np.linalg.norm(np.stack(np.meshgrid(*lattice.axes(), indexing="ij"), -1) - middle, axis=-1)
    assert solid[distance < 0.99 * radius + 0.45 * lattice.voxel].all()
    assert not solid[distance > radius + 1.5 * lattice.voxel].any()


def test_only_watertight_parts_enclose():
    cube = box(np.zeros(3), 1)
    parts = [cube, cube[2:] + 5, quad((9, 0, 0), (1, 0, 0), (0, 1, 0)), np.zeros((1, 3, 3))]
    assert closed_faces(np.concatenate(parts))[:-1].tolist() == [True] * 12 + [False] * 12
    assert first_hit(cube, np.array([-3.0, 0.2, 0.1]), np.array([5.0, 0.2, 0.1])) == pytest.approx(0.25)
    assert first_hit(cube, np.array([-3.0, 0.2, 0.1]), np.array([-2.0, 0.2, 0.1])) == np.inf


@pytest.mark.parametrize("name", ["spot", "suzanne", "teapot", "beetle"])
def test_real_meshes_turn_the_flames_and_hold_no_fuel(name):
    rows = [line.split() for line in shared(f"meshes/{name}.obj").read_text().splitlines() if line[:2] in ("v ", "f ")]
    points = np.array([row[1:4] for row in rows if row[0] == "v"], float)
    corners = [[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[0] == "f"]
    points = (points - (points.min(0) + points.max(0)) / 2) * 0.6 / np.ptp(points, axis=0).max() + (0, 0, 0.55)
    triangles = points[[[face[0], *face[at : at + 2]] for face in corners for at in range(1, len(face) - 1)]]
    free, turned = (run([burner()], obstacles, frames=20)[-1] for obstacles in ([], [Obstacle(triangles)]))
    on_surface = tuple(np.round(free.soot.lattice.places(triangles.mean(1))).astype(int).T)
    assert free.soot.dense()[on_surface].max() > 0.05 and not turned.soot.dense()[on_surface].any()
    assert np.isfinite(turned.soot.dense()).all() and amount(turned.soot) > 0.3 * amount(free.soot)


def test_an_obstacle_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="finite"):
        run([burner()], [Obstacle(np.full((1, 3, 3), np.nan))])


@given(st.integers(0, 999))
def test_a_sparse_field_gives_back_what_it_was_made_of(seed):
    random, lattice = np.random.default_rng(seed), domain().lattice(1)
    values = (random.random((24, 24, 24)) * (random.random((24, 24, 24)) < 0.002)).astype(np.float32)
    field = SparseField.from_dense(lattice, values)
    assert np.array_equal(field.dense(), values) and field.values().any((1, 2, 3)).all()


@pytest.mark.parametrize("variance", [0.3, 0.6, 1.2, 3])
def test_diffusion_is_one_blur_across_bricks(variance):
    lattice, dense = Lattice((0, 0, 0), 1, (3, 3, 3)), np.zeros((24, 24, 24), np.float32)
    dense[7:16, 8:17, 6:18] = np.random.default_rng(0).random((9, 9, 12))
    field = SparseField.allocate(lattice, np.ones(lattice.bricks, bool))
    field.pool[1:] = (given := SparseField.from_dense(lattice, dense)).pool[given.table.ravel()]
    for axis in range(3):
        dense = convolve1d(dense, diffusion._taps(variance), axis, mode="constant")
    found = diffusion.diffused(field, SparseField.empty(lattice), variance).dense()
    assert np.allclose(found, np.maximum(dense - diffusion._TRACE, 0), atol=1e-6)
