"""The master material: wraps any shader in scorch, a glowing front, char, embers, ash and holes."""

from .builder import Group, shader_group
from .burn_surface import EXPOSURE, REST
from .char import char
from .glow import glow, ramp
from .sockets import Socket

# Where a burnable object keeps its look, as custom properties of four numbers, so that it needs no add-on.
LOOK_PROPERTIES = {
    "fire_look_glow": ("Emissiveness Min", "Emissiveness Max", "Size", "Soot"),
    "fire_look_char": ("Cracks", "Ash", "Melt", "Burn Away"),
    "fire_look_other": ("Burning State", "Burnt State", "Base Metallic", "Base Grain"),
}
BASE_PROPERTY = "fire_look_base"

_SCORCH = (
    (0.0, (0.42, 0.24, 0.08)), (0.45, (0.2, 0.075, 0.018)), (0.8, (0.035, 0.014, 0.006)), (1.0, (0.012, 0.01, 0.009)),
)  # fmt: skip
_SOOT = (0, (0.1, 0.08, 0.06)), (1, (0.012, 0.012, 0.012))


def _noise(g: Group, place: Socket, scale: float, detail: float, roughness: float = 0.55) -> Socket:
    return g.node("ShaderNodeTexNoise", Vector=place, Scale=scale, Detail=detail, Roughness=roughness)


@shader_group("Fire Burn", revision=2)
def burn(g: Group) -> None:
    """Burns a shader by the state of the object's Fire modifier. An object without one looks as before."""
    unburnt = g.input("Shader", "Shader", "The unburnt look")
    dimmest = g.number("Emissiveness Min", "The glow of embers as they dim", 0.3, 0, 100)
    brightest = g.number("Emissiveness Max", "The glow of the front, and of embers at their brightest", 1, 0, 100)
    cracks = g.factor("Cracks", "How deeply the char splits", 1)
    ash = g.factor("Ash", "How much of the char turns grey", 0.5)
    melt = g.factor("Melt", "How glossy and bubbled the char is", 0)
    burn_away = g.factor("Burn Away", "How much of the surface ends as holes", 0)
    soot = g.factor("Soot", "Take soot and glow by temperature alone, as a material does that cannot burn", 0)
    size = g.number("Size", "The object's size, which sets the depth of cracks and bubbles", 1, 0, 1e6, "DISTANCE")
    detail = g.number("Detail Scale", "Higher values make cracks and ragged edges finer", 1, 0.01, 100)
    own_burning = g.input("Shader", "Burning Shader", "Your own look for the surface while it burns")
    uses_burning = g.factor("Use Burning Shader", "How far Burning Shader replaces glowing char", 0)
    own_burnt = g.input("Shader", "Burnt Shader", "Your own look for the surface once its fuel is spent")
    uses_burnt = g.factor("Use Burnt Shader", "How far Burnt Shader replaces cold char and ash", 0)
    opacity = g.factor("Opacity", "How much of the unburnt look is there. What it cuts out stays out as it burns", 1)

    def cut_out(shader: Socket) -> Socket:
        return g.mix(opacity, g.node("ShaderNodeBsdfTransparent"), shader)

    exposure, spent, degrees = g.attribute(EXPOSURE), g.attribute("fire_burn"), g.attribute("fire_temperature")
    place = g.attribute(REST)["Vector"] * detail
    rag, patches = _noise(g, place, 17, 3, 0.7), _noise(g, place + (3.1, 1.7, 0), 6, 1)
    ragged = exposure + (rag - 0.5) * exposure.at_most(1) * g.mix(soot, 1.7, 0.7)
    charred, heat = ragged.remap(0.97, 1.03) * (1 - soot), degrees.remap(200, 700)
    aged = spent + ((rag - 0.5) * 0.5 + (patches - 0.5) * 0.7) * spent.remap(0, 0.3)

    stain = g.mix(soot, ramp(g, ragged, _SCORCH), ramp(g, ragged, _SOOT))
    stained = ragged.remap(0.05, 0.8, smooth=True) * (1 - soot * (patches + rag).remap(0.85, 1.25, 0.03, 0.42))
    scorched = g.mix(stained, unburnt, cut_out(g.node("ShaderNodeBsdfDiffuse", Color=stain)))
    burnt = g.use(char, place, size / detail, spent, heat, rag, patches, cracks, ash, melt, dimmest, brightest)
    burnt = g.mix(uses_burning * (aged < 0.8), burnt, own_burning)
    burnt = g.mix(uses_burnt * (aged > 0.8).at_least(spent > 0.999), burnt, own_burnt)

    # Holes open where the fuel has gone, but never right up to an edge where the fire stopped.
    last_flakes = spent.remap(0.88, 1, 0, 0.5) * burn_away**8  # They would hang in the air.
    holed_at = g.mix(burn_away, 1.42, 0.76) - last_flakes
    to_hole = (holed_at - aged).at_least((2.2 - ragged) * 0.25) + (burn_away < 0.001)
    rim = to_hole.remap(0, 0.045, 0.95, 0) * patches.remap(0.62, 0.4, 0.35, 1) * heat
    line = abs(ragged - 1.06).remap(0.015, patches.remap(0.3, 0.7, 0.06, 0.17), 1, 0) * rag.remap(0.62, 0.42, 0.6, 1)
    edges = (line * degrees.remap(120, 230) * g.mix(melt, 1.0, 0.6) * (1 - soot)).at_least(rim)
    # An even glow hides the shape, so it dims where the surface turns away, and under patches of scale.
    turned = g.node("ShaderNodeLayerWeight")["Facing"]
    by_heat = (degrees + (rag - 0.5) * 160).remap(470, 1250) * soot * (1 - turned * 0.55)
    lit = glow(g, edges.at_least(by_heat), g.mix(by_heat.at_least(1 - soot), dimmest, brightest) * opacity)
    detailed = g.node("ShaderNodeAddShader", g.mix(charred, scorched, cut_out(burnt)), lit)

    # Cycles skips a branch whose share is 0. Shadows and bounced light need no detail, and only holes need noise.
    path = g.node("ShaderNodeLightPath")
    is_unseen = path["Is Shadow Ray"].at_least(path["Is Diffuse Ray"] * (soot + uses_burning + uses_burnt < 0.001))
    dark = cut_out(g.node("ShaderNodeBsdfDiffuse", Color=(0.02, 0.02, 0.02)))
    holed = g.mix(to_hole < 0, g.mix(is_unseen, detailed, dark), g.node("ShaderNodeBsdfTransparent"))
    plain = g.mix(exposure.remap(0.2, 0.9), unburnt, dark)
    needs_noise = (exposure > 0.001) * (1 - is_unseen * (spent * burn_away < 0.001))
    is_gone = (spent - holed_at > 0.4) * (exposure > 3)
    surface = g.mix(is_gone, g.mix(needs_noise, plain, holed), g.node("ShaderNodeBsdfTransparent"))
    g.output("Shader", "The surface at this stage of its burn", surface)


