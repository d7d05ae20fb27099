"""Our OpenVDB files, as the real library and Blender read them."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fire_addon.core.voxel_grid import VoxelGrid
from fire_addon.errors import InputError
from fire_addon.files.vdb import write_vdb
from fire_addon.files.vdb_reader import read_vdb
from support.volumes import as_array, openvdb, read_grids, sparse

# Leaves on both sides of zero and of the edges of both kinds of node.
PLACES = st.sampled_from([-513, -512, -17, -16, -1, 0, 15, 16, 511, 512]) | st.integers(-2000, 2000)
LEAVES = st.lists(st.tuples(PLACES, PLACES, PLACES), max_size=12, unique=True)


def random_grid(name, leaves, seed, components=()):
    random = np.random.default_rng(seed)
    shape = (len(leaves), 8, 8, 8)
    values = random.normal(size=shape + components) * 10.0 ** random.integers(-9, 4, shape + components)
    values[random.random(shape) >= random.choice([0, 0.004, 0.5, 1], (len(leaves), 1, 1, 1))] = 0
    size, origin = random.uniform(0.001, 2), tuple(random.uniform(-9, 9, 3))
    return VoxelGrid(name, size, origin, np.array(leaves, np.int32).reshape(-1, 3), values.astype(np.float32))


@pytest.mark.blender
@given(LEAVES, LEAVES, st.integers(0, 999))
def test_the_library_reads_every_voxel_and_its_place(tmp_path, scalar_leaves, vector_leaves, seed):
    grids = [random_grid("flame", scalar_leaves, seed), random_grid("vel", vector_leaves, seed + 1, (3,))]
    boxes = write_vdb(tmp_path / "a.vdb", grids)
    for grid in grids:
        read = openvdb().read(str(tmp_path / "a.vdb"), grid.name)
        expected = grid.values.astype(np.float16).astype(np.float32)
        for leaf, values in zip(grid.leaves, expected, strict=True):
            found = np.empty_like(values)
            read.copyToArray(found, tuple((8 * leaf).tolist()))
            assert np.array_equal(found, values)
        active = expected.any(axis=4) if expected.ndim == 5 else expected != 0
        assert read.activeVoxelCount() == read["file_voxel_count"] == active.sum()
        assert read.leafCount() == active.any(axis=(1, 2, 3)).sum()
        low, high = read.evalActiveVoxelBoundingBox()
        assert (tuple(read["file_bbox_min"]), tuple(read["file_bbox_max"])) == (tuple(low), tuple(high))
        assert np.allclose(
            read.transform.indexToWorld((1, -2, 3)), grid.voxel_size * np.array([1, -2, 3]) + grid.origin
        )
        assert np.allclose(read.transform.worldToIndex(np.add(grid.origin, grid.voxel_size).tolist()), 1)
        if active.any():
            corners = np.array([low, high]) + [[-0.5], [0.5]]
            assert np.allclose(boxes.pop(0), corners * grid.voxel_size + grid.origin)
    assert not boxes


@pytest.mark.blender
def test_grids_say_what_they_are_and_huge_values_stay_finite(tmp_path):
    write_vdb(tmp_path / "a.vdb", [sparse("flamme é", np.full((8, 8, 8), 1e9)), sparse("vel", np.ones((8, 8, 8, 3)))])
    flame, velocity = read_grids(tmp_path / "a.vdb").values()
    assert (flame.name, flame["class"], flame.saveFloatAsHalf) == ("flamme é", "fog volume", True)
    assert velocity["vector_type"] == "contravariant relative"
    assert (as_array(flame)[0] == 65504).all()


def test_the_bytes_depend_on_the_voxels_alone(tmp_path):
    grid = sparse("flame", np.random.default_rng(0).random((16, 24, 8)), first_leaf=(-1, 15, 0))
    write_vdb(tmp_path / "a.vdb", [grid])
    write_vdb(tmp_path / "b.vdb", [dataclasses.replace(grid, leaves=grid.leaves[::-1], values=grid.values[::-1])])
    assert (tmp_path / "a.vdb").read_bytes() == (tmp_path / "b.vdb").read_bytes()


def test_a_broken_grid_is_refused(tmp_path):
    grid = sparse("flame", np.ones((16, 8, 8)))
    with pytest.raises(ValueError, match="'flame' holds a leaf twice"):
        write_vdb(tmp_path / "a.vdb", [dataclasses.replace(grid, leaves=0 * grid.leaves)])
    grid.values[1, 2, 3, 4] = np.nan
    with pytest.raises(ValueError, match="not finite"):
        write_vdb(tmp_path / "a.vdb", [grid])


def test_blender_loads_the_grids_where_they_belong(scene, tmp_path):
    import bpy

    flame = sparse("flame", np.ones((16, 8, 24)), 0.125, (0.0625, 0.0625, 0.0625), first_leaf=(-1, -1, 0))
    grids = [flame, sparse("density", np.zeros((8, 8, 8))), sparse("vel", np.ones((8, 8, 8, 3)), 0.01, (0, -0.5, 1))]
    write_vdb(tmp_path / "fire.vdb", grids)
    bpy.ops.object.volume_import(filepath=str(tmp_path / "fire.vdb"))
    obj = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert obj.data.grids.load() and all(grid.load() for grid in obj.data.grids)
    assert {grid.name: grid.channels for grid in obj.data.grids} == {"flame": 1, "density": 1, "vel": 3}
    corners = np.array(obj.bound_box)
    assert np.allclose([corners.min(axis=0), corners.max(axis=0)], [(-1, -1, 0), (1, 0, 3)], atol=0.13)


@pytest.mark.blender
@given(LEAVES, LEAVES, st.integers(0, 999))
def test_our_reader_finds_what_the_library_finds(tmp_path, scalar_leaves, vector_leaves, seed):
    grids = [random_grid("flamme é", scalar_leaves, seed), random_grid("vel", vector_leaves, seed + 1, (3,))]
    write_vdb(tmp_path / "a.vdb", grids)
    for grid, ours in zip(grids, read_vdb(tmp_path / "a.vdb"), strict=True):
        theirs = openvdb().read(str(tmp_path / "a.vdb"), grid.name)
        assert (ours.name, ours.voxel_size, ours.origin) == (grid.name, grid.voxel_size, grid.origin)
        assert (ours.leaves.dtype, ours.values.dtype) == (np.int32, np.float32)
        assert len(np.unique(ours.leaves, axis=0)) == len(ours.values) == theirs.leafCount()
        for leaf, values in zip(ours.leaves, ours.values, strict=True):
            found = np.empty_like(values)
            theirs.copyToArray(found, tuple((8 * leaf).tolist()))
            assert found.any() and np.array_equal(found, values)


def test_every_half_float_and_every_tie_between_two_is_rounded_as_numpy_does(tmp_path):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (halves + np.append(halves[1:], halves[-1])) / 2
    values = np.concatenate([halves, ties, np.nextafter(ties, np.float32(0)), np.nextafter(ties, np.float32(1e9))])
    grid = sparse("flame", np.concatenate([values, -values]).reshape(-1, 8, 8))
    write_vdb(tmp_path / "a.vdb", [grid])
    assert np.array_equal(read_vdb(tmp_path / "a.vdb")[0].values, grid.values.astype(np.float16))


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_damaged_file_is_refused_or_read_right(tmp_path, share, is_cut):
    path, grid = tmp_path / "a.vdb", sparse("flame", np.arange(8192).reshape(-1, 8, 8) % 1000)
    write_vdb(path, [grid])
    data = bytearray(path.read_bytes())
    at = int(share**4 * len(data))
    data[at:] = b"" if is_cut else bytes([data[at] ^ 0x51]) + data[at + 1 :]
    path.write_bytes(data)
    try:
        (read,) = read_vdb(path)
    except InputError as error:
        assert f"{path} cannot be read: it is" in str(error)
    else:  # The byte was one that our reader has no use for.
        assert not is_cut and read.name == "flame" and np.array_equal(read.values, grid.values)


@pytest.mark.blender
def test_a_foreign_file_is_refused_with_the_cause(tmp_path):
    grid = openvdb().FloatGrid()
    grid.copyFromArray(np.ones((9, 9, 9), np.float32))
    openvdb().write(str(tmp_path / "theirs.vdb"), grids=[grid])
    (tmp_path / "text.vdb").write_text("Not a volume at all")
    for name, cause in {"theirs": "another program", "text": "not an OpenVDB file", "absent": "No such file"}.items():
        with pytest.raises(InputError, match=cause):
            read_vdb(tmp_path / f"{name}.vdb")
