"""Shows a scene's simulation. Once that is set up, it plays with no Python and no add-on.

`make_display` and `remove_display` belong in an undo step. `show` only overwrites, so a timer may call it.
"""

import secrets
from collections.abc import Iterator

import bpy

from ...core.scene_fire.model import DENSITY
from ...files.simulation.stored import Simulation
from ...nodes import burn_effects as effects
from ...nodes.layer_light import layer_light
from ...nodes.layer_quads import layer_quads
from ...nodes.volume import volume_shader
from ...settings.flames import FlameSettings
from ...settings.simulation import ShotSettings
from .. import compat, volumes
from ..access import copy_of, present
from ..burning import claims
from ..burning.burnable import burnable_objects, is_editable
from ..burning.parts import flames_of, is_unshared
from ..burning.properties import assign
from ..freeing import free
from ..modifiers import has_input, modifier_of, update_inputs
from ..stamps import discard, kind_of, stamp
from ..volumes import material_of, volume_data
from . import display_camera, display_lamps, display_volume
from .display_frames import drive_frame, limit_frames
from .display_parts import DISPLAY_KIND, OWNER, PARTS, SUITED, TOKEN, Display, listed_display, listed_parts
from .properties import simulation_of

_IS_SHOWN = "fire_is_shown"
_MAKERS = {
    "layers": lambda: display_camera.new_quads("Fire Layers", for_mirrors=False),
    "slices": lambda: display_camera.new_quads("Fire Reflections", for_mirrors=True),
    "volume": display_volume.new_volume,
}


def _is_own(obj: bpy.types.Object, scene: bpy.types.Scene) -> bool:
    """A Full Copy of a scene has objects of its own, and other copies only list their original's."""
    if users := obj.users_scene:
        return scene in users and (len(users) == 1 or obj.get(OWNER) == claims.burn_id(scene))
    return obj.get(OWNER) == claims.burn_id(scene)


