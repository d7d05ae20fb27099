"""Plays a burn on scattered instances, such as blades of grass. They share their meshes, and each has its own clock."""

from ..settings.materials import NEVER
from .builder import Group, geometry_group
from .columns import EXPOSURE, REST, SOAKING_FRAMES, solved
from .fields import VECTOR, named, point_count, sample, store, switch
from .instance_survey import instance_count
from .sockets import Socket

# On each instance: its age from 0 at ignition to 1, the most exposure, the fuel that it will spend, and its degrees.
# The degrees are whole, and their fraction is `WET_FRACTION` of the wetness. EEVEE reads only eight such attributes.
CLOCK, WET_FRACTION = "fire_clock", 0.9
ALONG = "fire_along"  # on the instances' vertices: 0 at the foot and 1 at the tip
REST_SIZE = 0.2  # an instance's height in `fire_rest`, where a whole object's is 1
_INDEX = "fire_scatter_index"
_MOST_SHRUNK, _MOST_BENT = 0.8, 1.3


def scattered_count(g: Group, burn: Socket) -> Socket:
    """How many of a stored burn's vertices, at its end, stand for instances."""
    return sample(g, burn, named(g, solved("scattered"), "INT"), 0, "INT")


def _prepared(g: Group, instances: Socket, base: Socket) -> Socket:
    """This runs once for each mesh, however many instances share it. A mesh's foot is at its origin."""
    position = g.node("GeometryNodeInputPosition")
    distance = position.math("LENGTH")

    def total(value: Socket | float) -> Socket:
        return g.node("GeometryNodeAccumulateField", value)["Total"]

    # No node gives a maximum for each mesh before Blender 4.5. A mean that favours the far vertices is close.
    favour = (distance * total(1.0) / total(distance)) ** 8
    height = total(distance * favour) / total(favour)
    instances = store(g, instances, ALONG, (distance / height).at_most(1))
    instances = store(g, instances, REST, position * (REST_SIZE / height), VECTOR)
    for name in EXPOSURE, "fire_burn", "fire_temperature":  # The object that is scattered may burn by itself too.
        instances = store(g, instances, name, 0.0)
    slotted = g.node("GeometryNodeSetMaterial", instances, g.node("GeometryNodeInputIndex") < 0, base)
    return g.node("GeometryNodeReplaceMaterial", slotted, New=base)


def _shrivelled(g: Group, instances: Socket, amount: Socket) -> Socket:
    """Each shrinks towards its foot and keels over. A shear is several times cheaper than a turn."""
    chance = g.node("ShaderNodeTexWhiteNoise", W=g.node("GeometryNodeInputID"), noise_dimensions="1D")["Color"]
    size = (1 - amount * chance.z.math("MULTIPLY_ADD", _MOST_SHRUNK / 2, _MOST_SHRUNK / 2)).at_least(0.05)
    lean = (chance - 0.5) * (amount * size * (2 * _MOST_BENT))
    change = g.node(
        "FunctionNodeCombineMatrix", Column_1_Row_1=size, Column_2_Row_2=size, Column_3_Row_3=size,
        Column_3_Row_1=lean.x, Column_3_Row_2=lean.y,
    )  # fmt: skip
    changed = g.node("FunctionNodeMatrixMultiply", g.node("GeometryNodeInstanceTransform"), change)
    return g.node("GeometryNodeSetInstanceTransform", instances, amount > 0, changed)


@geometry_group("Fire Scatter", revision=3)
def burning_scatter(g: Group) -> None:
    """Gives each instance its state at the current frame, and shrivels it."""
    instances = g.input("Geometry", "Instances", "What the object's own modifiers have scattered")
    burn = g.input("Geometry", "Burn", "The solve")
    base = g.input("Material", "Base Material", "The material of faces that have none")
    spent, exposure, degrees = (
        g.number(name, "At each vertex of the solve", 0, 0, 1e4) for name in ("Spent", "Exposure", "Temperature")
    )
    charred = g.number("Charred", "The frame at which each vertex of the solve has spent its fuel", 0, -NEVER, NEVER)
    least, most = (
        g.number(name, "How far an instance has shrivelled", 0, 0, 4) for name in ("At Ignition", "At Burn-Out")
    )

    def column(name: str) -> Socket:
        return named(g, solved(name))

    def stored(geometry: Socket, name: str, value: Socket, kind: str = "FLOAT") -> Socket:
        return store(g, geometry, name, sample(g, burn, value, named(g, _INDEX, "INT"), kind), kind, "INSTANCE")

    # A render often scatters more than the viewport that was solved. Those take the nearest solved vertex.
    count = scattered_count(g, burn)
    own = g.node("GeometryNodeInputIndex") + (point_count(g, burn) - count)
    index = switch(
        g, "INT", abs(instance_count(g, instances) - count) < 0.5, g.node("GeometryNodeSampleNearest", burn), own
    )
    unburnt = _prepared(g, instances, base)
    burning = store(g, unburnt, _INDEX, index, "INT", "INSTANCE")

    frame = g.node("GeometryNodeInputSceneTime")["Frame"]
    age = (frame - column("arrival")) / (charred - column("arrival")).at_least(0.01)
    soaking = (frame - column("wet")).at_least(0) * (1 / SOAKING_FRAMES)
    doused = (degrees * (soaking * -2).math("EXPONENT")).floor() + soaking.at_most(1) * WET_FRACTION
    heat = switch(g, "FLOAT", sample(g, burn, column("wet")["Exists"], 0, "BOOLEAN"), degrees.floor(), doused)
    limit = exposure.at_least(column("limit") * (age > 0))
    clock = g.node("FunctionNodeCombineColor", age.at_least(-1).at_most(2), limit, column("spent"), heat)
    burning = stored(burning, CLOCK, clock, "FLOAT_COLOR")
    public = {"fire_ignition": column("ignition"), "fire_burnout": column("burnout"), "fire_burn": spent}
    for name, value in public.items():
        burning = stored(burning, name, value)
    burnt = named(g, "fire_burn")
    amount = (burnt * 8).at_most(1) * least + burnt * burnt * (3 - burnt * 2) * (most - least)
    burning = switch(g, "GEOMETRY", least + most > 0, burning, _shrivelled(g, burning, amount))
    g.output("Geometry", "The instances", switch(g, "GEOMETRY", point_count(g, burn) > 0, unburnt, burning))
