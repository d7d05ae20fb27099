"""Painting where an object has fuel."""

from typing import TYPE_CHECKING

import bmesh
import bpy

from ...errors import InputError
from ...scene.access import mesh_of, present
from ...scene.burning.burnable import fire_modifier
from ...scene.burning.properties import object_fire
from ..operators import FireOperator, Status

_GROUP = "Firebreaks"
_FEWEST_FACES, _MOST_LEVELS = 1500, 6


def _missing_levels(obj: bpy.types.Object) -> int:
    """How often the mesh must be subdivided before a brush can leave a shape on it."""
    faces = len(mesh_of(obj).polygons)
    return sum(faces * 4**level < _FEWEST_FACES for level in range(_MOST_LEVELS)) if faces else 0


def _subdivide(mesh: bpy.types.Mesh, levels: int) -> None:
    editable = bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.triangulate(editable, faces=[face for face in editable.faces if len(face.verts) > 4])
    bmesh.ops.subdivide_edges(editable, edges=list(editable.edges), cuts=2**levels - 1, use_grid_fill=True)
    editable.to_mesh(mesh)
    editable.free()
    mesh.update()


class FIRE_OT_paint_fuel(FireOperator):
    """Paint the places that must not burn, in Weight Paint mode. In a Fuel Group that is not inverted, paint fuel"""

    bl_idname, bl_label, bl_options = "fire.paint_fuel", "Paint Firebreaks", {"UNDO"}
    if TYPE_CHECKING:
        subdivide: bool
    __annotations__ = {
        "subdivide": bpy.props.BoolProperty(
            name="Subdivide the Mesh",
            description="Give a coarse mesh enough vertices to paint on",
            options={"SKIP_SAVE"},
        )
    }

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return fire_modifier(context.object) is not None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        obj = present(context.object)
        if obj.type != "MESH":
            return self.execute(context)
        if bpy.app.background or not _missing_levels(obj) or object_fire(obj).fuel_group in obj.vertex_groups:
            return self.execute(context)
        self.subdivide = len(obj.modifiers) == 1  # It would change the shape under a Subdivision Surface.
        return present(context.window_manager).invoke_props_dialog(self, width=320, confirm_text="Paint")

    def draw(self, context: bpy.types.Context) -> None:
        layout = present(self.layout)
        layout.label(
            text=f"Paint sticks to vertices, and this mesh has only {len(mesh_of(present(context.object)).vertices)}."
        )
        layout.prop(self.properties, "subdivide")

    def run(self, context: bpy.types.Context) -> None:
        obj = present(context.object)
        if obj.type != "MESH":
            raise InputError(f"'{obj.name}' has no vertices to paint on. Protect a part with an extinguisher instead.")
        if obj.library or mesh_of(obj).library:
            raise InputError(f"'{obj.name}' is linked from a library, so it cannot be painted.")
        bpy.ops.object.mode_set(mode="OBJECT")
        if self.subdivide and (levels := _missing_levels(obj)):
            _subdivide(mesh_of(obj), levels)
        if object_fire(obj).fuel_group not in obj.vertex_groups:
            # Inverted, so that the brush works as it comes, at full weight.
            object_fire(obj).fuel_group, object_fire(obj).invert_fuel = obj.vertex_groups.new(name=_GROUP).name, True
        obj.vertex_groups.active = obj.vertex_groups[object_fire(obj).fuel_group]
        bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
        if isinstance(view := context.space_data, bpy.types.SpaceView3D):  # Let what is to be spared show through.
            overlay = view.overlay
            overlay.weight_paint_mode_opacity = min(overlay.weight_paint_mode_opacity, 0.6)


CLASSES = (FIRE_OT_paint_fuel,)
