"""Takes objects through a shot's frames, in slices, and leaves the user's scene as it was between them."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import cast

import bpy
import numpy as np

from ..access import original
from ..burning.burnable import own_modifiers
from ..burning.motion import matrix_of
from ..burning.motion_sources import is_simulated, targets_of
from ..burning.pacing import Slice, Steps
from ..burning.sampler import Sampler, own_scene, sampling
from ..timeline import remapping
from ..units import metres_per_unit
from .roles import Sources

_SHORTEST_SECONDS = 0.01


def _steps_through_frames(obj: bpy.types.Object, sources: Sources, seen: set[bpy.types.Object]) -> bool:
    """Whether it is simulated, or draws on what is."""
    if obj in seen:
        return False
    seen.add(obj)
    constraints = [item for bone in (obj.pose.bones if obj.pose else ()) for item in bone.constraints]
    others = [target for item in (*own_modifiers(obj), *obj.constraints, *constraints) for target in targets_of(item)]
    return (
        is_simulated(obj)
        or sources.emits_objects(obj)
        or any(_steps_through_frames(other, sources, seen) for other in (*others, *sources.instanced_by(obj)))
    )


def _needs_relatives(obj: bpy.types.Object) -> bool:
    """A copy has no children to instance, and no family of metaballs."""
    return obj.instance_type in ("VERTS", "FACES") or obj.type == "META"


class Stage:
    """The followed objects at one frame. Whatever it gives is valid only until the next."""

    def __init__(self, samplers: dict[bpy.types.Object, Sampler], to_metres: np.ndarray) -> None:
        self._samplers, self._to_metres = samplers, to_metres

    def evaluated(self, obj: bpy.types.Object) -> bpy.types.Object:
        return self._samplers[obj].evaluated(obj)

    def pose(self, obj: bpy.types.Object) -> np.ndarray:
        """Into the world, in metres."""
        return np.asarray(self._to_metres @ matrix_of(self.evaluated(obj)))

    def instances(
        self, owners: Collection[bpy.types.Object]
    ) -> Iterator[tuple[bpy.types.Object, bpy.types.Object, bpy.types.DepsgraphObjectInstance, np.ndarray]]:
        """Each instanced mesh's owner, the object that it shows, the instance, and its pose."""
        for sampler in dict.fromkeys(self._samplers[owner] for owner in owners):
            subjects = {sampler.subject(owner): owner for owner in owners if self._samplers[owner] is sampler}
            for instance in sampler.depsgraph.object_instances:
                obj, parent = cast(bpy.types.Object, instance.object), instance.parent
                if parent and obj.type == "MESH" and (owner := subjects.get(original(parent))):
                    pose = self._to_metres @ np.nan_to_num(np.array(instance.matrix_world), posinf=0, neginf=0)
                    yield owner, subjects.get(original(obj), original(obj)), instance, pose


@dataclasses.dataclass
class Follower:
    """Frames are the playhead's."""

    scene: bpy.types.Scene
    time_slice: Slice
    sources: Sources = dataclasses.field(default_factory=Sources)

    def steps_through_frames(self, obj: bpy.types.Object) -> bool:
        return _steps_through_frames(obj, self.sources, set())

    def follow(
        self,
        activity: str,
        whole: Sequence[bpy.types.Object],
        placed: Sequence[bpy.types.Object],
        frames: Sequence[int],
        take: Callable[[int, Stage], None],
        prepare: Callable[[Sampler, bpy.types.Object], None] | None = None,
        simulates: bool = True,
    ) -> Steps[None]:
        """Call `take` at each of the rising `frames`. Of `placed` objects only the pose is known.

        `prepare` is spared what is simulated, since any change would clear its cache.
        """
        scene, objects, wanted = self.scene, dict.fromkeys((*whole, *placed)), set(frames)
        stepping = {obj for obj in objects if simulates and self.steps_through_frames(obj)}
        at_home = [obj for obj in objects if obj in stepping or _needs_relatives(obj)]
        whole, placed = ([obj for obj in group if obj not in at_home] for group in (whole, placed))
        visited = range(min(scene.frame_start, frames[0]), frames[-1] + 1) if stepping else frames
        to_metres, stretch, done = np.diag([*[metres_per_unit(scene)] * 3, 1]), remapping(scene), 0
        while done < len(visited):
            yield activity, done / len(visited)
            began, until = time.monotonic(), 0.0
            with contextlib.ExitStack() as stack:
                home = stack.enter_context(own_scene(scene, at_home)) if at_home else None
                apart = stack.enter_context(sampling(scene, whole, placed)) if whole or placed else None
                samplers = {obj: cast(Sampler, home if obj in at_home else apart) for obj in objects}
                if apart:
                    self._prepare(apart, whole, prepare)
                if home and stepping and done:
                    home.go_to(visited[done - 1] * stretch)  # It goes on only from the frame before.
                for frame in visited[done:]:
                    for sampler in filter(None, (home, apart if frame in wanted else None)):
                        sampler.go_to(frame * stretch)
                    if frame in wanted:
                        take(frame, Stage(samplers, to_metres))
                    done, now = done + 1, time.monotonic()
                    # Setting up costs the same for any number of frames, so shorter slices would only waste time.
                    until = until or now + max(_SHORTEST_SECONDS, now - began, self.time_slice.seconds)
                    if now > until:
                        break

    def _prepare(
        self,
        sampler: Sampler,
        objects: Sequence[bpy.types.Object],
        prepare: Callable[[Sampler, bpy.types.Object], None] | None,
    ) -> None:
        render = self.scene.render
        if render.use_simplify:
            sampler.change(sampler.scene.render, "simplify_subdivision", render.simplify_subdivision_render)
        for obj in objects if prepare else ():
            prepare(sampler, obj)  # type: ignore[misc]
