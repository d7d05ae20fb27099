"""The shaders of a burning object's flames, smoke, embers and heat haze."""

import itertools

from .builder import Group, shader_group
from .burn_instances import INSTANCE, STOPS, STYLE, TINT
from .burn_plume import SPARK_HEAD, STEAM
from .burn_spares import effect_share
from .flame_light import flame_shader
from .glow import glow
from .sockets import Socket
from .soft_particle import soft_particle
from .time import time
from .viewer import bent_view, depth_sample, only_where

_SOFT_SHARE = 0.08  # of a card's height
_STEAM_GAIN = 1.1
_STOP_HEATS = 0.03, 0.2, 0.68, 1.38  # the two weaker channels of a baked flame, at a palette's four colours


def _on_card(g: Group) -> Socket:
    """The place on a round card, from -0.5 to 0.5 in X and Z."""
    return g.node("ShaderNodeTexCoord")["Object"] * (1, 0, 1)


def _from_middle(g: Group) -> Socket:
    """0 in the middle of a card, and 1 at its rim."""
    return _on_card(g).math("LENGTH") * 2


def _softness(g: Group) -> Socket:
    height = g.node("ShaderNodeVectorTransform", (0, 0, 1), convert_from="OBJECT", convert_to="WORLD").math("LENGTH")
    return g.use(soft_particle, height * _SOFT_SHARE)


def _unless_clear(g: Group, alpha: Socket, shader: Socket) -> Socket:
    """Most of a card is empty, and need not be shaded."""
    return only_where(g, alpha > 0.004, shader)


def _share(g: Group) -> Socket:
    return g.use(effect_share) * g.use(depth_sample)


def _recoloured(g: Group, heat: Socket, has_bands: Socket) -> Socket:
    """By the palette of the flame's instance."""
    colour, *hotter = (g.attribute(name, "INSTANCER")["Vector"] for name in STOPS)
    for stop, (cooler, hot) in zip(hotter, itertools.pairwise(_STOP_HEATS), strict=True):
        share = heat.remap(cooler, hot)
        colour = g.mix(g.mix(has_bands, share, share > 0.4), colour, stop)
    return colour


@shader_group("Fire Surface Flame", revision=6)
def surface_flame(g: Group) -> None:
    """One of the many flames on a burning object."""
    colour = g.colour("Color", "The colour of a baked frame, with straight alpha", (1, 0.4, 0.05))
    alpha = g.factor("Alpha", "The alpha of a baked frame", 1)
    fade = g.factor("Fade", "Thins and reddens the flame", 1)
    brightness = g.number("Brightness", "Scales the flame's light", 1, 0, 100)
    yellowness = g.number("Yellowness", "Shifts the flame from red to yellow", 1, 0, 2)
    opacity = g.number("Opacity", "How much a flame hides those behind it. Lower values add up", 0.9, 0.05, 1, "FACTOR")
    surface, place = g.node("ShaderNodeNewGeometry"), g.node("ShaderNodeTexCoord")["Object"]
    # A baked flame has a bright foot with a hard outline. Thinned along its own folds, it joins its neighbours.
    fade = fade * (place.z - place.x * place.x * 3 + colour.y * 0.16).remap(0.02, 0.36)
    fade = fade * (place.z + place.x * place.x * 5 - colour.y * 0.3).remap(0.92, 0.6)  # and tapers to a tip
    fade = fade * _softness(g)
    edge_on = abs(surface["Normal"].math("DOT_PRODUCT", surface["Incoming"])).remap(0.15, 0.55)
    # A dim yellow is olive, and a thin flame is orange.
    warmed = colour * g.mix(fade, (1.0, 0.3, 0.4), (1.0, 1.0, 0.9)) * g.combine(1, yellowness, 1)
    style = g.attribute(STYLE, "INSTANCER")["Vector"]
    heat = colour.math("DOT_PRODUCT", (1, 1, 1)) - colour.x.at_least(colour.y).at_least(colour.z)
    own = _recoloured(g, heat * (fade * 0.55 + 0.2), style.z)
    # Many veils add up to a flat wall, so the cooler ones are thinned and the bright folds stand out.
    cover = alpha * fade * edge_on
    dense = cover * colour.y.remap(0.08, 0.5, 0.55, 1) * opacity
    # A stack of flames tends to the light of its veils. Under AgX that is salmon if they are both bright and red.
    strength = (warmed.y * 1.9 + 0.95) * brightness / (opacity * yellowness**1.3)
    own_strength = heat.remap(0, 1.2, 0.6, 1.5) * brightness / opacity
    # A dim flame would be a dark veil.
    dense = dense * style.y.remap(-1, -0.5)
    flame = flame_shader(g, g.mix(style.x, warmed, own), dense, g.mix(style.x, strength, own_strength) * (style.y + 1))
    # Thin orange over a bright background is pink, unless the flame also takes the blue out of it.
    amber = g.node("ShaderNodeBsdfTransparent", Color=g.mix(style.x, (0.74, 0.66, 0.1), own.unit() * 0.7 + 0.08))
    cover = cover * style.y.remap(-1, -0.5)
    g.output("Shader", "The flame", _unless_clear(g, alpha, only_where(g, _share(g), g.mix(cover * 0.3, flame, amber))))


