"""What a brush paints on: each canvas tells which UV lies under a pixel of its editor."""

from typing import Protocol, cast

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Region
from mathutils.bvhtree import BVHTree

from ..errors import InputError
from ..nodes.card import AT_THE_CAMERA, EYE, RIGHT, face_viewport
from ..nodes.card_spares import PLANE
from .access import evaluated, mesh_of
from .arrays import read_attribute, read_positions, read_triangle_corners, read_triangles

_MOST_TRIANGLES = 500_000


class Canvas(Protocol):
    def locate(self, region: Region, pixels: np.ndarray, beyond: bool) -> tuple[np.ndarray, np.ndarray]:
        """For (n, 2) region pixels: the UVs, and the (n, 2, 2) change of UV per pixel. NaN where there is nothing.

        With `beyond`, a flat canvas carries on past its edges.
        """


class ImageCanvas:
    def locate(self, region: Region, pixels: np.ndarray, beyond: bool) -> tuple[np.ndarray, np.ndarray]:
        origin = np.array(region.view2d.region_to_view(0, 0))
        per_pixel = (np.array(region.view2d.region_to_view(1000, 1000)) - origin) / 1000
        uv = origin + pixels * per_pixel
        if not beyond:
            uv[(np.abs(uv - 0.5) > 0.5).any(axis=1)] = np.nan
        return uv, np.tile(np.diag(per_pixel), (len(pixels), 1, 1))


def require_uvs(obj: Object | None) -> Object:
    if obj is None or obj.type != "MESH":
        raise InputError("Select a fire card, or a mesh with a picture, to paint on.")
    if not mesh_of(obj).uv_layers:
        raise InputError(f"'{obj.name}' has no UV map to carry a flowmap. Unwrap it first (Edit Mode, U).")
    return obj


class MeshCanvas:
    """A copy of an object's evaluated surface, which undo cannot invalidate."""

    def __init__(self, obj: Object, depsgraph: Depsgraph, in_eevee: bool) -> None:
        require_uvs(obj)
        shown = evaluated(obj, depsgraph)
        mesh = mesh_of(shown)
        count = len(mesh.loop_triangles)
        if not (count and mesh.uv_layers):
            raise InputError(f"'{obj.name}' has no faces with UVs to paint on.")
        if count > _MOST_TRIANGLES:
            raise InputError(f"'{obj.name}' has over {_MOST_TRIANGLES:,} triangles. Paint in the Image Editor.")
        layer = next((layer for layer in mesh.uv_layers if layer.active_render), mesh.uv_layers[0])
        points, uvs = read_positions(mesh), read_attribute(mesh, layer.name)
        corners, loops = read_triangles(mesh), read_triangle_corners(mesh)
        if PLANE in mesh.attributes:
            is_drawn = ~read_attribute(mesh, PLANE)[corners[:, 0], :2].any(axis=1)  # A card's spare planes are not.
            corners, loops = corners[is_drawn], loops[is_drawn]
        matrix = np.array(shown.matrix_world)
        points = points @ matrix[:3, :3].T + matrix[:3, 3]
        self._tree = BVHTree.FromPolygons(points.tolist(), corners.tolist(), all_triangles=True)
        self._corners, self._uvs = points[corners], uvs[loops]
        normals = np.cross(*(self._corners[:, 1:] - self._corners[:, :1]).swapaxes(0, 1))
        areas = np.linalg.norm(normals, axis=1)
        is_flat = np.linalg.norm(normals.sum(axis=0)) > 0.98 * areas.sum()
        self._plane = int(areas.argmax()) if is_flat else -1
        self._origin, self._axis, self._right = matrix[:3, 3], matrix[:3, 2] / np.linalg.norm(matrix[:3, 2]), None
        material = obj.active_material
        if in_eevee and RIGHT in mesh.attributes and material and face_viewport.nodes_in(material.node_tree):
            self._right, self._eye = (read_attribute(mesh, name)[0] for name in (RIGHT, EYE))

    def _rays(self, region: Region, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The view's rays, turned back by as much as Fire Face Viewport has turned the card that is drawn."""
        origins, directions = _rays(region, pixels)
        view, axis, right = np.linalg.inv(np.array(_view(region).view_matrix)), self._axis, self._right
        if right is None or not right.any() or np.linalg.norm(view[:3, 3] - self._eye) <= AT_THE_CAMERA:
            return origins, directions
        drawn = np.cross(axis, np.cross(view[:3, 0], axis))
        drawn /= np.linalg.norm(drawn) or 1
        back = np.array([drawn, np.cross(drawn, axis), axis]).T @ np.array([right, np.cross(right, axis), axis])
        return (origins - self._origin) @ back + self._origin, directions @ back

    def locate(self, region: Region, pixels: np.ndarray, beyond: bool) -> tuple[np.ndarray, np.ndarray]:
        origins, directions = self._rays(region, pixels)
        hits = [self._tree.ray_cast(*ray)[2] for ray in zip(origins.tolist(), directions.tolist(), strict=True)]
        triangles = np.array([(self._plane if beyond else -1) if hit is None else hit for hit in hits], int)
        # Neighbours are found on the same triangle's plane, so a UV seam cannot tear a stroke.
        uv, right, up = (self._uv(triangles, *self._rays(region, pixels + step)) for step in ((0, 0), (1, 0), (0, 1)))
        uv[triangles < 0] = np.nan
        return uv, np.stack([right - uv, up - uv], axis=2)

    def _uv(self, triangles: np.ndarray, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
        (first, second, third), uvs = self._corners[triangles].swapaxes(0, 1), self._uvs[triangles].astype(float)
        side, other, offset = second - first, third - first, origins - first
        across = np.cross(directions, other)
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = [(offset * across).sum(axis=1), (directions * np.cross(offset, side)).sum(axis=1)]
            along_side, along_other = (shares / (side * across).sum(axis=1))[..., None]
            return uvs[:, 0] + (uvs[:, 1] - uvs[:, 0]) * along_side + (uvs[:, 2] - uvs[:, 0]) * along_other


def _view(region: Region) -> bpy.types.RegionView3D:
    return cast(bpy.types.RegionView3D, region.data)


def _rays(region: Region, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """World-space rays from the near plane, in perspective and orthographic views alike."""
    to_world = np.linalg.inv(np.array(_view(region).window_matrix) @ np.array(_view(region).view_matrix))
    screen = pixels / (region.width, region.height) * 2 - 1
    near, middle = (np.insert(screen, [2, 2], [depth, 1], axis=1) @ to_world.T for depth in (-1, 0))
    near, middle = near[:, :3] / near[:, 3:], middle[:, :3] / middle[:, 3:]
    return near, (middle - near) / np.linalg.norm(middle - near, axis=1, keepdims=True)
