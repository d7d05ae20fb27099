"""A card's spare planes, and the shader that draws on one of them what a card that faced the camera would show."""

import math
from typing import NamedTuple

from .builder import Group, geometry_group, shader_group
from .fields import VECTOR, named, sample, store
from .sockets import Socket
from .spares import PROBE, has_spares, is_moved, is_orthographic, lens_kind
from .viewer import depth_sample, only_where, toward_camera, transformed, world_point

UV_MAP = "UVMap"
# EEVEE allows a material few attributes, so each of these is a colour that holds four numbers.
PLANE = "fire_card_plane"  # a spare's step for one unit of U in X and Y, or 0 on the card; the lens; the spare's row
_SEEN = "fire_card_seen"  # where the modifier saw the probe; the card's tilt, or -1 if it is not upright
_FRAME = "fire_card_frame"  # the UV of the card's foot; the frame's height; the lift
_UPRIGHT_TURNS, _FREE_TURNS = 12, 8
_ROW_PITCH = math.pi / 3  # A card that is not upright has three rows of spares: for views from below, level and above.
_FIRST_TURN = 0.1  # so that no usual view falls exactly between two spares


def _turns(g: Group, upright: Socket) -> Socket:
    return g.mix(upright, float(_FREE_TURNS), float(_UPRIGHT_TURNS))


def _store_four(g: Group, mesh: Socket, name: str, first: Socket, last: Socket | float) -> Socket:
    return store(g, mesh, name, g.node("FunctionNodeCombineColor", first.x, first.y, first.z, last), "FLOAT_COLOR")


@geometry_group("Fire Card Spares", revision=2)
def card_spares(g: Group) -> None:
    """Adds planes round a card's axis, one of which stands in for it in each instance."""
    card = g.input("Geometry", "Card", "The card, turned to the camera")
    flat = g.input("Geometry", "Flat", "The card in its XZ plane")
    upright = g.flag("Upright", "Whether the card turns only about its vertical axis", True)
    tilt = g.number("Tilt", "How far an upright card leans back", 0, 0, math.pi / 2, "ANGLE")
    lift = g.number("Lift", "How far the fire stands above its origin", 0, -1e4, 1e4, "DISTANCE")
    forward = g.number("Forward", "How far the card comes to the viewer", 0, 0, 1e4, "DISTANCE")
    position, placed = (
        g.node("GeometryNodeInputPosition"),
        g.node("GeometryNodeObjectInfo", g.node("GeometryNodeSelfObject")),
    )
    places, uvs = (
        g.node("GeometryNodeAttributeStatistic", flat, Attribute=field, data_type=VECTOR, domain="CORNER")
        for field in (g.combine(position.x, position.z), named(g, UV_MAP, VECTOR))
    )
    extent = places["Range"] / uvs["Range"]
    foot = uvs["Min"] - places["Min"] / extent

    turns = _turns(g, upright)
    square = g.node("GeometryNodeMeshGrid", 1.0, 1.0, 2, 2)
    spares = g.node("GeometryNodeDuplicateElements", square, Amount=turns * (3 - upright * 2), domain="FACE")
    index = spares["Duplicate Index"]
    turn, row = index / turns * math.tau + _FIRST_TURN, (((index + 0.5) / turns).floor() - 1) * (1 - upright)
    lean = g.mix(upright, row * _ROW_PITCH, tilt)
    scale, sine, cosine = abs(placed["Scale"]), lean.math("SINE"), lean.math("COSINE")
    right = g.combine(turn.math("COSINE"), turn.math("SINE"))
    front = right.cross((0, 0, 1))
    right, front = (
        right * (scale.x / (right * scale).math("LENGTH")),
        front * (scale.z / (front * scale).math("LENGTH")),
    )
    # A spare is seen askew, so the picture needs room on it.
    size, askew = places["Range"], (math.pi / turns).math("TANGENT")
    width, height = size.x * scale.x / scale.z, size.y * scale.z / scale.x
    room = g.combine(
        size.x * 0.15 + (height * abs(sine) + forward * 1.5) * askew,
        width * askew + forward * 1.8 + size.y * (abs(sine).at_least(1 - upright) * 0.3 + 0.03),
    )
    corner = (places["Min"] + places["Max"]) / 2 + position * (size + room * 2)
    spares = store(g, spares, UV_MAP, foot + corner / extent, "FLOAT2", "CORNER")
    step, lens = right * extent.x, lens_kind(g)
    spares = _store_four(g, spares, PLANE, g.combine(step.x, step.y, lens), row)
    up, normal = g.combine(0, 0, cosine) - front * sine, front * cosine + g.combine(0, 0, sine)
    place = right * corner.x + up * corner.y + normal * forward + g.combine(0, 0, lift)
    spares = g.node("GeometryNodeSetPosition", spares, Position=place)

    mesh = g.node("GeometryNodeJoinGeometry", [_store_four(g, card, PLANE, g.combine(0, 0, lens), 0.0), spares])
    slot = sample(g, card, g.node("GeometryNodeInputMaterialIndex"), 0, "INT")
    mesh = g.node("GeometryNodeSetMaterialIndex", mesh, is_spare(named(g, PLANE, VECTOR)), slot)
    probe = g.node("FunctionNodeTransformPoint", PROBE, placed["Transform"])
    mesh = _store_four(g, mesh, _SEEN, probe, g.mix(upright, -1.0, tilt))
    g.output(
        "Geometry", "The card and its spares", _store_four(g, mesh, _FRAME, g.combine(foot.x, foot.y, extent.y), lift)
    )


