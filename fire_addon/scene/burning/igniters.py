"""Which object an igniter lights. That stays the same until the user moves the igniter."""

import bpy
import numpy as np

from ..access import present
from .motion_sources import world_matrix
from .properties import assign, object_fire


def is_aimed(igniter: bpy.types.Object) -> bool:
    """If not, it takes whatever is nearest. Its target may have gone since."""
    fire = object_fire(igniter)
    return bool(fire.target_name) and np.allclose(fire.aimed_from, igniter.location[:], rtol=1e-5, atol=1e-7)


def keep_aim(igniter: bpy.types.Object) -> None:
    """Note its place and its target's name. This sets no pointer, so a timer may do it."""
    fire = object_fire(igniter)
    if fire.target:
        assign(fire, target_name=fire.target.name)
    if not is_aimed(igniter):
        fire.aimed_from = igniter.location[:]


def aim(igniter: bpy.types.Object, target: bpy.types.Object) -> None:
    """One that rode on its old target rides on the new."""
    fire = object_fire(igniter)
    if fire.target and igniter.parent == fire.target and target != fire.target and target.parent != igniter:
        above = world_matrix(present(igniter.parent)) @ igniter.matrix_parent_inverse
        igniter.parent, igniter.matrix_parent_inverse = target, world_matrix(target).inverted_safe() @ above
    fire.target = target
    keep_aim(igniter)


def lost_target_message(igniter: bpy.types.Object) -> str:
    fire = object_fire(igniter)
    name = fire.target.name if fire.target else fire.target_name
    return (
        f"'{igniter.name}' lights nothing, since '{name}' is no longer a burnable object of this scene. "
        "Move it onto another, or delete it."
    )
