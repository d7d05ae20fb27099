"""Turns a baked flame's colour into light."""

from .builder import Group, shader_group
from .card_spares import on_shown_plane
from .sockets import Socket
from .view_look import view_look


def flame_shader(
    g: Group, colour: Socket, alpha: Socket, brightness: Socket, vividness: Socket | float = 1.0
) -> Socket:
    red, green, blue, view = colour.x, colour.y, colour.z, g.use(view_look)
    orange = (red - blue).clamp() * vividness  # none for smoke and for blue flames
    warmth, orange = orange * view["AgX"], orange * (red > green)
    # A faded yellow is olive, so it fades through orange.
    green = green - orange * view["AgX"] * (green - red * 0.2).at_least(0) * alpha.remap(0.8, 0.15)
    # AgX turns bright red-orange into salmon, so only the yellow parts get brighter.
    gain = 1 + vividness * view["Highlights"] * (green**3 * red * 3.2 + 0.1 * red)
    # A transform that bends each channel by itself spreads the hues apart, so they are drawn together first.
    toe, shoulder = red * (red * alpha).remap(0, 1, view["Toe"], 0), green * green.remap(0, 0.15, 0, view["Shoulder"])
    green = green + orange * (toe - shoulder)
    # AgX also washes out every colour inside the sRGB gamut. Cycles can show one just outside; EEVEE clips it.
    beyond = g.is_seen() * warmth * (green * 0.2 + 0.03)
    vivid = g.combine(red, green * (1 - warmth * (0.3 - 0.22 * alpha)), blue * (1 - 0.8 * warmth) - beyond)
    light = g.node("ShaderNodeEmission", Color=vivid, Strength=gain * brightness)
    return g.mix(alpha, g.node("ShaderNodeBsdfTransparent"), light)


@shader_group("Fire Flame Light", revision=4)
def flame_light(g: Group) -> None:
    """Emits a baked flame's colour so that it stays orange and yellow under the scene's view transform."""
    colour = g.colour("Color", "The colour of a baked frame, with straight alpha", (1, 0.4, 0.05))
    alpha = g.number("Alpha", "The alpha of a baked frame, times any fade", 1, 0, 1, "FACTOR")
    brightness = g.number("Brightness", "Scales the flame's light", 1, 0, 100)
    vividness = g.number("Vividness", "Offsets the view transform. 0 emits the colours as they are", 1, 0, 1, "FACTOR")
    # The offsets are for colours up to 1. Light beyond that keeps its proportion.
    peak = colour.x.at_least(colour.y).at_least(colour.z).at_least(1)
    flame = flame_shader(g, colour / peak, alpha, brightness * peak, vividness)
    g.output("Shader", "The flame over what lies behind it", on_shown_plane(g, flame))
