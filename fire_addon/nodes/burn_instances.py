"""Flames, smoke, embers and heat haze, as instances that depend on the frame alone."""

from typing import NamedTuple

from .builder import Group, geometry_group
from .burn_spares import effect_spares, needs_spares
from .fields import VECTOR, named, point_count, sample, store, switch
from .sockets import Socket
from .soft_particle import marked_see_through
from .view_ray import view_ray

# On each instance, three numbers for its material. Each material says what they are.
INSTANCE, TINT = "fire_instance", "fire_tint"
# On a flame's card: the columns, rows and frames of its sheet, and its frame rate.
SHEET_GRID, SHEET_RATE = "fire_sheet_grid", "fire_sheet_rate"
_INDRAUGHT = 0.3  # the most that a flame leans towards the others
_PUFFS, _PUFF_SECONDS, _SMOKE_SOURCES = 4, 2.6, 3
_EMBER_SECONDS, _EMBERS_PER_SOURCE, _EMBER_SOURCES = 1.5, 3, 32


def emitter(name: str) -> str:
    return f"fire_emitter_{name}"


class FireInputs(NamedTuple):
    points: Socket  # the emitters, in world space
    up: Socket  # leaning with the wind
    height: Socket  # of a typical tall flame
    share: Socket  # of the instances that are drawn
    crowd: Socket  # the most emitters that are alight at once


def _fire_inputs(g: Group) -> FireInputs:
    return FireInputs(
        g.input("Geometry", "Emitters", "Points in world space"),
        g.vector("Up", "The way that fire rises", (0, 0, 1)),
        g.number("Height", "The height of a typical tall flame", 1, 0, 1e6),
        g.factor("Share", "The share of the instances that are drawn", 1),
        g.number("Most Alight", "The most emitters that are alight at once", 1, 0, 1e6),
    )


def _random(g: Group, *seeds: Socket | float) -> Socket:
    """Three numbers from 0 to 1."""
    return g.node("ShaderNodeTexWhiteNoise", g.combine(*seeds))["Color"]


def _keep(g: Group, points: Socket, condition: Socket) -> Socket:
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


