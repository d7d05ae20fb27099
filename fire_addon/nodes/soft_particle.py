"""Fades a card by the gap between it and the surface behind it."""

import bpy

from .builder import Group, geometry_group, shader_group
from .fields import store
from .sockets import Socket, feed
from .viewer import is_eevee, transformed

# Blender 5.1 casts rays too, but has no way to tell a card from a wall.
CAN_RAYCAST = tuple(bpy.app.version) >= (5, 2)
# Cycles 5.2 ignores `visible_raycast`, so there a ray has to step past whatever has the attribute SEE_THROUGH.
RAYS_HIT_CARDS = CAN_RAYCAST and tuple(bpy.app.version) < (5, 3)
SEE_THROUGH = "fire_see_through"
# Where Fire Depth Gap leaves its measure: the gap in x, and 1 in y, since a missing attribute reads as 0.
GAP_ATTRIBUTE = "fire_depth_gap"
_MOST_RAYS = 4


def marked_see_through(g: Group, mesh: Socket) -> Socket:
    return store(g, mesh, SEE_THROUGH, 1.0)


@geometry_group("Fire See Through", revision=1)
def see_through(g: Group) -> None:
    """Keeps other soft objects from fading against this one, in Cycles 5.2."""
    mesh = g.input("Geometry", "Geometry", "A soft object")
    g.output("Geometry", "The same mesh, marked", marked_see_through(g, mesh))


def _cast(g: Group, start: Socket, direction: Socket, length: Socket) -> tuple[Socket, Socket]:
    """A ray, and whether it hit a card."""
    ray = g.node("ShaderNodeRaycast", Position=start, Direction=direction, Length=length)
    ray.node.sample_attribute_items.new("FLOAT", SEE_THROUGH)  # type: ignore[attr-defined]
    feed(ray.node.inputs[SEE_THROUGH], SEE_THROUGH)
    return ray, ray[SEE_THROUGH] > 0.5


def _reach_past_cards(g: Group, start: Socket, direction: Socket, length: Socket) -> Socket:
    """How far a ray gets before it meets something that is not a card, up to `length`."""
    clearance = start.math("LENGTH") * 2e-6 + length * 1e-3
    down = transformed(g, (0, 0, -1), "OBJECT").unit()
    # A loop, since EEVEE takes long to compile each further Raycast node.
    first, last = g.tree.nodes.new("GeometryNodeRepeatInput"), g.tree.nodes.new("GeometryNodeRepeatOutput")
    first.pair_with_output(last)  # type: ignore[attr-defined]
    last.repeat_items.clear()  # type: ignore[attr-defined]
    for name, value in ("Reach", 0.0), ("Goes On", 1.0):
        last.repeat_items.new("FLOAT", name)  # type: ignore[attr-defined]
        feed(first.inputs[name], value)
    feed(first.inputs["Iterations"], _MOST_RAYS)
    step, reach, goes_on = (Socket(first.outputs[name]) for name in ("Iteration", "Reach", "Goes On"))

    # In a thicket of cards, a last ray straight down this one runs between them, and finds the plane of the ground.
    is_last = step > _MOST_RAYS - 1.5
    resumed = g.mix(is_last, reach, 0.0) + clearance * (step > 0.5)
    left = g.mix(is_last, length - resumed, length * 2) * goes_on  # Cycles skips a ray of no length.
    ray, is_card = _cast(g, start + direction * resumed, g.mix(is_last, direction, down), left)
    slope = down.math("DOT_PRODUCT", ray["Hit Normal"]) / direction.math("DOT_PRODUCT", ray["Hit Normal"])
    is_found = ray["Is Hit"] * g.mix(is_last, 1.0, (1 - is_card) * (slope > 0))
    found = g.mix(is_found, length, resumed + ray["Hit Distance"] * g.mix(is_last, 1.0, slope))
    feed(last.inputs["Reach"], g.mix(goes_on, reach, found))
    feed(last.inputs["Goes On"], is_card * goes_on)
    return Socket(last.outputs["Reach"])


def _gap(g: Group, distance: Socket) -> Socket:
    """The distance along the view ray to the next surface, or `distance` where there is none."""
    if not CAN_RAYCAST:
        measure = g.attribute(GAP_ATTRIBUTE)["Vector"]
        return g.mix(measure.y, distance, measure.x)
    surface = g.node("ShaderNodeNewGeometry")
    # EEVEE reads the depth up to a pixel aside, so on the cut a ray would start inside the surface and miss it.
    # Cycles must not step back, or it would hit clear things in front.
    back = g.node("ShaderNodeCameraData")["View Z Depth"] * 0.02 * is_eevee(g)
    start, direction, length = surface + surface["Incoming"] * back, -surface["Incoming"], distance + back
    if RAYS_HIT_CARDS:
        return _reach_past_cards(g, start, direction, length) - back
    ray = g.node("ShaderNodeRaycast", Position=start, Direction=direction, Length=length)
    return g.mix(ray["Is Hit"], distance, ray["Hit Distance"] - back)


@shader_group(
    "Fire Soft Particle",
    revision=2,
    variant="stepping" if RAYS_HIT_CARDS else "raycast" if CAN_RAYCAST else "attribute",
)
def soft_particle(g: Group) -> None:
    """Fades a card where it nears the surface behind it. Multiply alpha by Fade, in a Blended material."""
    distance = g.number("Distance", "The gap over which the card fades in. 0 is a hard edge", 0.5, 0, 1e4, "DISTANCE")
    spherical = g.factor("Spherical", "Fade like a ball that fills the UV square, rather than like a slab", 0)
    near = g.number("Near Fade", "Fade out closer than this to the camera. 0 is off", 0, 0, 1e4, "DISTANCE")
    radius = ((g.node("ShaderNodeTexCoord")["UV"] - (0.5, 0.5, 0)) * 2).math("LENGTH")
    thickness = distance * g.mix(spherical, 1.0, (1 - radius * radius).at_least(0.01).math("SQRT"))
    front = (distance - thickness) / 2
    by_gap = ((_gap(g, distance) - front) / thickness).clamp().at_least(distance < 1e-6)
    by_camera = g.node("ShaderNodeCameraData")["View Z Depth"].remap(near / 2, near).at_least(near < 1e-6)
    # The light that a card sheds must not depend on where it is seen from.
    fade = g.mix(g.is_seen(), 1.0, by_gap * by_camera)
    g.output("Fade", "0 where the card touches a surface, rising linearly to 1", fade)
