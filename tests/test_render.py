"""Pictures and grids of a volume, against sums along rays that share no code with them."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fire_addon.core.fluid.simulate import VolumeFrame
from fire_addon.core.render.grids import GridMaker
from fire_addon.core.render.renderer import Luminosity, Optics, Renderer
from fire_addon.core.render.view import Box, OrthographicView, view_axes
from fire_addon.core.sparse import SparseField
from support.fluid import domain, few

CELLS = domain((-0.6, -0.6, -0.6), (0.6, 0.6, 0.6), refine=4)
FRAME, SIDE = Box(-0.6, -0.6, 1.2, 1.2), 72


def blob(x, y, z, centre, radii):
    return np.maximum(
        1 - sum(((axis - at) / radius) ** 2 for axis, at, radius in zip((x, y, z), centre, radii, strict=True)), 0
    )


def fuel_at(x, y, z):
    return 0.5 * blob(x, y, z, (0.15, -0.1, 0.05), (0.3, 0.2, 0.35)) ** 2


def soot_at(x, y, z):
    return blob(x, y, z, (-0.1, 0.2, 0.15), (0.25, 0.2, 0.2)) ** 2


def bright_at(x, y, z):
    return 1 + x + 0.5 * z + 0 * y


def frame_of(soot=True, velocity=(0, 0, 0)):
    fuel, smoke = (
        SparseField.from_dense(lattice, at(*np.ix_(*lattice.axes())))
        for lattice, at in ((CELLS.fuel_lattice, fuel_at), (CELLS.soot_lattice, soot_at))
    )
    moving = np.broadcast_to(np.reshape(velocity, (3, 1, 1, 1)), (3, *CELLS.shape))
    return VolumeFrame(CELLS, 0, fuel, smoke if soot else None, np.ones(CELLS.shape, np.float32), moving)


LUMINOSITY = Luminosity(bright_at(*np.ix_(*CELLS.axes())).astype(np.float32))


def sheet(fuel):
    t = np.maximum(fuel - 0.06, 0) / 0.075
    return 2 * t / (1 + t * t) ** 2


def marched(turn, tilt, extinction):
    """Glow and cover, from a camera that starts on -Y, is raised, and then swung toward +X."""
    turn, tilt = np.radians([turn, tilt])
    toward = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
    right = np.array([np.cos(turn), np.sin(turn), 0])
    across, depths = (np.arange(SIDE) + 0.5) / SIDE * 1.2 - 0.6, np.linspace(0.7, -0.7, 281)
    grid = np.ix_(across[::-1], across, depths)
    places = sum(
        np.multiply.outer(way, axis) for way, axis in zip((np.cross(toward, right), right, toward), grid, strict=True)
    )
    clear = np.exp(-np.cumsum(soot_at(*places), -1) * extinction * 0.005)
    return (sheet(fuel_at(*places)) * bright_at(*places) * clear).sum(-1) * 0.005, 1 - clear[..., -1]


def rendered(turn=0, tilt=0, frame=None, **optics):
    view = OrthographicView(view_axes(turn, tilt), FRAME, SIDE, SIDE)
    return Renderer(CELLS, view, Optics(**optics)).render(frame or frame_of(), LUMINOSITY)


@given(st.floats(-180, 180), st.floats(0, 90))
@example(0, 0)
@example(90, 0)
@example(180, 0)
@example(0, 90)
@example(45, 35.264)
@few(12)
def test_a_picture_from_any_direction_is_the_sum_along_its_rays(turn, tilt):
    light, (glow, cover) = rendered(turn, tilt, extinction=12), marched(turn, tilt, 12)
    assert abs(light.heat - glow).sum() < 0.07 * glow.sum() and abs(light.smoke - cover).sum() < 0.05 * cover.sum()


@pytest.mark.parametrize("turn", [0, 70, 180, -100])
def test_smoke_is_lit_from_the_viewers_upper_left(turn):
    light = rendered(turn, extinction=60)
    rows, columns = np.nonzero(light.smoke > 0.9)
    lit = (light.shade / np.maximum(light.smoke, 1e-6))[rows, columns]
    assert lit[rows < rows.mean()].mean() > 1.15 * lit[rows > rows.mean()].mean()
    assert lit[columns < columns.mean()].mean() > 1.1 * lit[columns > columns.mean()].mean()


@pytest.mark.parametrize("velocity, axis", [((0, 0, 6), 0), ((-6, 0, 0), 1)])
def test_the_shutter_draws_light_out_along_its_way_and_loses_none(velocity, axis):
    def variances(shutter):
        heat = rendered(frame=frame_of(False, velocity), shutter=shutter).heat
        return np.cov(np.indices(heat.shape).reshape(2, -1), aweights=heat.ravel()).diagonal(), heat.sum()

    (sharp, light), (streaked, kept) = variances(0), variances(0.02)
    pixels = 6 * 0.02 / 1.2 * SIDE
    assert (streaked - sharp)[axis] == pytest.approx(pixels**2 / 12, rel=0.12)
    assert abs(streaked - sharp)[1 - axis] < 0.1 and kept == pytest.approx(light, rel=0.01)


def places_and_values(grid):
    within = np.moveaxis(np.indices((8, 8, 8)), 0, -1)
    return grid.origin + grid.voxel_size * (8 * grid.leaves[:, None, None, None] + within), grid.values


def test_the_grids_hold_light_per_metre_extinction_and_velocity():
    maker = GridMaker(CELLS, Optics(extinction=12), with_velocity=True)
    grids = {grid.name: places_and_values(grid) for grid in maker.grids(frame_of(velocity=(1, 2, 3)), LUMINOSITY)}
    assert list(grids) == ["flame", "density", "vel"]
    places, flame = np.moveaxis(grids["flame"][0], -1, 0), grids["flame"][1]
    exact = sheet(fuel_at(*places)) * bright_at(*places)
    assert flame.sum() == pytest.approx(exact.sum(), rel=0.03) and abs(flame - exact).sum() < 0.15 * exact.sum()
    assert np.allclose(grids["density"][1], 12 * soot_at(*np.moveaxis(grids["density"][0], -1, 0)), atol=0.03)
    places, velocity = np.moveaxis(grids["vel"][0], -1, 0), grids["vel"][1]
    assert (velocity[fuel_at(*places) + soot_at(*places) > 0] == (1, 2, 3)).all()
