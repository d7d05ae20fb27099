"""Evaluates objects at other frames, and leaves the user's scene as it was."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import cast

import bpy

from ...nodes.burn_surface import burn_surface
from .. import compat
from ..access import evaluated, present
from ..modifiers import modifier_of, update_inputs
from ..stamps import unstamp
from ..timeline import remapping
from ..unkeyed import keeping_unkeyed_edits
from .bare_copies import NO_BURN, BareCopies
from .burnable import own_modifiers
from .idling import in_detail
from .members import surface_of
from .motion_sources import has_keyed_visibility, targets_of

_NAME = ".Fire Sampling"
_BRUSH_MODES = {"SCULPT", "VERTEX_PAINT", "WEIGHT_PAINT", "TEXTURE_PAINT"}
_RENDER_SETTINGS = {"levels": "render_levels", "steps": "render_steps", "show_viewport": "show_render"}


class Sampler:
    """Whatever it changes is either a copy, or is put back when `restore` unwinds."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        depsgraph: bpy.types.Depsgraph,
        set_frame: Callable[[float], None],
        subjects: dict[bpy.types.Object, bpy.types.Object],
        restore: contextlib.ExitStack,
    ) -> None:
        self.scene, self.depsgraph, self.go_to = scene, depsgraph, set_frame
        self._subjects, self._restore = subjects, restore

    def subject(self, obj: bpy.types.Object) -> bpy.types.Object:
        """What is evaluated in the object's place."""
        return self._subjects.get(obj) or surface_of(obj)

    def evaluated(self, obj: bpy.types.Object) -> bpy.types.Object:
        return evaluated(self.subject(obj), self.depsgraph)

    def change(self, owner: object, name: str, value: object) -> None:
        if getattr(owner, name) != value:
            self._restore.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

    def show_as_in_render(self, modifiers: Sequence[bpy.types.Modifier]) -> None:
        for item in modifiers:
            for name, render_name in _RENDER_SETTINGS.items():
                if hasattr(item, render_name):
                    self.change(item, name, getattr(item, render_name))

    def show_unburnt(self, obj: bpy.types.Object, inputs: Mapping[str, object], as_in_render: bool = False) -> None:
        """Have a burnable object give the surface that a solve works on, by these inputs of its Fire modifier."""
        subject = self.subject(obj)
        modifier, inputs = present(modifier_of(subject, burn_surface)), {"Solving": True, **inputs}
        self._restore.callback(update_inputs, modifier, {key: compat.modifier_input(modifier, key) for key in inputs})
        update_inputs(modifier, inputs | NO_BURN if obj in self._subjects else inputs)
        stack = list(subject.modifiers)
        self.show_as_in_render(stack[: stack.index(modifier)] if as_in_render else ())
        for item in stack[stack.index(modifier) :]:
            self.change(item, "show_viewport", item == modifier)


def is_scratch(scene: bpy.types.Scene) -> bool:
    return scene.name.startswith(_NAME)


def differs_in_render(scene: bpy.types.Scene, obj: bpy.types.Object) -> bool:
    render, modifiers = scene.render, own_modifiers(obj)
    is_simplified = render.use_simplify and render.simplify_subdivision != render.simplify_subdivision_render
    return bool(modifiers and is_simplified) or any(
        hasattr(item, render_name) and getattr(item, name) != getattr(item, render_name)
        for item in modifiers
        for name, render_name in _RENDER_SETTINGS.items()
    )


def _shown_copy(obj: bpy.types.Object, copies: BareCopies) -> bpy.types.Object:
    copy = copies.whole(surface_of(obj))
    if surface_of(obj) != obj:
        unstamp(copy)
    copy.hide_viewport = False
    if has_keyed_visibility(copy):  # A driver overrules keys.
        copy.driver_remove("hide_viewport")
        present(cast(bpy.types.FCurve, copy.driver_add("hide_viewport")).driver).expression = "0"
    return copy


def _stand_in(obj: bpy.types.Object, copies: BareCopies) -> bpy.types.Object:
    """A constraint, unlike a parent, does not make Blender evaluate the object's mesh."""
    copies.made.append(empty := bpy.data.objects.new(_NAME, None))
    cast(bpy.types.CopyTransformsConstraint, empty.constraints.new("COPY_TRANSFORMS")).target = copies.posed(obj)
    return empty


