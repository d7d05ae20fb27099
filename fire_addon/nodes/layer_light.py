"""Shades the Camera display's quads: each adds its light, and dims what lies behind it."""

from .builder import Group, shader_group
from .layer_quads import ASIDE, EYE, FACING, LAYER, LENS, MIRRORED, OTHER_VIEW, ROLE, SAME_VIEW
from .sockets import Socket
from .viewer import is_eevee, only_where

_MISSING = 1, 0, 1  # the colour of an image that Blender cannot find
_PROBE_COVER = 0.3


def _of_quad(g: Group, name: str) -> Socket:
    return g.attribute(name, "INSTANCER")["Vector"]


def _is_camera_like(g: Group, geometry: Socket) -> Socket:
    """1 for a ray that runs as one of the camera's own does, also past a window's glass."""
    eye, lens = _of_quad(g, EYE), _of_quad(g, LENS)
    to_eye = eye - geometry["Position"] * (1 - lens.x)
    miss = to_eye.cross(geometry["Incoming"]).math("LENGTH")["Value"] - lens.y * (1 - lens.x)
    return (miss / to_eye.math("LENGTH")["Value"]).remap(SAME_VIEW, OTHER_VIEW, 1, 0, smooth=True)


def _slice_weight(geometry: Socket) -> Socket:
    """Three stacks share a ray by its direction, and its way through a slice is longer at a slant."""
    squares = geometry["Incoming"] * geometry["Incoming"]
    facing = abs(geometry["Incoming"].math("DOT_PRODUCT", geometry["True Normal"])["Value"])
    return facing**3 / squares.math("DOT_PRODUCT", squares)["Value"]


def _weight(g: Group, role: Socket) -> Socket:
    geometry, path = g.node("ShaderNodeNewGeometry"), g.node("ShaderNodeLightPath")
    is_direct, like_camera = path["Is Camera Ray"], _is_camera_like(g, geometry)
    aside, mirrored = (1 - like_camera) * is_direct, 1 - like_camera * path["Is Transmission Ray"]
    of_slice = g.mix(role > (MIRRORED + ASIDE) / 2, mirrored, aside) * _slice_weight(geometry)
    return g.mix(role > LAYER - 0.5, of_slice, like_camera) * (path["Diffuse Depth"] < 0.5)


def _warmed(g: Group, colour: Socket, weight: Socket) -> Socket:
    """A slice has the colour of all that lies along its axis. Seen at a slant or spread thin, yellow would be olive."""
    path, red = g.node("ShaderNodeLightPath"), colour.x
    shown = red * weight * (1 - 0.7 * path["Is Reflection Ray"] * (1 - path["Is Singular Ray"]))
    limit = g.combine(1, shown.remap(0.2, 2.5, 0.33, 0.9), shown.remap(0.8, 5, 0.03, 0.6)) * red
    is_warm = red * 1.02 > colour.y.at_least(
        colour.z * red.remap(0.3, 1, 1.2, 1)
    )  # White cores are, grey smoke is not.
    return g.mix(is_warm, colour, colour.math("MINIMUM", limit))


def _over(g: Group, colour: Socket, weight: Socket | float, through: Socket) -> Socket:
    light = g.node("ShaderNodeEmission", Color=colour, Strength=weight)
    return g.node("ShaderNodeAddShader", light, g.node("ShaderNodeBsdfTransparent", through))


def _weighted(g: Group, colour: Socket, alpha: Socket, role: Socket) -> Socket:
    weight = _weight(g, role)
    # EEVEE's probes dither what is blended, and drop light that hides nothing.
    cover = (colour.math("LENGTH")["Value"] * weight * _PROBE_COVER).at_most(_PROBE_COVER) ** 0.75
    through = (1 - alpha).at_least(1e-6) ** weight * (1 - cover * is_eevee(g) * (role < MIRRORED + 0.5))
    return _over(g, g.mix(role < LAYER - 0.5, colour, _warmed(g, colour, weight)), weight, through)


@shader_group("Fire Layer Light", revision=2)
def layer_light(g: Group) -> None:
    """Shows a simulation's layers to the camera, and its slices to mirrors and to other views."""
    colour = g.colour("Color", "The light that the quad adds, from the atlas")
    alpha = g.factor("Alpha", "How much the quad dims what lies behind it, from the atlas", 0)
    role = g.attribute(ROLE, "INSTANCER")
    # Most hits are the camera's own, or on empty pixels. Cycles skips the rest for those.
    is_plain = (role > FACING - 0.5) * g.node("ShaderNodeLightPath")["Is Camera Ray"]
    shader = g.mix(is_plain, _weighted(g, colour, alpha, role), _over(g, colour, 1.0, 1 - alpha))
    is_there = (colour.math("DISTANCE", _MISSING)["Value"] > 1e-4) * (colour.math("LENGTH")["Value"] + alpha > 0)
    g.output("Shader", "The quad over what lies behind it", only_where(g, is_there, shader))
