"""The spare cards of a burn's flames, smoke, embers and haze, and the shader that chooses among them."""

import math

from .builder import Group, geometry_group, shader_group
from .fields import VECTOR, named, sample, store, switch
from .sockets import Socket
from .spares import PROBE, has_spares, is_linked, is_moved, is_orthographic, lens_kind
from .viewer import setting, toward_camera, transformed, world_point

INSTANCED = "fire_instanced"  # on the emitters: whether the add-on has found their object in an instance
_ROLE, _SEEN = "fire_role", "fire_seen"  # on each instance: its role and the lens; where the modifier saw the probe
_FACING, _STANDING, _LYING, _BEHIND = 0, 1, 2, 3
_SECTOR = math.pi / 3  # between one standing spare and the next
_BLEND = math.radians(4)  # Two neighbours share this much either side of their border.
_FIRST_TURN = 0.1  # so that no usual view falls on a border


def needs_spares(g: Group, emitters: Socket) -> Socket:
    return sample(g, emitters, named(g, INSTANCED), 0).at_least(g.use(is_linked))


@geometry_group("Fire Effects Spares", revision=1)
def effect_spares(g: Group) -> None:
    """Adds cards that do not depend on the camera, which stand in for those that face it in each instance."""
    facing = g.input("Geometry", "Instances", "The cards that face the camera")
    wanted = g.flag("Enabled", "Whether the object may be instanced", False)
    points, card = g.input("Geometry", "Points", "One for each card"), g.input("Geometry", "Card", "In its XZ plane")
    place, up = g.vector("Position", "Where each card stands"), g.vector("Up", "Its axis", (0, 0, 1))
    width, height = (g.number(name, "The card's scale", 1, -1e6, 1e6) for name in ("Width", "Height"))
    middle = g.number("Middle", "The card's middle above its origin, as a share of its height", 0, -1, 1)
    behind = g.number("Behind", "If not 0, the card stays this many widths behind its axis", 0, 0, 1e6)
    lens, is_behind = lens_kind(g), behind > 0

    def marked(instances: Socket, role: Socket | int) -> Socket:
        probe = g.node("FunctionNodeTransformPoint", PROBE, g.node("GeometryNodeInstanceTransform"))
        instances = store(g, instances, _SEEN, probe, VECTOR, "INSTANCE")
        return store(g, instances, _ROLE, g.combine(role, lens), VECTOR, "INSTANCE")

    def placed(points: Socket, position: Socket, z_axis: Socket, y_axis: Socket, scale: Socket) -> Socket:
        rotation = g.node("FunctionNodeAxesToRotation", z_axis, y_axis, primary_axis="Z", secondary_axis="Y")
        instances = g.node("GeometryNodeInstanceOnPoints", points, Instance=card, Rotation=rotation, Scale=scale)
        return g.node("GeometryNodeSetPosition", instances, Position=position)

    # The fields may depend on the points' IDs, which copies do not keep.
    for name, field in ("place", place), ("up", up.unit()), ("scale", g.combine(width, abs(width), height)):
        points = store(g, points, f"fire_spare_{name}", field, VECTOR)
    place, up, scale = (named(g, f"fire_spare_{name}", VECTOR) for name in ("place", "up", "scale"))
    card = g.node("GeometryNodeTransform", card, Translation=g.combine(0, behind, 0))
    # A card on its axis serves two opposite views.
    copies = g.node("GeometryNodeDuplicateElements", points, Amount=is_behind * 3 + 3)
    turn = copies["Duplicate Index"] * _SECTOR + _FIRST_TURN
    side = up.cross((0, 1, 0.01)).unit()
    ahead = up.cross(side)
    standing = placed(copies, place, up, ahead * turn.math("COSINE") + side * turn.math("SINE"), scale)
    # For views from above. Each points its own way, or the flames would all seem blown to one side.
    turn = g.node("ShaderNodeTexWhiteNoise", g.combine(g.node("GeometryNodeInputID")))["Value"] * math.tau
    along = ahead * turn.math("COSINE") + side * turn.math("SINE")
    lying = placed(points, place + (up - along) * (scale.z * middle), along, up, scale)
    parts = [
        marked(facing, _FACING),
        marked(standing, g.mix(is_behind, float(_STANDING), float(_BEHIND))),
        switch(g, "GEOMETRY", is_behind, marked(lying, _LYING), None),
    ]
    g.output(
        "Geometry", "The instances", switch(g, "GEOMETRY", wanted, facing, g.node("GeometryNodeJoinGeometry", parts))
    )


@shader_group("Fire Effect Share", revision=2)
def effect_share(g: Group) -> None:
    """Chooses between a burn's cards that face the camera, and the spares that they have in instances."""
    own = g.attribute(_ROLE, "INSTANCER")["Vector"]
    is_facing, is_lying, is_behind = (own.x.math("COMPARE", role, 0.5) for role in (_FACING, _LYING, _BEHIND))
    viewer = toward_camera(g, world_point(g, (0, 0, 0), "OBJECT"), is_orthographic(own.y))
    ahead = (transformed(g, viewer, "WORLD", "OBJECT") * (1, 1, 0)).unit().y
    turned = g.mix(is_behind, abs(ahead), -ahead).math("ARCCOSINE").remap(_SECTOR / 2 + _BLEND, _SECTOR / 2 - _BLEND)
    axis = transformed(g, g.combine(0, is_lying, 1 - is_lying), "OBJECT").unit()
    steep = abs(axis.math("DOT_PRODUCT", viewer)).remap(0.82, 0.92)
    suits = g.mix(is_lying, turned * (1 - steep), steep)
    # Motion blur moves each card in its own way, and all must make the same choice.
    moved = is_moved(g, g.attribute(_SEEN, "INSTANCER")["Vector"]).at_least(setting(g, "render.use_motion_blur"))
    share = g.mix(is_facing, suits * moved, 1 - moved * has_spares(own.y))
    g.output("Share", "How much of this card shows", share)
