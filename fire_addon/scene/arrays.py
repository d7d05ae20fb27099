"""Blender's collections and attributes as arrays, and back."""

from typing import TYPE_CHECKING, Protocol, cast

import bpy
import numpy as np
from numpy.typing import DTypeLike

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import AttributeTypeItems

# For each type of attribute: the field that holds its value, how many numbers that is, and their type.
_LAYOUTS: dict["AttributeTypeItems", tuple[str, int, DTypeLike]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT32_2D": ("value", 2, np.int32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
}


class Items(Protocol):
    """Any of Blender's collections."""

    def __len__(self) -> int: ...

    def foreach_get(self, attr: str, seq: np.ndarray) -> None: ...


def read_field(items: Items, field: str, width: int, dtype: DTypeLike) -> np.ndarray:
    """Of shape (items, width), or (items,) for a width of 1."""
    values = np.empty((len(items), width) if width > 1 else len(items), dtype)
    items.foreach_get(field, values.ravel())
    return values


def read_attribute(mesh: bpy.types.Mesh, name: str) -> np.ndarray:
    attribute = cast(bpy.types.FloatAttribute, mesh.attributes[name])
    return read_field(attribute.data, *_LAYOUTS[attribute.data_type])


def read_positions(mesh: bpy.types.Mesh) -> np.ndarray:
    """float32 (vertices, 3), in the mesh's own space."""
    return read_attribute(mesh, "position") if mesh.vertices else np.empty((0, 3), np.float32)


def read_triangle_corners(mesh: bpy.types.Mesh) -> np.ndarray:
    """(triangles, 3) indices of face corners."""
    return read_field(mesh.loop_triangles, "loops", 3, np.int32)


def read_triangles(mesh: bpy.types.Mesh) -> np.ndarray:
    """(triangles, 3) indices of vertices."""
    corners = read_triangle_corners(mesh)
    return np.asarray(read_attribute(mesh, ".corner_vert")[corners]) if len(corners) else corners


def write_attribute(mesh: bpy.types.Mesh, name: str, values: np.ndarray) -> None:
    """Set a point attribute from (vertices,) or (vertices, width). A missing one is added, with a type to suit."""
    shape = values.shape[1] if values.ndim > 1 else 1, np.int32 if values.dtype.kind == "i" else np.float32
    kind = next(kind for kind, layout in _LAYOUTS.items() if layout[1:] == shape)
    attribute = cast(bpy.types.FloatAttribute, mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT"))
    attribute.data.foreach_set(_LAYOUTS[kind][0], np.ascontiguousarray(values, shape[1]).ravel())
