"""The modifier of a burnable object's flames: it finds the emitters on the surface, and gathers their instances."""

from ..settings.materials import NEVER
from . import burn_tables as tables
from .builder import Group, geometry_group
from .burn_instances import DOUSING_FRAMES, FireInputs, emitter, emitter_times, flames_group, haze_group, keep, use_on
from .burn_plume import LONGEST_SECONDS, embers_group, smoke_group, steam_group
from .burn_spares import INSTANCED
from .burn_tables import has_column, lookup
from .fields import VECTOR, if_any, managed, named, point_count, sample, store, switch
from .instance_fronts import solved_surface
from .layer_quads import has_layout
from .sockets import Socket

SIMULATED_LAYOUT, SIMULATED_FRAME = "Simulated Layout", "Simulated Frame"
FIRST_FRAME, LAST_FRAME = "First Frame", "Last Frame"
IS_SIMULATED, NEEDS_PICTURES = "Simulated", "Needs Pictures"
# The inputs that drivers feed from `object.fire`. Without the add-on they find nothing there, and give -1.
LIVE = {
    "flame_size": "Flame Size", "flame_height": "Flame Height", "brightness": "Brightness", "smoke": "Smoke",
    "embers": "Embers",
}  # fmt: skip
LEAN_SLOPE = 1.1


def _is_simulated(g: Group) -> Socket:
    """Whether a simulation shows this frame in place of the cards."""
    layout = managed(g, "Image", SIMULATED_LAYOUT, "The sequence that has a file for each frame with pictures")
    frame = managed(g, "Int", SIMULATED_FRAME, "The number of the simulation's files for this frame, or -1")
    is_shown = managed(g, "Bool", IS_SIMULATED, "Whether a simulation is shown", False)
    needs_pictures = managed(g, "Bool", NEEDS_PICTURES, "Whether it shows only the frames that have pictures", False)
    is_there = switch(g, "BOOLEAN", needs_pictures, True, has_layout(g, layout, frame))
    return switch(g, "BOOLEAN", (frame > -0.5) * is_shown, False, is_there)


def _brought_in_line(g: Group, table: Socket, column: tables.Column, live: Socket) -> Socket:
    """Shifts a column by as much as its live values have left it: after an edit that has yet to be stored."""
    found = lookup(g, table, column, g.node("GeometryNodeInputSceneTime")["Frame"])
    before, after = found["Before"], found["After"]
    shift = live - live.at_least(before.at_most(after)).at_most(before.at_least(after))
    is_live = (live + 1).at_most(1).at_least(0)
    return store(g, table, column.name, (named(g, column.name, VECTOR) + shift * is_live).at_least(0), VECTOR)


def _time(g: Group, table: Socket, known_rate: Socket) -> tuple[Socket, Socket, Socket]:
    """The flames' clock in frames and in seconds, and the frame rate."""
    now = g.node("GeometryNodeInputSceneTime")
    # At frame 0 the ratio of the two is undefined.
    rate = g.mix(abs(now["Frame"]) > 1e-3, known_rate, now["Frame"] / now["Seconds"])
    lead = tables.lead(g, table, tables.CLOCK, now["Frame"])
    return now["Frame"] + lead, now["Seconds"] + lead / rate, rate


def _statistic(g: Group, points: Socket, value: Socket, data_type: str = "FLOAT") -> Socket:
    return g.node("GeometryNodeAttributeStatistic", points, Attribute=value, data_type=data_type)


