"""Reads a solved burn as levels from 0 to 1, for a game to compare with one threshold."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np

from ..errors import FireError, InputError
from ..files.burn_maps import BurnTiming
from ..files.engines.dissolve import BurnLook
from ..settings.materials import NEVER
from ..worker.requests import UvSurface
from . import compat
from .access import evaluated, mesh_of, present, scene_of, shown_mesh
from .arrays import read_attribute, read_triangle_corners, read_triangles, write_attribute
from .burning.burnable import Burnable, burnable_objects, fire_modifier
from .burning.members import surface_of
from .modifiers import update_inputs
from .timeline import remapping

_TIMES = "fire_ignition", "fire_burnout"
_LAST_LEVEL = 254 / 255  # 1 means never, even in 8 bits.
_MOST_UV_MAPS = 8
_GLOW = 4.0  # the light of the front, at an emissiveness of 1
_UNBURNT = {"Deformation Min": 0.0, "Deformation Max": 0.0, "Overlay": False}


def _times(mesh: bpy.types.Mesh) -> np.ndarray:
    """The frames of ignition and burn-out at each vertex."""
    if not all(name in mesh.attributes for name in _TIMES):
        return np.full((len(mesh.vertices), 2), NEVER)
    return np.column_stack([read_attribute(mesh, name) for name in _TIMES])


def scene_timing(context: bpy.types.Context) -> BurnTiming:
    """All of a scene's maps share one timing, so that fire crosses from object to object in the game too."""
    depsgraph, render = context.evaluated_depsgraph_get(), scene_of(context).render
    each = (
        _times(shown_mesh(evaluated(surface_of(obj), depsgraph))).ravel() for obj in burnable_objects(scene_of(context))
    )
    frames = np.concatenate([np.empty(0), *(times[times < NEVER] for times in each)])
    if not len(frames):
        raise InputError("Nothing in the scene catches fire. Ignite a burnable object, and solve.")
    start, span = float(frames.min()), max(float(np.ptp(frames)), 1) / _LAST_LEVEL
    return BurnTiming(
        round(start, 4),
        round(start + span, 4),
        round(span * render.fps_base / render.fps / remapping(scene_of(context)), 4),
    )


def _levels(name: str, mesh: bpy.types.Mesh, timing: BurnTiming) -> np.ndarray:
    times = _times(mesh)
    if not (burns := times[:, 0] < NEVER).any():
        raise InputError(f"'{name}' never catches fire, so it has no burn to export.")
    levels = ((times - timing.start_frame) / (timing.end_frame - timing.start_frame)).clip(0, 1)
    return np.column_stack([levels, burns]).astype(np.float32)


def _with_own_faces(context: bpy.types.Context, obj: bpy.types.Object) -> bpy.types.Object:
    shown = evaluated(surface_of(obj), context.evaluated_depsgraph_get())
    if not shown_mesh(shown).polygons:
        raise InputError(f"'{obj.name}' has no mesh of its own to export. Realize its instances, or convert it.")
    return shown


def surface(context: bpy.types.Context, obj: bpy.types.Object, timing: BurnTiming) -> UvSurface:
    """The UVs and levels at the corners of the object's triangles."""
    mesh = shown_mesh(_with_own_faces(context, obj))
    chosen = mesh_of(obj).uv_layers.active if obj.type == "MESH" else None
    if not (layer := mesh.uv_layers.get(chosen.name) if chosen else next(iter(mesh.uv_layers), None)):
        raise InputError(f"'{obj.name}' has no UVs. Unwrap it, or export its burn as glTF, which needs none.")
    corners, vertices = read_triangle_corners(mesh), read_triangles(mesh)
    uvs = read_attribute(mesh, layer.name)
    return {"name": obj.name, "uvs": uvs[corners], "levels": _levels(obj.name, mesh, timing)[vertices]}