def _discs(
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


def _sheet_corner(g: Group, card: Socket, phase: Socket, speed: Socket) -> tuple[Socket, Socket]:
    """Where a flame's frame lies in the sheet. Found once per flame, since a ray crosses many."""
    grid, rate = sample(g, card, named(g, SHEET_GRID, VECTOR), 0, VECTOR), sample(g, card, named(g, SHEET_RATE), 0)
    cell = (g.node("GeometryNodeInputSceneTime")["Seconds"] * rate * speed + phase * grid.z).floor() % grid.z + 0.5
    return (cell % grid.x).floor() / grid.x, (grid.y - cell / grid.x).floor() / grid.y


@geometry_group("Fire Effects Flames", revision=2)
def flames_group(g: Group) -> None:
    """A flame on every emitter that is alight."""
    fire, card = _fire_inputs(g), g.input("Geometry", "Card", "What each flame is a copy of")
    is_solid = g.flag("Solid", "Whether the surface has an inside", False)
    crossed = g.flag("Crossed", "Add a second card to each flame, at a right angle", False)
    frame, position = g.node("GeometryNodeInputSceneTime")["Frame"], g.node("GeometryNodeInputPosition")
    birth, death, rank = (named(g, emitter(name)) for name in ("birth", "death", "rank"))
    points = _keep(g, fire.points, (frame > birth) * (frame < death) * (rank < fire.share))
    chance = _random(g, g.node("GeometryNodeInputID"), fire.height)
    grown = (frame - birth).remap(0, ((death - birth) * 0.2).at_most(8)) ** 0.6
    left = frame.remap(birth, death, 1, 0).remap(0, 0.45, smooth=True)
    full_height = named(g, emitter("height")) * grown * (left * 0.7 + 0.3) * fire.share.at_least(0.2) ** -0.2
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
    inward = inward * (_INDRAUGHT / inward.math("LENGTH").at_least(fire.height * 1.2))
    rise = (fire.up + inward + (chance - 0.5) * (0.18, 0.18, 0)).unit()
    # Seen from above, an upright card would be a line.
    along = rise.math("DOT_PRODUCT", sight)
    up = rise - (sight * along - g.use(view_ray)["Up"] * 0.05) * abs(along).remap(0.45, 0.9)
    # Small flames are thin, so that they merge into a sheet and do not read as copies of the tall ones.
    small = (height / fire.height).remap(0.9, 0.25)
    width = height * (chance.y * 0.3 + small * 0.1 + 0.85)
    mirrored, strength = (chance.z > 0.5) * 2 - 1, left.remap(0, 0.35) * grown.remap(0, 0.3)
    scale = g.combine(width * mirrored, height, height)
    fade = strength * (1 - (in_front * chance.y * 0.35).at_least(small * chance.x * 0.4))
    corner = _sheet_corner(g, card, chance.x, chance.y * 0.3 + 0.85)
    points = store(g, points, INSTANCE, g.combine(*corner, fade), VECTOR)
    card = marked_see_through(g, card)
    facing = _place(g, points, card, root - sight * pull, _aligned(g, up, sight, "Z"), scale)
    # Nodes know only the scene's camera. A second card, edge-on to it, serves the viewport's other views.
    across = _place(g, points, card, position, _aligned(g, up, sight.cross(up), "Z"), scale)
    facing = switch(g, "GEOMETRY", crossed, facing, g.node("GeometryNodeJoinGeometry", [facing, across]))

    # A spare is seen from any side, so it stands clear of a solid and is as thin as the average flame.
    height = full_height * (1 - is_solid * 0.12)
    small = (height / fire.height).remap(0.9, 0.25)
    fade = strength * (1 - (is_solid * chance.y * 0.18).at_least(small * chance.x * 0.4))
    points = store(g, points, INSTANCE, g.combine(*corner, fade), VECTOR)
    width = height * (chance.y * 0.3 + small * 0.1 + 0.9) * mirrored
    root = root + normal * (1, 1, 0) * (height * is_solid * 0.1)
    spares = needs_spares(g, fire.points), points, card, root, rise, width, height, 0.4
    g.output("Geometry", "The instances", g.use(effect_spares, facing, *spares))


def _thrown(
    g: Group, fire: FireInputs, sources: Socket | float, each: int, seconds: float, lingers: float
) -> tuple[Socket, Socket, Socket]:
    """Particles that the emitters throw over and over: the points, their age from 0 to 1, and their random numbers."""
    now = g.node("GeometryNodeInputSceneTime")
    chosen = named(g, emitter("rank")) < sources * fire.share / fire.crowd
    copies = g.node("GeometryNodeDuplicateElements", fire.points, chosen, each)
    number, copy = named(g, emitter("rank")) * 997, copies["Duplicate Index"]
    own = _random(g, number, 1, fire.height)
    life = (own.y * 0.5 + 0.75) * seconds
    cycle = now["Seconds"] / life + own.x + copy / each
    age = cycle.math("FRACT")
    # At frame 0 the ratio of the two clocks is undefined.
    rate = g.mix(abs(now["Frame"]) > 1e-3, 24.0, now["Frame"] / now["Seconds"])
    thrown_at, birth, death = now["Frame"] - age * life * rate, named(g, emitter("birth")), named(g, emitter("death"))
    points = _keep(g, copies, (thrown_at > birth) * (thrown_at < death + (death - birth) * lingers))
    return points, age, _random(g, number, cycle.floor(), copy)


@geometry_group("Fire Effects Smoke", revision=2)
def smoke_group(g: Group) -> None:
    """Puffs that rise, widen and thin out."""
    fire, material = _fire_inputs(g), g.input("Material", "Material", "The puffs' material")
    amount, colour = g.number("Amount", "How thick the smoke is", 1, 0, 100), g.colour("Color", "The smoke's colour")
    points, age, chance = _thrown(g, fire, _SMOKE_SOURCES, _PUFFS, _PUFF_SECONDS, 0.25)
    height = (named(g, emitter("height")) + fire.height) * 0.5
    drift = fire.up * (age * 3.0 + 0.85) + (chance - 0.5) * (0.6, 0.6, 0.3) * age
    middle = g.node("GeometryNodeInputPosition") + drift * height
    shift = height * age.remap(0.4, 0) * 0.3  # so that it does not veil the flames
    thickness = (
        age.remap(0, 0.25, smooth=True) * age.remap(0.25, 1, 1, 0, smooth=True) * (amount * 1.2 / fire.share**0.5)
    )
    points = store(g, points, INSTANCE, g.combine(chance.x, thickness, age), VECTOR)
    points = store(g, points, TINT, colour, "FLOAT_COLOR")
    width = height * (age * 1.7 + 0.7)
    puffs = _discs(g, fire, points, material, middle, fire.up + (0.001, 0.002, 0), width, width * 1.45, shift)
    g.output("Geometry", "The instances", puffs)


@geometry_group("Fire Effects Embers", revision=2)
def embers_group(g: Group) -> None:
    """Embers that swirl upward and cool."""
    fire, material = _fire_inputs(g), g.input("Material", "Material", "The embers' material")
    amount = g.number("Amount", "How many embers drift up", 1, 0, 100)
    points, age, chance = _thrown(g, fire, amount * _EMBER_SOURCES, _EMBERS_PER_SOURCE, _EMBER_SECONDS, 0.1)

    def path(time: Socket) -> Socket:
        swirl = g.node("ShaderNodeTexNoise", Vector=chance * 40 + (0, 0, time * 1.6), Scale=1.0, Detail=0.0)["Color"]
        return (fire.up * (chance.x * 2.2 + 1.2) + (swirl - 0.5) * 2.0 + (chance - 0.5) * 0.7) * time

    here = path(age)
    step = path(age + 0.012) - here
    place = g.node("GeometryNodeInputPosition") + here * fire.height
    points = store(g, points, INSTANCE, g.combine((1 - age) ** 0.35 * (chance.z * 0.35 + 0.65)), VECTOR)
    width = fire.height * (chance.y**3 * 0.014 + 0.01) * age.remap(0.6, 1, 1, 0.3)
    length = width + step.math("LENGTH") * fire.height * chance.z
    g.output("Geometry", "The instances", _discs(g, fire, points, material, place, step, width, length))


@geometry_group("Fire Effects Haze", revision=2)
def haze_group(g: Group) -> None:
    """One card of heat haze. It stands behind all the flames, since in EEVEE it would hide those behind it."""
    fire, material = _fire_inputs(g), g.input("Material", "Material", "The haze's material")
    minimum, maximum = (g.number(name, "The strength of the haze", 0, 0, 100) for name in ("Heat Min", "Heat Max"))
    cooling = g.number("Cooling Frames", "How long the haze outlasts the flames", 1, 0, 1e9)
    frame, position = g.node("GeometryNodeInputSceneTime")["Frame"], g.node("GeometryNodeInputPosition")
    birth, death = named(g, emitter("birth")), named(g, emitter("death"))
    heat = frame.remap(birth, (birth * 3 + death) / 4) * frame.remap(death, death + cooling, 1, 0)

    def total(value: Socket, data_type: str = "FLOAT") -> Socket:
        return g.node("GeometryNodeAttributeStatistic", fire.points, Attribute=value, data_type=data_type)["Sum"]

    weight = total(heat)
    middle = total(position * heat, VECTOR) / weight
    spread = (total((position - middle).math("LENGTH") ** 2 * heat) / weight) ** 0.5
    sight = _sight(g, middle)[0]
    depth = (position - middle).math("DOT_PRODUCT", sight)
    farthest = g.node("GeometryNodeAttributeStatistic", fire.points, heat > 0, depth)["Max"]
    strength = (weight / point_count(g, fire.points)).remap(0, 0.5, minimum, maximum) * weight.remap(0, 2)
    above = middle + fire.up * (spread * 0.7 + fire.height * 0.9)
    width = spread * 2.4 + fire.height * 1.2
    point = store(g, g.node("GeometryNodePoints", strength > 0.001), INSTANCE, g.combine(strength), VECTOR)
    rotation = _aligned(g, fire.up + (0.001, 0.002, 0), sight, "Y")
    disc, height, place = _disc(g, material), width + fire.height * 1.4, above + sight * (farthest + fire.height * 0.5)
    facing = _place(g, point, disc, place, rotation, g.combine(width, width, height))
    radius = g.node("GeometryNodeAttributeStatistic", fire.points, heat > 0, (position - middle).math("LENGTH"))["Max"]
    spares = needs_spares(g, fire.points), point, disc, above, fire.up, width, height
    g.output(
        "Geometry", "The instances", g.use(effect_spares, facing, *spares, Behind=(radius + fire.height * 0.5) / width)
    )
