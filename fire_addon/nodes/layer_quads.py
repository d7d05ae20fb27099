"""Places the Camera display's quads, from the table that `files/layers.py` writes for each frame."""

from collections.abc import Callable

from ..files import layers
from .builder import Group, geometry_group
from .fields import VECTOR, managed, store, switch
from .sockets import Socket

UV = "fire_uv"
# On each quad: its role, and the camera's place or else its direction, and its lens as the layout has it.
ROLE, EYE, LENS = "fire_role", "fire_eye", "fire_lens"
# A slice for mirrors, or for a view from elsewhere. A layer, or one that certainly faces the render's camera.
MIRRORED, ASIDE, LAYER, FACING = range(4)
SAME_VIEW, OTHER_VIEW = 0.04, 0.1  # radians between a ray and the camera's own


def _cell(g: Group, layout: Socket, frame: Socket, column: Socket | int, row: Socket | int = 0) -> Socket:
    """Zero, if the frame's file is missing."""
    place = (column + 0.5) / layers.COLUMNS, 1 - (row + 0.5) / layers.ROWS, 0
    vector = g.combine(*place)
    return g.node("GeometryNodeImageTexture", layout, vector, frame, interpolation="Closest") * (1, 1, 1)


def has_layout(g: Group, layout: Socket, frame: Socket) -> Socket:
    """A later format counts as none, so the cards stay."""
    return (abs(_cell(g, layout, frame, layers.SUMMARY).x - layers.FORMAT) < 0.5) * (frame > -0.5)


def _quads(g: Group, cell: Callable[[int | Socket, Socket], Socket], count: Socket, scale: Socket) -> Socket:
    """Each has a mesh of its own: on Mesa's software driver, a UV from an instance's attributes picks wrong mipmaps."""
    index = g.node("GeometryNodeInputIndex")

    def middle(row: Socket) -> Socket:
        return (cell(1, row) + cell(3, row)) * 0.5

    square = g.node("GeometryNodeMeshCircle", 4, fill_type="NGON")
    mesh = g.node("GeometryNodeDuplicateElements", square, Amount=count, domain="FACE")
    corner, row = index % 4, (index / 4).floor() + 1
    mesh = g.node("GeometryNodeSetPosition", mesh, Position=(cell(corner, row) - middle(row)) * scale)
    low, side = cell(layers.LOW, row), g.combine(abs(corner - 1.5) < 1, corner > 1.5)
    mesh = store(g, mesh, UV, (low + (cell(layers.HIGH, row) - low) * side) * (1, 1, 0), VECTOR)
    quads = g.node("GeometryNodeSplitToInstances", mesh, Group_ID=index, domain="FACE")
    return g.node("GeometryNodeSetPosition", quads, Position=middle(quads["Group ID"] + 1) * scale)


def _is_seen_from(g: Group, eye: Socket, lens: Socket, middle: Socket) -> Socket:
    """Whether the scene's camera is still about where the pictures were made."""
    camera = g.node("GeometryNodeObjectInfo", g.node("GeometryNodeInputActiveCamera"))
    turned = g.node("FunctionNodeRotateVector", (0, 0, 1), camera["Rotation"]).math("DISTANCE", eye)["Value"]
    moved = camera["Location"].math("DISTANCE", eye)["Value"] - lens.y
    return g.mix(lens.x, moved / middle.math("DISTANCE", eye)["Value"].at_least(1e-6), turned) < SAME_VIEW


@geometry_group("Fire Layers", revision=2)
def layer_quads(g: Group) -> None:
    """The quads that show a simulation's pictures. Each is an instance, so that EEVEE sorts them among other glass."""
    g.input("Geometry", "Geometry", "Not used")
    layout = managed(g, "Image", "Layout", "The sequence that says where the quads stand")
    frame = managed(g, "Int", "Frame", "The number of the files to show")
    material = managed(g, "Material", "Material", "Made by the add-on")
    scale = managed(g, "Float", "Scale", "Blender's units to a metre", 1)
    for_mirrors = managed(g, "Bool", "For Mirrors", "Whether these are the slices that reflections show", False)

    def cell(column: Socket | int, row: Socket | int = 0) -> Socket:
        return _cell(g, layout, frame, column, row)

    count, row = cell(layers.SUMMARY).y * has_layout(g, layout, frame), g.node("GeometryNodeInputIndex") + 1
    lens = cell(layers.LENS)
    lens = g.combine(lens.x, lens.y * scale)
    eye = g.mix(lens.x, cell(layers.PLACE) * scale, cell(layers.BACKWARD))
    quads = g.node("GeometryNodeSetMaterial", _quads(g, cell, count, scale), Material=material)

    nearest = (cell(1, count) + cell(3, count)) * (scale * 0.5)
    is_facing = _is_seen_from(g, eye, lens, nearest) * (1 - g.node("GeometryNodeIsViewport"))
    is_layer = cell(layers.LOW, row).z > layers.FACES_CAMERA - 0.5
    role = g.mix(is_layer, g.mix(for_mirrors, ASIDE, MIRRORED), g.mix(is_facing, LAYER, FACING))
    for name, value, kind in (ROLE, role, "FLOAT"), (EYE, eye, VECTOR), (LENS, lens, VECTOR):
        quads = store(g, quads, name, value, kind, "INSTANCE")
    is_spare = switch(g, "BOOLEAN", for_mirrors, is_facing * (1 - is_layer), is_layer)
    g.output("Geometry", "This frame's quads", g.node("GeometryNodeDeleteGeometry", quads, is_spare, domain="INSTANCE"))