def look_of(context: bpy.types.Context, item: Burnable) -> BurnLook:
    points, material = read_attribute(shown_mesh(_with_own_faces(context, item.obj)), "position"), item.material
    return {
        "size": round(max(float(np.linalg.norm(np.ptp(points, axis=0))), 1e-4), 4),
        "burn_away": round(material.burn_away, 4),
        "glow": round(_GLOW * material.emissiveness_max, 4),
        "base_colour": [round(level, 4) for level in material.base_colour],
        "roughness": round(material.base_roughness, 4),
    }


@contextlib.contextmanager
def _unburnt_mesh(context: bpy.types.Context, obj: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
    """A copy of the refined surface, in the shape that it has before the fire bends it."""
    modifier = present(fire_modifier(obj))
    before = {name: compat.modifier_input(modifier, name) for name in _UNBURNT}
    try:
        update_inputs(modifier, _UNBURNT)
        mesh = bpy.data.meshes.new_from_object(_with_own_faces(context, obj))
    finally:
        update_inputs(modifier, before)
    try:
        yield mesh
    finally:
        bpy.data.meshes.remove(mesh)


def _add_second_uv_map(name: str, mesh: bpy.types.Mesh, levels: np.ndarray) -> None:
    """The mesh's first UV map stays its first, and the others move back."""
    kept = {layer.name: read_attribute(mesh, layer.name) for layer in mesh.uv_layers}
    if len(kept) >= _MOST_UV_MAPS:
        raise InputError(f"'{name}' has {len(kept)} UV maps, which leaves no room for its burn. Remove one.")
    for key in kept:
        mesh.uv_layers.remove(mesh.uv_layers[key])
    corners = read_attribute(mesh, ".corner_vert")
    first, *others = kept.values() or [np.zeros((len(corners), 2))]
    for uvs in first, levels[corners, :2] * (1, -1) + (0, 1), *others:  # The exporter turns V over.
        present(mesh.uv_layers.new(do_init=False)).uv.foreach_set("vector", uvs.astype(np.float32).ravel())


def write_gltf(
    context: bpy.types.Context, obj: bpy.types.Object, timing: BurnTiming, path: Path, vertex_colours: bool
) -> None:
    """The levels become TEXCOORD_1 of a copy, and perhaps its COLOR_0.

    It is exported from a scene of its own, which leaves the selection alone.
    """
    exporter = bpy.ops.export_scene
    if "gltf" not in dir(exporter):
        raise FireError("Blender's glTF add-on is off. Enable 'glTF 2.0 format' in the Preferences.")
    with _unburnt_mesh(context, obj) as mesh, contextlib.ExitStack() as tidy:
        levels = _levels(obj.name, mesh, timing)
        mesh.materials.clear()
        for name in [attribute.name for attribute in mesh.color_attributes]:
            mesh.attributes.remove(mesh.attributes[name])
        _add_second_uv_map(obj.name, mesh, levels)
        if vertex_colours:
            write_attribute(mesh, "Burn", np.pad(levels, ((0, 0), (0, 1)), constant_values=1))
            mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = "Burn"
        scene = bpy.data.scenes.new("Burn")
        tidy.callback(bpy.data.scenes.remove, scene)
        copy = bpy.data.objects.new(f"{obj.name} Burn", mesh)
        tidy.callback(bpy.data.objects.remove, copy)
        copy.matrix_world = obj.matrix_world
        for key, value in dataclasses.asdict(timing).items():
            copy[f"burn_{key}"] = value
        scene.collection.objects.link(copy)
        if context.window:  # The exporter switches the window to the scene that it writes.
            tidy.callback(setattr, context.window, "scene", context.scene)
        try:
            with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
                exporter.gltf(
                    filepath=str(path), export_format="GLB", use_active_scene=True, export_vertex_color="ACTIVE",
                    export_extras=True, export_animations=False,
                )  # fmt: skip
        except RuntimeError as error:
            raise FireError(f"Blender's glTF exporter failed: {str(error).strip().splitlines()[-1]}") from None
