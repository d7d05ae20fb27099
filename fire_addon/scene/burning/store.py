"""Overwrites a burnable object's stored burn with a solve. Nothing here makes, frees or points to a data-block."""

import functools
from collections.abc import Sequence

import bpy
import numpy as np

from ...nodes.burn_surface import OVERLAY, solved
from ...settings.materials import NEVER
from ...worker.results import SolvedBody
from ..access import present
from ..modifiers import update_inputs
from .burnable import Burnable, fire_modifier
from .digests import digest_of
from .idling import NEVER_IDLE, idle_inputs
from .meshes import Mesh, most_faces
from .pacing import Steps
from .parts import burns_of
from .points import Columns, overwrite_points
from .properties import assign, object_fire
from .scatter import scatter_columns
from .store_effects import clear_effects
from .store_fall import clear_fall

# From the first ignition to the last, in linear light.
_FALSE_COLOURS = np.array([(1, 0.95, 0.3), (1, 0.3, 0.01), (0.6, 0.02, 0.12), (0.12, 0.01, 0.35), (0.01, 0.06, 0.3)])
_NEVER_COLOUR = (0.35, 0.35, 0.35)
_BANDS = 12
STORING = "Storing the burn"


@functools.cache
def _palette() -> np.ndarray:
    """Every other band is a little darker, so that the front's shape shows at each moment."""
    steps, stops = np.linspace(0, 1, 255), np.linspace(0, 1, len(_FALSE_COLOURS))
    palette = np.ones((256, 4), np.float32)
    palette[:255, :3] = np.column_stack([np.interp(steps, stops, channel) for channel in _FALSE_COLOURS.T])
    palette[:255, :3] *= 0.86 + 0.14 * np.cos(2 * np.pi * _BANDS * steps)[:, None]
    palette[255, :3] = _NEVER_COLOUR
    return palette


def burn_columns(mesh: Mesh, result: Columns, metres: float, span: tuple[float, float]) -> Steps[tuple[Columns, str]]:
    """The attributes of a stored burn, and their digest. `span` is the scene's first and last ignition."""
    to_local = np.linalg.pinv(mesh.matrix[:3, :3] * metres).astype(np.float32)
    columns = {"position": mesh.positions} | {solved(key): values for key, values in result.items()}
    columns[solved("offset")] = result["offset"] @ to_local.T
    columns |= scatter_columns(mesh.scatter, len(mesh.positions))
    yield STORING, 0.0
    frames = result["ignition"]
    index = np.where(frames < NEVER, (frames - span[0]) * np.float32(254 / (span[1] - span[0])), 255).clip(0, 255)
    sums = []
    for values in columns.values():
        sums.append(digest_of(values))
        yield STORING, 0.0
    return columns | {OVERLAY: _palette().take(index.astype(np.uint8), axis=0)}, digest_of(sums, span)


def refine(item: Burnable, mesh: Mesh, size: float = 0.0) -> None:
    """`size` is in Blender's units."""
    size = size or mesh.size()
    inputs = {
        "Level": mesh.level,
        "Render Level": (mesh.for_render or mesh).level,
        "Most Faces": most_faces(item.settings.detail),
        "Detail Scale": (np.linalg.norm(mesh.matrix[:3, :3], axis=0) / size).tolist(),
        "Size": size,
    }
    update_inputs(item.modifier, inputs | mesh.instancing.inputs(item))


def store_burn(
    item: Burnable, mesh: Mesh, tables: Sequence[tuple[Columns, str]], result: SolvedBody, metres: float, digest: str
) -> None:
    """`tables` come from `burn_columns`, for the mesh and for any render mesh. `digest` is of all that this stores."""
    for part, table in zip(burns_of(item.obj), (*tables, ({}, "")), strict=False):
        overwrite_points(part, *table)
    material = item.material
    inputs = {
        "Ignition Temperature": material.ignition_temperature if material.combustible else material.peak_temperature,
        "Rise Frames": result["rise"],
        "Cooling Frames": result["cooling"],
    }
    update_inputs(item.modifier, inputs | idle_inputs(tables[0][0], result["cooling"]))
    refine(item, mesh, result["size"] / metres)
    assign(object_fire(item.obj), result=digest)


def clear_burn(obj: bpy.types.Object) -> None:
    burns = burns_of(obj)
    for part in burns:
        overwrite_points(part, {}, "")
    if burns:
        update_inputs(present(fire_modifier(obj)), NEVER_IDLE)
    clear_effects(obj)
    clear_fall(obj)
    assign(object_fire(obj), result="")
