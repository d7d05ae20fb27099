"""Hand-made simulations, and a composite of their layers that owes nothing to Blender's renderers."""

import dataclasses

import numpy as np
from scipy import ndimage

from fire_addon.core.shot.model import Camera, Layer
from fire_addon.core.voxel_grid import VoxelGrid
from fire_addon.files.layers import write_layers
from fire_addon.files.simulation import names
from fire_addon.files.simulation.record import FORMAT_VERSION, Record, SceneOwner, write_record
from fire_addon.files.simulation.stored import Simulation
from fire_addon.files.vdb import write_vdb
from fire_addon.settings.simulation import SimulationSettings


def stored(folder, frames, digest="a"):
    record = Record(FORMAT_VERSION, SceneOwner("scene"), digest, frames, SimulationSettings(), [])
    record = dataclasses.replace(record, sizes=[1] * len(frames), stamp=digest)
    write_record(folder, record)
    return Simulation(folder, record)


def block(name, corner, value, voxel=0.1):
    """A grid of one leaf."""
    values = np.ones((1, 8, 8, 8, *np.shape(value)), np.float32) * np.float32(value)
    return VoxelGrid(name, voxel, tuple(np.add(corner, voxel / 2)), np.zeros((1, 3), np.int32), values)


def write_frame(simulation, frame, camera=None, layers=(), grids=None, glows=()):
    for name in names.VOLUME, names.POINTS:
        simulation.path(name).parent.mkdir(parents=True, exist_ok=True)
    write_vdb(simulation.path(names.VOLUME, frame), grids or [block("flame", (0, 0, 0), 1)])
    np.savez(simulation.path(names.POINTS, frame), glows=np.array(glows, np.float32).reshape(-1, 6))
    if camera:
        write_layers(simulation.folder, frame, camera, layers)


def camera_of(scene, size=(48, 48)):
    import bpy

    scene.render.resolution_x, scene.render.resolution_y = size
    bpy.context.view_layer.update()
    data, metres = scene.camera.data, scene.unit_settings.scale_length
    corners, matrix = np.array(data.view_frame(scene=scene)), np.array(scene.camera.matrix_world)
    corners = corners[:, :2] * metres if data.type == "ORTHO" else corners[:, :2] / -corners[:, 2:]
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    matrix[:3, 3] *= metres
    return Camera(matrix, (left, right, bottom, top), size, (0.1, 100), data.type == "ORTHO")


def facing(camera, depth, pixels):
    """A layer that fills the frame and a tenth more."""
    left, right, bottom, top = camera.window
    flat = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    flat = (flat + 0.1 * (flat - flat.mean(axis=0))) * (1 if camera.is_orthographic else depth)
    return Layer((np.column_stack([flat, [-depth] * 4, [1] * 4]) @ camera.matrix.T)[:, :3], pixels)


def blob(colour, centre=(0, 0), radius=0.6, side=40):
    y, x = np.mgrid[1 : -1 : side * 1j, -1 : 1 : side * 1j]
    shape = np.maximum(1 - ((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / radius**2, 0) ** 2
    return (shape[..., None] * colour).astype(np.float32)


def random_layers(camera, depths, seed=0):
    """Flames that add light and hide nothing, in turn with smoke."""
    random = np.random.default_rng(seed)
    colours = [(1.2, 0.4, 0.05, 0), (0.05, 0.1, 0.2, 0.7)]
    return [
        facing(camera, depth, blob(colours[index % 2], random.uniform(-0.5, 0.5, 2), random.uniform(0.5, 0.9)))
        for index, depth in enumerate(depths)
    ]


def slices(colour, middle=(0, 0, 0), radius=0.5, count=8, side=32):
    """Of a glowing ball, through whose middle every ray sums to `colour`."""
    steps = (np.arange(side) + 0.5) / side * 2 - 1
    ball = np.maximum(1 - steps[:, None, None] ** 2 - steps[:, None] ** 2 - steps**2, 0)
    sums = (ball / ball.sum(axis=0).max()).reshape(count, -1, side, side).sum(axis=1)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
    return [
        Layer(np.insert(square, axis, place, axis=1) * radius + middle, np.float32(picture[..., None] * colour), axis)
        for axis in range(3)
        for place, picture in zip(steps.reshape(count, -1).mean(axis=1), sums, strict=True)
    ]


def composite(camera, layers, background, nearer_than=np.inf):
    """RGBA. `nearer_than` is a depth, or one for each pixel."""
    (width, height), (left, right, bottom, top) = camera.pixels, camera.window
    y, x = np.mgrid[:height, :width] + 0.5
    flat = np.stack([left + (right - left) * x / width, top + (bottom - top) * y / height], -1)
    picture = np.ones((height, width, 4)) * background
    local = [((layer.corners - camera.matrix[:3, 3]) @ camera.matrix[:3, :3], layer.pixels) for layer in layers]
    for corners, pixels in sorted(local, key=lambda pair: pair[0][0, 2]):
        depth = -corners[0, 2]
        u, v = np.moveaxis(
            (flat * (1 if camera.is_orthographic else depth) - corners[0, :2]) / (corners[2] - corners[0])[:2], -1, 0
        )
        places = (1 - v) * pixels.shape[0] - 0.5, u * pixels.shape[1] - 0.5
        seen = np.stack([ndimage.map_coordinates(part, places, order=1) for part in np.moveaxis(pixels, -1, 0)], -1)
        seen = seen * np.expand_dims(depth < nearer_than, -1)
        picture = seen + picture * (1 - seen[..., 3:])
    return picture


def shown(scene, simulation, mode="CAMERA"):
    """Gives the frames that it shows."""
    from fire_addon.scene.simulation import display
    from fire_addon.ui.simulation import showing

    showing.attach(scene, simulation.folder, mode)
    return display.show(scene, simulation, mode)
