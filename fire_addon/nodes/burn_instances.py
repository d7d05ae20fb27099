"""Flames and heat haze, as instances that depend on the frame alone, and what all of a burn's instances share."""

from typing import NamedTuple

from ..settings.materials import NEVER
from . import burn_tables as tables
from .builder import Group, Recipe, geometry_group
from .burn_spares import effect_spares, needs_spares
from .burn_tables import lookup
from .fields import VECTOR, if_any, named, point_count, sample, store, switch
from .sockets import Socket, Value
from .soft_particle import marked_see_through
from .view_ray import view_ray

# On each instance, three numbers for its material. Each material says what they are.
INSTANCE, TINT = "fire_instance", "fire_tint"
# On a flame: how far its palette replaces the template's colours, its brightness less 1, and whether it has bands.
STYLE = "fire_style"
STOPS = "fire_edge", "fire_body", "fire_core", "fire_peak"
NEXT_FRAME = "fire_next_frame"  # on a flame: that frame's corner in the sheet, and how much of it shows
# On a flame's card: the columns, rows and frames of its sheet, and its frame rate.
SHEET_GRID, SHEET_RATE = "fire_sheet_grid", "fire_sheet_rate"
DOUSING_FRAMES = 5
_INDRAUGHT = 0.3  # the most that a flame leans towards the others
_TRAIL_SECONDS = 0.14  # A flame shows where its root has been for this long.
_FLATTEST = 3.0  # the most that motion leans a flame, as a slope
_WARMING_FRAMES = 24  # of the haze over a flame that never dies


def emitter(name: str) -> str:
    return f"fire_emitter_{name}"


def emitter_times(g: Group) -> list[Socket]:
    return [named(g, emitter(name)) for name in ("birth", "death", "doused")]


class FireInputs(NamedTuple):
    points: Socket  # the emitters, in world space
    up: Socket  # leaning with the wind
    height: Socket  # of a typical tall flame, at a Flame Size of 1
    share: Socket  # of the instances that are drawn
    crowd: Socket  # the most emitters that are alight at once
    table: Socket
    pattern: Socket
    clock: Socket  # the flames' own time, in frames
    seconds: Socket  # the same
    rate: Socket  # frames a second


_INPUT_NAMES = "Emitters", "Up", "Height", "Share", "Most Alight", "Table", "Pattern", "Clock", "Seconds", "Frame Rate"


def fire_inputs(g: Group) -> FireInputs:
    return FireInputs(
        g.input("Geometry", "Emitters", "Points in world space"),
        g.vector("Up", "The way that fire rises", (0, 0, 1)),
        g.number("Height", "The height of a typical tall flame", 1, 0, 1e6),
        g.factor("Share", "The share of the instances that are drawn", 1),
        g.number("Most Alight", "The most emitters that are alight at once", 1, 0, 1e6),
        g.input("Geometry", "Table", "The mesh that holds the look, the wind and the path at each frame"),
        g.input("Float", "Pattern", "Seeds all that is left to chance"),
        g.input("Float", "Clock", "The flames' own time, in frames"),
        g.input("Float", "Seconds", "The flames' own time"),
        g.input("Float", "Frame Rate", "The scene's frames a second", 24),
    )


def use_on(g: Group, recipe: Recipe, fire: FireInputs, **others: Value) -> Socket:
    """By name, since a group of an older file has its newer inputs last."""
    return g.use(recipe, **dict(zip(_INPUT_NAMES, fire, strict=True)), **others)


def frame_at(g: Group, fire: FireInputs, clock: Socket) -> Socket:
    return clock + tables.lead(g, fire.table, tables.FRAME, clock)


def has_endless(g: Group, fire: FireInputs) -> Socket:
    return (
        g.node("GeometryNodeAttributeStatistic", fire.points, Attribute=named(g, emitter("death")))["Max"] > NEVER / 2
    )


def chances(g: Group, *seeds: Socket | float) -> Socket:
    """Three numbers from 0 to 1."""
    return g.node("ShaderNodeTexWhiteNoise", g.combine(*seeds))["Color"]


def keep(g: Group, points: Socket, condition: Socket) -> Socket:
    return g.node("GeometryNodeSeparateGeometry", points, condition)


def _sight(g: Group, position: Socket) -> tuple[Socket, Socket]:
    """The direction and distance from the camera. Without one, as from the front view."""
    ray = g.use(view_ray, position)
    return g.mix(ray["Has Camera"], (0, 1, 0), ray), g.mix(ray["Has Camera"], 1e6, ray["Distance"])


