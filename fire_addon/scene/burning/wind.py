"""Blender's Wind force fields. Python cannot ask Blender for a field's force, so its fall-off is followed here."""

from typing import Any

import numpy as np


def wind_fields(scene: Any) -> list[Any]:
    return [obj for obj in scene.objects if obj.field and obj.field.type == "WIND"]


def _fall_off(distance: np.ndarray, least: float, most: float, power: float) -> np.ndarray:
    return np.where(distance > most, 0, (1 + np.maximum(distance - least, 0)) ** -power)


def wind_at(evaluated: Any, points: np.ndarray) -> np.ndarray:
    field, matrix = evaluated.field, np.array(evaluated.matrix_world)
    axis = matrix[:3, 2] / (np.linalg.norm(matrix[:3, 2]) or 1)
    offsets = points - matrix[:3, 3]
    along = offsets @ axis
    is_planar = field.shape == "PLANE" or field.falloff_type != "SPHERE"
    share = _fall_off(
        np.abs(along) if is_planar else np.linalg.norm(offsets, axis=1), field.distance_min * field.use_min_distance,
        field.distance_max if field.use_max_distance else np.inf, field.falloff_power,
    )  # fmt: skip
    if field.falloff_type != "SPHERE":
        aside = np.linalg.norm(offsets - along[:, None] * axis, axis=1)
        share *= _fall_off(
            aside if field.falloff_type == "TUBE" else np.degrees(np.arctan2(aside, along)),
            field.radial_min * field.use_radial_min, field.radial_max if field.use_radial_max else np.inf,
            field.radial_falloff,
        )  # fmt: skip
    share *= {"POSITIVE": along >= 0, "NEGATIVE": along <= 0}.get(field.z_direction, 1)
    return np.asarray(field.strength * share[:, None] * axis)
