"""Char: wood splits into blocks that glow in their cracks, a sheet wrinkles and sparks, and both turn to ash."""

from .builder import Group, shader_group
from .glow import glow, ramp
from .noises import summed, waves
from .sockets import Socket
from .time import time

_BLOCKS = 22, 36, 36  # per object size. The grain runs along X.
_GREYS = (
    (0, (0.009, 0.0085, 0.0085)),
    (0.4, (0.045, 0.044, 0.044)),
    (0.7, (0.17, 0.168, 0.165)),
    (1, (0.48, 0.47, 0.45)),
)


def _blocks(g: Group, warped: Socket, lengthwise: Socket) -> tuple[Socket, Socket, Socket]:
    """The distance to the nearest crack, in blocks; a random number for each block; and the slope of its shoulders.

    They are staggered rows, since a Voronoi texture costs far more and looks like lava.
    """
    row = g.node("ShaderNodeTexWhiteNoise", (warped * (0, 1, 1)).floor())
    cell = warped * g.combine(row * 1.1 + 0.55, 1, 1) + g.combine(row * 37)
    side = cell.math("FRACTION") - 0.5
    # A wall that lies nearly in the surface would otherwise cut a blot out of it.
    walls = (0.5 - abs(side)) * (1.5, 1, 1) / lengthwise
    gap = walls.x.math("SMOOTH_MIN", walls.y.at_most(walls.z), 0.15).at_least(0)
    return gap, g.node("ShaderNodeTexWhiteNoise", cell.floor()), side * side * side


def _tilted(g: Group, slope: Socket) -> Socket:
    """The normal, leaning by a slope in the object's space. A Bump node would work out the pattern three times."""
    turned = g.node("ShaderNodeVectorTransform", slope, convert_from="OBJECT", convert_to="WORLD").unit()
    return turned.math("MULTIPLY_ADD", slope.math("LENGTH"), g.node("ShaderNodeNewGeometry")["Normal"]).unit()


