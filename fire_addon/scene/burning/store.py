"""Keeps a solve inside the .blend, as hidden meshes of bare vertices that the Fire modifier samples."""

from typing import Any

import bpy
import numpy as np

from ...nodes.burn_surface import OVERLAY, solved
from ...settings.materials import NEVER
from ...worker.results import SolvedBody
from ..modifiers import update_inputs
from ..stamps import stamp
from .burnable import BURN_INPUTS, Burnable, fire_modifier
from .meshes import Mesh

# From the first ignition to the last, in linear light.
_FALSE_COLOURS = np.array([(1, 0.95, 0.3), (1, 0.3, 0.01), (0.6, 0.02, 0.12), (0.12, 0.01, 0.35), (0.01, 0.06, 0.3)])
_NEVER_COLOUR = (0.35, 0.35, 0.35)
_BANDS = 12


def point_mesh(name: str, positions: np.ndarray, columns: dict[str, np.ndarray]) -> Any:
    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(positions))
    for key, values in {"position": positions, **columns}.items() if len(positions) else ():
        is_whole = values.dtype.kind == "i"
        kind, field = ("FLOAT_VECTOR", "vector") if values.ndim == 2 else ("INT" if is_whole else "FLOAT", "value")
        attribute = mesh.attributes.get(key) or mesh.attributes.new(key, kind, "POINT")
        attribute.data.foreach_set(field, np.ascontiguousarray(values, np.int32 if is_whole else np.float32).ravel())
    return mesh


def _add_false_colours(mesh: Any, frames: np.ndarray, span: tuple[float, float]) -> None:
    """Every other band is a little darker, so that the front's shape shows at each moment."""
    steps = np.linspace(0, 1, 255)
    stops = np.linspace(0, 1, len(_FALSE_COLOURS))
    palette = np.ones((256, 4), np.float32)
    palette[:255, :3] = np.column_stack([np.interp(steps, stops, channel) for channel in _FALSE_COLOURS.T])
    palette[:255, :3] *= 0.86 + 0.14 * np.cos(2 * np.pi * _BANDS * steps)[:, None]
    palette[255, :3] = _NEVER_COLOUR
    index = np.where(frames < NEVER, np.interp(frames, span, (0, 254)), 255).astype(np.uint8)
    mesh.color_attributes.new(OVERLAY, "FLOAT_COLOR", "POINT").data.foreach_set("color", palette[index].ravel())
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = OVERLAY


def store_burn(item: Burnable, mesh: Mesh, result: SolvedBody, metres: float, span: tuple[float, float]) -> None:
    """`span` is the scene's first and last ignition. The objects are new, since a duplicate may share the old."""
    to_local = np.linalg.pinv(mesh.matrix[:3, :3] * metres).astype(np.float32)
    holders = []
    for source, columns in zip((mesh, mesh.for_render), result["meshes"], strict=False):
        assert source is not None
        columns = columns | {"offset": columns["offset"] @ to_local.T}
        data = point_mesh(".Fire Burn", source.positions, {solved(key): values for key, values in columns.items()})
        _add_false_colours(data, columns["ignition"], span)
        holders.append(stamp(bpy.data.objects.new(data.name, data), "burn"))
    material = item.material
    inputs = {
        "Burn": holders[0],
        "Render Burn": holders[-1],
        "Ignition Temperature": material.ignition_temperature if material.combustible else material.peak_temperature,
        "Rise Frames": result["rise"],
        "Cooling Frames": result["cooling"],
    }
    update_inputs(fire_modifier(item.obj), inputs)
    refine(item, mesh, result["size"] / metres)


def refine(item: Burnable, mesh: Mesh, size: float = 0.0) -> None:
    """`size` is in Blender's units."""
    size = size or mesh.size()
    scale = np.linalg.norm(mesh.matrix[:3, :3], axis=0) / size
    levels = {"Level": mesh.level, "Render Level": (mesh.for_render or mesh).level}
    update_inputs(fire_modifier(item.obj), {**levels, "Detail Scale": scale.tolist(), "Size": size})


def forget_burn(obj: Any) -> None:
    update_inputs(fire_modifier(obj), dict.fromkeys(BURN_INPUTS))
