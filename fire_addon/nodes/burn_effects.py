"""The modifier of a burnable object's flames: it finds the emitters on the surface, and gathers their instances."""

from .builder import Group, geometry_group
from .burn_instances import FireInputs, embers_group, emitter, flames_group, haze_group, smoke_group
from .burn_spares import INSTANCED
from .fields import VECTOR, managed, named, point_count, sample, store, switch
from .layer_quads import has_layout
from .sockets import Socket

SIMULATED_LAYOUT, SIMULATED_FRAME = "Simulated Layout", "Simulated Frame"
IS_SIMULATED, NEEDS_PICTURES = "Simulated", "Needs Pictures"


def _is_simulated(g: Group) -> Socket:
    """Whether a simulation shows this frame in place of the cards."""
    layout = managed(g, "Image", SIMULATED_LAYOUT, "The sequence that has a file for each frame with pictures")
    frame = managed(g, "Int", SIMULATED_FRAME, "The number of the simulation's files for this frame, or -1")
    is_shown = managed(g, "Bool", IS_SIMULATED, "Whether a simulation is shown", False)
    needs_pictures = managed(g, "Bool", NEEDS_PICTURES, "Whether it shows only the frames that have pictures", False)
    is_there = switch(g, "BOOLEAN", needs_pictures, True, has_layout(g, layout, frame))
    return switch(g, "BOOLEAN", (frame > -0.5) * is_shown, False, is_there)


@geometry_group("Fire Effects", revision=5)
def burn_effects(g: Group) -> None:
    """The flames, smoke, embers and heat haze of one burnable object. Its settings are in the sidebar's Fire tab."""
    emitters = g.input("Geometry", "Geometry", "The emitters")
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

    in_viewport, position = g.node("GeometryNodeIsViewport"), g.node("GeometryNodeInputPosition")
    surface = burning["Geometry"]
    vertex = switch(g, "INT", in_viewport, *(named(g, emitter(name), "INT") for name in ("render_vertex", "vertex")))
    is_same = abs(point_count(g, surface) - switch(g, "INT", in_viewport, *counts)) < 0.5
    local = switch(g, "VECTOR", is_same, position, sample(g, surface, position, vertex, VECTOR))
    points = g.node("GeometryNodeSetPosition", emitters, Position=g.node("FunctionNodeTransformPoint", local, burning))
    normal = g.node("FunctionNodeTransformDirection", named(g, emitter("normal"), VECTOR), burning).unit()
    points = g.node("GeometryNodeSetID", store(g, points, emitter("normal"), normal, VECTOR))
    points = store(
        g, points, INSTANCED, g.flag("Instanced", "Add spare cards for instances. The add-on sets this", False)
    )
    fire = FireInputs(points, (lean * 1.1 + (0, 0, 1)).unit(), height, g.mix(in_viewport, 1.0, share), crowd)

    parts = [
        g.use(flames_group, *fire, card["Geometry"], is_solid, in_viewport),
        switch(g, "GEOMETRY", smoke > 0, None, g.use(smoke_group, *fire, materials[0], smoke, smoke_colour)),
        switch(g, "GEOMETRY", embers > 0, None, g.use(embers_group, *fire, materials[1], embers)),
        switch(
            g,
            "GEOMETRY",
            (fire.share > 0.99) * (minimum + maximum) > 0,
            None,
            g.use(haze_group, *fire, materials[2], minimum, maximum, cooling),
        ),
    ]
    # The instances are placed in world space, and this object is a child of the burning one.
    to_local = g.node("FunctionNodeInvertMatrix", g.node("GeometryNodeObjectInfo", g.node("GeometryNodeSelfObject")))
    placed = g.node("FunctionNodeMatrixMultiply", to_local, g.node("GeometryNodeInstanceTransform"))
    effects = g.node("GeometryNodeSetInstanceTransform", g.node("GeometryNodeJoinGeometry", parts), Transform=placed)
    effects = switch(g, "GEOMETRY", point_count(g, surface) * point_count(g, emitters) > 0, None, effects)
    g.output("Geometry", "The instances at the current frame", switch(g, "GEOMETRY", _is_simulated(g), effects, None))