@shader_group("Fire Smoke Puff", revision=5)
def smoke_puff(g: Group) -> None:
    """A puff of smoke in the scene's light. Its instance holds a seed, a thickness and an age."""
    puff = g.attribute(INSTANCE, "INSTANCER")["Vector"]
    place = _on_card(g) * (1, 0, 0.9) + g.combine(puff.x * 50, puff.z * 0.55, puff.z * -0.25)
    billows = g.node("ShaderNodeTexNoise", Vector=place, Scale=3.6, Detail=3.0, Roughness=0.6)
    # The noise shapes the outline, which is crisp on a young puff and dissolves with age.
    inside = billows * 1.5 - _from_middle(g) ** 2 * 0.62 - 0.42
    alpha = inside.remap(0, puff.z * 0.3 + 0.34, smooth=True) * _from_middle(g).remap(0.95, 0.75) * puff.y
    # A young puff is darker, since the lamps that stand in for the flames are right beside it.
    is_steam = g.attribute(STEAM, "INSTANCER")
    young = puff.z.remap(0, 0.5, 0.15).at_least(is_steam)
    shaded = g.attribute(TINT, "INSTANCER")["Color"] * (billows.remap(0.35, 0.7, 0.45, 0.95) * young)
    # Steam scatters light many times over and on through itself, so it outshines a white wall.
    lit = g.node("ShaderNodeBsdfDiffuse", Color=shaded * (is_steam * _STEAM_GAIN + 1))
    lit = g.node("ShaderNodeAddShader", lit, g.node("ShaderNodeEmission", Color=shaded, Strength=is_steam * 0.02))
    faded = g.mix((1 - (alpha * -1.15).math("EXPONENT")) * _softness(g), g.node("ShaderNodeBsdfTransparent"), lit)
    # A blurred reflection of smoke is not missed.
    g.output("Shader", "The puff", only_where(g, g.is_seen() * _share(g), _unless_clear(g, alpha, faded)))


@shader_group("Fire Ember", revision=5)
def ember(g: Group) -> None:
    """A flying ember and its streak. Its instance holds its heat, the bend of its path, and a seed."""
    own, place = g.attribute(INSTANCE, "INSTANCER")["Vector"], _on_card(g)
    behind = (SPARK_HEAD - place.z) / (SPARK_HEAD + 0.5)  # 0 at the ember, and 1 at the streak's end
    aside = abs(place.x - own.y * behind * (1 - behind))
    beads = (behind * (own.z * 14 + 7)).math("COSINE") * 0.5 + 0.5
    strength = behind.remap(-0.16, 0) * behind.remap(1, 0) ** 0.7 * (beads * 0.35 + 0.65)
    cover = aside.remap(strength * 0.17 + 0.03, 0, smooth=True) * strength.remap(0, 0.5)
    light = glow(g, own.x * (strength * 0.35 + 0.65), 3.0)
    g.output("Shader", "The ember", only_where(g, cover * _share(g), light))


@shader_group("Fire Heat Haze", revision=3)
def heat_haze(g: Group) -> None:
    """Bends the view through a card, as rising hot air does. Its instance holds the strength, and its own clock."""
    enabled = g.factor("Enabled", "0 where the render engine cannot show what lies behind the card", 1)
    bend = g.number("Bend", "Scales the distortion", 1, 0, 10)
    own = g.attribute(INSTANCE, "INSTANCER")["Vector"]
    seconds = g.use(time)["Seconds"] + own.y
    ripples = g.node(
        "ShaderNodeTexNoise", Vector=_on_card(g) + g.combine(0, seconds * 0.12, seconds * -0.55), Scale=15.0, Detail=0.6
    )
    strength = _from_middle(g).remap(0.3, 0.95, 1, 0, smooth=True) * own.x
    # A ray along the normal goes straight on, so the bend fades to nothing at the rim.
    normal = (g.node("ShaderNodeNewGeometry")["Incoming"] + (ripples["Color"] - 0.5) * (strength * bend * 0.7)).unit()
    # On transparent film, the card would fill in the background.
    opaque_film = 1 - g.attribute("render.film_transparent", "VIEW_LAYER")
    shows = enabled * opaque_film * (strength > 0.004) * g.node("ShaderNodeLightPath")["Is Camera Ray"]
    g.output("Shader", "The haze", only_where(g, shows * (g.use(effect_share) > 0.5), bent_view(g, normal, 1.15)))
