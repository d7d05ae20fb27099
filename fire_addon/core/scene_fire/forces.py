"""The air's motion under Blender's force fields. Python cannot ask Blender for a force, so its rules are followed here.

A wind's strength is its speed in m/s, and a vortex's is its turning in radians a second.
"""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .model import ForceField

# Speeds level off here, in m/s. A field that is made to move cloth has a strength of hundreds.
GALE = 15.0
_WAVES = 14
_TURBULENT_SPEED = 0.5  # m/s for a strength of 1, as a root mean square
_GUSTS = 0.4  # strength for a Noise Amount of 1
Triple = tuple[np.ndarray, np.ndarray, np.ndarray]


def _axis(field: ForceField) -> np.ndarray:
    axis = field.matrix[:3, 2]
    return np.asarray(axis / (np.linalg.norm(axis) or 1), float)


def _fading(distance: np.ndarray, least: float, most: float | None, power: float) -> np.ndarray:
    share = (1 + np.maximum(distance - least, 0)) ** -power
    return share if most is None else np.where(distance > most, 0, share)


def share_at(field: ForceField, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> np.ndarray:
    """How much of its strength the field has at these places, which broadcast."""
    fades = field.falloff_power or field.distance_max is not None
    if not fades and field.falloff_type == "SPHERE" and field.z_direction == "BOTH":
        return np.ones(())
    dx, dy, dz = (
        (np.asarray(at) - origin) / field.unit for at, origin in zip((x, y, z), field.matrix[:3, 3], strict=True)
    )
    axis = _axis(field)
    along = dx * axis[0] + dy * axis[1] + dz * axis[2]
    aside = np.sqrt(np.maximum(dx * dx + dy * dy + dz * dz - along * along, 0))
    shape = "LINE" if (field.kind, field.shape) == ("VORTEX", "PLANE") else field.shape
    if field.falloff_type != "SPHERE" or shape == "PLANE":
        distance = np.abs(along)
    else:
        distance = aside if shape == "LINE" else np.hypot(along, aside)
    share = _fading(distance, field.distance_min, field.distance_max, field.falloff_power)
    if field.falloff_type != "SPHERE":
        outward = aside if field.falloff_type == "TUBE" else np.degrees(np.arctan2(aside, along))
        share = share * _fading(outward, field.radial_min, field.radial_max, field.radial_falloff)
    if field.z_direction != "BOTH":
        share = share * (along >= 0 if field.z_direction == "POSITIVE" else along <= 0)
    return np.asarray(share)


@functools.lru_cache(maxsize=64)
def _waves(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Wave vectors for a size of 1, the velocities across them, phases, and radians a second. They all rise."""
    random = np.random.default_rng(seed)
    numbers = np.geomspace(2.0, 11.0, _WAVES)
    ways = random.normal(size=(_WAVES, 3))
    ways *= np.sign(ways[:, 2:]) / np.linalg.norm(ways, axis=1, keepdims=True)
    across = np.cross(ways, random.normal(size=(_WAVES, 3)))
    across *= (numbers ** (-1 / 3) / np.linalg.norm(across, axis=1))[:, None]
    across *= np.sqrt(2) / np.linalg.norm(across)
    rates = numbers ** (2 / 3) * random.uniform(0.5, 1.2, _WAVES)
    return ways * numbers[:, None], across, random.uniform(0, 2 * np.pi, _WAVES), rates


def _turbulence(field: ForceField, x: np.ndarray, y: np.ndarray, z: np.ndarray, seconds: float) -> Triple:
    """Waves that move the air across their own way, and so compress nothing. Their mean square speed is 1."""
    vectors, across, phases, rates = _waves(field.seed)
    vectors = vectors / ((field.size or 1) * field.unit)
    phases = phases - rates * seconds - (0 if field.use_global_coords else vectors @ field.matrix[:3, 3])
    # On a grid, sines are taken only of a floor plan and of a column.
    plan = x[..., None] * vectors[:, 0] + y[..., None] * vectors[:, 1] + phases
    column = z[..., None] * vectors[:, 2]
    plan = np.concatenate([np.sin(plan), np.cos(plan)], axis=-1).astype(np.float32)
    column = np.concatenate([np.cos(column), np.sin(column)], axis=-1)
    u, v, w = (np.einsum("...m,...m", plan, (column * np.tile(part, 2)).astype(np.float32)) for part in across.T)
    return u, v, w


def _levelled(speed: np.ndarray) -> np.ndarray:
    """What to scale a speed by, so that it stays below a gale's."""
    return np.asarray((1 + (speed / GALE) ** 2) ** -0.5)


def _velocity(field: ForceField, x: np.ndarray, y: np.ndarray, z: np.ndarray, seconds: float) -> Triple:
    _, _, phases, rates = _waves(field.seed)
    gust = _GUSTS * field.noise * float(np.sin(phases + 0.6 * rates * seconds).sum()) / np.sqrt(_WAVES)
    strength = (field.strength + gust) * share_at(field, x, y, z)
    a, b, c = _axis(field)
    if field.kind == "WIND":
        u, v, w, speed = a, b, c, strength
    elif field.kind == "VORTEX":
        dx, dy, dz = (at - origin for at, origin in zip((x, y, z), field.matrix[:3, 3], strict=True))
        u, v, w = b * dz - c * dy, c * dx - a * dz, a * dy - b * dx
        speed = strength * np.sqrt(u * u + v * v + w * w)
    else:
        u, v, w = _turbulence(field, x, y, z, seconds)
        speed = strength = strength * _TURBULENT_SPEED
    scale = (strength * _levelled(speed)).astype(np.float32)
    return u * scale, v * scale, w * scale


def air_velocity(fields: Sequence[ForceField], x: ArrayLike, y: ArrayLike, z: ArrayLike, seconds: float) -> Triple:
    """In m/s along x, y and z. The places broadcast against each other, and so may the result."""
    u = v = w = np.zeros((), np.float32)
    for field in fields:
        du, dv, dw = _velocity(field, np.asarray(x, float), np.asarray(y, float), np.asarray(z, float), seconds)
        u, v, w = u + du, v + dv, w + dw
    return u, v, w