def _own_parts(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    return {name: obj for name, obj in listed_parts(scene).items() if _is_own(obj, scene)}


def _mirrors_another(scene: bpy.types.Scene) -> bool:
    """A Linked Copy shows its original's display, and leaves it alone."""
    return len(_own_parts(scene)) < len(listed_parts(scene))


def has_display(scene: bpy.types.Scene) -> bool:
    """False also if the user has deleted a part of it. `make_display` mends that."""
    display = listed_display(scene)
    return bool(display and display.layout and all(obj.users_scene and _is_own(obj, scene) for obj in display))


def _burning(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    objects = list(filter(is_editable, burnable_objects(scene)))
    elsewhere = claims.burning_elsewhere(scene, objects)
    return [obj for obj in objects if obj not in elsewhere]


def _card_modifiers(scene: bpy.types.Scene) -> Iterator[bpy.types.NodesModifier]:
    for flames in filter(None, map(flames_of, _burning(scene))):
        if (modifier := modifier_of(flames, effects.burn_effects)) and has_input(modifier, effects.SIMULATED_FRAME):
            yield modifier


def _leave_others_parts(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Gives the scene's own."""
    parts, own = listed_parts(scene), _own_parts(scene)
    for obj in set(parts.values()).difference(own.values()).intersection(scene.collection.objects):
        scene.collection.objects.unlink(obj)
    return own


def _new_part(name: str) -> bpy.types.Object:
    obj = stamp(_MAKERS[name](), DISPLAY_KIND)
    obj.hide_select = True  # or a click on what burns would pick it
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3  # type: ignore[assignment]
    _set_shown(obj, False)
    return obj


def _part_from_original(display: Display) -> None:
    """A copied scene's volume starts out with its original's data and material."""
    if not is_unshared(display.volume.data):
        display.volume.data = copy_of(volume_data(display.volume))
    if (material := material_of(display.volume)) and kind_of(material) == DISPLAY_KIND and material.users > 1:
        display.volume.material_slots[0].material = copy_of(material)


def _is_shared(display: Display) -> bool:
    others = filter(None, map(listed_display, bpy.data.scenes))
    return any(other != display and other.layout == display.layout for other in others)


def make_display(scene: bpy.types.Scene) -> list[str]:
    """Make what is lacking, and let the cards of all that is burnable now give way to it. Gives messages."""
    own = _leave_others_parts(scene)
    display = Display(**{name: own.get(name) or _new_part(name) for name in Display._fields})
    scene[PARTS] = display._asdict()
    for obj in display:
        obj[OWNER] = claims.burn_id(scene)
        if not obj.users_scene:
            scene.collection.objects.link(obj)
    layout, material, atlas = display.layout, display.material, display.atlas_node
    if not (layout and material and atlas and atlas.image and scene.get(TOKEN)) or _is_shared(display):
        layout, material = display_camera.new_layout(), display_camera.new_material()
        scene[TOKEN] = 1 + secrets.randbelow(1 << 23)  # Drivers count in single precision.
    _part_from_original(display)
    display_camera.connect(display, layout, material, scene[TOKEN])
    display_volume.connect(display, scene[TOKEN])
    for modifier in _card_modifiers(scene):
        update_inputs(modifier, {effects.SIMULATED_LAYOUT: layout})
        drive_frame(*compat.modifier_input_property(modifier, effects.SIMULATED_FRAME), scene[TOKEN])
    scene.update_tag()
    if simulation_of(scene).display == "VOLUME":
        return volumes.suit_engines(scene, [DENSITY])
    return display_camera.suit_engines(scene)


def _set_shown(obj: bpy.types.Object, is_shown: bool) -> None:
    """Only on a change, so that what the user has hidden stays so."""
    if obj.get(_IS_SHOWN) != is_shown:
        obj[_IS_SHOWN] = is_shown
        assign(obj, hide_render=not is_shown, hide_viewport=not is_shown)


def _give_way(scene: bpy.types.Scene, mode: str, frames: list[int], has_new_pictures: bool) -> None:
    """The nodes see for themselves which frames have pictures. Of volumes they have to be told."""
    values = {effects.IS_SIMULATED: mode != "CARDS", effects.NEEDS_PICTURES: mode == "CAMERA"}
    for modifier in _card_modifiers(scene):
        driven = compat.modifier_input_property(modifier, effects.SIMULATED_FRAME)
        is_stale = limit_frames(*driven, frames if mode == "VOLUME" else None) or has_new_pictures
        if not update_inputs(modifier, values) and is_stale:
            present(modifier.id_data).update_tag()


def show(
    scene: bpy.types.Scene,
    simulation: Simulation | None,
    mode: str,
    look: FlameSettings = FlameSettings(),  # noqa: B008
    shot: ShotSettings = ShotSettings(),  # noqa: B008
) -> list[int]:
    """Show the frames that are on disk now, as `CAMERA`, `VOLUME` or `CARDS`. Gives those that are not left to cards.

    Call it whenever files have come or changed, and after loading and undoing. It writes only what differs.
    """
    if _mirrors_another(scene):
        return []
    display, simulation = listed_display(scene), simulation if has_display(scene) else None
    mode, has_new_pictures = mode if simulation else "CARDS", False
    frames: list[int] = []
    if display and simulation:
        has_new_pictures = display_camera.point_at(scene, display, simulation.folder, simulation.record.frames.start)
        display_volume.point_at(scene, display, simulation, look, shot)
        if mode != "CARDS":
            frames = simulation.picture_frames() if mode == "CAMERA" else simulation.volume_frames()
    for obj in listed_parts(scene).values():
        _set_shown(obj, mode == ("VOLUME" if obj.type == "VOLUME" else "CAMERA"))
    _give_way(scene, mode, frames, has_new_pictures)
    display_lamps.follow(scene, _burning(scene), simulation, frames, shot.brightness)
    return frames


def remove_display(scene: bpy.types.Scene) -> None:
    """The cards and their lamps come back, and nothing of the display stays in the file."""
    show(scene, None, "CARDS")
    for modifier in () if _mirrors_another(scene) else _card_modifiers(scene):
        owner, path = compat.modifier_input_property(modifier, effects.SIMULATED_FRAME)
        owner.driver_remove(path)
        update_inputs(modifier, {effects.SIMULATED_LAYOUT: None, effects.SIMULATED_FRAME: 0})
    own = list(_leave_others_parts(scene).values())
    for key in PARTS, TOKEN, SUITED:
        scene.pop(key, None)
    for modifier in filter(None, (modifier_of(obj, layer_quads) for obj in own)):
        update_inputs(modifier, {"Layout": None, "Material": None})
    discard(own)
    for blocks in bpy.data.materials, bpy.data.images:
        free(item for item in blocks if kind_of(item) == DISPLAY_KIND and not (item.users or item.library))
    free(tree for recipe in (layer_quads, layer_light, volume_shader) for tree in recipe.copies() if not tree.users)


def use_fresh_paths() -> None:
    """After loading, undoing and saving: see that no volume shows grids that Blender remembers from other files."""
    for display in filter(None, map(listed_display, bpy.data.scenes)):
        display_volume.use_fresh_path(display)


def use_true_paths() -> None:
    """Before saving."""
    for display in filter(None, map(listed_display, bpy.data.scenes)):
        display_volume.use_true_path(display)
