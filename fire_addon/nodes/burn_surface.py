"""A burnable object's modifier: it refines the surface and plays a solved burn on it."""

from collections.abc import Sequence

from ..settings.materials import NEVER, ROOM_TEMPERATURE
from .builder import Group, geometry_group
from .burn_instancing import Instancing
from .carrying import TRANSFERS, Carrier
from .columns import EXPOSURE, OVERLAY, REST, SOAKING_FRAMES, WET, solved
from .falling import with_fall
from .fields import VECTOR, managed, named, point_count, sample, store, switch
from .refining import SETS_NORMALS, affordable, is_flat_shaded, refined, shaded_as_before, subdivided
from .scatter import scattered_count
from .sockets import Socket
from .soft_particle import RAYS_HIT_CARDS, marked_see_through

__all__ = ["EXPOSURE", "FUEL", "OVERLAY", "REST", "UNBURNT", "WET", "burn_surface", "solved"]
FUEL, UNBURNT = "fire_fuel", "fire_unburnt"
SIMPLIFIES, IDLE_BEFORE, IDLE_AFTER, LAST_STATE = "Simplify Idle", "Idle Before", "Idle After", "Last State"
_STATE = "fire_ignition", "fire_burnout", "fire_burn", "fire_temperature", EXPOSURE
_MARKS = " marks" * RAYS_HIT_CARDS


def _with_overlay(g: Group, mesh: Socket, data: Socket, index: Socket) -> Socket:
    """Solid view shows only the active colours, which no node can choose. A join takes that from its first mesh."""
    mesh = store(
        g, mesh, OVERLAY, sample(g, data, named(g, OVERLAY, "FLOAT_COLOR"), index, "FLOAT_COLOR"), "FLOAT_COLOR"
    )
    is_later = g.node("GeometryNodeInputIndex") > 0
    joined = g.node("GeometryNodeJoinGeometry", [g.node("GeometryNodeDeleteGeometry", data, is_later), mesh])
    return g.node("GeometryNodeDeleteGeometry", joined, 1 - is_later)


def _uniform(g: Group, mesh: Socket, to_rest: Socket, values: Sequence[Socket | float]) -> Socket:
    """With one state all over. `values` are those of `_STATE`."""
    for name, value in zip(_STATE, values, strict=True):
        mesh = store(g, mesh, name, value)
    return store(g, mesh, REST, g.node("GeometryNodeInputPosition") * to_rest, VECTOR)


def _dressed(g: Group, mesh: Socket, base: Socket, has_slots: Socket, burns_away: Socket) -> Socket:
    # Selecting no face gives a bare mesh an empty slot, and spares the materials that other modifiers have brought.
    slotted = g.node("GeometryNodeSetMaterial", mesh, g.node("GeometryNodeInputIndex") < 0, base)
    mesh = g.node("GeometryNodeReplaceMaterial", switch(g, "GEOMETRY", has_slots, slotted, mesh), New=base)
    return switch(g, "GEOMETRY", burns_away, mesh, marked_see_through(g, mesh)) if RAYS_HIT_CARDS else mesh


