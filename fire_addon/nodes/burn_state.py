"""How far a place has burnt, for a shader: from its mesh, or from the clock of its scattered instance."""

from .builder import Group, shader_group
from .columns import EXPOSURE, REST, WET
from .scatter import ALONG, CLOCK, WET_FRACTION

# In shares of an instance's burning time. The thin tip catches last and is spent first.
_CLIMB, _TIP_SOONER, _SCORCH_AHEAD = 0.3, 0.25, 0.12
_SIZE_SHARE = 0.05  # An instance is small beside the object that scatters it.


@shader_group("Fire State", revision=3)
def burn_state(g: Group) -> None:
    """The state of the burn at this place, on a mesh or on a scattered instance."""
    clock, along = g.attribute(CLOCK, "INSTANCER"), g.attribute(ALONG)
    packed, heat = clock["Vector"], clock["Alpha"]
    is_scattered, age = packed.y > 0, packed.x - along * _CLIMB
    exposure = age.math("MULTIPLY_ADD", 1 / _SCORCH_AHEAD, 1).clamp(0, packed.y)
    spent = (age / along.math("MULTIPLY_ADD", -_CLIMB - _TIP_SOONER, 1)).clamp() * packed.z
    own = is_scattered * g.node("ShaderNodeObjectInfo")["Random"] * 7
    g.output("Exposure", "0 untouched, 1 at the front, up to 4 behind it", g.attribute(EXPOSURE) + exposure)
    g.output("Spent", "0 untouched, 1 fuel spent", g.attribute("fire_burn") + spent)
    g.output("Temperature", "Degrees Celsius", g.attribute("fire_temperature") + heat * is_scattered)
    g.output("Wet", "0 dry, 1 soaked", heat.math("FRACT").math("MULTIPLY_ADD", 1 / WET_FRACTION, g.attribute(WET)))
    g.output("Rest", "The undeformed position, in fractions of the size", g.attribute(REST)["Vector"] + own)
    # A thin stem glows right through, behind the front that climbs it.
    glow = age.remap(0.02, 0.09) * age.remap(0.5, 0.12) * (packed.y > 2) * heat.remap(250, 500)
    g.output("Glow", "The heat of a scattered instance's own embers", glow)
    g.output("Size Share", "What the object's size is multiplied by", g.mix(is_scattered, 1.0, _SIZE_SHARE))
