"""Smoke, steam and embers. Each keeps the place and the look of the moment at which it was given off."""

from typing import NamedTuple

from ..settings.materials import NEVER
from . import burn_tables as tables
from .builder import Group, geometry_group
from .burn_instances import (
    INSTANCE,
    TINT,
    FireInputs,
    chances,
    discs,
    emitter,
    emitter_times,
    fire_inputs,
    frame_at,
    has_endless,
    keep,
)
from .burn_tables import lookup
from .fields import VECTOR, if_any, named, store, switch
from .sockets import Socket

STEAM = "fire_steam"  # 1 on a puff of steam
SPARK_HEAD = 0.33  # how far up its card an ember is, from the middle. Its streak fills the rest.
_PUFFS, _PUFF_SECONDS, _SMOKE_SOURCES, _SHIFTS = 4, 2.6, 3, 6
_EMBER_SECONDS, _EMBERS_PER_SOURCE, _EMBER_SOURCES = 1.5, 5, 32
_STEAM_PUFFS, _STEAM_SECONDS, _STEAM_SOURCES, _STEAMING_SECONDS = 5, 2.0, 10, 2.0
SMOKE_LINGERS = 0.25  # how much longer than its flame an emitter smokes
LONGEST_SECONDS = _STEAMING_SECONDS + 1.25 * max(_STEAM_SECONDS, _PUFF_SECONDS)  # that anything outlasts its emitter
_THROWN_AT = "fire_thrown_at"
_ASKEW = (0.001, 0.002, 0)  # so that a card seen from straight above still has an up


class _Particles(NamedTuple):
    points: Socket
    age: Socket  # from 0 to 1
    chance: Socket
    thrown_at: Socket  # a frame


def _thrown(
    g: Group, fire: FireInputs, sources: Socket | float, each: int, seconds: float, lingers: float
) -> _Particles:
    """Those that the emitters throw over and over."""
    (birth, death, doused), rank = emitter_times(g), named(g, emitter("rank"))
    copies = g.node("GeometryNodeDuplicateElements", fire.points, rank < sources * fire.share / fire.crowd, each)
    number, copy = rank * 997, copies["Duplicate Index"]
    own = chances(g, number, 1, fire.pattern)
    life = (own.y * 0.5 + 0.75) * seconds
    cycle = fire.seconds / life + own.x + copy / each
    age = cycle.math("FRACT")
    points = store(g, copies, _THROWN_AT, frame_at(g, fire, fire.clock - age * life * fire.rate))
    thrown_at = named(g, _THROWN_AT)
    points = keep(g, points, (thrown_at > birth) * (thrown_at < doused.at_most(death + (death - birth) * lingers)))
    return _Particles(points, age, chances(g, number, cycle.floor(), copy), thrown_at)


def _plumes(g: Group) -> Socket:
    return g.number("Plumes", "How many columns the fire is wide enough for", 1, 0, 100)


def _origin(g: Group, fire: FireInputs, thrown_at: Socket) -> Socket:
    return named(g, tables.SOURCE, VECTOR) - tables.moved_since(g, fire.table, thrown_at)


def _mean_up(g: Group, fire: FireInputs, thrown_at: Socket) -> Socket:
    """Over a particle's flight, so that a turn of the wind bends the plume and does not swing it."""

    def risen(frame: Socket) -> Socket:
        total = lookup(g, fire.table, tables.RISEN, frame)
        return total + lookup(g, fire.table, tables.UP, frame) * total["Beyond"]

    now = g.node("GeometryNodeInputSceneTime")["Frame"]
    since = thrown_at.at_most(now - 0.25)
    mean = (risen(now) - risen(since)) / (now - since)
    return switch(g, "VECTOR", tables.has_column(g, fire.table, tables.UP), fire.up, mean)


def _look_then(g: Group, fire: FireInputs, thrown_at: Socket) -> tuple[Socket, Socket, Socket]:
    """The rows of the flames and of what they give off, and the scale of the plume."""
    flame, given = (lookup(g, fire.table, column, thrown_at) for column in (tables.FLAME, tables.GIVEN))
    return flame, given, fire.height * flame.x.at_least(given.z)