def _aligned(g: Group, up: Socket, sight: Socket, primary: str) -> Socket:
    """Turns a card in the XZ plane. The `primary` axis is met exactly: Z stays upright, Y faces the camera."""
    axes = (up, sight) if primary == "Z" else (sight, up)
    return g.node("FunctionNodeAxesToRotation", *axes, primary_axis=primary, secondary_axis="YZ"[primary == "Y"])


def _place(g: Group, points: Socket, card: Socket, position: Socket, rotation: Socket, scale: Socket) -> Socket:
    instances = g.node("GeometryNodeInstanceOnPoints", points, Instance=card, Rotation=rotation, Scale=scale)
    return g.node("GeometryNodeSetPosition", instances, Position=position)


def _disc(g: Group, material: Socket) -> Socket:
    position = g.node("GeometryNodeInputPosition")
    disc = g.node("GeometryNodeMeshCircle", 10, 0.5, fill_type="NGON")
    card = g.node("GeometryNodeSetPosition", disc, Position=g.combine(position.x, 0, position.y))
    return marked_see_through(g, g.node("GeometryNodeSetMaterial", card, Material=material))


def discs(
    g: Group,
    fire: FireInputs,
    points: Socket,
    material: Socket,
    place: Socket,
    up: Socket,
    width: Socket,
    height: Socket,
    shift: Socket | float = 0.0,
) -> Socket:
    """A round card on each point, square to the camera and `shift` further from it than `place`."""
    disc, shifted = _disc(g, material), place + _sight(g, place)[0] * shift
    rotation = _aligned(g, up, _sight(g, shifted)[0], "Y")
    facing = _place(g, points, disc, shifted, rotation, g.combine(width, width, height))
    return g.use(effect_spares, facing, needs_spares(g, fire.points), points, disc, place, up, width, height)


def _sheet_corners(g: Group, card: Socket, phase: Socket, seconds: Socket) -> tuple[Socket, Socket, Socket]:
    """Where a flame's frame and the next lie in the sheet, and how far it is between them.

    Found once per flame, since a ray crosses many.
    """
    grid, rate = sample(g, card, named(g, SHEET_GRID, VECTOR), 0, VECTOR), sample(g, card, named(g, SHEET_RATE), 0)
    played = seconds * rate + phase * grid.z

    def corner(frame: Socket) -> Socket:
        cell = frame % grid.z + 0.5
        return g.combine((cell % grid.x).floor(), (grid.y - cell / grid.x).floor()) / grid

    return corner(played.floor()), corner(played.floor() + 1), played.math("FRACT")


def _draught(g: Group, fire: FireInputs, height: Socket, gravity: Socket) -> Socket:
    """The air that a moving flame meets, as a share of the speed at which it rises."""
    moved = tables.moved_since(g, fire.table, frame_at(g, fire, fire.clock - fire.rate * _TRAIL_SECONDS))
    slope = moved / ((height * gravity) ** 0.5 * (-0.7 * _TRAIL_SECONDS))
    slope = slope / (slope.math("LENGTH") / _FLATTEST).at_least(1)
    # Even a flame that is thrust upward does not point down.
    slope = (slope * (1, 1, 0.5)).at_least((-_FLATTEST, -_FLATTEST, -0.45))
    return switch(g, "VECTOR", tables.has_column(g, fire.table, tables.PATH[0]), (0, 0, 0), slope)


def _styled(g: Group, fire: FireInputs, flames: Socket, frame: Socket, brightness: Socket) -> Socket:
    palette = lookup(g, fire.table, tables.PALETTE, frame)
    flames = coloured = store(g, flames, STYLE, g.combine(palette.x, brightness - 1, palette.y), VECTOR)
    for name, column in zip(STOPS, tables.STOPS, strict=True):
        coloured = store(g, coloured, name, lookup(g, fire.table, column, frame), VECTOR)
    return switch(g, "GEOMETRY", palette.x > 0, flames, coloured)


