"""The gas against what is known of flows."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from fire_addon.core.fluid.domain import Domain, interior
from fire_addon.core.fluid.inputs import Obstacle, Wind, new_parcels
from fire_addon.core.fluid.physics import GasModel
from fire_addon.core.fluid.poisson import Poisson
from fire_addon.core.fluid.walls import Walls
from support.fluid import HOT, box, burner, domain, faces, few, gas_in, outflow, quad, sphere

STILL = GasModel(edge_drag=0, tolerance=1e-5)


@given(st.integers(8, 21), st.integers(8, 21), st.sampled_from([8, 16, 24]), st.booleans(), st.booleans())
def test_the_direct_solve_satisfies_poissons_equation(x, y, z, ground, wraps):
    cells = Domain((0, 0, 0), (16 if wraps else x, y, z), 1, ground=ground, wraps=wraps)
    wanted = np.random.default_rng(0).normal(size=cells.shape).astype(np.float32)
    product = Poisson(cells).solve(wanted, pressure := cells.field())
    assert product == pytest.approx((interior(pressure) * wanted).sum(), rel=1e-4)
    around = sum(np.roll(pressure, step, axis) for step in (1, -1) for axis in range(3))
    assert np.allclose(interior(around - 6 * pressure), wanted, atol=1e-3)


def gusts(x, y, z, time):
    """Changes in time, and would compress the gas."""
    return 2 * np.sin(5 * x + 9 * time), z * np.cos(4 * y), x * z


@pytest.mark.parametrize("options", [{}, {"ground": False}, {"wraps": True, "shape": (32, 24, 24)}])
def test_no_divergence_is_left_in_a_fire_in_gusts(options):
    gas = gas_in(domain(**options), forces=[gusts], emitters=[burner()])
    for step in range(15):
        gas.step(step)
        assert abs(outflow(gas)).max() < 1e-5
    assert faces(gas)[2].max() > 2 and abs(faces(gas)[0]).max() > 0.5
    assert faces(gas)[2][:, :, 0].any() != gas.domain.ground


@given(st.integers(0, 999))
@few(6)
def test_among_any_obstacles_the_divergence_is_within_the_tolerance(seed):
    random = np.random.default_rng(seed)
    scraps = random.uniform(-0.7, 0.7, (5, 3, 3)) + (0, 0, 0.7)
    block = box(random.uniform(-0.3, 0.3, 3) + (0, 0, 0.6), 0.2, Rotation.random(random_state=seed).as_matrix())
    gas = gas_in(domain(), [Obstacle(scraps), Obstacle(block)], [gusts], [burner()])
    for step in range(8):
        gas.step(step)
        assert abs(outflow(gas)).max() < 1.05 * HOT.tolerance
    assert gas.projection.iterations > 0 and faces(gas)[2].max() > 1


def test_an_obstacle_that_comes_later_finds_nothing_left_of_the_open_solve():
    gas = gas_in(cells := domain(), forces=[gusts], emitters=[burner()])
    gas.step(0)
    sheet = quad((0, 0, 0.61), (0.2, 0, 0), (0, 0.2, 0))
    gas.walls = Walls(cells, sheet, np.zeros_like(sheet), np.zeros(len(sheet), bool))
    gas.advance([], new_parcels(0), gas.wind)
    assert abs(outflow(gas)).max() < 1.05 * HOT.tolerance


def test_flow_round_a_sphere_is_the_potential_flow():
    radius, cells = 0.25, domain((-1.2,) * 3, (1.2,) * 3, 0.04, ground=False)
    gas = gas_in(cells, [Obstacle(sphere(np.zeros(3), radius))], [Wind((0.1, 0, 0))], model=STILL)
    gas.step(0)
    u, v, _ = faces(gas)
    found = np.array([u[1:] + u[:-1], v[:, 1:] + v[:, :-1]]) / 2 / 0.1
    x, y, z = np.meshgrid(*cells.axes(), indexing="ij")
    distance = np.sqrt(x * x + y * y + z * z)
    doublet = 0.5 * radius**3 / distance**3
    exact = np.array([1 + doublet * (1 - 3 * x * x / distance**2), -3 * doublet * x * y / distance**2])
    near = (distance > radius + 1.5 * cells.cell) & (distance < 2.5 * radius)
    assert abs(exact[0][near] - 1).max() > 0.4
    assert np.sqrt(((found - exact)[:, near] ** 2).mean()) < 0.02 and abs(found - exact)[:, near].max() < 0.15
    assert not found[:, distance < radius - cells.cell].any()


def test_a_sheet_thinner_than_a_cell_turns_the_wind():
    cells = domain()
    gas = gas_in(cells, [Obstacle(quad((0.012, 0, 0.3), (0, 0.3, 0), (0, 0, 0.3)))], [Wind((1, 0, 0))], model=STILL)
    gas.step(0)
    through = faces(gas)[0][12]
    assert not through[6:18, :12].any() and through[12, 12] > 1.2 and through[5, 4] > 1.2


def test_a_moving_solid_pushes_the_gas_aside():
    gas = gas_in(domain(), [Obstacle(lambda time: sphere(np.array([time, 0, 0.6]), 0.2))], model=STILL)
    gas.step(0)
    u = faces(gas)[0]
    assert u[16, 12, 12] == pytest.approx(1, abs=0.01) and u[8, 12, 12] == pytest.approx(1, abs=0.01)
    assert u[12, 17, 12] < -0.1 and abs(outflow(gas)).max() < 1e-4


def test_the_gas_follows_a_wind_that_turns_and_shears():
    def wind(x, y, z, time):
        return z * np.cos(3 * time), z * np.sin(3 * time), 0

    gas = gas_in(cells := domain(), forces=[wind], model=STILL)
    for step in range(16):
        gas.step(step)
    u, v, _ = faces(gas)
    heights = cells.axes()[2]
    assert np.allclose(u[12, 12], heights * np.cos(1.5), atol=0.03)
    assert np.allclose(v[12, 12], heights * np.sin(1.5), atol=0.03)


def test_a_light_bubble_starts_to_rise_as_fast_as_its_added_mass_allows():
    """A ball carries half its volume of air along: a = g (1 - r) / (r + 1/2), at a density ratio of r."""
    cells, model = domain((-1,) * 3, (1,) * 3, 0.04, ground=False), dataclasses.replace(STILL, lightness=3)
    far_away = Obstacle(quad((9, 9, 9), (1, 0, 0), (0, 1, 0)))  # so that the pressure is solved to the tolerance
    gas = gas_in(cells, [far_away], model=model)
    distance = np.linalg.norm(np.meshgrid(*cells.axes(), indexing="ij"), axis=0)
    interior(gas.state[3])[:] = distance < 0.3
    gas.step(0)
    assert faces(gas)[2][24:26, 24:26, 25].mean() * 30 == pytest.approx(9.81 * 0.75 / 0.75, rel=0.12)


def test_heat_stays_under_a_thin_ceiling():
    gas = gas_in(domain(), [Obstacle(quad((0, 0, 0.41), (2, 0, 0), (0, 2, 0)))], emitters=[burner()])
    for step in range(20):
        gas.step(step)
    heat = interior(gas.state[3])
    assert heat[:, :, 7].max() > 0.3 and heat[:, :, 8:].max() < 1e-3


@pytest.mark.parametrize("changes", [{"shape": (24, 24, 12)}, {"refine": 1}, {"wraps": True}, {"soot_coarsening": 3}])
def test_a_domain_that_the_kernels_cannot_take_is_refused(changes):
    with pytest.raises(ValueError, match="domain"):
        domain(**changes)
