"""Operators that give objects a material preset, take it away, and keep the user's own presets."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import bpy

from ...errors import InputError
from ...scene.burning import effects, store
from ...scene.burning.burnable import (
    BURN_INPUTS,
    add_fire_modifier,
    burnable_objects,
    fire_modifier,
    why_not_burnable,
)
from ...scene.burning.look import clear_look
from ...scene.burning.meshes import Mesh
from ...scene.burning.snapshot import metres_per_unit, rest_meshes
from ...scene.burning.solving import tidy
from ...scene.burning.wrapping import restore_slots
from ...scene.modifiers import update_inputs
from ...scene.services import user_folder
from ...scene.stamps import discard
from ...settings.materials import PRESET_ONLY, MaterialSettings
from ...settings.presets import Library, Preset
from ..operators import FireOperator
from ..properties import read_settings, write_settings
from . import auto_solve
from .cast import burnable, own_changes, refresh_looks, refresh_materials, tool_objects
from .properties import setting_properties

_MOST_NAMED = 3
_GAP_SHARE = 0.015


def library() -> Library[MaterialSettings]:
    return Library("materials", MaterialSettings(), user_folder())


@functools.lru_cache(maxsize=1)
def _read_presets(stamps: tuple[Any, ...]) -> tuple[list[Preset[MaterialSettings]], list[str]]:
    return library().read_all()


def presets() -> tuple[list[Preset[MaterialSettings]], list[str]]:
    """The presets and the problems with them, read again only when a file of the user's has changed."""
    paths = sorted(library().user.glob("*.toml"))
    return _read_presets(tuple((path, path.lstat().st_mtime_ns) for path in paths))


@contextlib.contextmanager
def out_of_edit_mode(context: Any) -> Iterator[None]:
    """Edit Mode keeps its changes from the mesh until it ends."""
    is_editing = context.mode.startswith("EDIT")
    if is_editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if is_editing:
            with own_changes():
                bpy.ops.object.mode_set(mode="EDIT")


def skipped_message(reasons: dict[Any, str]) -> str:
    named = [f"Skipped '{obj.name}': {reason}." for obj, reason in list(reasons.items())[:_MOST_NAMED]]
    return " ".join(named) + (f" And {len(reasons) - _MOST_NAMED} more." if len(reasons) > _MOST_NAMED else "")


def _note_preset(obj: Any, preset: Preset[MaterialSettings]) -> None:
    write_settings(obj.fire, preset.settings)
    obj.fire.preset, obj.fire.preset_label = preset.key, preset.label


def _suit_size(fire: Any, metres: float) -> None:
    """A large model has large flames, and wide gaps between its parts."""
    if 0 < fire.ignitable_distance < _GAP_SHARE * metres:
        fire.ignitable_distance = float(f"{_GAP_SHARE * metres:.2g}")
        fire.search_margin = max(fire.search_margin, fire.ignitable_distance)


def make_burnable(scene: Any, objects: list[Any], preset: Preset[MaterialSettings]) -> None:
    with own_changes():
        for obj in objects:
            add_fire_modifier(obj)
            _note_preset(obj, preset)
        items = [burnable(obj) for obj in objects]
        meshes = rest_meshes(scene, items, len(burnable_objects(scene)), scene.frame_start)
        for item, mesh in zip(items, meshes, strict=True):
            item.obj.fire.problem = "" if isinstance(mesh, Mesh) else mesh
            if isinstance(mesh, Mesh):
                store.refine(item, mesh)
                _suit_size(item.obj.fire, mesh.size() * metres_per_unit(scene))
                item.obj.fire.vertices = len(mesh.positions)
        refresh_looks(scene, objects)
        refresh_materials()
    auto_solve.watch(scene)


