"""Operators that give objects a material preset, take it away, and keep the user's own presets."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast

import bpy

from ...errors import InputError
from ...scene.access import present, scene_of
from ...scene.burning import store
from ...scene.burning.burnable import (
    add_fire_modifier,
    burnable_objects,
    fire_modifier,
    why_not_burnable,
)
from ...scene.burning.leftovers import discard_parts
from ...scene.burning.look import clear_look
from ...scene.burning.members import surface_of
from ...scene.burning.meshes import Mesh
from ...scene.burning.parts import is_part
from ...scene.burning.properties import (
    ObjectProperties,
    assign,
    forget_fire,
    has_fire,
    object_fire,
    role_of,
    scene_fire,
)
from ...scene.burning.stand_ins import provide_stand_in, release_stand_in
from ...scene.burning.tools import meshes_at
from ...scene.burning.upkeep import discard_unused, keep_up
from ...scene.burning.wrapping import restore_slots
from ...scene.services import user_folder
from ...scene.stamps import discard
from ...scene.timeline import frame_range
from ...scene.units import metres_per_unit
from ...settings.materials import GAP_SHARE, PRESET_ONLY, TIMING_RULES, MaterialSettings
from ...settings.presets import Library, Preset
from ..operators import FireOperator, Status
from ..own_changes import own_changes
from ..panels import set_arguments
from ..properties import read_settings, write_settings
from . import auto_solve
from .participants import burnable, refresh_looks
from .properties import setting_properties
from .state import state_of

_MOST_NAMED = 3
_CROWD = 100  # burnable objects


def library() -> Library[MaterialSettings]:
    return Library("materials", MaterialSettings(), user_folder())


@functools.lru_cache(maxsize=1)
def _read_presets(stamps: tuple[tuple[Path, int], ...]) -> tuple[list[Preset[MaterialSettings]], list[str]]:
    return library().read_all()


def presets() -> tuple[list[Preset[MaterialSettings]], list[str]]:
    """The presets and the problems with them, read again only when a file of the user's has changed."""
    paths = sorted(library().user.glob("*.toml"))
    return _read_presets(tuple((path, path.lstat().st_mtime_ns) for path in paths))


@contextlib.contextmanager
def out_of_edit_mode(context: bpy.types.Context) -> Iterator[None]:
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


def skipped_message(reasons: Mapping[bpy.types.Object, str]) -> str:
    named = [f"Skipped '{obj.name}': {reason}." for obj, reason in list(reasons.items())[:_MOST_NAMED]]
    return " ".join(named) + (f" And {len(reasons) - _MOST_NAMED} more." if len(reasons) > _MOST_NAMED else "")


def _note_preset(obj: bpy.types.Object, preset: Preset[MaterialSettings]) -> None:
    write_settings(object_fire(obj), preset.settings)
    object_fire(obj).preset, object_fire(obj).preset_label = preset.key, preset.label


def _suit_size(fire: ObjectProperties, metres: float) -> None:
    """A large model has large flames, and wide gaps between its parts."""
    if 0 < fire.ignitable_distance < GAP_SHARE * metres:
        fire.ignitable_distance = float(f"{GAP_SHARE * metres:.2g}")
        fire.search_margin = max(fire.search_margin, fire.ignitable_distance)


def make_burnable(scene: bpy.types.Scene, chosen: Mapping[bpy.types.Object, Preset[MaterialSettings]]) -> None:
    with own_changes():
        for obj, preset in chosen.items():
            if not fire_modifier(obj):
                object_fire(obj).timing_rules = TIMING_RULES
                object_fire(obj).bridges_gaps = obj.type == "FONT"
            provide_stand_in(obj)
            add_fire_modifier(obj)
            _note_preset(obj, preset)
        auto_solve.prepare(scene, restores=True)
        items = [burnable(obj) for obj in chosen]
        meshes = meshes_at(scene, items, len(burnable_objects(scene)), frame_range(scene)[0])
        for item, mesh in zip(items, meshes, strict=True):
            fire = object_fire(item.obj)
            fire.problem = "" if isinstance(mesh, Mesh) else mesh
            if isinstance(mesh, Mesh):
                store.refine(item, mesh)
                assign(fire, result="")  # so that the next solve stores it again
                _suit_size(fire, mesh.size() * metres_per_unit(scene) * (mesh.scatter is None))
                fire.vertices = len(mesh.positions)
        refresh_looks(scene, chosen)
        auto_solve.watch(scene)


