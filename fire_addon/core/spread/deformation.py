"""Where each vertex has moved to at a deformation of 1. Found on the welded surface, so that seams stay shut."""

import numpy as np

from .model import Body
from .nearest import nearest_among
from .noise import noise
from .surface import Surface

_HELD_WIDTH = 0.16  # as a share of the object's size


def _thickness(surface: Surface) -> np.ndarray:
    """Of each vertex's loose part: twice its volume over its area, which is exact for a slab and 0 for a sheet."""
    parts, areas = surface.parts, surface.vertex_areas
    total = np.bincount(parts, areas) + 1e-30
    middles = np.column_stack([np.bincount(parts, areas * axis) for axis in surface.centred.T]) / total[:, None]
    heights = np.einsum("ij,ij->i", surface.centred - middles[parts], surface.normals)
    return np.asarray((2 / 3 * np.bincount(parts, areas * heights) / total)[parts])


def _curl(surface: Surface, seed: int) -> np.ndarray:
    size, points = surface.size, surface.centred
    waves = noise(points, size / 5, seed) + 0.45 * noise(points, size / 16, seed + 1, octaves=2)
    upward = surface.normals[:, 2]
    # What lies flat can only lift off its support.
    along = waves + (np.sign(upward) * (0.35 + np.abs(waves)) - waves) * upward**2
    pucker = np.column_stack([noise(points, size / 6, seed + axis) for axis in (2, 3)] + [np.zeros(len(points))])
    return np.asarray(0.11 * size * along[:, None] * surface.normals + 0.035 * size * pucker)


def _sag(surface: Surface, seed: int) -> np.ndarray:
    heights = surface.positions[:, 2] - surface.box[0, 2]
    tallest = max(float(heights.max()), 1e-9)
    columns = surface.centred * np.array([1, 1, 0.15], np.float32)
    runs = noise(columns, surface.size / 4, seed) + 0.35 * noise(columns, surface.size / 14, seed + 1)
    folds = noise(surface.centred * np.array([0.5, 0.5, 1], np.float32), surface.size / 9, seed + 2)
    offsets = (0.035 * surface.size * folds)[:, None] * surface.normals
    offsets[:, :2] += surface.centred[:, :2] * (0.25 * (1 - heights / tallest) ** 2)[:, None]
    offsets[:, 2] = np.maximum(offsets[:, 2] - heights * (0.5 + 0.2 * runs), -heights)
    return np.asarray(offsets)


def _free_offsets(body: Body, surface: Surface) -> np.ndarray:
    style, seed, size = body.material.deformation_style, body.settings.seed + 2, surface.size
    if style == "none" or not body.material.combustible:
        return np.zeros_like(surface.positions)
    if style == "curl":
        return _curl(surface, seed)
    if style == "sag":
        return _sag(surface, seed)
    if style == "blister":
        along = 0.05 * size * np.sqrt(np.maximum(noise(surface.centred, size / 22, seed, octaves=2) - 0.05, 0))
    else:
        depth = np.clip(0.22 * _thickness(surface), -0.022 * size, 0.022 * size)
        along = -depth * (1 + 0.8 * noise(surface.centred, size / 18, seed, octaves=2))
    return np.asarray(along[:, None] * surface.normals)


def offsets_of(body: Body, surface: Surface, burns: np.ndarray) -> np.ndarray:
    """(vertices, 3), in metres. Where `burns`, of (vertices,), is false, a vertex stays and holds the char by it."""
    offsets = _free_offsets(body, surface)
    if burns.all() or not offsets.any() or not len(rim := surface.positions[~burns & (surface.blurred(burns, 1) > 0)]):
        return offsets
    nearest = nearest_among(rim, surface.positions)
    freedom = np.linalg.norm(surface.positions - rim[nearest], axis=1) / (_HELD_WIDTH * surface.size)
    return np.asarray(offsets * (np.minimum(freedom, 1) ** 1.5)[:, None])
