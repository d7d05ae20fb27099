"""What heat leaves on a surface short of char: scorch, soot and steel's temper colours. Also bare ash, and water."""

from .builder import Group, shader_group
from .glow import ramp
from .noises import summed, waves

# These three go by exposure.
_SCORCH = (
    (0.0, (0.5, 0.35, 0.12)), (0.35, (0.3, 0.17, 0.05)), (0.6, (0.11, 0.05, 0.018)), (0.82, (0.032, 0.016, 0.009)),
    (1.0, (0.008, 0.007, 0.0065)),
)  # fmt: skip
_SOOT = (0, (0.1, 0.08, 0.06)), (1, (0.012, 0.012, 0.012))
# Straw, bronze, purple, blue, and then grey scale.
_TEMPER = (
    (0.1, (0.62, 0.5, 0.27)), (0.24, (0.42, 0.22, 0.08)), (0.33, (0.19, 0.09, 0.15)), (0.42, (0.08, 0.12, 0.24)),
    (0.54, (0.16, 0.2, 0.23)), (0.7, (0.08, 0.08, 0.085)),
)  # fmt: skip
_ASH = 0.4, 0.42, 0.44


@shader_group("Fire Stain", revision=3)
def stain(g: Group) -> None:
    """Scorch, soot or temper colours. Fire Burn shows them ahead of the front, and on what cannot burn."""
    place = g.vector("Place", "The undeformed position, in fractions of the object's size")
    exposure = g.number("Exposure", "0 untouched, 1 at the front", 0.5, 0, 4)
    ragged = g.number("Ragged Exposure", "The same with the noise that shapes the front", 0.5, 0, 8)
    smudge = g.factor("Smudge", "Where soot lies thinly", 0.5)
    woody = g.factor("Wood", "Makes scorch broader and darker, and draws it out along X", 0)
    soot, metal = g.factor("Soot", "Soot in place of scorch", 0), g.factor("Metal", "Temper colours under the soot", 0)
    bare, pale = g.factor("Ash", "Ash in place of the stain", 0), g.factor("Ash Lightness", "How white that is", 1)
    wet = g.factor("Wet", "Darkens and glosses it", 0)

    drawn_out = place * g.combine(1 - woody * 0.93, 1, 1)
    fibres = summed(waves(drawn_out, 420, 1, waves(drawn_out, 160, 0, smudge * 5) * 2.2), 0.08)
    # Scorch is smooth at its outer edge, where the heat has spread.
    depth = g.mix((1 - soot) * exposure.remap(1, 0.3, 0, 0.7), ragged, exposure) * (fibres * (woody * 1.5 + 0.4) + 1)
    colour = g.mix(soot, ramp(g, g.mix(woody, depth, depth * 0.7 + 0.2), _SCORCH), ramp(g, depth, _SOOT))
    matt = g.node("ShaderNodeBsdfDiffuse", Color=g.mix(bare, colour, pale * _ASH) * (1 - wet * 0.92))

    metal = metal * soot
    water = g.node("ShaderNodeLayerWeight", Blend=0.25)["Fresnel"] * 2.5
    mirrored = g.mix(metal, water, ramp(g, g.mix(0.4, exposure, depth), _TEMPER) * (1 - wet * 0.4))
    shine = g.node("ShaderNodeBsdfAnisotropic", Color=mirrored, Roughness=g.mix(wet, depth * 0.2 + 0.3, 0.12))
    shines = (metal * (smudge * 0.7 + 0.3).at_least(depth.remap(0.5, 0.1))).at_least(wet * 0.5)
    g.output("Shader", "The stain", g.mix(shines, matt, shine))

    share = (depth * (metal * 2 + wet * 1.5 + 1)).at_least(ragged * 5 - 4)
    share = 1 - share.remap(0, 0.8, 1, 0, smooth=True) ** 2
    g.output("Share", "How far it covers the surface", share * (1 - (soot - metal) * (smudge * 0.39 + 0.03)))