@geometry_group("Fire Effects Instances", revision=1)
def played_effects(g: Group) -> None:
    """Finds the emitters on the surface, and gathers all that rises from them."""
    table = g.input("Geometry", "Geometry", "The emitters, and their tables over time")
    burning = g.node("GeometryNodeObjectInfo", managed(g, "Object", "Surface", "The burnable object"))
    counts = [
        managed(g, "Int", name, "The surface's vertex count when solved") for name in ("Render Vertices", "Vertices")
    ]
    card = g.node("GeometryNodeObjectInfo", managed(g, "Object", "Flame", "The card that each flame is a copy of"))
    is_solid = managed(g, "Bool", "Solid", "Whether the surface has an inside", False)
    lean = managed(g, "Vector", "Lean", "The wind, as a share of buoyancy")
    height = managed(g, "Float", "Height", "The height of a typical tall flame", 1)
    crowd = managed(g, "Int", "Most Alight", "The most emitters that are alight at once", 1)
    share = managed(g, "Float", "Viewport Level", "The share of the instances that the viewport shows", 1)
    smoke = managed(g, "Float", "Smoke", "How thick the smoke is", 0)
    smoke_colour = managed(g, "Color", "Smoke Color", "The colour of the smoke")
    embers = managed(g, "Float", "Embers", "How many embers drift up", 0)
    minimum, maximum = (
        managed(g, "Float", name, "The strength of the heat haze", 0) for name in ("Heat Min", "Heat Max")
    )
    cooling = managed(g, "Float", "Cooling Frames", "How long the haze outlasts the flames", 1)
    materials = [
        managed(g, "Material", f"{name} Material", "Made by the add-on") for name in ("Smoke", "Ember", "Haze")
    ]
    look = [managed(g, "Float", LIVE[key], "Follows the Fire tab", 1) for key in list(LIVE)[:3]]
    is_combustible = managed(g, "Bool", "Combustible", "Whether the object gives off smoke and embers", True)
    pattern = managed(g, "Float", "Pattern", "Seeds all that is left to chance. At 0, the height does", 0)
    rate = managed(g, "Float", "Frame Rate", "The scene's frames a second", 24)
    gravity = managed(g, "Float", "Gravity", "In the scene's units", 9.81)
    plumes = managed(g, "Float", "Plumes", "How many columns of smoke the fire is wide enough for", 1)
    is_quiet = managed(g, "Bool", "Quiet", "Leave smoke and embers out of a viewport that shows only a share", False)

    frame = g.node("GeometryNodeInputSceneTime")["Frame"]
    birth, death, doused = emitter_times(g)
    is_emitter = (abs(birth) + abs(death) > 0) * (birth < NEVER / 2)
    emitters = keep(g, g.node("GeometryNodeSetID", table), is_emitter)
    table = _brought_in_line(g, table, tables.FLAME, g.combine(*look))
    table = _brought_in_line(g, table, tables.GIVEN, g.combine(smoke, embers, -1))
    most = _statistic(g, table, named(g, tables.GIVEN.name, VECTOR), VECTOR)["Max"] * is_combustible
    emitters = store(g, emitters, emitter("doused"), switch(g, "FLOAT", doused["Exists"], NEVER, doused))

    in_viewport, position = g.node("GeometryNodeIsViewport"), g.node("GeometryNodeInputPosition")
    surface = g.use(solved_surface, burning["Geometry"])
    vertex = switch(g, "INT", in_viewport, *(named(g, emitter(name), "INT") for name in ("render_vertex", "vertex")))
    is_same = abs(point_count(g, surface) - switch(g, "INT", in_viewport, *counts)) < 0.5
    local = switch(g, "VECTOR", is_same, position, sample(g, surface, position, vertex, VECTOR))
    bends = has_column(g, table, tables.BEND)
    emitters = store(g, emitters, tables.AT_REST, switch(g, "VECTOR", bends, local, position), VECTOR)
    source = switch(g, "VECTOR", bends, local, g.use(tables.path_group, table, frame)["Local"])
    emitters = store(g, emitters, tables.SOURCE, g.node("FunctionNodeTransformPoint", source, burning), VECTOR)
    points = g.node("GeometryNodeSetPosition", emitters, Position=g.node("FunctionNodeTransformPoint", local, burning))
    normal = g.node("FunctionNodeTransformDirection", named(g, emitter("normal"), VECTOR), burning).unit()
    points = store(g, points, emitter("normal"), normal, VECTOR)
    points = store(
        g, points, INSTANCED, g.flag("Instanced", "Add spare cards for instances. The add-on sets this", False)
    )
    steady_up = (lean * LEAN_SLOPE + (0, 0, 1)).unit()
    up = switch(g, "VECTOR", has_column(g, table, tables.UP), steady_up, lookup(g, table, tables.UP, frame).unit())
    pattern, share = switch(g, "FLOAT", pattern > 0, height, pattern), g.mix(in_viewport, 1.0, share)
    fire = FireInputs(points, up, height, share, crowd, table, pattern, *_time(g, table, rate))

    flames = use_on(g, flames_group, fire, Card=card["Geometry"], Solid=is_solid, Crossed=in_viewport, Gravity=gravity)
    is_doused, has_haze = _statistic(g, points, doused)["Min"] < frame, (fire.share > 0.99) * (minimum + maximum) > 0
    most = switch(g, "VECTOR", is_quiet * (fire.share < 0.99), most, (0, 0, 0))
    optional = (
        (most.x > 0, use_on(g, smoke_group, fire, Material=materials[0], Color=smoke_colour, Plumes=plumes)),
        (most.y > 0, use_on(g, embers_group, fire, Material=materials[1], Amount=most.y)),
        (is_doused, use_on(g, steam_group, fire, Material=materials[0], Cooling_Frames=cooling, Plumes=plumes)),
        (
            has_haze,
            use_on(
                g, haze_group, fire, Material=materials[2], Heat_Min=minimum, Heat_Max=maximum, Cooling_Frames=cooling
            ),
        ),
    )
    parts = [flames, *(switch(g, "GEOMETRY", is_wanted, None, part) for is_wanted, part in optional)]
    # The instances are placed in world space, and this object is a child of the burning one.
    to_local = g.node("FunctionNodeInvertMatrix", g.node("GeometryNodeObjectInfo", g.node("GeometryNodeSelfObject")))
    placed = g.node("FunctionNodeMatrixMultiply", to_local, g.node("GeometryNodeInstanceTransform"))
    effects = g.node("GeometryNodeSetInstanceTransform", g.node("GeometryNodeJoinGeometry", parts), Transform=placed)
    scattered = g.node("GeometryNodeAttributeDomainSize", surface, component="INSTANCES")
    is_there = (point_count(g, surface) + scattered) * point_count(g, emitters) > 0
    effects = switch(g, "GEOMETRY", is_there, None, effects)
    g.output("Geometry", "The instances", switch(g, "GEOMETRY", _is_simulated(g), effects, None))


@geometry_group("Fire Effects", revision=11)
def burn_effects(g: Group) -> None:
    """The flames, smoke, embers and heat haze of one burnable object. Its settings are in the sidebar's Fire tab."""
    played, given = g.passed_on(played_effects)
    first = managed(g, "Float", FIRST_FRAME, "When the first emitter catches", -NEVER)
    last = managed(g, "Float", LAST_FRAME, "When the last one gives off nothing more", NEVER)
    table, now = given["Geometry"], g.node("GeometryNodeInputSceneTime")
    # Much of a set is not burning, and this takes few nodes. On a clock of its own, smoke may last for any time.
    rate = given["Frame Rate"].at_least(now["Frame"] / now["Seconds"])
    is_gone = now["Frame"] > rate.math("MULTIPLY_ADD", LONGEST_SECONDS, last + DOUSING_FRAMES * 3)
    lingers = switch(g, "BOOLEAN", is_gone, True, has_column(g, table, tables.CLOCK))
    shows = switch(g, "BOOLEAN", now["Frame"] > first, False, lingers)
    g.output(
        "Geometry", "The instances at the current frame", switch(g, "GEOMETRY", shows, None, if_any(g, table, played))
    )
