"""The settings of a burnable material, of an object that is made of it, and of a scene's burn."""

import dataclasses

from .flame_look import FlameLook
from .schema import Colour, choice, colour, flag, integer, number, text

ROOM_TEMPERATURE = 20.0
NEVER = 1e9
MOST_VERTICES = 8_000_000
MOST_OBJECTS = 5000
TIMING_RULES = 2  # that a newly burnable object gets. A stored one keeps its own, and so its timing

# Fuel and conduction are stated for objects up to this size. Larger ones are thicker in proportion.
REFERENCE_SIZE = 0.5
# A large object starts with this share of its diagonal as its ignitable distance.
GAP_SHARE = 0.015
# The ignition delay is stated for this temperature.
_REFERENCE_TEMPERATURE = 300.0
# How far the heat of a sphere advances in one ignition delay, in metres.
_SPHERE_STEP = 0.04


@dataclasses.dataclass(frozen=True)
class MaterialSettings(FlameLook):
    combustible: bool = flag(True, "Combustible", "Off for materials that heat, soot, glow and cool but never flame")
    fuel: float = number(
        40, "Fuel", "How long a spot burns, give or take a fifth. Thick parts burn longer",
        0.1, 1e4, "s", (1, 300),
    )  # fmt: skip
    speed_up: float = number(14, "Speed Up", "How fast fire climbs a vertical surface", 0.01, 1e4, "mm/s", (1, 200))
    speed_sideways: float = number(
        7, "Speed Sideways", "How fast fire crosses a level surface in still air", 0.01, 1e4, "mm/s", (1, 50)
    )
    speed_down: float = number(4, "Speed Down", "How fast fire descends a vertical surface", 0.01, 1e4, "mm/s", (1, 50))
    ignition_delay: float = number(
        6, "Ignition Delay", "How long a flame takes to warm the surface to 300 °C. It also paces Sphere mode",
        0.01, 1e4, "s", (0.1, 60),
    )  # fmt: skip
    ignition_temperature: float = number(
        330, "Auto-Ignition", "The temperature at which the surface catches fire", 50, 1500, "°C"
    )
    peak_temperature: float = number(850, "Peak", "The hottest that the surface gets", 50, 3000, "°C")
    reach: float = number(
        0, "Reach", "How far charring or heat gets from a flame. At 0, a combustible material burns right through",
        0, 100, "m", (0, 1),
    )  # fmt: skip
    flame_template: str = text("wood", "Flame Template", "The flame preset that this material burns with")

    irregularity: float = number(0.5, "Irregularity", "Noise on the spread speed. 0 is a perfectly even front", 0, 1)
    ignitable_distance: float = number(
        0.05, "Ignitable Distance", "How near a burning surface must be to light another object or loose part",
        0, 1000, "m", (0, 1),
    )  # fmt: skip
    search_margin: float = number(
        0.1, "Search Box", "The margin on the bounding box. Fire crosses only where two such boxes overlap",
        0, 1000, "m", (0, 1),
    )  # fmt: skip

    deformation_style: str = choice(
        "shrink", "Deformation", "How the shape changes as it burns",
        {
            "none": "Keeps its shape", "shrink": "Shrinks, like wood", "curl": "Curls and crumples, like paper",
            "sag": "Melts and slumps, like plastic", "blister": "Swells in blisters, like rubber",
        },
    )  # fmt: skip
    deformation_min: float = number(0, "Deformation Min", "How far the shape has changed at ignition", 0, 4, "", (0, 1))
    deformation_max: float = number(
        0.5, "Deformation Max", "How far the shape has changed at burn-out", 0, 4, "", (0, 1)
    )
    heat_min: float = number(
        0.1, "Heat Distortion Min", "Heat distortion over a surface that is just hot", 0, 4, "", (0, 1)
    )
    heat_max: float = number(
        0.5, "Heat Distortion Max", "Heat distortion over a surface at its hottest", 0, 4, "", (0, 1)
    )
    emissiveness_min: float = number(0.3, "Emissiveness Min", "The glow of embers as they dim", 0, 100, "", (0, 4))
    emissiveness_max: float = number(
        1, "Emissiveness Max", "The glow of the front, and of embers at their brightest", 0, 100, "", (0, 4)
    )

    base_colour: Colour = colour("#a87c4f", "Base Color", "The unburnt colour of faces that have no material")
    base_roughness: float = number(0.6, "Base Roughness", "The roughness of faces that have no material", 0, 1)
    base_metallic: float = number(0, "Base Metallic", "Whether faces that have no material are metal", 0, 1)
    base_grain: float = number(0, "Base Grain", "How much wood grain shows on faces that have no material", 0, 1)
    cracks: float = number(1, "Cracks", "How deeply the char splits", 0, 1)
    ash: float = number(0.5, "Ash", "How much of the char turns grey", 0, 1)
    melt: float = number(0, "Melt", "How glossy and bubbled the char is", 0, 1)
    burn_away: float = number(0, "Burn Away", "How much of the surface ends as holes", 0, 1)

    flame_size: float = number(1, "Flame Size", "Scales the flames, which follow the object's size", 0, 10, "", (0, 3))
    flame_density: float = number(1, "Flame Density", "How closely the flames stand", 0, 50, "", (0, 3))
    smoke: float = number(0.4, "Smoke", "How thick the smoke is", 0, 4, "", (0, 1))
    smoke_colour: Colour = colour("#8c8a88", "Smoke Color", "The colour of the smoke")
    embers: float = number(0.6, "Embers", "How many embers drift up", 0, 4, "", (0, 1))
    light: float = number(1, "Light", "How strongly the fire lights its surroundings", 0, 100, "", (0, 4))
    burner: bool = flag(False, "Burner", "Flames without end and leaves the surface as it is, like a gas ring")

    @property
    def spreads(self) -> bool:
        """Whether fire keeps itself going, and so can pass to other objects."""
        return self.combustible and self.reach == 0

    @property
    def warm_up(self) -> float:
        """The seconds from a flame's touch to ignition."""
        rise = self.ignition_temperature - ROOM_TEMPERATURE
        return self.ignition_delay * rise / (_REFERENCE_TEMPERATURE - ROOM_TEMPERATURE)

    @property
    def sphere_speed(self) -> float:
        """In metres per second."""
        return _SPHERE_STEP / self.ignition_delay