@geometry_group("Fire Effects Flames", revision=5)
def flames_group(g: Group) -> None:
    """A flame on every emitter that is alight."""
    fire, card = fire_inputs(g), g.input("Geometry", "Card", "What each flame is a copy of")
    is_solid = g.flag("Solid", "Whether the surface has an inside", False)
    crossed = g.flag("Crossed", "Add a second card to each flame, at a right angle", False)
    gravity = g.number("Gravity", "In the scene's units", 9.81, 0, 1e9)
    frame, position = g.node("GeometryNodeInputSceneTime")["Frame"], g.node("GeometryNodeInputPosition")
    birth, death, doused, rank = (named(g, emitter(name)) for name in ("birth", "death", "doused", "rank"))
    look = lookup(g, fire.table, tables.FLAME, frame)
    typical, tallness = fire.height * look.x, look.y
    is_alight = (frame > birth) * (frame < death.at_most(doused + DOUSING_FRAMES)) * (birth < doused)
    alight = keep(g, fire.points, is_alight * (rank < fire.share) * (look.x * tallness > 0))
    points = _styled(g, fire, alight, frame, look.z)
    chance = chances(g, g.node("GeometryNodeInputID"), fire.pattern)
    grown = (frame - birth).remap(0, ((death - birth) * 0.2).at_most(8)) ** 0.6
    left = frame.remap(birth, death, 1, 0).remap(0, 0.45, smooth=True)
    quenched = (frame - doused).remap(0, (chance.x * 0.5 + 0.5) * DOUSING_FRAMES, 1, 0)
    # Flames that never die swell and sink in turn, as others do by coming and going.
    surge = g.node("ShaderNodeTexNoise", Vector=chance * 60 + (0, 0, fire.seconds * 1.1), Scale=1.0, Detail=0.0)
    surge = g.mix(death > NEVER / 2, 1.0, surge.remap(0.25, 0.75, 0.62, 1.22))
    vigour = (left * 0.7 + 0.3) * quenched**0.7 * switch(g, "FLOAT", has_endless(g, fire), 1.0, surge)
    full_height = named(g, emitter("height")) * look.x * grown * vigour * fire.share.at_least(0.2) ** -0.2
    draught = _draught(g, fire, typical, gravity)
    tallness = tallness * draught.math("LENGTH").remap(0.3, _FLATTEST, 1, 1.55)
    normal = named(g, emitter("normal"), VECTOR)
    root = position + normal * (full_height * is_solid * 0.03)
    sight, distance = _sight(g, root)
    # A card that stood on the surface would be buried in it. Sliding it along the line of sight keeps its picture.
    faces_away = normal.math("DOT_PRODUCT", sight) * is_solid
    # Flames in front of the surface are low and thin, or they would hide what burns.
    in_front = faces_away.remap(-0.1, -0.65)
    height = full_height * (1 - in_front * 0.28)
    pull = (height * faces_away.remap(0.45, 0.05, 0, 0.42)).at_most(distance * 0.5)
    height = height * (1 - pull / distance)
    # A fire draws air in from all sides, so its flames lean together into one plume.
    middle = g.node("GeometryNodeAttributeStatistic", points, Attribute=position, data_type=VECTOR)["Mean"]
    inward = (middle - position) * (1, 1, 0)
    inward = inward * (_INDRAUGHT / inward.math("LENGTH").at_least(typical * tallness.at_least(1) * 1.2))
    rise = (fire.up + draught + inward + (chance - 0.5) * (0.18, 0.18, 0)).unit()
    # Seen from above, an upright card would be a line.
    along = rise.math("DOT_PRODUCT", sight)
    up = rise - (sight * along - g.use(view_ray)["Up"] * 0.05) * abs(along).remap(0.45, 0.9)
    # Small flames are thin, so that they merge into a sheet and do not read as copies of the tall ones.
    small = (height / typical).remap(0.9, 0.25)
    width = height * (chance.y * 0.3 + small * 0.1 + 0.85)
    mirrored, strength = (chance.z > 0.5) * 2 - 1, left.remap(0, 0.35) * grown.remap(0, 0.3) * quenched.remap(0, 0.6)
    scale = g.combine(width * mirrored, height, height * tallness)
    fade = strength * (1 - (in_front * chance.y * 0.35).at_least(small * chance.x * 0.4))
    corner, next_corner, between = _sheet_corners(g, card, chance.x, fire.seconds * (chance.y * 0.3 + 0.85))
    slowness = lookup(g, fire.table, tables.CLOCK, frame).y.remap(-0.05, -0.4)
    slowed = store(g, points, NEXT_FRAME, next_corner + g.combine(z=between * slowness), VECTOR)
    points = switch(g, "GEOMETRY", tables.has_column(g, fire.table, tables.CLOCK), points, slowed)
    points = store(g, points, INSTANCE, corner + g.combine(z=fade), VECTOR)
    card = marked_see_through(g, card)
    facing = _place(g, points, card, root - sight * pull, _aligned(g, up, sight, "Z"), scale)
    # Nodes know only the scene's camera. A second card, edge-on to it, serves the viewport's other views.
    across = _place(g, points, card, position, _aligned(g, up, sight.cross(up), "Z"), scale)
    facing = switch(g, "GEOMETRY", crossed, facing, g.node("GeometryNodeJoinGeometry", [facing, across]))

    # A spare is seen from any side, so it stands clear of a solid and is as thin as the average flame.
    height = full_height * (1 - is_solid * 0.12)
    small = (height / typical).remap(0.9, 0.25)
    fade = strength * (1 - (is_solid * chance.y * 0.18).at_least(small * chance.x * 0.4))
    points = store(g, points, INSTANCE, corner + g.combine(z=fade), VECTOR)
    width = height * (chance.y * 0.3 + small * 0.1 + 0.9) * mirrored
    root = root + normal * (1, 1, 0) * (height * is_solid * 0.1)
    spares = needs_spares(g, fire.points), points, card, root, rise, width, height * tallness, 0.4
    g.output("Geometry", "The instances", if_any(g, alight, g.use(effect_spares, facing, *spares)))


