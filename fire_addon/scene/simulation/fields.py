"""Blender's force fields, as a simulation takes them."""

import bpy
import numpy as np

from ...core.scene_fire.model import ForceField
from ..access import present
from .roles import in_order, is_field, may_render


def scene_fields(rendered: set[bpy.types.Object]) -> list[bpy.types.Object]:
    """As in Blender's own physics, a field that is off in renders does not act."""
    return in_order(obj for obj in rendered if is_field(obj) and may_render(obj))


def read_field(obj: bpy.types.Object, pose: np.ndarray, metres: float) -> ForceField:
    field = present(obj.field)
    return ForceField(
        kind=field.type,  # type: ignore[arg-type]
        matrix=pose,
        strength=field.strength,
        unit=metres,
        shape=field.shape,
        falloff_type=field.falloff_type,
        z_direction=field.z_direction,
        falloff_power=field.falloff_power,
        distance_min=field.distance_min if field.use_min_distance else 0.0,
        distance_max=field.distance_max if field.use_max_distance else None,
        radial_falloff=field.radial_falloff,
        radial_min=field.radial_min if field.use_radial_min else 0.0,
        radial_max=field.radial_max if field.use_radial_max else None,
        size=field.size,
        use_global_coords=field.use_global_coords,
        noise=field.noise,
        seed=field.seed,
    )
