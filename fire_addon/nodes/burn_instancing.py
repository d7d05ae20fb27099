"""The part of the Fire modifier that deals with what the object's own modifiers have instanced."""

from .builder import Group
from .fields import managed, switch
from .instance_fronts import instances_to_mesh, mesh_to_instances
from .instance_survey import corner_count, instance_count, instance_survey
from .refining import affordable
from .scatter import burning_scatter
from .sockets import Socket

# The ways in which instances burn.
UNTOUCHED, FRONTS, SCATTERED = range(3)
MOST_WITH_FRONTS = 2000
_GROWTH = 4


class Instancing:
    """`surface` adds their meshes to the object's own, and `finished` takes them out again."""

    def __init__(self, g: Group, given: Socket, most_faces: Socket) -> None:
        """`given` is a Separate Components node."""
        self._g, self._given, self._instances = g, given, given["Instances"]
        way = managed(g, "Int", "Instances", "0 leaves them alone, 1 gives each a front and 2 a clock", UNTOUCHED)
        level = managed(g, "Int", "Instance Level", "How often the meshes of instances are subdivided", 0)
        solved_corners = managed(g, "Float", "Instance Corners", "The face corners of the instances when solved", 0)
        self._shrivel = managed(g, "Float", "Shrivel", "How much a scattered instance follows the deformation", 0)
        self._spares = managed(g, "Bool", "Spare Surface", "Let only the instances burn", False)
        self._surveys = managed(g, "Bool", "Survey", "While solving, give the instances' places and sizes", False)
        # If there are suddenly far more than were solved, as in a render, a mesh for each would exhaust the memory.
        corners = corner_count(g, self._instances)
        is_few = (abs(way - FRONTS) < 0.5) * (instance_count(g, self._instances) < MOST_WITH_FRONTS * _GROWTH)
        has_fronts = switch(g, "BOOLEAN", is_few, False, corners < solved_corners * _GROWTH + most_faces)
        self._burns = way > 0.5
        self.has_fronts = switch(g, "BOOLEAN", self._burns, False, has_fronts)
        self._meshes = g.use(instances_to_mesh, self._instances, affordable(level, most_faces, corners))
        self.source = switch(g, "GEOMETRY", self._spares, given["Mesh"], None)

    def surface(self, own: Socket) -> Socket:
        joined = self._g.node("GeometryNodeJoinGeometry", [own, self._meshes["Mesh"]])
        return switch(self._g, "GEOMETRY", self.has_fronts, own, joined)

    def to_solve(self, surface: Socket, fuel: Socket) -> Socket:
        return switch(self._g, "GEOMETRY", self._surveys, surface, self._g.use(instance_survey, self._instances, fuel))

    def finished(self, mesh: Socket, least: Socket, most: Socket, **scatter_inputs: Socket) -> Socket:
        """`mesh` is the burning `surface`, and `least` and `most` are its deformation."""
        g, given = self._g, self._given
        shrivel = least * self._shrivel, most * self._shrivel
        scatter = g.use(
            burning_scatter, self._instances, At_Ignition=shrivel[0], **{"At Burn-Out": shrivel[1]}, **scatter_inputs
        )
        sharing = [mesh, switch(g, "GEOMETRY", self._burns, self._instances, scatter)]
        parted = [g.use(mesh_to_instances, mesh, self._meshes["Places"]), self._meshes["Others"]]
        burnt = switch(
            g, "GEOMETRY", self.has_fronts, *(g.node("GeometryNodeJoinGeometry", item) for item in (sharing, parted))
        )
        others = [Socket(socket) for socket in given.node.outputs if socket.name not in ("Mesh", "Instances")]
        spared = switch(g, "GEOMETRY", self._spares, None, given["Mesh"])
        return g.node("GeometryNodeJoinGeometry", [burnt, spared, *others])
