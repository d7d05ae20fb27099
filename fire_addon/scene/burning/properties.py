"""What the burn keeps in `object.fire` and `scene.fire`, besides settings. `ui/burning/properties.py` declares it."""

from collections.abc import Sequence
from typing import Protocol, cast

import bpy


class ObjectProperties(Protocol):
    preset: str
    preset_label: str
    combustible: bool
    flame_size: float
    light: float
    flame_template: str
    flame_bake: str
    ignitable_distance: float
    search_margin: float
    heat_max: float
    obstacle: str
    bridges_gaps: bool
    falling: bool
    burner: bool
    palette: str
    spread_mode: str
    catch_mode: str
    catch_frame: float
    end_mode: str
    end_frame: float
    timing_rules: int
    fuel_group: str
    invert_fuel: bool
    known_groups: str
    burning_material: bpy.types.Material | None
    burnt_material: bpy.types.Material | None
    # What the last solve found.
    problem: str
    vertices: int
    first_frame: float
    last_frame: float
    reached: float
    lit_by: str
    burn_scene: str
    result: str
    # A burnable object and its parts point to each other.
    flames: bpy.types.Object | None
    owner: bpy.types.Object | None
    # An igniter's or an extinguisher's.
    role: str
    frame: float
    torch_reach: float
    target: bpy.types.Object | None
    target_name: str
    aimed_from: Sequence[float]


class SceneProperties(Protocol):
    fit_to_range: bool
    time_scale: float
    fit_basis: str
    buoyancy: float
    viewport_share: float
    simplify_idle: bool
    auto_solve: bool
    show_ignition: bool
    show_spans: bool
    solid_colour_before: str
    burn_material: str
    burn_id: str
    burn_digest: str
    parts_digest: str
    is_out_of_date: bool
    is_solve_wanted: bool
    has_allowed_overlap: bool
    burn_problem: str
    burn_notice: str


def object_fire(obj: bpy.types.Object) -> ObjectProperties:
    return cast(ObjectProperties, obj.fire)  # type: ignore[attr-defined]


def scene_fire(scene: bpy.types.Scene) -> SceneProperties:
    return cast(SceneProperties, scene.fire)  # type: ignore[attr-defined]


def has_fire(obj: bpy.types.Object) -> bool:
    """Merely reading `obj.fire` would store an empty group on an object that has nothing to do with fire."""
    return obj.is_property_set("fire")


def forget_fire(obj: bpy.types.Object) -> None:
    obj.property_unset("fire")


def role_of(obj: bpy.types.Object) -> str:
    return object_fire(obj).role if has_fire(obj) else "NONE"


def tool_objects(scene: bpy.types.Scene, role: str) -> list[bpy.types.Object]:
    return sorted((obj for obj in scene.objects if role_of(obj) == role), key=lambda obj: obj.name_full)


def assign(owner: object, **values: object) -> bool:
    """Set only what differs, since every write makes Blender evaluate the data-block again. Tells whether any did."""
    changed = {name: value for name, value in values.items() if getattr(owner, name) != value}
    for name, value in changed.items():
        setattr(owner, name, value)
    return bool(changed)
