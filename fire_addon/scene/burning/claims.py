"""Whose burn an object shows. It can be in several scenes, but holds one burn."""

import uuid
from collections.abc import Iterable

import bpy

from ...settings.materials import NEVER
from .properties import object_fire, scene_fire


def _scenes_by_id() -> dict[str, bpy.types.Scene]:
    """A copied scene starts with the id of its original, which is the older."""
    scenes = sorted(bpy.data.scenes, key=lambda scene: -scene.session_uid)
    return {scene_fire(scene).burn_id: scene for scene in scenes if scene_fire(scene).burn_id and not scene.library}


def burn_id(scene: bpy.types.Scene) -> str:
    """An id that no other scene has. It outlasts a rename and, unlike a pointer, drags no scene along on Append."""
    fire = scene_fire(scene)
    if _scenes_by_id().get(fire.burn_id) != scene:
        fire.burn_id = uuid.uuid4().hex
    return fire.burn_id


def burning_elsewhere(
    scene: bpy.types.Scene, objects: Iterable[bpy.types.Object]
) -> dict[bpy.types.Object, bpy.types.Scene]:
    """Those that another scene has set alight and still holds, with that scene."""
    others = {key: other for key, other in _scenes_by_id().items() if other != scene}
    if not others:
        return {}
    held = {other: set(other.objects) for other in others.values()}
    lit = ((obj, others.get(object_fire(obj).burn_scene)) for obj in objects if object_fire(obj).first_frame < NEVER)
    return {obj: other for obj, other in lit if other and obj in held[other]}
