"""Fires made of formulas, a slow march through those, and a plain renderer of layers."""

import dataclasses

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from fire_addon.core.scene_fire.model import BODY
from fire_addon.core.shot.model import Camera, View
from fire_addon.core.shot.render import render_view
from fire_addon.core.shot.response import respond, response_tables
from fire_addon.core.voxel_grid import VoxelGrid
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.simulation import ShotSettings

LOOK = FlameSettings(glow=0, smoke_colour=(0.5, 0.5, 0.5))
VOXEL = 0.01
NO_SOLIDS = np.empty((0, 3, 3))


def grid(name, formula, voxel, centres, reach):
    """The leaves within reach of the centres."""
    span = np.arange(-(count := int(reach / (8 * voxel)) + 1), count + 1)
    near = np.stack(np.meshgrid(span, span, span), -1).reshape(-1, 3)
    leaves = np.unique(np.concatenate([near + np.floor(np.divide(at, 8 * voxel)) for at in centres]), axis=0)
    points = (leaves[:, None, None, None] * 8 + np.moveaxis(np.indices((8, 8, 8)), 0, -1) + 0.5) * voxel
    values = formula(points).astype(np.float32)
    kept = np.abs(values).reshape(len(values), -1).max(1) > 1e-3
    return VoxelGrid(name, voxel, (voxel / 2,) * 3, leaves[kept].astype(np.int32), values[kept])


def puffs(points, centres, radius):
    return sum((np.exp(-((points - at) ** 2).sum(-1) / radius**2) for at in centres), np.zeros(points.shape[:-1]))


@dataclasses.dataclass
class Puffs:
    flames: list = ()
    smokes: list = ()
    extinction: float = 8
    shine: float = 5
    blue: float = 0
    velocity: tuple = (0, 0, 0)

    def fuel(self, points):
        return 0.5 * puffs(points, self.flames, 0.07)

    def luminosity(self, points):
        return self.shine * (1 + 0.5 * np.sin(5 * points.sum(-1)))

    def density(self, points):
        return self.extinction * puffs(points, self.smokes, 0.1)

    def sheets(self, points):
        t = np.maximum(self.fuel(points) - 0.06, 0) / 0.075
        sheet = 2 * t / (1 + t * t) ** 2
        return (sheet + BODY * np.minimum(0.16 * t, 1.5)) * self.luminosity(points), sheet * self.blue

    def grids(self):
        found = [grid("density", self.density, 2 * VOXEL, self.smokes, 0.3)] if len(self.smokes) else []
        for name, formula, voxel in (
            ("fuel", self.fuel, VOXEL),
            ("flame", lambda points: self.sheets(points)[0], VOXEL),
            ("blue", lambda points: self.sheets(points)[1], VOXEL),
            ("luminosity", self.luminosity, 4 * VOXEL),
            ("blue_luminosity", lambda points: np.full(points.shape[:-1], self.blue), 4 * VOXEL),
            ("vel", lambda points: points * 0 + self.velocity, 4 * VOXEL),
        ):
            found += [grid(name, formula, voxel, self.flames, 0.15)] if len(self.flames) else []
        return found

    def march(self, camera, stop=np.inf):
        """The flames' RGB and the alpha of all, in unlit smoke. Rays end at a depth for each pixel."""
        origins, ways = rays(camera)
        middles = (np.array([*self.flames, *self.smokes]) - camera.matrix[:3, 3]) @ -camera.matrix[:3, 2]
        heats, clear, step = np.zeros((2, *ways.shape[:2])), np.ones(ways.shape[:2]), 0.004
        length = step * np.linalg.norm(ways, axis=-1)
        for depth in np.arange(max(middles.min() - 0.3, camera.clip[0]) + step / 2, middles.max() + 0.3, step):
            points, way = origins + depth * ways, length * np.clip((stop - depth) / step + 0.5, 0, 1)
            passed = np.exp(-self.density(points) * way)
            heats += np.array(self.sheets(points)) * clear * np.sqrt(passed) * way
            clear *= passed
        yellow, blue = map(respond, response_tables(LOOK), heats)
        return np.dstack([(yellow + blue)[..., :3], 1 - clear * (1 - yellow[..., 3]) * (1 - blue[..., 3])])