def _puffs(g: Group, fire: FireInputs, sources: Socket) -> _Particles:
    """Emitters without end take turns, or the same few would smoke for ever. Motion calls more in, to fill a trail."""
    is_endless, moves = named(g, emitter("death")) > NEVER / 2, tables.has_column(g, fire.table, tables.PATH[0])
    puffs = _thrown(
        g, fire, sources * (is_endless.at_least(moves) * (_SHIFTS - 1) + 1), _PUFFS, _PUFF_SECONDS, SMOKE_LINGERS
    )
    shift = named(g, emitter("rank")) * fire.crowd / (sources * fire.share)
    # With fewer emitters than the shifts have room for, each works more often.
    shift = g.mix(is_endless, shift, puffs.chance.z * (fire.crowd / sources).clamp(1, _SHIFTS))
    step = tables.moved_since(g, fire.table, puffs.thrown_at - 1) - tables.moved_since(g, fire.table, puffs.thrown_at)
    on_duty = keep(g, puffs.points, shift < step.math("LENGTH") * fire.rate / fire.height + 1)
    return puffs._replace(points=switch(g, "GEOMETRY", moves + has_endless(g, fire), puffs.points, on_duty))


@geometry_group("Fire Effects Smoke", revision=7)
def smoke_group(g: Group) -> None:
    """Puffs that rise, widen and thin out."""
    fire, material = fire_inputs(g), g.input("Material", "Material", "The puffs' material")
    amount = g.number("Amount", "Scales the thickness that the table holds", 1, 0, 100)
    colour = g.colour("Color", "The smoke's colour, where the table holds none")
    thrown, age, chance, thrown_at = _puffs(g, fire, _plumes(g) * _SMOKE_SOURCES)
    (flame, given, size), up = _look_then(g, fire, thrown_at), _mean_up(g, fire, thrown_at)
    points, amount = keep(g, thrown, given.x > 0), amount * given.x
    height = (named(g, emitter("height")) * flame.x + size) * 0.5
    drift = up * (age * 3.0 + flame.y * 0.85) + (chance - 0.5) * (0.6, 0.6, 0.3) * age
    middle = _origin(g, fire, thrown_at) + drift * height
    shift = height * age.remap(0.4, 0) * 0.3  # so that it does not veil the flames
    thickness = (
        age.remap(0, 0.25, smooth=True) * age.remap(0.25, 1, 1, 0, smooth=True) * (amount * 1.2 / fire.share**0.5)
    )
    points = store(g, points, INSTANCE, g.combine(chance.x, thickness, age), VECTOR)
    keyed = lookup(g, fire.table, tables.SMOKE_COLOUR, thrown_at)
    colour = switch(g, "RGBA", tables.has_column(g, fire.table, tables.SMOKE_COLOUR), colour, keyed)
    points = store(g, points, TINT, colour, "FLOAT_COLOR")
    width = height * (age * 1.7 + 0.7)
    puffs = discs(g, fire, points, material, middle, up + _ASKEW, width, width * 1.45, shift)
    g.output("Geometry", "The instances", if_any(g, thrown, puffs))