class FIRE_OT_apply_material(FireOperator):
    """Make the selected objects burnable"""

    bl_idname, bl_label, bl_options = "fire.apply_material", "Make Burnable", {"UNDO"}
    if TYPE_CHECKING:
        preset: str
    __annotations__ = {
        "preset": bpy.props.StringProperty(
            name="Preset", description="A material preset's name, or the path of its file", options={"SKIP_SAVE"}
        )
    }

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        about = next((item.description for item in presets()[0] if item.key == properties.path_resolve("preset")), "")
        return f"Make the selected objects burnable as this material.\n{about}".strip()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        """Only after a click, since a script may read the refined surface at any frame."""
        scene, status = scene_of(context), self.execute(context)
        is_unset = not cast(bpy.types.PropertyGroup, scene_fire(scene)).is_property_set("simplify_idle")
        if status == {"FINISHED"} and is_unset and len(burnable_objects(scene)) >= _CROWD:
            scene_fire(scene).simplify_idle = True
            self.report({"INFO"}, "Turned on Simplify Idle Objects in Pace and Scene, for faster playback.")
        return status

    def run(self, context: bpy.types.Context) -> None:
        preset = library().load(self.preset or scene_fire(scene_of(context)).burn_material)
        with out_of_edit_mode(context):
            selected = [obj for obj in context.selected_objects or () if not is_part(obj)]
            reasons = {obj: reason for obj in selected if (reason := why_not_burnable(obj))}
            if len(reasons) == len(selected):
                raise InputError(skipped_message(reasons) or "Select the meshes that should burn first.")
            make_burnable(scene_of(context), {obj: preset for obj in selected if obj not in reasons})
        scene_fire(scene_of(context)).burn_material = self.preset or preset.key
        if reasons:
            self.report({"WARNING"}, skipped_message(reasons))


class FIRE_OT_remove(FireOperator):
    """Restore the selected objects and their materials to how they were, and delete the igniters on them"""

    bl_idname, bl_label = "fire.remove", "Remove Fire"

    def run(self, context: bpy.types.Context) -> None:
        scene = scene_of(context)
        objects = [
            obj
            for obj in context.selected_objects or ()
            if (fire_modifier(obj) or (has_fire(obj) and object_fire(obj).preset)) and not obj.library
        ]
        if not objects:
            raise InputError("None of the selected objects is burnable.")
        for obj in objects:
            if obj.override_library and (modifier := fire_modifier(obj)) and modifier.is_override_data:
                raise InputError(f"'{obj.name}' burns in its library, so its fire can be removed only there.")
        with own_changes():
            keep_up()  # so that a duplicate takes nothing of its original's along
            igniters = (obj for obj in bpy.data.objects if role_of(obj) == "IGNITER" and obj.type == "EMPTY")
            discard([obj for obj in igniters if obj.parent in objects and not (obj.library or obj.override_library)])
            discard_parts(objects)
            for obj in objects:
                if modifier := fire_modifier(obj):
                    surface_of(obj).modifiers.remove(modifier)
                clear_look(obj)
                restore_slots(surface_of(obj))
                release_stand_in(obj)
                forget_fire(obj)
            auto_solve.prepare(scene)
            discard_unused()
            if burnable_objects(scene):
                auto_solve.changed(scene, needs_upkeep=False)
            else:
                state_of(scene).cancel()
                assign(scene_fire(scene), burn_digest="", burn_problem="", is_out_of_date=False, is_solve_wanted=False)


class FIRE_OT_save_material(FireOperator):
    """Save this object's settings as a material preset of your own, and change the values that are read-only here"""

    bl_idname, bl_label, bl_options = "fire.save_material", "Save Material Preset", {"UNDO"}
    __annotations__ = {
        "name": bpy.props.StringProperty(name="Name", description="The name of your preset"),
        **{key: item for key, item in setting_properties(MaterialSettings, False).items() if key in PRESET_ONLY},
    }

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return fire_modifier(context.object) is not None and not present(context.object).library

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        fire, chosen = object_fire(present(context.object)), self.properties
        write_settings(chosen, read_settings(fire, MaterialSettings()), PRESET_ONLY)
        is_own = any(item.key == fire.preset and library().is_users(item) for item in presets()[0])
        set_arguments(chosen, name=fire.preset_label if is_own else f"My {fire.preset_label}")
        return present(context.window_manager).invoke_props_dialog(self, width=380, confirm_text="Save")

    def draw(self, context: bpy.types.Context) -> None:
        layout = present(self.layout)
        layout.use_property_split = True
        for key in ("name", *PRESET_ONLY):
            layout.prop(self.properties, key)

    def run(self, context: bpy.types.Context) -> None:
        obj, chosen = present(context.object), self.properties
        given = [key for key in PRESET_ONLY if chosen.is_property_set(key, ghost=False)]
        settings = read_settings(chosen, read_settings(object_fire(present(context.object)), MaterialSettings()), given)
        preset = library().save(
            str(chosen.path_resolve("name")),
            settings,
            f"Your own, from {object_fire(present(context.object)).preset_label}",
        )
        with own_changes():
            _note_preset(obj, preset)
            auto_solve.prepare(scene_of(context))
            refresh_looks(scene_of(context), [obj])
        auto_solve.changed(scene_of(context), needs_upkeep=False)


class FIRE_OT_delete_material(FireOperator):
    """Delete this preset of yours from the disk. Objects that use it keep their settings"""

    bl_idname, bl_label, bl_options = "fire.delete_material", "Delete Material Preset", {"INTERNAL"}
    if TYPE_CHECKING:
        preset: str
    __annotations__ = {"preset": bpy.props.StringProperty(name="Preset", description="The preset's name")}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        return present(context.window_manager).invoke_confirm(self, event)

    def run(self, context: bpy.types.Context) -> None:
        library().delete(self.preset)


CLASSES = (FIRE_OT_apply_material, FIRE_OT_remove, FIRE_OT_save_material, FIRE_OT_delete_material)