class FIRE_OT_apply_material(FireOperator):
    """Make the selected meshes burnable"""

    bl_idname, bl_label, bl_options = "fire.apply_material", "Make Burnable", {"UNDO"}
    __annotations__ = {
        "preset": bpy.props.StringProperty(
            name="Preset", description="A material preset's name, or the path of its file", options={"SKIP_SAVE"}
        )
    }

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        about = next((item.description for item in presets()[0] if item.key == properties.preset), "")
        return f"Make the selected meshes burnable as this material.\n{about}".strip()

    def run(self, context: Any) -> None:
        preset = library().load(self.properties.preset or context.scene.fire.burn_material)
        with out_of_edit_mode(context):
            selected = list(context.selected_objects)
            reasons = {obj: reason for obj in selected if (reason := why_not_burnable(obj))}
            if len(reasons) == len(selected):
                raise InputError(skipped_message(reasons) or "Select the meshes that should burn first.")
            make_burnable(context.scene, [obj for obj in selected if obj not in reasons], preset)
        context.scene.fire.burn_material = self.properties.preset or preset.key
        if reasons:
            self.report({"WARNING"}, skipped_message(reasons))


class FIRE_OT_remove(FireOperator):
    """Restore the selected objects and their materials to how they were, and delete the igniters on them"""

    bl_idname, bl_label = "fire.remove", "Remove Fire"

    def run(self, context: Any) -> None:
        scene = context.scene
        objects = [
            item for item in context.selected_objects if (fire_modifier(item) or item.fire.preset) and not item.library
        ]
        if not objects:
            raise InputError("None of the selected objects is burnable.")
        with own_changes():
            effects.clear_effects(scene, objects)
            on_them = [
                item for item in tool_objects(scene, "IGNITER") if item.parent in objects and item.type == "EMPTY"
            ]
            discard(on_them)
            for obj in objects:
                if modifier := fire_modifier(obj):
                    # In newer versions, removing a modifier does not release the data that its inputs hold.
                    update_inputs(modifier, dict.fromkeys((*BURN_INPUTS, "Base Material")))
                    obj.modifiers.remove(modifier)
                clear_look(obj)
                restore_slots(obj)
                obj.property_unset("fire")
            refresh_materials()
            tidy(scene)
        if burnable_objects(scene):
            auto_solve.changed(scene)
        else:
            auto_solve.cancel()
            scene.fire.burn_digest, scene.fire.is_out_of_date = "", False


class FIRE_OT_save_material(FireOperator):
    """Save this object's settings as a material preset of your own, and change the values that are read-only here"""

    bl_idname, bl_label, bl_options = "fire.save_material", "Save Material Preset", {"UNDO"}
    __annotations__ = {
        "name": bpy.props.StringProperty(name="Name", description="The name of your preset"),
        **{key: item for key, item in setting_properties(MaterialSettings, False).items() if key in PRESET_ONLY},
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        return fire_modifier(context.object) is not None and not context.object.library

    def invoke(self, context: Any, event: Any) -> Any:
        fire, chosen = context.object.fire, self.properties
        write_settings(chosen, read_settings(fire, MaterialSettings()), PRESET_ONLY)
        is_own = any(item.key == fire.preset and library().is_users(item) for item in presets()[0])
        chosen.name = fire.preset_label if is_own else f"My {fire.preset_label}"
        return context.window_manager.invoke_props_dialog(self, width=380, confirm_text="Save")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for key in ("name", *PRESET_ONLY):
            layout.prop(self.properties, key)

    def run(self, context: Any) -> None:
        chosen: Any = self.properties
        given = [key for key in PRESET_ONLY if chosen.is_property_set(key, ghost=False)]
        settings = read_settings(chosen, read_settings(context.object.fire, MaterialSettings()), given)
        preset = library().save(chosen.name, settings, f"Your own, from {context.object.fire.preset_label}")
        with own_changes():
            _note_preset(context.object, preset)
            refresh_looks(context.scene, [context.object])
        auto_solve.changed(context.scene)


class FIRE_OT_delete_material(FireOperator):
    """Delete this preset of yours from the disk. Objects that use it keep their settings"""

    bl_idname, bl_label, bl_options = "fire.delete_material", "Delete Material Preset", {"INTERNAL"}
    __annotations__ = {"preset": bpy.props.StringProperty(name="Preset", description="The preset's name")}

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Any) -> None:
        library().delete(self.properties.preset)


CLASSES = (FIRE_OT_apply_material, FIRE_OT_remove, FIRE_OT_save_material, FIRE_OT_delete_material)
