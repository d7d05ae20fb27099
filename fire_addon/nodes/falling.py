"""Plays a solved fall on a burning surface. `core/falling/playback.py` does the same sums."""

from ..settings.materials import NEVER
from .builder import Group, geometry_group
from .fields import VECTOR, named, point_count, sample, store, switch
from .sockets import Socket, Value, feed

TORN, FLAKING = "fire_torn", "fire_flaking"
# The first rows of the table's column `facts`.
FACTS = "format", "pieces", "poses", "first_pose", "pose_step", "tearing", "flaking", "handover"
_KEY_BITS = 16  # A piece has fewer keys than 2 to this power.
_FRAYED = 0.45  # the most that a whole vertex shows of the tears beside it
_MOST_STRETCH = 4.0
_PIECE, _KEY, _HELD, _PLACE, _TURN = (f"fire_fall_own_{name}" for name in ("piece", "key", "held", "place", "turn"))
_CUSTOM_NORMAL = "custom_normal"


def fall_column(name: str) -> str:
    """The attribute for one column of a fall: in a stored burn for a vertex, and in the fall's table for a key."""
    return f"fire_solved_fall_{name}"


def _share(value: Socket) -> Socket:
    return value.at_least(0).at_most(1)


def _row(g: Group, table: Socket, name: str, index: Value, data_type: str = "FLOAT") -> Socket:
    return sample(g, table, named(g, fall_column(name), data_type), index, data_type)


def _fact(g: Group, table: Socket, name: str) -> Socket:
    return _row(g, table, "facts", FACTS.index(name))


def _searched(g: Group, points: Socket, table: Socket, last: Socket, frame: Socket) -> Socket:
    """Move each point's key on to the last one that is not after the frame, by halving steps."""
    opening, closing = g.tree.nodes.new("GeometryNodeRepeatInput"), g.tree.nodes.new("GeometryNodeRepeatOutput")
    opening.pair_with_output(closing)  # type: ignore[attr-defined]
    closing.repeat_items.clear()  # type: ignore[attr-defined]
    for kind, name, value in ("GEOMETRY", "Points", points), ("FLOAT", "Step", 2.0 ** (_KEY_BITS - 1)):
        closing.repeat_items.new(kind, name)  # type: ignore[attr-defined]
        feed(opening.inputs[name], value)
    feed(opening.inputs["Iterations"], _KEY_BITS)
    step, key = Socket(opening.outputs["Step"]), named(g, _KEY, "INT")
    tried = (key + step).at_most(last)
    key = switch(g, "INT", _row(g, table, "frame", tried) > frame, tried, key)
    feed(closing.inputs["Points"], store(g, Socket(opening.outputs["Points"]), _KEY, key, "INT"))
    feed(closing.inputs["Step"], step / 2)
    return Socket(closing.outputs["Points"])


@geometry_group("Fire Falling Pieces", revision=3)
def pieces_group(g: Group) -> None:
    """A point for each piece, with its place and its turn at the current frame."""
    table = g.input("Geometry", "Fall", "The table of keys")
    frame, index = g.node("GeometryNodeInputSceneTime")["Frame"], g.node("GeometryNodeInputIndex")
    first, last = _row(g, table, "start", index, "INT"), _row(g, table, "start", index + 1, "INT") - 1
    points = store(g, g.node("GeometryNodePoints", _fact(g, table, "pieces")), _KEY, first, "INT")
    points, key = _searched(g, points, table, last, frame), named(g, _KEY, "INT")
    keys = key, (key + 1).at_most(last)
    before, after = (_row(g, table, "frame", item) for item in keys)
    share = _share((frame - before) / (after - before).at_least(1e-3))
    place = g.mix(share, *(sample(g, table, g.node("GeometryNodeInputPosition"), item, VECTOR) for item in keys))
    axis = g.mix(share, *(_row(g, table, "turn", item, VECTOR) for item in keys))
    real = g.mix(share, *(_row(g, table, "turn_w", item) for item in keys))
    turn = g.node("FunctionNodeQuaternionToRotation", real, axis.x, axis.y, axis.z)
    points = store(g, store(g, points, _PLACE, place, VECTOR), _TURN, turn, "QUATERNION")
    loose = _share((frame - _row(g, table, "frame", first)) / _fact(g, table, "handover"))
    g.output("Geometry", "The points", store(g, points, _HELD, 1 - loose))


@geometry_group("Fire Falling Pose", revision=2)
def pose_group(g: Group) -> None:
    """The stored matrix from the world to the object. Its own transform would make a rigid body depend on itself."""
    table, frame = g.input("Geometry", "Fall", "The table of keys"), g.input("Float", "Frame", "Of the pose")
    pose = (frame - _fact(g, table, "first_pose")) / _fact(g, table, "pose_step")
    pose, stored = pose.clamp(0, _fact(g, table, "poses") - 1), named(g, fall_column("pose"), VECTOR)
    rows, share = (pose.floor() * 4, pose.math("CEIL") * 4), pose.math("FRACT")
    columns = [g.mix(share, *(sample(g, table, stored, row + n, VECTOR) for row in rows)) for n in range(4)]
    matrix = g.node("FunctionNodeCombineMatrix", *(part for item in columns for part in (item.x, item.y, item.z, None)))
    g.output("Matrix", "From metres in the world", matrix)


def _on(g: Group, domain: str, value: Socket, data_type: str = "FLOAT") -> Socket:
    return g.node("GeometryNodeFieldOnDomain", value, data_type=data_type, domain=domain)