@geometry_group("Fire Effects Steam", revision=6)
def steam_group(g: Group) -> None:
    """A burst of steam where an extinguisher meets a hot surface, and then thinner wisps."""
    fire, material = fire_inputs(g), g.input("Material", "Material", "The puffs' material")
    cooling = g.number("Cooling Frames", "How long the surface stays hot after its flames", 1, 0, 1e9)
    frame, (birth, death, doused) = g.node("GeometryNodeInputSceneTime")["Frame"], emitter_times(g)
    rank = named(g, emitter("rank"))
    is_hot = (birth < doused) * (doused < death + cooling) * (doused < frame)
    chosen = is_hot * (rank < _plumes(g) * _STEAM_SOURCES * fire.share.at_least(0.5) / fire.crowd) * (fire.share > 0)
    copies = g.node("GeometryNodeDuplicateElements", fire.points, chosen, _STEAM_PUFFS)
    copy = copies["Duplicate Index"]
    chance = chances(g, rank * 997, copy, fire.pattern)
    late = ((copy + chance.y) / _STEAM_PUFFS) ** 2.2
    begins = doused + tables.lead(g, fire.table, tables.CLOCK, doused) + late * _STEAMING_SECONDS * fire.rate
    age = (fire.clock - begins) / (fire.rate * (chance.z * 0.5 + 0.75) * _STEAM_SECONDS)
    points, thrown_at = keep(g, copies, (age > 0) * (age < 1)), frame_at(g, fire, begins)
    size, up = _look_then(g, fire, doused)[2], _mean_up(g, fire, thrown_at)
    # It bursts off the surface, and then slows and rises.
    burst = (1 - (age * -7).math("EXPONENT")) * (1 - late * 0.55)
    outward = named(g, emitter("normal"), VECTOR) * 0.35 + (chance - 0.5) * 0.7
    middle = _origin(g, fire, thrown_at) + (outward * burst + up * (burst * 0.55 + age * (chance.x * 1.5 + 2))) * size
    heat = (doused - death).remap(0, cooling, 1, 0)
    # A puff thins as it widens, and many overlap. Thicker ones would add up to a white wall.
    thickness = age.remap(0, 0.05, smooth=True) * age.remap(0.05, 1, 1, 0) ** 3 * late.remap(0, 0.7, 0.65, 0.3) * heat
    points = store(g, points, INSTANCE, g.combine(chance.x, thickness, age), VECTOR)
    points = store(g, store(g, points, TINT, (0.95, 0.96, 0.98, 1), "FLOAT_COLOR"), STEAM, 1.0)
    width = size * (burst * 0.9 + age * 1.3 + 0.4)
    g.output("Geometry", "The instances", discs(g, fire, points, material, middle, up + _ASKEW, width, width * 1.15))


@geometry_group("Fire Effects Embers", revision=7)
def embers_group(g: Group) -> None:
    """Embers that swirl upward and cool."""
    fire, material = fire_inputs(g), g.input("Material", "Material", "The embers' material")
    amount = g.number("Amount", "The most embers that the table asks for", 1, 0, 100)
    thrown, age, chance, thrown_at = _thrown(g, fire, amount * _EMBER_SOURCES, _EMBERS_PER_SOURCE, _EMBER_SECONDS, 0.1)
    (_, given, size), up = _look_then(g, fire, thrown_at), _mean_up(g, fire, thrown_at)
    points = keep(g, thrown, named(g, emitter("rank")) < given.y * _EMBER_SOURCES * fire.share / fire.crowd)

    def path(time: Socket) -> Socket:
        swirl = g.node("ShaderNodeTexNoise", Vector=chance * 40 + (0, 0, time * 1.6), Scale=1.0, Detail=1.0)["Color"]
        return (up * (chance.x * 2.2 + 1.2) + (swirl - 0.5) * 2.2 + (chance - 0.5) * 0.7) * time

    # A few are large, and most are specks that die early. Each flares and dims as it tumbles.
    bulk, lasts = chance.y**4, chance.y * 0.55 + 0.45
    points, spent = keep(g, points, age < lasts), age / lasts
    flare = (age * (chance.x * 50 + 25) + chance.z * 20).math("SINE") * 0.11
    heat = (1 - spent**2) ** 0.5 * (chance.z * 0.3 + bulk * 0.15 + flare + 0.62)
    points = store(g, points, INSTANCE, g.combine(heat, (age * 3 + chance.x * 40).math("SINE") * 0.5, chance.z), VECTOR)
    here = path(age)
    streak = (here - path(age - (chance.z**2 * 0.04 + 0.007))) * size
    place = _origin(g, fire, thrown_at) + here * size - streak * SPARK_HEAD
    width = size * (bulk * 0.02 + 0.02) * spent.remap(0.6, 1, 1, 0.5)
    length = width * 0.6 + streak.math("LENGTH")
    g.output(
        "Geometry", "The instances", if_any(g, thrown, discs(g, fire, points, material, place, streak, width, length))
    )