@geometry_group("Fire Surface Burn", revision=1, variant="normals" * SETS_NORMALS + _MARKS + " transfers" * TRANSFERS)
def played_surface(g: Group) -> None:
    """Refines the surface, and plays a solved burn on it."""
    given = g.node("GeometryNodeSeparateComponents", g.input("Geometry", "Geometry", "The object's mesh"))
    in_viewport = g.node("GeometryNodeIsViewport")
    burns = [managed(g, "Object", name, "The hidden object that holds the solve") for name in ("Render Burn", "Burn")]
    levels = [managed(g, "Int", name, "How often the mesh is subdivided", 0) for name in ("Render Level", "Level")]
    solving = managed(g, "Bool", "Solving", "Give the refined, unburnt surface and its painted fuel", False)
    fuel_group = managed(g, "String", "Fuel Group", "The vertex group that paints fuel")
    base = managed(g, "Material", "Base Material", "The material of faces that have none")
    has_slots = managed(g, "Bool", "Has Materials", "Whether the object has material slots", True)
    to_rest = managed(g, "Vector", "Detail Scale", "Takes a position to fractions of the object's size", (1, 1, 1))
    minimum = managed(g, "Float", "Deformation Min", "How far the shape has changed at ignition", 0)
    maximum = managed(g, "Float", "Deformation Max", "How far the shape has changed at burn-out", 0)
    kindling = managed(g, "Float", "Ignition Temperature", "In degrees Celsius", 300)
    rise = managed(g, "Float", "Rise Frames", "From ignition to the peak temperature", 1)
    cooling = managed(g, "Float", "Cooling Frames", "In which the heat falls to about a third", 1)
    overlay = managed(g, "Bool", "Overlay", "Colour the surface by ignition time, in the viewport", False)
    most_faces = managed(g, "Float", "Most Faces", "Subdividing stops once the mesh has about this many", 4e6)
    keeps_unburnt = managed(g, "Bool", "Keep Unburnt", "Store where each vertex would be without the fire", False)
    burns_away = managed(g, "Bool", "Burns Away", "Keep flames from fading into the surface, which gets holes", False)
    fall = managed(g, "Object", "Fall", "The hidden object that holds the keys of falling pieces")

    instancing = Instancing(g, given, most_faces)
    source = instancing.source
    corners = g.node("GeometryNodeAttributeDomainSize", source)["Face Corner Count"]
    level = affordable(switch(g, "INT", in_viewport, *levels), most_faces, corners)
    finer, keeps_normals = subdivided(g, source, level), g.node("FunctionNodeInputBool")
    if SETS_NORMALS:
        # Keeping them doubles the cost of a frame. A flat-shaded mesh needs them only to hide the facets of its char.
        is_wanted = switch(g, "BOOLEAN", in_viewport, True, 1 - is_flat_shaded(g, source))
        keeps_normals = switch(g, "BOOLEAN", level, False, is_wanted)
        finer = switch(g, "GEOMETRY", keeps_normals, finer, refined(g, source, level))
    surface = instancing.surface(switch(g, "GEOMETRY", level, source, finer))
    position = g.node("GeometryNodeInputPosition")
    surface = switch(g, "GEOMETRY", keeps_unburnt * in_viewport, surface, store(g, surface, UNBURNT, position, VECTOR))
    for_render, data = (g.node("GeometryNodeObjectInfo", burn)["Geometry"] for burn in burns)
    data = switch(g, "GEOMETRY", (1 - in_viewport) * point_count(g, for_render) > 0, data, for_render)
    is_same = abs(point_count(g, data) - scattered_count(g, data) - point_count(g, surface)) < 0.5
    carrier = Carrier(g, surface, data, is_same)
    index = carrier.index

    def column(name: str, data_type: str = "FLOAT") -> Socket:
        return named(g, solved(name), data_type)

    def is_stored(name: str) -> Socket:
        return sample(g, data, column(name)["Exists"], 0, "BOOLEAN")

    frame = g.node("GeometryNodeInputSceneTime")["Frame"]
    arrival, end, lead, peak = map(column, ("arrival", "end", "lead", "peak"))
    charred = switch(g, "FLOAT", is_stored("hold"), end, column("hold"))
    # These run for every vertex on every frame, so they use few nodes, and not the slower Map Range.
    since = frame - arrival
    heated_for, before = end.at_most(frame) - arrival, peak.at_most(kindling)
    warm = (before - ROOM_TEMPERATURE) * (heated_for / lead).saturated("ADD", 1)
    warm = (peak - before).math("MULTIPLY_ADD", heated_for.saturated("DIVIDE", rise), warm)
    left = ((end - frame).at_most(0) / cooling).math("EXPONENT")
    state = {
        "fire_ignition": column("ignition"),
        "fire_burnout": column("burnout"),
        "fire_burn": column("spent") * since.saturated("DIVIDE", charred - arrival),
        "fire_temperature": warm.math("MULTIPLY_ADD", left, ROOM_TEMPERATURE),
        EXPOSURE: (since / lead + 1).at_least(0).at_most(column("limit")),
    }
    mesh = carrier.stored(carrier.mesh, state)
    soaking = sample(g, data, (frame - column("wet")).at_least(0) * (1 / SOAKING_FRAMES), index)
    quenched = (named(g, "fire_temperature") - ROOM_TEMPERATURE) * (soaking * -2).math("EXPONENT") + ROOM_TEMPERATURE
    wetted = store(g, store(g, mesh, WET, soaking.at_most(1)), "fire_temperature", quenched)
    mesh = switch(g, "GEOMETRY", is_stored("wet"), mesh, wetted)
    solved_rest = carrier.stored(mesh, {REST: position * to_rest})
    mesh = switch(g, "GEOMETRY", is_same, store(g, mesh, REST, position * to_rest, VECTOR), solved_rest)
    spent = named(g, "fire_burn")
    change = maximum - minimum
    amount = spent * spent * spent.math("MULTIPLY_ADD", change * -2, change * 3)  # a smooth step
    amount = switch(g, "FLOAT", minimum > 0, amount, amount + named(g, EXPOSURE).remap(0.5, 1.5, 0, minimum))
    mesh = switch(g, "GEOMETRY", minimum + maximum, mesh, carrier.moved(mesh, column("offset", VECTOR), amount))
    mesh = switch(g, "GEOMETRY", overlay * in_viewport, mesh, _with_overlay(g, mesh, data, index))
    unburnt = _uniform(g, surface, to_rest, (NEVER, NEVER, 0, ROOM_TEMPERATURE, 0))
    mesh = switch(g, "GEOMETRY", point_count(g, data), unburnt, mesh)
    if SETS_NORMALS:
        mesh = switch(g, "GEOMETRY", keeps_normals, mesh, shaded_as_before(g, mesh))
    fallen = with_fall(g, mesh, surface, data, fall, index, is_same, keeps_normals)
    mesh = switch(g, "GEOMETRY", point_count(g, data), mesh, carrier.finished(fallen))
    mesh = _dressed(g, mesh, base, has_slots * (1 - instancing.has_fronts), burns_away)
    clocks = {"Spent": state["fire_burn"], "Exposure": state[EXPOSURE], "Temperature": state["fire_temperature"]}
    mesh = instancing.finished(mesh, minimum, maximum, Burn=data, Base_Material=base, Charred=charred, **clocks)
    to_solve = instancing.to_solve(store(g, surface, FUEL, named(g, fuel_group)), named(g, fuel_group))
    g.output("Geometry", "The surface at the current frame", switch(g, "GEOMETRY", solving, mesh, to_solve))


