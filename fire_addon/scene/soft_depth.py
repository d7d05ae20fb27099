"""Gives Fire Soft Particle its depth.

From Blender 5.2 the shader casts its own ray, and soft objects only have to hide from such rays. Before that, each
soft object gets a modifier that casts rays at one hidden object, which joins a collection of the scene's surfaces.

`refresh` adds and removes data, so it belongs inside an undo step. `follow` is for handlers.
"""

from collections.abc import Iterator
from typing import cast

import bpy
from bpy.types import Object, Scene

from ..nodes.builder import Recipe
from ..nodes.burn_effects import burn_effects
from ..nodes.card import card
from ..nodes.depth_gap import depth_gap, soft_surfaces
from ..nodes.soft_particle import CAN_RAYCAST, RAYS_HIT_CARDS, see_through, soft_particle
from . import compat
from .access import mesh_of, present
from .freeing import free
from .modifiers import add_modifier, modifier_of, object_input
from .references import GroupSearch, ModifierSources

MOST_SURFACE_FACES = 500_000
_JOINED = "fire_soft_surfaces"  # the scene's property that holds the hidden object
_SURFACE_TYPES = {"MESH", "CURVE", "SURFACE", "FONT"}


def _is_local(data: bpy.types.ID) -> bool:
    """An override keeps its library's modifiers, which suit its library's material."""
    return not (data.library or data.override_library)


def _is_concerned(scene: Scene) -> bool:
    groups = bpy.data.node_groups
    return not scene.library and (
        bool(scene.get(_JOINED)) or any(soft_particle.matches(g) or card.matches(g) for g in groups)
    )


def _soft_objects(scene: Scene) -> set[Object]:
    search = GroupSearch(soft_particle)
    meshes = (obj for obj in scene.objects if obj.type == "MESH")
    return {obj for obj in meshes if any(search.in_material(slot.material) for slot in obj.material_slots)}


def _see_through_objects(scene: Scene, soft: set[Object]) -> set[Object]:
    """What nothing fades against: soft objects, heat haze and flames."""
    modified = (obj for obj in scene.objects if obj.modifiers)
    return soft | {obj for obj in modified if modifier_of(obj, card) or modifier_of(obj, burn_effects)}


def _surfaces(scene: Scene, see_through_objects: set[Object]) -> set[Object]:
    """What renders and is solid: the lightest first, up to a budget."""
    rendered: set[Object] = set()
    layers = [present(scene.view_layers[0].layer_collection)]
    while layers:
        layer = layers.pop()
        if not (layer.exclude or layer.collection.hide_render):
            rendered.update(layer.collection.objects)
            layers.extend(layer.children)
    # A surface that casts rays at the surfaces, or reads an object that does, would close a dependency cycle.
    casting, sources = {obj for obj in scene.objects if modifier_of(obj, depth_gap)}, ModifierSources()
    faces = {
        obj: len(mesh_of(obj).polygons) if obj.type == "MESH" else 0
        for obj in rendered - see_through_objects - casting
        if obj.type in _SURFACE_TYPES and obj.visible_camera and not obj.hide_render
        if casting.isdisjoint(sources.of_all(obj))
    }
    chosen, total = set(), 0
    for obj in sorted(faces, key=lambda obj: (faces[obj], obj.name)):
        total += faces[obj]
        if total <= MOST_SURFACE_FACES:
            chosen.add(obj)
    return chosen


def _joined(scene: Scene) -> Object | None:
    """The scene's own hidden object. A copy of a scene starts with its original's, which goes to only one of them."""
    joined = scene.get(_JOINED)
    if not (isinstance(joined, Object) and _is_local(joined) and _members(joined)):
        return None
    return joined if next(other for other in bpy.data.scenes if other.get(_JOINED) == joined) == scene else None


def _members(joined: Object) -> bpy.types.Collection | None:
    modifier = modifier_of(joined, soft_surfaces)
    return cast(bpy.types.Collection | None, compat.modifier_input(modifier, "Collection")) if modifier else None