@shader_group("Fire Char", revision=5)
def char(g: Group) -> None:
    """Char with embers that breathe. Fire Burn shows it behind the front."""
    place = g.vector("Place", "The undeformed position, in fractions of the object's size")
    size = g.number("Size", "The length that a Place of 1 stands for", 1, 0, 1e6, "DISTANCE")
    spent, heat = g.factor("Spent", "How much of the fuel is gone", 0.5), g.factor("Heat", "How hot the char is", 1)
    rag, patches = g.factor("Fine Noise", "Varies the char", 0.5), g.factor("Broad Noise", "Places ash and coals", 0.5)
    cracks, ash = g.factor("Cracks", "How deeply it splits", 1), g.factor("Ash", "How much of it turns grey", 0.5)
    melt = g.factor("Melt", "How glossy and bubbled it is", 0)
    dimmest = g.number("Emissiveness Min", "The glow of embers as they dim", 0.3, 0, 100)
    brightest = g.number("Emissiveness Max", "The glow of embers at their brightest", 1, 0, 100)
    tar = g.factor("Tar", "How glossy it still is from the front", 0)
    wet = g.factor("Wet", "Darkens and glosses it, and washes its ash", 0)

    broad = waves(place, 13, 0, 0)
    folds = waves(place, 31, 1, broad * 1.8)
    bumps = waves(place, 74, 2, folds * 1.7)
    creases = waves(place, 175, 0, bumps * 1.7)
    specks = waves(place, 430, 1, creases * 2 + rag * 30)
    finest = waves(place, 1150, 2, specks * 2.6)
    grain = summed(creases, 0.035) + summed(specks, 0.06) + summed(finest * specks, 0.1) + 0.5

    normal = g.node("ShaderNodeTexCoord")["Normal"]
    lengthwise = 1.02 - normal * normal  # how far each axis lies in the surface
    warped = place * _BLOCKS + folds * (0.4, 0.22, 0.22) + bumps * (0.24, 0.11, 0.11) + creases * 0.05
    gap, block, shoulders = _blocks(g, warped, lengthwise)
    # The cracks open with age, and some hardly at all.
    width = (rag + patches).remap(0.8, 1.25, 0.02, 0.2) * spent.remap(0, 0.6, 0.3, 1)
    crack = (gap + (grain - 0.5) * 0.12).remap(0, width, cracks.remap(0, 0.6), 0, smooth=True)
    is_brittle, split = 1 - melt, cracks * spent.remap(0, 0.4)
    crumpled = (patches + rag).remap(0.8, 1.2, 0.3, 1) * spent.remap(0, 0.35, 0.2, 1 - cracks * 0.5)
    facets = creases / (abs(creases) + 0.12)
    slope = shoulders * (split * 7) + facets * (is_brittle * crumpled * 0.33)
    wrinkles = summed(abs(folds), 0.004) - summed(abs(bumps), 0.0014)
    normal = g.node(
        "ShaderNodeBump", Strength=crumpled, Distance=size, Height=g.mix(melt, wrinkles, summed(bumps, 0.0015)),
        Normal=_tilted(g, slope * lengthwise),
    )  # fmt: skip

    aged = spent + ((rag - 0.5) * 1.5 + (patches - 0.5) * 1.6 + (grain - 0.5) * 0.5) * spent.remap(0, 0.5)
    greyed = aged.remap(1.1 - ash * 0.75, 1.85 - ash * 0.8) * ash.remap(0, 0.25)
    # Thin char is silvery along its ridges.
    greyed = greyed + (wrinkles * 45 + grain * 0.6).remap(0.45, 0.8, 0, 0.22) * spent.remap(0.05, 0.5) * ash * (
        1 - split
    )
    greyed = greyed * (1 - crack) * (1 - wet * 0.62)
    gloss = melt.at_least(tar * (0.8 - cracks * 0.5)).at_least(wet)
    surface = g.node(
        "ShaderNodeBsdfPrincipled", Base_Color=ramp(g, greyed, _GREYS) * (1 - crack * 0.9), Normal=normal,
        Roughness=g.mix(gloss, greyed + grain * 0.4 + 0.26, 0.2 - wet * 0.08).at_most(1),
        Specular_IOR_Level=g.mix(gloss, grain * 0.26, 0.3 + melt.at_least(wet) * 0.15) * (1 - crack),
    )  # fmt: skip

    seconds = g.use(time)["Seconds"]
    breath = summed(waves(place, 24, 2, broad * 1.5 + seconds * (1.9, -1.3, 2.6)), 1).remap(-1.8, 1.8, smooth=True)
    coals = (breath * 0.6 + 0.4) * (patches + (rag - 0.5) * 0.7 + (block - 0.5) * 0.1).remap(0.64, 0.38, smooth=True)
    skin = gap.remap(0.45, 0) ** 1.5 * split * (block * 0.45 + 0.2)
    embers = coals * (skin + crack * 0.36) * grain.remap(0.25, 0.75, 0.45, 1.35) * cracks.remap(0, 1, 0.3, 1)
    # A contour of the noise drifts through the char, and shows as a spark where it crosses a speck.
    contour = (rag * 5 + grain * 0.5 + seconds * 0.22).math("PINGPONG", 0.5).remap(0.055, 0.01)
    sparks = contour * (grain * 0.9 + breath * 0.22 + aged * 0.3 - patches).remap(0.35, 0.6)
    embers = embers.at_least(sparks * is_brittle * (1 - cracks * 0.4))
    light = glow(g, embers * heat * spent.remap(0, 0.12), g.mix(breath, dimmest, brightest))
    g.output("Shader", "The char and its glow", g.node("ShaderNodeAddShader", surface, light))
    g.output("Grain", "A noise that is finer than Fine Noise, round 0.5", grain)
    g.output(
        "Tears",
        "1 along the lines where thin char splits first",
        abs(summed(folds, 1) + summed(creases, 0.12)).remap(0.14, 0),
    )
    g.output("Breath", "Drifts between 0 and 1, as draughts fan the embers", breath)
