"""The master material: wraps any shader in scorch, a glowing front, char, embers, ash and holes."""

from .builder import Group, shader_group
from .burn_state import burn_state
from .char import char
from .columns import REST
from .glow import glow
from .noises import noise
from .sockets import Socket
from .stain import stain

# Where a burnable object keeps its look, as custom properties of four numbers, so that it needs no add-on.
LOOK_PROPERTIES = {
    "fire_look_glow": ("Emissiveness Min", "Emissiveness Max", "Size", "Soot"),
    "fire_look_char": ("Cracks", "Ash", "Melt", "Burn Away"),
    "fire_look_other": ("Burning State", "Burnt State", "Base Metallic", "Base Grain"),
}
BASE_PROPERTY = "fire_look_base"


@shader_group("Fire Burn", revision=7)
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
    size = g.number("Size", "The object's size, which sets the depth of wrinkles and bubbles", 1, 0, 1e6, "DISTANCE")
    detail = g.number("Detail Scale", "Higher values make cracks and ragged edges finer", 1, 0.01, 100)
    own_burning = g.input("Shader", "Burning Shader", "Your own look for the surface while it burns")
    uses_burning = g.factor("Use Burning Shader", "How far Burning Shader replaces glowing char", 0)
    own_burnt = g.input("Shader", "Burnt Shader", "Your own look for the surface once its fuel is spent")
    uses_burnt = g.factor("Use Burnt Shader", "How far Burnt Shader replaces cold char and ash", 0)
    opacity = g.factor("Opacity", "How much of the unburnt look is there. What it cuts out stays out as it burns", 1)

    def cut_out(shader: Socket) -> Socket:
        return g.mix(opacity, g.node("ShaderNodeBsdfTransparent"), shader)

    state = g.use(burn_state)
    exposure, spent, degrees, wet = (state[name] for name in ("Exposure", "Spent", "Temperature", "Wet"))
    place, burns, dry = state["Rest"] * detail, 1 - soot, wet.remap(0.25, 0)
    rag, patches = noise(g, place, 17, 3, 0.7), noise(g, place + (3.1, 1.7, 0), 6, 1)
    uneven, heat = rag - 0.5, degrees.remap(200, 700) * dry
    ragged = exposure + uneven * exposure.at_most(1) * g.mix(soot, 1.7, 0.7)
    aged = spent + (uneven * 0.5 + (patches - 0.5) * 0.7) * spent.remap(0, 0.3)

    charcoal = g.use(
        char, place, size * state["Size Share"] / detail, spent, heat, rag, patches, cracks, ash, melt, dimmest,
        brightest, Tar=ragged.remap(2.6, 1.5), Wet=wet,
    )  # fmt: skip
    grain, is_ours = charcoal["Grain"] - 0.5, 1 - uses_burnt.at_least(uses_burning)
    burnt = g.mix(uses_burning * (aged < 0.8), charcoal, own_burning)
    burnt = g.mix(uses_burnt * (aged > 0.8).at_least(spent > 0.999), burnt, own_burnt)

    # Where pieces fall, the solve must know the holes, so it draws them itself.
    burn_away, torn = burn_away * (1 - g.attribute("fire_flaking")), g.attribute("fire_torn")
    last_flakes = spent.remap(0.88, 1, 0, 0.5) * burn_away**8  # They would hang in the air.
    holed_at = g.mix(burn_away, 1.42, 0.76) - last_flakes
    frayed = charcoal["Tears"] * 0.12 - grain * 0.025
    # Holes open where the fuel has gone, but never right up to an edge where the fire stopped.
    to_hole = (holed_at - aged - frayed).at_least((2.2 - ragged) * 0.25) + (burn_away < 0.001)
    to_hole = to_hole.at_most(((rag - frayed).remap(0.3, 0.7, 0.32, 0.95) - torn) * 0.3)

    # Embers eat the char, and leave a fringe of ash between them and the hole.
    past_fringe = to_hole - patches.remap(0.35, 0.65, 0.004, 0.036) * ash.remap(0, 0.6) * (1 - melt)
    fringe = past_fringe.remap(0.004, -0.004) * is_ours
    beads = (grain * 2.8 + charcoal["Breath"] * 0.5 - rag * 1.2).remap(-0.7, 0.35)
    rim = abs(past_fringe - 0.006).remap(beads * 0.014 + 0.004, 0.002) * beads * heat
    # A broken line follows the front too, but not on what cracks or melts.
    line = abs(g.mix(0.6, exposure, ragged) + patches * 0.6 - 1.7).remap(beads * 0.085 + 0.015, 0.01)
    line = line * (beads * 1.1 - patches * 0.8 + 0.15)
    line = line * degrees.remap(120, 230) * dry * burns * (1 - cracks.at_least(melt))
    # A glow grows steeply with the temperature. It dims where the surface turns away, and under flakes of scale.
    by_heat = (degrees + uneven * 130 + grain * 70).remap(480, 1350) ** 1.5 * soot * dry
    by_heat = by_heat * (1 - g.node("ShaderNodeLayerWeight")["Facing"] * 0.5)
    strength = g.mix(by_heat.at_least(burns), dimmest, brightest) * opacity
    stems = state["Glow"] * (beads * 0.45 + 0.3) * burns * dry  # The line is too fine for a scattered blade.
    lit = glow(g, line.at_least(rim).at_least(stems).at_least(by_heat), strength)

    woody = cracks * burns * (1 - melt)
    stained = g.use(
        stain, place, exposure, ragged, (patches + rag).remap(0.85, 1.25), woody, soot,
        g.use(object_look)["Base Metallic"], fringe,
        (grain * 2 + past_fringe.remap(0, -0.025, 0.3, 0.8)).at_least(0.1), wet,
    )  # fmt: skip
    scorched = g.mix(stained["Share"], unburnt, cut_out(stained))
    charred = ragged.remap(0.97, woody * is_ours * 0.9 + 1.03) * burns * (1 - fringe)
    detailed = g.node("ShaderNodeAddShader", g.mix(charred, scorched, cut_out(burnt)), lit)

    # Cycles skips a branch whose share is 0. Shadows and bounced light need no detail, and only holes need noise.
    path = g.node("ShaderNodeLightPath")
    is_unseen = path["Is Shadow Ray"].at_least(path["Is Diffuse Ray"] * (soot + uses_burning + uses_burnt < 0.001))
    dark = cut_out(g.node("ShaderNodeBsdfDiffuse", Color=(0.02, 0.02, 0.02)))
    holed = g.mix(to_hole < 0, g.mix(is_unseen, detailed, dark), g.node("ShaderNodeBsdfTransparent"))
    plain = g.mix(exposure.remap(0.2, 0.9), unburnt, dark)
    needs_noise = (exposure + torn > 0.001) * (1 - is_unseen * (spent * burn_away + torn < 0.001))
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


@shader_group("Fire Base Surface", revision=2)
def base_surface(g: Group) -> None:
    """The unburnt look of faces that have no material, from the object's preset."""
    base, look, place = g.attribute(BASE_PROPERTY, "OBJECT"), g.use(object_look), g.attribute(REST)["Vector"]
    rings = (noise(g, place * (0.12, 1, 1), 5, 2, 0.45) * 17).math("FRACT")
    fibres = noise(g, place * (0.04, 1, 1), 170, 1)
    dark = (rings**2.5 * 0.5 + fibres.remap(0.35, 0.7) * 0.3) * look["Base Grain"]
    colour = base["Color"] * (1 - g.combine(0.85, 1.0, 1.1) * dark)
    surface = g.node(
        "ShaderNodeBsdfPrincipled", Base_Color=colour, Metallic=look["Base Metallic"], Roughness=base["Alpha"]
    )
    g.output("Shader", "The unburnt surface", surface)