def _without_torn_faces(g: Group, mesh: Socket, held: Socket) -> Socket:
    """The vertices stay, since flames find theirs by index. `held` is the mesh with nothing moved."""
    ends, position = g.node("GeometryNodeInputMeshEdgeVertices"), g.node("GeometryNodeInputPosition")
    is_gone, indices = _on(g, "POINT", named(g, TORN) > 0.9999), (ends["Vertex Index 1"], ends["Vertex Index 2"])
    one, other = (
        g.node("GeometryNodeFieldAtIndex", Index=end, Value=named(g, _PIECE), domain="POINT") for end in indices
    )
    # A mesh other than the solved one may have edges that span a crack and are not torn.
    length = sample(g, held, position, indices[0], VECTOR).math(
        "DISTANCE", sample(g, held, position, indices[1], VECTOR)
    )
    is_stretched = ends["Position 1"].math("DISTANCE", ends["Position 2"]) > length * _MOST_STRETCH
    is_cut = _on(g, "EDGE", (abs(one - other) > 0.5) * (is_gone > 0.75).at_least(is_stretched))
    doomed = (is_gone > 0.999).at_least(is_cut > 0)
    return g.node("GeometryNodeDeleteGeometry", mesh, doomed, domain="FACE", mode="EDGE_FACE")


@geometry_group("Fire Falling", revision=4)
def falling(g: Group) -> None:
    """Tears the surface, and moves the pieces that have come loose."""
    mesh = g.input("Geometry", "Geometry", "The burning surface")
    burn, table = g.input("Geometry", "Burn", "The stored burn"), g.input("Geometry", "Fall", "The table of keys")
    index = g.input("Int", "Index", "Each vertex's row in the stored burn")
    aside = g.vector("Aside", "How far each vertex lies from the solved one that it follows")
    has_normals = g.flag("Free Normals", "Whether the mesh has custom normals, as plain vectors", False)
    frame, position = g.node("GeometryNodeInputSceneTime")["Frame"], g.node("GeometryNodeInputPosition")

    parted, fading, gone = (named(g, fall_column(name)) for name in ("parted", "fading", "gone"))
    cracked = (frame - parted) / _fact(g, table, "tearing") + 1
    torn = _share(cracked.at_least((frame - fading) / (gone - fading).at_least(1e-3)))
    held = store(
        g, store(g, mesh, TORN, sample(g, burn, torn, index)), _PIECE, _row(g, burn, "piece", index, "INT"), "INT"
    )
    pieces, piece = g.use(pieces_group, table), named(g, _PIECE, "INT")
    turn = sample(g, pieces, named(g, _TURN, "QUATERNION"), piece, "QUATERNION")
    share = 1 - sample(g, pieces, named(g, _HELD), piece)

    at_first, now = g.use(pose_group, table, -NEVER), g.use(pose_group, table, frame)
    pinch = _row(g, burn, "pinch", index, VECTOR) * named(g, TORN)
    aside = g.node("FunctionNodeTransformDirection", aside, g.node("FunctionNodeInvertMatrix", at_first))
    offset = g.node("FunctionNodeRotateVector", _row(g, burn, "shape", index, VECTOR) + pinch + aside, turn)
    loose = g.node(
        "FunctionNodeTransformPoint", sample(g, pieces, named(g, _PLACE, VECTOR), piece, VECTOR) + offset, now
    )
    moved = g.mix(share, position + g.node("FunctionNodeTransformDirection", pinch, at_first), loose)
    mesh = g.node("GeometryNodeSetPosition", held, Position=moved)

    # A normal goes by the inverse transpose.
    back = g.node("FunctionNodeTransposeMatrix", g.node("FunctionNodeInvertMatrix", now))
    normal = named(g, _CUSTOM_NORMAL, VECTOR)
    normal = g.node("FunctionNodeTransformDirection", normal, g.node("FunctionNodeTransposeMatrix", now))
    normal = g.node("FunctionNodeTransformDirection", g.node("FunctionNodeRotateVector", normal, turn), back)
    mesh = switch(g, "GEOMETRY", has_normals, mesh, store(g, mesh, _CUSTOM_NORMAL, normal.unit(), VECTOR, "CORNER"))

    # Spread a little, a tear does not show the steps of the mesh.
    spread = g.node("GeometryNodeBlurAttribute", named(g, TORN), 1, data_type="FLOAT")
    mesh = store(g, _without_torn_faces(g, mesh, held), TORN, named(g, TORN).at_least((spread * 1.15).at_most(_FRAYED)))
    mesh = store(g, g.node("GeometryNodeRemoveAttribute", mesh, Name=_PIECE), FLAKING, _fact(g, table, "flaking"))
    g.output("Geometry", "The surface at the current frame", mesh)


def with_fall(
    g: Group,
    mesh: Socket,
    rest: Socket,
    burn: Socket,
    fall: Socket,
    index: Socket,
    is_same: Socket,
    has_normals: Socket,
) -> Socket:
    """Nothing more is evaluated unless the object `fall` holds keys. `rest` is the mesh before any deformation."""
    table, position = g.node("GeometryNodeObjectInfo", fall)["Geometry"], g.node("GeometryNodeInputPosition")
    has_pieces = sample(g, burn, named(g, fall_column("piece"), "INT")["Exists"], 0, "BOOLEAN")
    aside = sample(g, rest, position, g.node("GeometryNodeInputIndex"), VECTOR) - sample(
        g, burn, position, index, VECTOR
    )
    fallen = g.use(falling, mesh, burn, table, index, switch(g, "VECTOR", is_same, aside, None), has_normals)
    return switch(g, "GEOMETRY", point_count(g, table) * has_pieces > 0, mesh, fallen)
