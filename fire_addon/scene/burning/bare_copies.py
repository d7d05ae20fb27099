"""Copies of objects for a scratch scene, which do not bring their fire along.

Blender evaluates all that an object points to, in full. A burning object points to its flames, and its stored burn
points back to it. So following its matrix alone would play its whole fire, on every frame.
"""

from typing import cast

import bpy

from ...nodes.burn_surface import burn_surface
from ..access import copy_of, mesh_of
from ..modifiers import modifier_of, update_inputs
from .members import STAND_IN
from .parts import BURN_INPUTS, FALL_INPUT
from .properties import forget_fire, has_fire

# These read their target's shape, and not only its matrix.
_READ_SHAPES = {"SHRINKWRAP", "FOLLOW_PATH", "CLAMP_TO", "GEOMETRY_ATTRIBUTE"}
NO_BURN = dict.fromkeys((*BURN_INPUTS, FALL_INPUT))


def _target_of(constraint: bpy.types.Constraint) -> bpy.types.Object | None:
    """If only its matrix counts."""
    reads_shape = constraint.type in _READ_SHAPES or bool(getattr(constraint, "subtarget", None))
    return None if reads_shape else getattr(constraint, "target", None)


def _parent_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """If only its matrix counts."""
    return obj.parent if obj.parent and obj.parent_type == "OBJECT" and obj.parent.type != "CURVE" else None


def _brings_fire(obj: bpy.types.Object | None, seen: set[bpy.types.Object]) -> bool:
    if obj is None or obj in seen:
        return False
    seen.add(obj)
    return has_fire(obj) or any(
        _brings_fire(item, seen) for item in (_parent_of(obj), *map(_target_of, obj.constraints))
    )


class BareCopies:
    def __init__(self) -> None:
        self.made: list[bpy.types.ID] = []
        self._posed: dict[bpy.types.Object, bpy.types.Object] = {}

    def _copy(self, obj: bpy.types.Object) -> bpy.types.Object:
        self.made.append(copy := copy_of(obj))
        # A change to an object has Blender evaluate all that share its mesh. The arrays are shared.
        if copy.type == "MESH":
            copy.data = copy_of(mesh_of(copy))
            self.made.append(mesh_of(copy))
        forget_fire(copy)
        return copy

    def _cut_loose(self, copy: bpy.types.Object) -> None:
        if (parent := _parent_of(copy)) and (posed := self.posed(parent)) != parent:
            inverse = copy.matrix_parent_inverse.copy()
            copy.parent, copy.matrix_parent_inverse = posed, inverse
        for constraint in copy.constraints:
            if (target := _target_of(constraint)) and target != copy:
                cast(bpy.types.CopyTransformsConstraint, constraint).target = self.posed(target)

    def whole(self, obj: bpy.types.Object) -> bpy.types.Object:
        """With its modifiers, and so with its stored burn until that is unset."""
        self._cut_loose(copy := self._copy(obj))
        return copy

    def posed(self, obj: bpy.types.Object) -> bpy.types.Object:
        """An object that moves as this one does: itself, unless that would bring a fire."""
        if obj not in self._posed and _brings_fire(obj, set()):
            copy = self._posed[obj] = self._copy(obj)
            copy.pop(STAND_IN, None)
            if playing := modifier_of(copy, burn_surface):
                update_inputs(playing, NO_BURN)
            for modifier in copy.modifiers:
                modifier.show_viewport = False
            self._cut_loose(copy)
        return self._posed.get(obj, obj)
