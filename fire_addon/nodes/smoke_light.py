"""Lets smoke and fog take the scene's light."""

from .builder import Group, shader_group
from .card_spares import on_shown_plane


@shader_group("Fire Smoke Light", revision=3)
def smoke_light(g: Group) -> None:
    """Lights a smoke or fog card by the scene's lamps and world, from the front and from behind."""
    unlit = g.input("Shader", "Shader", "The card as it looks by its own light")
    colour = g.colour("Color", "The smoke's colour, with straight alpha", (0.5, 0.5, 0.5))
    alpha = g.factor("Alpha", "The smoke's alpha, times any fade", 1)
    amount = g.factor("Scene Light", "How far the scene's light replaces the card's own", 1)
    keeps_flames = g.flag("Keep Flames", "Let coloured and white-hot pixels glow. Turn off for fog or steam", True)
    # Normals that bulge like a puff's, so that a lamp to one side still lights the card.
    bulge = (g.node("ShaderNodeTexCoord")["UV"] - (0.5, 0.5, 0)) * (1.6, 1.0, 0)
    bulge = g.node("ShaderNodeVectorTransform", bulge, convert_from="CAMERA", convert_to="WORLD")
    facing = g.node("ShaderNodeNewGeometry")["True Normal"] * 0.6
    front = g.node("ShaderNodeBsdfDiffuse", Color=colour, Normal=(facing + bulge).unit())
    back = g.node("ShaderNodeBsdfTranslucent", Color=colour, Normal=(facing - bulge).unit())
    lit = g.mix(alpha, g.node("ShaderNodeBsdfTransparent"), g.mix(0.4, front, back))
    tone = g.node("ShaderNodeSeparateColor", colour, mode="HSV")
    is_flame = tone[1].remap(0.15, 0.6).at_least(tone[2].remap(0.75, 0.95))
    smoke = g.mix(amount * (1 - is_flame * keeps_flames), unlit, lit)
    g.output("Shader", "The card in the scene's light", on_shown_plane(g, smoke))