@geometry_group("Fire Surface Idle", revision=1, variant=_MARKS)
def idle_surface(g: Group) -> None:
    """The mesh as it is, all unburnt or all burnt out."""
    mesh = g.input("Geometry", "Geometry", "The object's mesh")
    to_rest = g.vector("Detail Scale", "To the rest position")
    is_over = g.flag("Burnt Out", "Whether the fire has passed", False)
    span = [g.input("Float", name, "A frame") for name in ("Ignition", "Burn-Out")]
    last = g.vector(LAST_STATE, "The fuel spent, and the exposure") * is_over
    mesh = _uniform(g, mesh, to_rest, (*span, last.x, ROOM_TEMPERATURE, last.y))
    base = g.input("Material", "Base Material", "The material of faces that have none")
    flags = g.flag("Has Materials", "Whether it has slots", True), g.flag("Burns Away", "Whether it gets holes", False)
    g.output("Geometry", "The surface", _dressed(g, mesh, base, *flags))


@geometry_group("Fire Surface", revision=6)
def burn_surface(g: Group) -> None:
    """Plays a solved burn on the object. Its settings are in the sidebar's Fire tab."""
    played, given = g.passed_on(played_surface)
    managed(g, "Float", "Size", "The object's size, which its material and flames follow", 1)
    simplifies = managed(g, "Bool", SIMPLIFIES, "Whether the viewport shows the bare mesh while it is idle", False)
    first = managed(g, "Float", IDLE_BEFORE, "The frame at which it starts to change", -NEVER)
    last = managed(g, "Float", IDLE_AFTER, "The frame by which all of it is burnt out and cold", NEVER)
    state = managed(g, "Vector", LAST_STATE, "The fuel spent, and the exposure, after that")
    frame = g.node("GeometryNodeInputSceneTime")["Frame"]
    is_over = frame > last
    is_idle = switch(g, "BOOLEAN", simplifies, False, (is_over + (frame < first)) * g.node("GeometryNodeIsViewport"))
    passed = {
        name: given[name] for name in ("Geometry", "Detail Scale", "Base Material", "Has Materials", "Burns Away")
    }
    idle = g.use(idle_surface, Burnt_Out=is_over, Ignition=first, **{"Burn-Out": last, LAST_STATE: state}, **passed)
    g.output("Geometry", "The surface at the current frame", switch(g, "GEOMETRY", is_idle, played, idle))
