"""`scene.fire.simulation`, which `ui/simulation/properties.py` declares."""

import dataclasses
from typing import Protocol, cast

import bpy

from ...settings.schema import Settings, specs
from ...settings.simulation import ShotSettings, SimulationSettings


class SimulationProperties(Protocol):
    display: str
    quality: str
    directory: str  # where the user wants the next simulation
    folder: str  # where the one that is shown lies
    use_scene_range: bool
    frame_start: int
    frame_end: int


def simulation_of(scene: bpy.types.Scene) -> SimulationProperties:
    return cast(SimulationProperties, scene.fire.simulation)  # type: ignore[attr-defined]


def is_simulated(scene: bpy.types.Scene) -> bool:
    """Merely reading the properties would store them in a scene that has nothing to do with fire."""
    has_group = scene.is_property_set("fire") and scene.fire.is_property_set("simulation")  # type: ignore[attr-defined]
    return bool(has_group and simulation_of(scene).folder)


def _read(scene: bpy.types.Scene, defaults: Settings) -> Settings:
    values = {key: getattr(simulation_of(scene), key) for key in specs(defaults)}
    rounded = {key: float(f"{value:.6g}") for key, value in values.items() if isinstance(value, float)}
    return dataclasses.replace(defaults, **values | rounded)


def simulation_settings(scene: bpy.types.Scene) -> SimulationSettings:
    return _read(scene, SimulationSettings())


def shot_settings(scene: bpy.types.Scene) -> ShotSettings:
    return _read(scene, ShotSettings())


def chosen_ends(scene: bpy.types.Scene) -> tuple[int, int]:
    """The first and the last frame to simulate."""
    holder = scene if simulation_of(scene).use_scene_range else simulation_of(scene)
    return holder.frame_start, holder.frame_end