# These say what a material is. They change by saving a preset, but for those that an object edits in place.
PRESET_ONLY = (
    "combustible", "fuel", "speed_up", "speed_sideways", "speed_down", "ignition_delay", "ignition_temperature",
    "peak_temperature", "reach", "flame_template", "burner",
)  # fmt: skip
IN_PLACE = "fuel", "speed_up", "speed_sideways", "speed_down"


@dataclasses.dataclass(frozen=True)
class ObjectSettings:
    spread_mode: str = choice(
        "surface", "Spread", "How fire moves through the object",
        {
            "surface": "A front travels over the surface, faster upward and downwind",
            "sphere": "A sphere of heat grows from where the fire starts, whatever the shape",
        },
    )  # fmt: skip
    detail: int = integer(
        96, "Detail", "Coarse meshes are refined to about this many edges across. 0 keeps the mesh as it is",
        0, 1024, "", (0, 256),
    )  # fmt: skip
    seed: int = integer(0, "Seed", "Picks another pattern of spread, fuel and flames", 0, 1_000_000)
    catch_mode: str = choice(
        "auto", "Catches", "When the object catches fire",
        {
            "auto": "When fire reaches it",
            "at_frame": "At a frame, neither sooner nor later",
            "already": "It is fully alight from the first frame",
        },
    )  # fmt: skip
    catch_frame: float = number(1, "Catch Frame", "The frame at which it catches", -1e6, 1e6, "", (0, 1000))
    end_mode: str = choice(
        "auto", "Ends", "When its last flame dies",
        {"auto": "When its fuel is spent", "at_frame": "At a frame", "never": "It burns for ever"},
    )  # fmt: skip
    end_frame: float = number(250, "End Frame", "The frame at which its last flame dies", -1e6, 1e6, "", (0, 1000))
    falling: bool = flag(
        False,
        "Pieces Fall",
        "Pieces that burn loose fall, and can light what they land on. Turn it on for their supports too",
    )
    bridges_gaps: bool = flag(
        False, "Bridge Gaps", "Fire jumps to the nearest loose part however far it is, as from one word to the next"
    )
    instances: str = choice(
        "auto", "Instances", "How the instances burn that the object's Geometry Nodes make",
        {
            "auto": "A few large ones get a front each, and many small ones are scattered",
            "fronts": "A front crosses each, like the planks of a fence. Each gets a mesh of its own",
            "scattered": "Each burns from foot to tip, like a blade of grass. They go on sharing their meshes",
            "none": "They stay as they are",
        },
    )  # fmt: skip
    surface_burns: bool = flag(True, "Surface Burns", "Off lets only the instances burn, as grass does on bare soil")
    timing_rules: int = integer(
        1,
        "Timing Rules",
        "From 2, fuel follows the local thickness, and the front follows a changing wind. New objects get 2",
        1,
        TIMING_RULES,
    )


@dataclasses.dataclass(frozen=True)
class BurnSettings:
    time_scale: float = number(1, "Time Scale", "Simulated seconds per second of playback", 1e-3, 1e6, "", (0.1, 100))
    fit_to_range: bool = flag(
        True, "Fit to Frame Range", "Fit the burn to the frame range once, and keep that pace while you direct it"
    )
    buoyancy: float = number(
        1, "Buoyancy", "How much faster fire climbs than it descends. At 0 it spreads evenly", 0, 2, "", (0, 1)
    )
    flame_budget: int = integer(
        1000, "Flame Budget", "The most flames in the scene at once. Fewer flames are drawn larger",
        0, 20_000, "", (0, 3000),
    )  # fmt: skip
    viewport_share: float = number(
        0.5,
        "Viewport Level",
        "The share of flames, smoke and embers that the viewport shows. At 1, heat distortion too",
        0,
        1,
    )


@dataclasses.dataclass(frozen=True)
class ToolSettings:
    """An igniter's or an extinguisher's."""

    frame: float = number(1, "Frame", "The frame from which it acts", -1e6, 1e6, "", (0, 1000))
    torch_reach: float = number(
        0.1, "Torch Reach", "How near a moving igniter must come to light a surface", 0, 1e4, "m", (0, 1)
    )
    torch_frames: int = integer(
        0, "Torch Frames", "For how many frames a moving igniter burns. 0 is for ever", 0, 1_000_000, "", (0, 1000)
    )
