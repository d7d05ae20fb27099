"""Turns a baked flame's colour into light."""

from .builder import Group, shader_group
from .card_spares import on_shown_plane
from .sockets import Socket


def flame_shader(
    g: Group, colour: Socket, alpha: Socket, brightness: Socket, vividness: Socket | float = 1.0
) -> Socket:
    red, green, blue = colour.x, colour.y, colour.z
    warmth = (red - blue).clamp() * vividness  # none for smoke and for blue flames
    # A faded yellow is olive, so it fades through orange.
    green = green - warmth * (red > green) * (green - red * 0.2).at_least(0) * alpha.remap(0.8, 0.15)
    # AgX turns bright red-orange into salmon, so only the yellow parts get brighter.
    gain = 1 + vividness * (green**3 * red * 3.2 + 0.1 * red)
    # It also washes out every colour inside the sRGB gamut. Cycles can show one just outside; EEVEE clips it.
    beyond = g.is_seen() * warmth * (green * 0.2 + 0.03)
    vivid = g.combine(red, green * (1 - warmth * (0.3 - 0.22 * alpha)), blue * (1 - 0.8 * warmth) - beyond)
    light = g.node("ShaderNodeEmission", Color=vivid, Strength=gain * brightness)
    return g.mix(alpha, g.node("ShaderNodeBsdfTransparent"), light)


@shader_group("Fire Flame Light", revision=2)
def flame_light(g: Group) -> None:
    """Emits a baked flame's colour so that it stays orange and yellow under AgX."""
    colour = g.colour("Color", "The colour of a baked frame, with straight alpha", (1, 0.4, 0.05))
    alpha = g.number("Alpha", "The alpha of a baked frame, times any fade", 1, 0, 1, "FACTOR")
    brightness = g.number("Brightness", "Scales the flame's light", 1, 0, 100)
    vividness = g.number("Vividness", "Offsets AgX, which pales fire. 0 gives the baked colours", 1, 0, 1, "FACTOR")
    flame = flame_shader(g, colour, alpha, brightness, vividness)
    g.output("Shader", "The flame over what lies behind it", on_shown_plane(g, flame))