@contextlib.contextmanager
def scratch_scene(
    scene: bpy.types.Scene, whole: Sequence[bpy.types.Object], placed: Sequence[bpy.types.Object] = ()
) -> Iterator[Sampler]:
    """`whole` objects are evaluated in full, as copies. Of `placed` ones only the matrix is wanted.

    The scratch depsgraph is never made the active one, so it writes nothing back to the user's data.
    """
    with contextlib.ExitStack() as restore:
        scratch, copies = bpy.data.scenes.new(_NAME), BareCopies()
        subjects: dict[bpy.types.Object, bpy.types.Object] = {}
        restore.callback(lambda: bpy.data.batch_remove([scratch, *copies.made]))
        scratch.frame_start, scratch.frame_end, scratch.camera = scene.frame_start, scene.frame_end, scene.camera
        for name in "fps", "fps_base", "use_simplify", "simplify_subdivision":
            if getattr(scratch.render, name) != getattr(scene.render, name):
                setattr(scratch.render, name, getattr(scene.render, name))
        scratch.frame_set(scene.frame_current)  # This makes its depsgraph, and is all that frame handlers see.
        depsgraph = present(scratch.view_layers[0].depsgraph)
        for obj in dict.fromkeys((*whole, *placed)):
            subjects[obj] = _shown_copy(obj, copies) if obj in whole else _stand_in(obj, copies)
            scratch.collection.objects.link(subjects[obj])

        restore.enter_context(in_detail(subjects.values()))

        def set_frame(frame: float) -> None:
            scratch.frame_current, scratch.frame_subframe = int(frame // 1), frame % 1
            depsgraph.update()

        yield Sampler(scratch, depsgraph, set_frame, subjects, restore)


@contextlib.contextmanager
def own_scene(scene: bpy.types.Scene, objects: Sequence[bpy.types.Object]) -> Iterator[Sampler]:
    """For a simulation, which runs only in its own scene."""
    layers = [bpy.context.view_layer] if bpy.context.scene == scene else []
    layer = max(
        filter(None, (*layers, *scene.view_layers)), key=lambda item: sum(obj.name in item.objects for obj in objects)
    )

    def set_frame(frame: float) -> None:
        frame = round(frame / remapping(scene), 4)
        scene.frame_set(int(frame // 1), subframe=frame % 1)

    with keeping_unkeyed_edits(), contextlib.ExitStack() as restore:
        restore.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        restore.enter_context(in_detail(objects))
        if layer.depsgraph is None:
            layer.update()
        sampler = Sampler(scene, present(layer.depsgraph), set_frame, {}, restore)
        for obj in objects:
            if not obj.library:
                sampler.change(obj, "hide_viewport", False)
                if curve := compat.find_curve(obj, "hide_viewport"):
                    sampler.change(curve, "mute", True)
        yield sampler


def needs_painted_object(scene: bpy.types.Scene, objects: Sequence[bpy.types.Object]) -> bool:
    """Blender crashes when another scene evaluates a mesh that is being painted or sculpted. A copy is safe."""
    painted = {obj for layer in scene.view_layers if (obj := layer.objects.active) and obj.mode in _BRUSH_MODES}

    def reads_others(obj: bpy.types.Object | None) -> bool:
        return obj is not None and bool(
            obj.constraints
            or surface_of(obj) != obj
            or obj.parent_type.startswith("VERTEX")
            or any(item.type == "NODES" or targets_of(item) for item in own_modifiers(obj))
            or reads_others(obj.parent)
        )

    return bool(painted) and any(map(reads_others, objects))


def sampling(
    scene: bpy.types.Scene, whole: Sequence[bpy.types.Object], placed: Sequence[bpy.types.Object] = ()
) -> contextlib.AbstractContextManager[Sampler]:
    """For what is not simulated: a scratch scene, wherever that is safe."""
    everything = [*whole, *placed]
    return (
        own_scene(scene, everything) if needs_painted_object(scene, everything) else scratch_scene(scene, whole, placed)
    )
