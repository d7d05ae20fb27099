"""Bake Fire."""

import json

import bpy

from ...errors import InputError
from ...files.manifest import Manifest, read_manifest
from ...scene import cards, obstacles, volumes
from ...scene.access import scene_of
from ...scene.fire_stamps import FIRE, STAMP_VERSION, FireStamp, identity_of, stamp_of
from ...scene.fires import Fire, next_owner, objects_of, prefer_fire, rival_in
from ...scene.flame_sources import lay_flat, source_arguments
from ...scene.paths import stored_path
from ...scene.placing import scene_fps
from ...scene.services import worker
from ...scene.showing import followers, refuse_edit_mode, show_fire
from ...scene.units import metres_per_unit
from ...scene.variation_folders import variations_folder
from ...settings.flames import FlameSettings, has_smoke
from ...settings.schema import as_values, specs, updated
from ...worker.client import Job
from ...worker.requests import BakeFlames, ChooseVariation
from ...worker.results import Written
from ..export.options import chosen_export
from ..operators import ONCE
from ..viewport import show_materials
from . import state
from .arrival import PatientOperator, find_again, in_scene
from .draft import DRAFT
from .gallery import library
from .properties import DISPLAYS

_NUMBERS = ("width", "height", "frames", "seed")


class FIRE_OT_bake(PatientOperator):
    bl_idname = "fire.bake"
    bl_label = "Bake Fire"
    bl_description = "Bake the fire to disk, and play it as a card or a volume at the 3D cursor. Esc cancels"
    # The numbers have no range here: Blender would clamp them silently, where the settings refuse with the limit.
    __annotations__ = {
        "preset": bpy.props.StringProperty(name="Preset", description="A name or a TOML file", options=ONCE),
        "directory": bpy.props.StringProperty(name="Folder", description="Where the files go", options=ONCE),
        "display": bpy.props.EnumProperty(
            name="Bake As", description="What plays the fire", items=DISPLAYS, options=ONCE
        ),
        "motion_blur": bpy.props.BoolProperty(
            name="Motion Blur", description="Also store a volume's velocity", options=ONCE
        ),
        **{
            key: bpy.props.IntProperty(name=spec.label, description=spec.tooltip, options=ONCE)
            for key, spec in specs(FlameSettings).items()
            if key in _NUMBERS
        },
    }

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        is_choice = properties.is_property_set("seed")
        return "Make this variation the fire's bake, and play it" if is_choice else cls.bl_description

    def _read_choices(self, context: bpy.types.Context) -> None:
        """An argument that is left out takes the panel's value."""
        given = self.properties
        flame, fire = state.flame_properties(context), state.chosen_fire(context)
        settings, name, self._preset = state.chosen_settings(context), fire.name, flame.preset_key
        typed = {key: getattr(flame, key) for key, spec in specs(settings).items() if spec.kind == "path"}
        self._paths = {key: path for key, path in typed.items() if path.startswith("//") and not given.preset}
        if given.preset:
            preset = library().load(given.preset)
            settings, name, self._preset = preset.settings, preset.label, preset.key
        numbers = {key: getattr(given, key) for key in _NUMBERS if given.is_property_set(key)}
        self._settings = updated(settings, numbers, self.bl_label)
        self._sets_seed = "seed" in numbers and not given.preset
        self._fire = Fire(name, given.directory or fire.directory)
        display, blurs = (
            getattr(given if given.is_property_set(key) else flame, key) for key in ("display", "motion_blur")
        )
        self._export = chosen_export(context)
        self._is_volume = display == "VOLUME"
        self._has_velocity = self._is_volume and blurs
        self._passes = state.export_to_bake(context, self._settings, self._is_volume)

    def _read_obstacles(self, context: bpy.types.Context) -> obstacles.Obstacles:
        collection = state.chosen_obstacles(context, self._settings)
        self._obstacles = collection.session_uid if collection else None
        self._obstacle_count = len(obstacles.members(collection))
        self._place = state.source_place(context, self._settings)
        place = self._place or state.fire_place(context, self._fire)
        found = obstacles.read_obstacles(collection, context.evaluated_depsgraph_get(), place)
        if found.triangles and not self._first:
            self._place = place  # even if the cursor moves meanwhile
        return found

    def _find_fire(self, scene: bpy.types.Scene) -> None:
        """A click never replaces another fire's bake. A script, or Bake Over It, may."""
        fire, objects = self._fire, self._fire.objects(scene)
        refuse_edit_mode(objects)
        is_click = self.options.is_invoke and not self.properties.directory
        if is_click and (conflict := state.folder_conflict(fire, objects)):
            raise InputError(conflict)
        self._scene, self._folder = scene.session_uid, fire.folder(objects)
        self._replaced = rival_in(self._folder, objects)
        self._owner = next_owner(fire.name, self._folder, followers(objects, self._is_volume))
        stamp = stamp_of(objects[0]) if objects else None
        self._identity, self._first = identity_of(stamp) if stamp else "", objects[0].session_uid if objects else None

    def start(self, context: bpy.types.Context) -> Job[Written]:
        self._read_choices(context)
        scene, settings = scene_of(context), self._settings
        if self._is_volume:
            settings = state.at_scene_rate(settings, scene, keep_frames=self.properties.is_property_set("frames"))
        state.check_bake(settings, self._is_volume)
        self._find_fire(scene)
        self._fps = scene_fps(scene)
        source_object = state.flame_properties(context).source_object if settings.source == "object" else None
        self._source = source_object.session_uid if source_object else None
        self._source_name = source_object.name if source_object else ""
        source = source_arguments(settings, source_object, context.evaluated_depsgraph_get())
        solids, self._left_out = self._read_obstacles(context)
        DRAFT.stop()
        request = BakeFlames(
            settings=settings,
            folder=self._folder,
            export=self._passes,
            owner=self._owner,
            obstacles=solids,
            volume=self._is_volume,
            velocity=self._has_velocity,
            **source,
        )
        if self._sets_seed and (variations := variations_folder(scene, self._fire.name)):
            request = ChooseVariation(**vars(request), variations=variations)
        return worker().submit(request)

    def _stamp(self) -> FireStamp:
        return FireStamp(
            version=STAMP_VERSION,
            id=self._owner["id"],
            name=self._fire.name,
            directory=self._fire.directory,
            folder=stored_path(self._folder),
            preset=self._preset,
            settings=json.dumps(as_values(self._settings)),
            export=json.dumps(as_values(self._export)),
            paths=self._paths,
            obstacles=find_again(bpy.data.collections, self._obstacles),
            obstacle_count=self._obstacle_count,
            source=find_again(bpy.data.objects, self._source),
            source_name=self._source_name,
        )

    def _show(self, context: bpy.types.Context) -> None:
        scene, fire = scene_of(context), self._fire
        # An undo may have brought back an earlier state of the fire, or taken it away.
        objects = objects_of(scene, self._identity) or self._restored(scene)
        shown = show_fire(
            context, self._folder, fire.name, followers(objects, self._is_volume), self._is_volume, self._place
        )
        if self._place and self._settings.source == "object" and not self._is_volume:
            lay_flat(shown[0], self._settings.size / metres_per_unit(scene))
        stamp = self._stamp()
        for obj in shown:
            if self._is_volume:
                volumes.note_rate(volumes.volume_data(obj), self._fps)
            obj.pop(FIRE, None)  # Blender would merge the two.
            obj[FIRE] = stamp
        prefer_fire(scene, self._owner["id"])

    def _restored(self, scene: bpy.types.Scene) -> list[bpy.types.Object]:
        first = find_again(scene.objects, self._first)
        return objects_of(scene, identity_of(stamp)) if (stamp := stamp_of(first)) else []

    def _suit_engines(self, scene: bpy.types.Scene, manifest: Manifest) -> None:
        if manifest.volume:
            for message in volumes.suit_engines(scene, manifest.volume.grids):
                self.report({"INFO"}, message)
        elif cards.allow_overlap(scene):
            self.report(
                {"INFO"}, f"Raised Cycles' transparent bounces to {cards.TRANSPARENT_BOUNCES}, so cards can overlap"
            )

    def finish(self, context: bpy.types.Context, result: Written) -> None:
        manifest = read_manifest(self._folder)
        with in_scene(context, self._scene, self._folder) as there:
            self._suit_engines(scene_of(there), manifest)
            self._show(there)
            if self._sets_seed:
                state.flame_properties(there).seed = self._settings.seed
        show_materials(context, with_lamps=self._is_volume or (self._passes.six_way and has_smoke(self._settings)))
        self.report({"INFO"}, f"Baked {manifest.frames} frames into {self._folder}")
        if self._replaced:
            self.report({"WARNING"}, f"This replaced the bake of {self._replaced}, which keeps its own sheet or volume")
        if self._left_out:
            names = ", ".join(f"'{name}'" for name in self._left_out[:5])
            self.report({"WARNING"}, f"These obstacles are disabled or have no faces, and were left out: {names}")
        for warning in result["warnings"]:
            self.report({"WARNING"}, warning)


CLASSES = (FIRE_OT_bake,)