def _add_joined(scene: Scene) -> Object:
    joined = bpy.data.objects.new(soft_surfaces.name, bpy.data.meshes.new(soft_surfaces.name))
    members = bpy.data.collections.new(soft_surfaces.name)
    compat.set_modifier_inputs(add_modifier(joined, soft_surfaces), {"Collection": members})
    scene[_JOINED] = joined
    return joined


def _remove_joined(scene: Scene) -> None:
    joined = _joined(scene)
    scene.pop(_JOINED, None)
    if joined and all(other.get(_JOINED) != joined for other in bpy.data.scenes):
        free([joined, mesh_of(joined), present(_members(joined))])


def _overridden_surfaces() -> list[bpy.types.ID]:
    """Left by an override of a card. Blender would take their collection for the root of the members' overrides."""
    unused = [obj for obj in bpy.data.objects if obj.override_library and not (obj.library or obj.users)]
    found = [data for obj in unused if (members := _members(obj)) for data in (obj, members)]
    return [data for data in found if data.override_library]


def _set_members(scene: Scene, wanted: set[Object]) -> None:
    if joined := _joined(scene):
        members = present(_members(joined)).objects
        held = set(members)
        for obj in held - wanted:
            members.unlink(obj)
        for obj in wanted - held:
            members.link(obj)


def release_surfaces(scene: Scene) -> None:
    """Before an undo. Surfaces join outside any undo step, so the collection could be left pointing at freed ones."""
    _set_members(scene, set())


def _wrong_modifiers(scene: Scene, soft: set[Object]) -> Iterator[tuple[Object, Recipe]]:
    """Each object that lacks a modifier that it needs, or has one that it does not."""
    for obj in filter(_is_local, scene.objects):
        if obj in soft or obj.modifiers:
            if bool(modifier_of(obj, depth_gap)) != (obj in soft and not CAN_RAYCAST):
                yield obj, depth_gap
            needs_mark = obj in soft and RAYS_HIT_CARDS and not modifier_of(obj, card)
            if bool(modifier_of(obj, see_through)) != needs_mark:
                yield obj, see_through


def _measured(soft: set[Object]) -> dict[Object, bpy.types.NodesModifier]:
    """The objects that cast rays with a modifier, and can be told where."""
    editable = (obj for obj in soft if not obj.library)
    return {obj: modifier for obj in editable if (modifier := modifier_of(obj, depth_gap))}


def _astray(soft: set[Object]) -> list[bpy.types.NodesModifier]:
    """The modifiers whose rays go to no surfaces, or to those of a scene that their object is not in."""
    owners = {joined: scene for scene in bpy.data.scenes if (joined := _joined(scene))}
    return [
        modifier
        for obj, modifier in _measured(soft).items()
        if (target := object_input(modifier, "Surfaces")) not in owners or obj.name not in owners[target].objects
    ]


def follow(scene: Scene) -> bool:
    """Keep up with an edit, and tell whether it calls for `refresh`. Writes nothing where nothing has changed."""
    if not _is_concerned(scene):
        return False
    soft = _soft_objects(scene)
    see_through_objects = _see_through_objects(scene, soft)
    for obj in see_through_objects:
        if not obj.library and getattr(obj, "visible_raycast", False):
            compat.hide_from_shader_raycasts(obj)
    if _joined(scene):
        _set_members(scene, _surfaces(scene, see_through_objects) if soft else set())
    return any(_wrong_modifiers(scene, soft)) or bool(_astray(soft))


def refresh(scene: Scene) -> bool:
    """Give the scene's soft objects all that they need, and tell whether any lacked something."""
    if not _is_concerned(scene):
        return False
    soft = _soft_objects(scene)
    wrong = list(_wrong_modifiers(scene, soft))
    for obj, recipe in wrong:
        if modifier := modifier_of(obj, recipe):
            obj.modifiers.remove(modifier)
        else:
            add_modifier(obj, recipe)
    astray = _astray(soft)
    for modifier in astray:
        compat.set_modifier_inputs(modifier, {"Surfaces": _joined(scene) or _add_joined(scene)})
    if astray:
        free(_overridden_surfaces())
    is_spare = bool(scene.get(_JOINED)) and not _measured(soft)
    if is_spare:
        _remove_joined(scene)
    follow(scene)
    return bool(wrong or astray or is_spare)