def is_spare(plane: Socket) -> Socket:
    return (plane * (1, 1, 0)).math("LENGTH") > 0


def _foot_and_viewer(g: Group, plane: Socket, frame: Socket) -> tuple[Socket, Socket]:
    foot = world_point(g, g.combine(0, 0, frame["Alpha"]), "OBJECT")
    return foot, toward_camera(g, foot, is_orthographic(plane.z))


@shader_group("Fire Card Plane", revision=1)
def card_plane(g: Group) -> None:
    """Chooses between a card and the spare planes that it has in instances."""
    plane, seen, frame = (g.attribute(name)["Vector"] for name in (PLANE, _SEEN, _FRAME))
    viewer = transformed(g, _foot_and_viewer(g, plane, frame)[1], "WORLD", "OBJECT").unit()
    upright = seen["Alpha"] > -0.5
    facing = (viewer * (1, 1, 0)).unit().math("DOT_PRODUCT", plane.cross((0, 0, 1)).unit())
    in_row = (abs(viewer.z - plane["Alpha"]) < 0.5).at_least(upright)
    suits = (facing > (math.pi / _turns(g, upright)).math("COSINE")) * in_row
    shown = g.mix(is_moved(g, seen) * has_spares(plane.z), 1 - is_spare(plane), suits)
    g.output("Shown", "1 on the plane that shows the picture, and 0 on the others", shown)


def on_shown_plane(g: Group, shader: Socket) -> Socket:
    """Every shader of a card ends with this."""
    return only_where(g, g.use(card_plane) * g.use(depth_sample), shader)


class FacingCard(NamedTuple):
    """The card that a spare plane stands in for, in world space."""

    is_spare: Socket
    foot: Socket
    foot_uv: Socket
    right: Socket  # the step for one unit of U
    up: Socket


def facing_card(g: Group) -> FacingCard:
    plane, seen, frame = (g.attribute(name)["Vector"] for name in (PLANE, _SEEN, _FRAME))
    foot, viewer = _foot_and_viewer(g, plane, frame)
    axis, tilt = transformed(g, g.combine(0, 0, frame.z), "OBJECT"), seen["Alpha"]
    right = axis.cross(viewer).unit()
    leaning = axis * tilt.math("COSINE") + axis.cross(right) * tilt.math("SINE")
    up = g.mix(tilt > -0.5, viewer.cross(right) * axis.math("LENGTH"), leaning)
    right = right * transformed(g, plane * (1, 1, 0), "OBJECT").math("LENGTH")
    return FacingCard(is_spare(plane), foot, frame * (1, 1, 0), right, up)


@shader_group("Fire Card UV", revision=2)
def card_uv(g: Group) -> None:
    """A card's UV. On a spare plane, it is where the view ray meets a card that faces the camera."""
    on_spare, foot, foot_uv, right, up = facing_card(g)
    # Cramer's rule, for position - foot = u right + v up + t incoming.
    surface = g.node("ShaderNodeNewGeometry")
    across = surface["Incoming"].cross(surface - foot)
    place = g.combine(across.math("DOT_PRODUCT", up), -across.math("DOT_PRODUCT", right))
    place = place / right.cross(up).math("DOT_PRODUCT", surface["Incoming"])
    is_projected = on_spare * g.node("ShaderNodeLightPath")["Is Camera Ray"]
    uv = g.mix(is_projected, g.node("ShaderNodeTexCoord")["UV"], place + foot_uv)
    g.output("UV", "The place within one frame", uv)
