"""Puts a finished bake into the scene as a card or a volume, and turns the one into the other."""

from pathlib import Path
from typing import cast

import bpy
from mathutils import Matrix

from ..errors import InputError
from ..files.manifest import read_manifest
from . import cards, compat, soft_depth, volumes
from .access import mesh_of, scene_of, view_layer_of
from .fire_stamps import record_stamp
from .firelight import add_firelight_if_lit, refresh_firelight
from .firelight_links import LAMP, firelight_of
from .placing import select_alone
from .stamps import discard
from .units import metres_per_unit
from .volumes import is_volume, volume_data

_OTHER_MATERIAL = "fire_other_material"  # what the fire wore in its other form, with the user's edits
_CARRIED = (
    "parent", "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse", "rotation_mode", "location",
    "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale", "hide_render", "hide_viewport",
    "hide_select", "pass_index", "lightgroup", "visible_camera", "visible_glossy", "visible_transmission",
)  # fmt: skip


def _start_and_lift(obj: bpy.types.Object) -> tuple[float, float]:
    """The lift is in the object's own units, as a card keeps it."""
    if is_volume(obj):
        return volume_data(obj).frame_start, obj.delta_location.z / (obj.scale.z or 1)
    return cards.card_input(obj, "Start Frame"), cards.card_input(obj, "Lift")


def _set_start_and_lift(obj: bpy.types.Object, start: float, lift: float) -> None:
    if is_volume(obj):
        volume_data(obj).frame_start, obj.delta_location.z = round(start), lift * obj.scale.z
    else:
        cards.set_card_inputs(obj, {"Start Frame": float(start), "Lift": lift})


def bake_to_world(scene: bpy.types.Scene, obj: bpy.types.Object | None) -> Matrix:
    """Takes a bake's metres to the world, for a fire's object or else for the 3D cursor."""
    metres = Matrix.Scale(1 / metres_per_unit(scene), 4)
    if obj is None:
        return Matrix.Translation(scene.cursor.location[:]) @ metres
    if is_volume(obj):
        return obj.matrix_world @ Matrix.Scale(1 / obj.delta_scale.x, 4) @ metres
    return obj.matrix_world @ Matrix.Translation((0, 0, _start_and_lift(obj)[1])) @ metres


def stand_at(scene: bpy.types.Scene, obj: bpy.types.Object, to_world: Matrix) -> None:
    """The opposite of `bake_to_world`."""
    _set_start_and_lift(obj, _start_and_lift(obj)[0], 0.0)
    obj.matrix_world = to_world if is_volume(obj) else to_world @ Matrix.Scale(metres_per_unit(scene), 4)


def _material(obj: bpy.types.Object) -> bpy.types.Material | None:
    return volumes.material_of(obj) if is_volume(obj) else cards.card_material(obj)


def _copy_animation(old: bpy.types.Object, new: bpy.types.Object) -> None:
    if animation := old.animation_data:
        copy = cast(bpy.types.AnimData, new.animation_data_create())
        compat.share_action(animation, copy)
        for driver in animation.drivers:
            if not driver.data_path.startswith("modifiers"):
                copy.drivers.from_existing(src_driver=driver)
    for constraint in old.constraints:
        new.constraints.copy(constraint)


def _take_place(new: bpy.types.Object, old: bpy.types.Object) -> None:
    """An object cannot change its type, so a new one takes over all that the user gave the old one."""
    for name in _CARRIED:
        setattr(new, name, getattr(old, name))
    for key, value in old.items():
        if key == LAMP or not key.startswith("fire_"):
            new[key] = value
    _copy_animation(old, new)
    _set_start_and_lift(new, *_start_and_lift(old))
    if material := _material(old):
        new[_OTHER_MATERIAL] = material
    for child in old.children:
        if child != firelight_of(old):  # The two forms differ in their delta transforms.
            child.matrix_parent_inverse = (
                new.matrix_basis.inverted_safe() @ old.matrix_basis @ child.matrix_parent_inverse
            )
    for collection in new.users_collection:
        collection.objects.unlink(new)
    name = old.name
    old.user_remap(new)
    discard([old])
    new.name = name


def followers(objects: list[bpy.types.Object], as_volume: bool) -> list[bpy.types.Object]:
    """Those of a fire's objects that a bake updates. A card whose material the user has parted from the rest stays."""
    material = next((_material(obj) for obj in objects if not is_volume(obj)), None)
    return [obj for obj in objects if as_volume or is_volume(obj) or _material(obj) == material]


def refuse_edit_mode(objects: list[bpy.types.Object]) -> None:
    if edited := next((obj for obj in objects if obj.mode == "EDIT"), None):
        raise InputError(f"'{edited.name}' is in Edit Mode. Leave it, and try again.")


def _other_cards(scene: bpy.types.Scene, objects: list[bpy.types.Object]) -> set[bpy.types.Object]:
    """The cards that keep their sheet even if they share these objects' material: other fires', and other scenes'."""
    elsewhere = {obj for other in bpy.data.scenes for obj in other.objects} - set(scene.objects)
    return {obj for obj in bpy.data.objects if obj in elsewhere or record_stamp(obj)} - set(objects)


def _show(
    context: bpy.types.Context, folder: Path, name: str, objects: list[bpy.types.Object]
) -> list[bpy.types.Object]:
    """Returns those that now play the bake."""
    if is_volume(objects[0]):
        volumes.show_volume(scene_of(context), folder, name, objects)
        return objects
    card = cards.show_bake(
        context, read_manifest(folder), folder, name, objects[0], _other_cards(scene_of(context), objects)
    )
    return [card, *(obj for obj in objects[1:] if _material(obj) == _material(card))]


def _new_object(
    context: bpy.types.Context,
    folder: Path,
    name: str,
    as_volume: bool,
    material: bpy.types.Material | None,
    copies: list[bpy.types.Object],
) -> bpy.types.Object:
    """It shares its `material` with the fire's other cards, which are `copies`."""
    obj = volumes.new_volume(context, name) if as_volume else cards.new_card(context, name)
    try:
        if material:
            mesh_of(obj).materials.append(material)
        return _show(context, folder, name, [obj] if as_volume else [obj, *copies])[0]
    except Exception:
        discard([obj])
        raise


def show_fire(
    context: bpy.types.Context,
    folder: Path,
    name: str,
    objects: list[bpy.types.Object],
    as_volume: bool,
    to_world: Matrix | None = None,
) -> list[bpy.types.Object]:
    """Let a fire's objects play the bake in `folder`, or add its first. The first then stands at `to_world`."""
    scene = scene_of(context)
    same = [obj for obj in objects if is_volume(obj) == as_volume]
    refuse_edit_mode(objects)
    shown = _show(context, folder, name, same) if same else []
    new_volumes = []
    for old in [obj for obj in objects if obj not in same] if objects else [None]:
        material = (old.get(_OTHER_MATERIAL) if old else None) or (_material(shown[0]) if shown else None)
        shown.append(new := _new_object(context, folder, name, as_volume, material, shown))
        if old:
            _take_place(new, old)
        if as_volume:
            new_volumes.append(new)
    soft_depth.refresh(scene)
    if to_world:
        stand_at(scene, shown[0], to_world)
    view_layer_of(context).update()  # A lamp's power follows its fire's scale.
    if len(shown) > len(same):
        select_alone(context, shown[-1])
    for obj in shown:
        if obj in new_volumes and not firelight_of(obj):
            add_firelight_if_lit(scene, obj)
        else:
            refresh_firelight(scene, obj)
    return shown