@geometry_group("Fire Effects Haze", revision=5)
def haze_group(g: Group) -> None:
    """One card of heat haze. It stands behind all the flames, since in EEVEE it would hide those behind it."""
    fire, material = fire_inputs(g), g.input("Material", "Material", "The haze's material")
    minimum, maximum = (g.number(name, "The strength of the haze", 0, 0, 100) for name in ("Heat Min", "Heat Max"))
    cooling = g.number("Cooling Frames", "How long the haze outlasts the flames", 1, 0, 1e9)
    frame, position = g.node("GeometryNodeInputSceneTime")["Frame"], g.node("GeometryNodeInputPosition")
    birth, death, doused = emitter_times(g)
    warm = switch(g, "FLOAT", death > NEVER / 2, (birth * 3 + death) / 4, birth + _WARMING_FRAMES)
    heat = frame.remap(birth, warm) * (frame - death).remap(0, cooling, 1, 0)
    heat = heat * (frame - doused).remap(0, DOUSING_FRAMES * 3, 1, 0) * (birth < doused)
    look = lookup(g, fire.table, tables.FLAME, frame)
    size = fire.height * look.x.at_least(lookup(g, fire.table, tables.GIVEN, frame).z)
    tall = size * look.y.at_least(0.3)

    def total(value: Socket, data_type: str = "FLOAT") -> Socket:
        return g.node("GeometryNodeAttributeStatistic", fire.points, Attribute=value, data_type=data_type)["Sum"]

    weight = total(heat)
    middle = total(position * heat, VECTOR) / weight
    spread = (total((position - middle).math("LENGTH") ** 2 * heat) / weight) ** 0.5
    sight = _sight(g, middle)[0]
    depth = (position - middle).math("DOT_PRODUCT", sight)
    farthest = g.node("GeometryNodeAttributeStatistic", fire.points, heat > 0, depth)["Max"]
    strength = (weight / point_count(g, fire.points)).remap(0, 0.5, minimum, maximum) * weight.remap(0, 2)
    above = middle + fire.up * (spread * 0.7 + tall * 0.9)
    width = spread * 2.4 + size * 1.2
    own = g.combine(strength, (fire.clock - frame) / fire.rate)
    point = store(g, g.node("GeometryNodePoints", strength > 0.001), INSTANCE, own, VECTOR)
    rotation = _aligned(g, fire.up + (0.001, 0.002, 0), sight, "Y")
    disc, height, place = _disc(g, material), width + tall * 1.4, above + sight * (farthest + size * 0.5)
    facing = _place(g, point, disc, place, rotation, g.combine(width, width, height))
    radius = g.node("GeometryNodeAttributeStatistic", fire.points, heat > 0, (position - middle).math("LENGTH"))["Max"]
    spares = needs_spares(g, fire.points), point, disc, above, fire.up, width, height
    g.output("Geometry", "The instances", g.use(effect_spares, facing, *spares, Behind=(radius + size * 0.5) / width))
