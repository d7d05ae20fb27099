"""Moving a picture's UVs by flowmaps."""

from .builder import Group, shader_group
from .card_spares import card_plane, card_uv
from .sockets import Socket
from .viewer import bent_view, only_where

_STILL = (0.5, 0.5, 0.5)


def _direction(flow: Socket) -> Socket:
    return (flow - _STILL) * (2, 2, 0)


@shader_group("Fire Flow Scroll", revision=1)
def flow_scroll(g: Group) -> None:
    """The UV at which to read a flowmap that scrolls: UV x Scale + Speed x Time."""
    uv = g.vector("UV", "The picture's own UV")
    scale = g.number("Scale", "How often the flowmap repeats across the picture", 1, -100, 100)
    speed = g.vector(
        "Speed",
        "Laps of the flowmap per second. A negative Y moves it up. Unequal axes hide the repeat",
        (0.1, -0.4, 0),
    )
    time = g.number("Time", "Seconds, from Fire Time", 0, -1e9, 1e9)
    offset = g.vector("Offset", "Shifts the flowmap, so that two users of it are out of step")
    g.output("UV", "For the flowmap's Image Texture", uv * scale + speed * time + offset)


@shader_group("Fire UV Distortion", revision=1)
def uv_distortion(g: Group) -> None:
    """Moves a picture's UV by a flowmap, not at all at the base and most at the tip."""
    uv = g.vector("UV", "The picture's own UV")
    flow = g.colour("Flow", "A Non-Color flowmap: red is right, green is up and 0.5 is still", _STILL)
    strength = g.number("Strength", "The largest shift, as a share of the picture", 0.1, -2, 2)
    power = g.number("Gradient Power", "Higher keeps more of the base steady. 0 moves everything alike", 2, 0, 16)
    follows = g.flag("Follow Flow", "Move the picture along the flowmap's vectors, rather than against them", False)
    uses_texture = g.flag("Use Gradient Texture", "Take the gradient from a texture, rather than from height", False)
    texture = g.factor("Gradient Texture", "White where the picture moves, and black where it is steady", 1)
    gradient = g.mix(uses_texture, uv.y, texture).at_least(0) ** power
    g.output("UV", "For the picture's Image Texture", uv + _direction(flow) * (strength * gradient * (1 - 2 * follows)))
    g.output("Gradient", "0 where the picture is steady, and 1 where it moves fully", gradient)


@shader_group("Fire Gradient View", revision=1)
def gradient_view(g: Group) -> None:
    """Shows a distortion's gradient in place of the material: red for 1 and black for 0."""
    shader = g.input("Shader", "Shader", "The material as it normally looks")
    gradient = g.factor("Gradient", "From Fire UV Distortion", 0)
    shows = g.flag("Show Gradient", "Show where the picture moves, in red, and where it is steady, in black", False)
    view = g.node("ShaderNodeEmission", g.combine(gradient.clamp()))
    g.output("Shader", "The material, or the gradient", g.mix(shows, shader, view))


@shader_group("Fire Ripples", revision=1)
def ripples(g: Group) -> None:
    """Moves a picture's UV evenly by two flowmaps that scroll different ways, for water or heat haze."""
    uv = g.vector("UV", "The picture's own UV")
    first = g.colour("Flow A", "A Non-Color flowmap that scrolls one way", _STILL)
    second = g.colour("Flow B", "A Non-Color flowmap that scrolls another way", _STILL)
    strength = g.number("Strength", "The largest shift, as a share of the picture", 0.03, -2, 2)
    shift = (_direction(first) + _direction(second)) * (strength / 2)
    g.output("UV", "For the picture's Image Texture", uv + shift)
    g.output("Shift", "How far the UV has moved, for Fire Shimmer", shift)


@shader_group("Fire Shimmer", revision=2)
def shimmer(g: Group) -> None:
    """Bends the view through a card, as hot air does. EEVEE needs Raytracing, and Raytraced Transmission."""
    shift = g.vector("Shift", "How far to bend the view, in radians, from Fire Ripples")
    from_middle = ((g.use(card_uv) - (0.5, 0.5, 0)) * 2).math("LENGTH")
    tilt = g.node("ShaderNodeVectorTransform", shift, convert_from="CAMERA", convert_to="WORLD")
    # A surface that faces the ray squarely does not bend it, whatever its index. Tilted, it bends it by
    # (1 - 1 / index) of the tilt.
    index = 1.1
    tilt = tilt * from_middle.remap(0.3, 1, 1 / (1 - 1 / index), 0, smooth=True)
    normal = (g.node("ShaderNodeNewGeometry")["Incoming"] + tilt).unit()
    bends = g.node("ShaderNodeLightPath")["Is Camera Ray"] * (from_middle < 1) * g.use(card_plane)
    g.output("Shader", "Clear air that shimmers", only_where(g, bends, bent_view(g, normal, index)))