def shoot(fire, camera, solids=NO_SOLIDS, *, embers=(), glows=(), draft=False, look=LOOK, view=(), **settings):
    embers, glows = np.array(embers, np.float32).reshape(-1, 8), np.array(glows, np.float32).reshape(-1, 6)
    seen = View(camera, **{"shutter_seconds": 0, **dict(view)})
    return render_view(fire.grids(), embers, glows, solids, seen, look, ShotSettings(**settings), draft)


def front_camera(distance=1.5, half=0.2, pixels=(96, 72), at=(0, 0, 0), **more):
    """It looks along +Y."""
    matrix = np.array([[1, 0, 0, at[0]], [0, 0, -1, at[1] - distance], [0, 1, 0, at[2]], [0, 0, 0, 1]], float)
    high = half * pixels[1] / pixels[0]
    return Camera(matrix, (-half, half, -high, high), pixels, (0.05, 1e4), **more)


def random_camera(random, distance, is_orthographic=False):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.random(random_state=random).as_matrix()
    matrix[:3, 3] = matrix[:3, 2] * distance
    half = 0.3 if is_orthographic else min(0.3 / distance, 0.9)
    x, y = random.uniform(-0.2, 0.2, 2) * half
    window = x - half, x + half, y - 0.75 * half, y + 0.75 * half
    return Camera(matrix, window, (96, 72), (0.05, 100), is_orthographic)


def rays(camera):
    """Origins, and ways for each metre of depth, as (height, width, 3)."""
    (left, right, bottom, top), (width, height) = camera.window, camera.pixels
    x, y = np.meshgrid(np.linspace(left, right, 2 * width + 1)[1::2], np.linspace(top, bottom, 2 * height + 1)[1::2])
    across, eye, back = np.dstack([x, y]) @ camera.matrix[:3, :2].T, camera.matrix[:3, 3], camera.matrix[:3, 2]
    return (eye + across, across * 0 - back) if camera.is_orthographic else (across * 0 + eye, across - back)


def depth_of(triangles, camera):
    """Of the nearest, by Cramer's rule."""
    (origins, ways), nearest = rays(camera), np.inf
    for a, b, c in triangles:
        normal = np.cross(b - a, c - a)
        volume, turned = -(ways @ normal) + 1e-30, np.cross(origins - a, ways)
        u, v, depth = turned @ (c - a) / volume, -(turned @ (b - a)) / volume, (origins - a) @ normal / volume
        nearest = np.minimum(
            nearest, np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (depth > camera.clip[0]), depth, np.inf)
        )
    return nearest


def composite(pictures, camera, stop=np.inf, axis=None):
    """The camera's layers, or one axis's slices, as any renderer would draw them before a surface at that depth."""
    (origins, ways), hits = rays(camera), []
    for layer in (layer for layer in pictures.layers if layer.axis == axis):
        start, right, up = layer.corners[0], *(layer.corners[[1, 3]] - layer.corners[0])
        depth = (start - origins) @ np.cross(right, up) / (ways @ np.cross(right, up))
        offset, (height, width) = origins + depth[..., None] * ways - start, layer.pixels.shape[:2]
        u, v = offset @ right / (right @ right), 1 - offset @ up / (up @ up)
        places = v * height - 0.5, u * width - 0.5
        colour = np.dstack(
            [
                map_coordinates(plane, places, order=1, mode="nearest")
                for plane in np.moveaxis(layer.pixels.astype(float), 2, 0)
            ]
        )
        is_hit = (np.abs(u - 0.5) < 0.5) & (np.abs(v - 0.5) < 0.5) & (depth > camera.clip[0]) & (depth < stop)
        hits.append((depth.mean(), colour * is_hit[..., None]))
    out = np.zeros((*ways.shape[:2], 4))
    for _, colour in sorted(hits, key=lambda hit: hit[0]):
        out += colour * (1 - out[..., 3:])
    return out


def wall(y, left=-9, right=9, low=-9, high=9, slant=0):
    corners = np.array(
        [(x, y + slant * x, z) for x, z in ((left, low), (right, low), (right, high), (left, high))], float
    )
    return corners[[(0, 1, 2), (0, 2, 3)]]


def difference(picture, expected):
    """As a share of all that is expected."""
    assert np.sum(expected) > 0
    return np.abs(picture - expected).sum() / np.sum(expected)
