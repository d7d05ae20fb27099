"""From properties to settings, and from a solve's outcome back to properties."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

import bpy

from ...scene.burning import effects
from ...scene.burning.burnable import Burnable, burnable_objects, fire_modifier
from ...scene.burning.look import set_look
from ...scene.burning.snapshot import Cast, Tool
from ...scene.burning.solving import Fate, Outcome
from ...scene.burning.wrapping import sync_materials
from ...settings.materials import BurnSettings, MaterialSettings, ObjectSettings, ToolSettings
from ..properties import read_settings

_writing = 0


@contextlib.contextmanager
def own_changes() -> Iterator[None]:
    """What the add-on itself writes in here is not taken for an edit by the user."""
    global _writing
    _writing += 1
    try:
        yield
    finally:
        try:
            if _writing == 1:
                bpy.context.view_layer.update()  # type: ignore[union-attr]
        finally:
            _writing -= 1


def is_own_change() -> bool:
    return _writing > 0


def burnable(obj: Any) -> Burnable:
    fire = obj.fire
    return Burnable(
        obj, read_settings(fire, MaterialSettings()), read_settings(fire, ObjectSettings()), fire.fuel_group,
        fire.invert_fuel, fire.burning_material, fire.burnt_material,
        bpy.path.abspath(fire.flame_bake, library=obj.library) if fire.flame_bake else "",
    )  # fmt: skip


def role_of(obj: Any) -> str:
    """Merely reading `obj.fire` would store an empty group on an object that has nothing to do with fire."""
    return str(obj.fire.role) if obj.is_property_set("fire") else "NONE"


def tool_objects(scene: Any, role: str) -> list[Any]:
    return sorted((obj for obj in scene.objects if role_of(obj) == role), key=lambda obj: obj.name_full)


def cast_of(scene: Any) -> Cast:
    igniters, extinguishers = (
        [Tool(obj, read_settings(obj.fire, ToolSettings())) for obj in tool_objects(scene, role)]
        for role in ("IGNITER", "EXTINGUISHER")
    )
    burnables = [burnable(obj) for obj in burnable_objects(scene)]
    return Cast(scene, read_settings(scene.fire, BurnSettings()), burnables, igniters, extinguishers)


def refresh_looks(scene: Any, objects: list[Any] | None = None) -> None:
    flames = effects.effects_by_surface(scene)
    for obj in burnable_objects(scene) if objects is None else objects:
        if fire_modifier(obj) and not obj.library:
            item = burnable(obj)
            set_look(item, scene.fire.show_ignition)
            if obj in flames:
                # Cards would hide the false colours.
                share = 0.0 if scene.fire.show_ignition else scene.fire.viewport_share
                effects.set_effects_look(flames[obj], item, share)


def refresh_materials() -> None:
    """Materials are shared between scenes, so this covers the file."""
    objects = [obj for obj in bpy.data.objects if obj.users_collection and not obj.library]
    sync_materials([burnable(obj) for obj in objects if fire_modifier(obj)])


def record(scene: Any, outcome: Outcome) -> None:
    for obj, fate in outcome.fates.items():
        for field in dataclasses.fields(Fate) if not obj.library else ():
            setattr(obj.fire, field.name, getattr(fate, field.name))
    fire = scene.fire
    fire.burn_digest, fire.burn_problem = outcome.digest, " ".join(outcome.warnings)
    if outcome.raised:
        fire.burn_notice = " ".join(outcome.raised)
    if outcome.time_scale and fire.fit_to_range:
        fire.time_scale = outcome.time_scale
