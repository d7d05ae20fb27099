"""Blender's Wind force fields. Python cannot ask Blender for a field's force, so its fall-off is followed here."""

from typing import NamedTuple

import bpy
import numpy as np

from ..access import present


def wind_fields(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [obj for obj in scene.objects if obj.field and obj.field.type == "WIND"]


class _FallOff(NamedTuple):
    minimum: float
    maximum: float
    power: float

    def at(self, distance: np.ndarray) -> np.ndarray:
        return np.where(distance > self.maximum, 0, (1 + np.maximum(distance - self.minimum, 0)) ** -self.power)


class Wind(NamedTuple):
    """One field at one frame."""

    matrix: np.ndarray
    strength: float
    shape: str
    falloff_type: str
    z_direction: str
    distance: _FallOff
    radial: _FallOff

    def at(self, points: np.ndarray) -> np.ndarray:
        """The force at world-space (points, 3)."""
        axis = self.matrix[:3, 2] / (np.linalg.norm(self.matrix[:3, 2]) or 1)
        offsets = points - self.matrix[:3, 3]
        along = offsets @ axis
        is_planar = self.shape == "PLANE" or self.falloff_type != "SPHERE"
        share = self.distance.at(np.abs(along) if is_planar else np.linalg.norm(offsets, axis=1))
        if self.falloff_type != "SPHERE":
            aside = np.linalg.norm(offsets - along[:, None] * axis, axis=1)
            share *= self.radial.at(aside if self.falloff_type == "TUBE" else np.degrees(np.arctan2(aside, along)))
        share *= {"POSITIVE": along >= 0, "NEGATIVE": along <= 0}.get(self.z_direction, 1)
        return np.asarray(self.strength * share[:, None] * axis)


def read_wind(obj: bpy.types.Object, matrix: np.ndarray) -> Wind:
    field = present(obj.field)
    distance = _FallOff(
        field.distance_min * field.use_min_distance,
        field.distance_max if field.use_max_distance else np.inf,
        field.falloff_power,
    )
    radial = _FallOff(
        field.radial_min * field.use_radial_min,
        field.radial_max if field.use_radial_max else np.inf,
        field.radial_falloff,
    )
    return Wind(matrix, field.strength, field.shape, field.falloff_type, field.z_direction, distance, radial)
