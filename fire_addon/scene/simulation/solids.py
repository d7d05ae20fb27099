"""The triangles of objects that do not burn: their own, and those of all that they instance."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, cast

import bpy
import numpy as np

from ..access import mesh_of
from ..arrays import read_positions, read_triangles
from ..burning.burnable import fire_modifier, own_modifiers
from ..burning.sampler import Sampler
from ..obstacles import can_block
from . import reach
from .following import Stage
from .roles import Sources, is_alight, obstacle_mode
from .surfaces import Surfaces


class Shape(NamedTuple):
    positions: np.ndarray
    triangles: np.ndarray


class _Piece(NamedTuple):
    shape: Shape
    box: np.ndarray  # in the world
    pose: np.ndarray | None  # of an instance


def show_as_in_render(sampler: Sampler, obj: bpy.types.Object) -> None:
    subject = sampler.subject(obj)
    sampler.show_as_in_render(own_modifiers(subject))
    if modifier := fire_modifier(subject):  # It would only refine what never burns.
        sampler.change(modifier, "show_viewport", False)


def _shows_itself(obj: bpy.types.Object) -> bool:
    is_instancer = obj.instance_type != "NONE" or bool(obj.particle_systems)
    return obj.type == "MESH" and (obj.show_instancer_for_render or not is_instancer)


def _joined(pieces: Sequence[_Piece], pose: np.ndarray) -> Shape:
    """In the space of the owner, whose pose this is."""
    positions, triangles, count = [np.empty((0, 3), np.float32)], [np.empty((0, 3), np.int32)], 0
    inverse = np.linalg.pinv(pose)
    for (points, corners), _, own in pieces:
        if own is not None:
            matrix = inverse @ own
            points = (points @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)
            corners = corners[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else corners
        positions.append(points)
        triangles.append(corners + count)
        count += len(points)
    return Shape(np.concatenate(positions), np.concatenate(triangles))


@dataclasses.dataclass
class Solids:
    """`for_shot` keeps what hides the fire, and otherwise it keeps what stops the gas."""

    for_shot: bool
    sources: Sources

    def __post_init__(self) -> None:
        self._surfaces = Surfaces(only_opaque=self.for_shot)

    def _counts(self, source: bpy.types.Object, shown: bpy.types.Object) -> bool:
        """Whether an instance of another object does."""
        if not can_block(source) or is_alight(source) or shown.hide_render:
            return False
        return source.visible_camera if self.for_shot else obstacle_mode(source) != "NEVER"

    def _shape(self, obj: bpy.types.Object, keeps_all: bool) -> tuple[Shape, np.ndarray] | None:
        positions, triangles = read_positions(mesh_of(obj)), read_triangles(mesh_of(obj))
        triangles = triangles if keeps_all else self._surfaces.kept(obj, triangles)
        if not (len(triangles) and np.isfinite(box := reach.box_of(positions)).all()):
            return None
        return Shape(positions, triangles), box

    def _pieces(self, stage: Stage, owners: Sequence[bpy.types.Object]) -> Iterator[tuple[bpy.types.Object, _Piece]]:
        forced = {owner for owner in owners if not self.for_shot and obstacle_mode(owner) == "ALWAYS"}
        for owner in filter(_shows_itself, owners):
            is_plain = owner in forced or not is_alight(owner)
            if is_plain and (found := self._shape(stage.evaluated(owner), owner in forced)):
                yield owner, _Piece(found[0], reach.posed(found[1], stage.pose(owner)), None)
        known: dict[tuple[int, bool], tuple[Shape, np.ndarray] | None] = {}
        for owner, source, instance, pose in stage.instances(list(filter(self.sources.has_instances, owners))):
            shown = cast(bpy.types.Object, instance.object)
            if source == owner or self._counts(source, shown):
                if (key := (mesh_of(shown).as_pointer(), owner in forced)) not in known:
                    known[key] = self._shape(shown, owner in forced)
                if found := known[key]:
                    yield owner, _Piece(found[0], reach.posed(found[1], pose), pose)

    def _near(
        self, stage: Stage, owners: Mapping[bpy.types.Object, np.ndarray | None]
    ) -> dict[bpy.types.Object, list[_Piece]]:
        found: dict[bpy.types.Object, list[_Piece]] = {owner: [] for owner in owners}
        for owner, piece in self._pieces(stage, list(owners)):
            if (within := owners[owner]) is None or piece.pose is None or not reach.gap(piece.box, within):
                found[owner].append(piece)
        return found

    def measure(
        self, stage: Stage, owners: Mapping[bpy.types.Object, np.ndarray | None]
    ) -> dict[bpy.types.Object, tuple[np.ndarray, int]]:
        """The box in the world and the count of triangles, of those that have any. `owners` are as for `read`."""
        return {
            owner: (reach.box_of(np.array([item.box for item in pieces])), sum(len(item.shape[1]) for item in pieces))
            for owner, pieces in self._near(stage, owners).items()
            if pieces
        }

    def read(self, stage: Stage, owners: Mapping[bpy.types.Object, np.ndarray | None]) -> dict[bpy.types.Object, Shape]:
        """Each owner has the boxes that its instances must touch, or None for all of them."""
        return {owner: _joined(pieces, stage.pose(owner)) for owner, pieces in self._near(stage, owners).items()}