@shader_group("Fire Object Look", revision=1)
def object_look(g: Group) -> None:
    """The look set on the object in the Fire tab, which lets objects share a material and still differ."""
    for name, settings in LOOK_PROPERTIES.items():
        packed = g.attribute(name, "OBJECT")
        vector = packed["Vector"]
        for setting, value in zip(settings, (vector.x, vector.y, vector.z, packed["Alpha"]), strict=True):
            g.output(setting, f"The object's {setting}", value)


@shader_group("Fire Base Surface", revision=1)
def base_surface(g: Group) -> None:
    """The unburnt look of faces that have no material, from the object's preset."""
    base, look, place = g.attribute(BASE_PROPERTY, "OBJECT"), g.use(object_look), g.attribute(REST)["Vector"]
    rings = (_noise(g, place * (0.12, 1, 1), 5, 2, 0.45) * 17).math("FRACT")
    fibres = _noise(g, place * (0.04, 1, 1), 170, 1)
    dark = (rings**2.5 * 0.5 + fibres.remap(0.35, 0.7) * 0.3) * look["Base Grain"]
    colour = base["Color"] * (1 - g.combine(0.85, 1.0, 1.1) * dark)
    surface = g.node(
        "ShaderNodeBsdfPrincipled", Base_Color=colour, Metallic=look["Base Metallic"], Roughness=base["Alpha"]
    )
    g.output("Shader", "The unburnt surface", surface)
