"""A card's modifier, which turns it to the camera, and the shader group that reads the modifier's settings."""

import math

from .builder import Group, geometry_group, shader_group
from .card_spares import PLANE, UV_MAP, card_spares, card_uv, is_spare
from .fields import VECTOR, managed, store, switch
from .sockets import Socket
from .soft_particle import marked_see_through
from .spares import is_linked
from .view_ray import view_ray
from .viewer import is_eevee

# How a corner and its UV move for each unit of margin.
OUTWARD, OUTWARD_UV = "fire_card_outward", "fire_card_outward_uv"
# In world space: the turned card's right, or 0 if it does not turn, and where the camera is.
# EEVEE allows a material few attributes, so the right is twice as long on a card that turns about the world's Z.
RIGHT, EYE = "fire_card_right", "fire_card_eye"
AT_THE_CAMERA = 0.25  # A viewer this near the camera is the camera, with room for a lens's or stereo's offset.
_NOWHERE = 1e9
CARRIER, DRAUGHT = "Carrier", "Draught"
BIRTH = "fire_birth"  # on an instance from Geometry Nodes: the frame at which it starts
# A pixel of this node's picture holds a birth in 24 bits.
BIRTHS_NODE, BIRTHS_SIDE, BIRTH_STEPS, BIRTH_ZERO = "Births", 1024, 16, 1 << 23
_NOT_ZERO = 1e-4  # so that a birth at frame 0 counts as one
_FLATTEST = 3.0  # the most that motion leans a card, as a slope
_PASSED_ON = "Start Frame", "Speed", "Phase", "Random Phase", "Soft Distance"


def card_attribute(setting: str) -> str:
    return "fire_card_" + setting.lower().replace(" ", "_")


def _turned_axes(g: Group, placed: Socket, height: Socket, upright: Socket, tilt: Socket) -> tuple[Socket, Socket]:
    """The card's right, of length 1, and its up, once it faces the camera."""
    sight = g.use(view_ray, placed["Location"])
    # The camera's own up settles which way is right, seen from straight above.
    right = sight.cross(height.unit() + sight["Up"] * 0.001).unit()
    leaning = height * tilt.math("COSINE") + height.cross(right) * tilt.math("SINE")
    return right, g.mix(upright, right.cross(sight).unit() * height.math("LENGTH"), leaning)


def _trailing(g: Group, axis: Socket, draught: Socket, top: Socket) -> tuple[Socket, Socket]:
    """The card's axis in a draught, and how much further its tip bends. `top` is the flame's height on the mesh."""
    scale = axis.math("LENGTH")
    slope = draught / ((top * scale) ** 0.5 * 0.7)
    slope = slope / (slope.math("LENGTH") / _FLATTEST).at_least(1)
    stretched = scale * slope.math("LENGTH").remap(0.3, _FLATTEST, 1, 1.4)
    # Even a flame that is thrust upward does not point down.
    slope = (slope * (1, 1, 0.5)).at_least((-_FLATTEST, -_FLATTEST, -0.45))
    foot, tip = ((axis.unit() + slope * share).unit() * stretched for share in (0.55, 1.0))
    return foot, tip - foot


@geometry_group("Fire Card", revision=5)
def card(g: Group) -> None:
    """Turns a card that lies in its XZ plane to the camera, and hands its settings to its material."""
    mesh = g.input("Geometry", "Geometry", "A flat card that faces -Y")
    turns = g.flag("Face Camera", "Turn to the scene's camera", True)
    upright = g.flag("Upright", "Turn only about the card's vertical axis. Otherwise tilt to the camera as well", True)
    start = g.number("Start Frame", "The scene frame at which the first frame shows", 1, -1e6, 1e6)
    speed = g.number("Speed", "Scales the speed of playback", 1, 0, 100)
    phase = g.factor("Phase", "How far into the loop this card begins", 0)
    scatter = g.factor("Random Phase", "Begin each copy of the card at its own point of the loop", 1)
    soft = g.number("Soft Distance", "The gap over which the card fades into a surface", 0.2, 0, 1e4, "DISTANCE")
    centred = g.flag("Centre Fade", "Move half the soft distance to the camera, to centre the fade on the cut", True)
    repeat = g.number("Repeat", "How many times a fire that tiles is laid side by side", 1, 0.1, 1000)
    margin = g.number("Margin", "Room around the outline, as a share of the frame. Follows the distortion", 0, 0, 2)
    lift = g.number(
        "Lift", "Stand the fire this far above its origin, as on an object that would hide it", 0, -1e4, 1e4, "DISTANCE"
    )
    turn = g.number("Turn", "How far round the fire the sheet was seen from", 0, -math.pi, math.pi, "ANGLE")
    tilt = g.number("Tilt", "Lean back, to face the tilt that the sheet was seen from", 0, 0, math.pi / 2, "ANGLE")
    forward = g.number(
        "Forward", "Move this far to the viewer, so that a leaning card clears the ground", 0, 0, 1e4, "DISTANCE"
    )
    instanced = g.flag(
        "Instanced", "Add spare planes, so that instances face the camera too. The add-on sets this", False
    )
    chooses = managed(
        g, "Bool", "Chooses Plane", "Whether the material hides the spare planes that it does not need", True
    )
    stays_up = g.flag("Stay Up", "Keep an upright card vertical, however a parent or a constraint tilts it", False)
    trail = g.number("Trail", "How far the flame leans and stretches behind its motion", 0, 0, 4)
    at_birth = g.flag("Start at Birth", "On a particle, start when that is born, and not at Start Frame", False)
    carrier = managed(g, "Float", CARRIER, "Less than 0 for a card with no parent and no constraint", 0)
    draught = managed(g, "Vector", DRAUGHT, "The air that the card meets, over the square root of gravity")

    def named(name: str) -> Socket:
        return g.node("GeometryNodeInputNamedAttribute", name, data_type="FLOAT_VECTOR")

    stretch = g.combine(repeat, 1, 1)
    uv = (named(UV_MAP) + named(OUTWARD_UV) * margin) * stretch
    mesh = g.node("GeometryNodeStoreNamedAttribute", mesh, Name=UV_MAP, Value=uv, data_type="FLOAT2", domain="CORNER")
    flat = (g.node("GeometryNodeInputPosition") + named(OUTWARD) * margin) * stretch
    placed = g.node("GeometryNodeObjectInfo", g.node("GeometryNodeSelfObject"))
    spare_forward = soft * centred / 2 + forward
    soft = soft * abs(placed["Scale"].z)
    has_camera = g.use(view_ray)["Has Camera"]

    def as_baked(vector: Socket | tuple[int, int, int]) -> Socket:
        rotated = g.node("FunctionNodeRotateVector", vector, g.combine(-tilt, 0, turn))
        return g.node("FunctionNodeTransformDirection", rotated, placed["Transform"])

    # With a camera, the card comes forward along the lines of sight instead.
    fixed = placed["Location"] + as_baked(flat - g.combine(0, forward * (1 - has_camera), 0))
    width, height = as_baked((1, 0, 0)), g.node("FunctionNodeTransformDirection", (0, 0, 1), placed["Transform"])
    stands = stays_up * upright * (carrier > -0.5)
    axis = switch(g, "VECTOR", stands, height, g.combine(z=height.math("LENGTH")))
    top = g.node("GeometryNodeAttributeStatistic", mesh, Attribute=flat.z)["Max"]
    axis, bend = _trailing(g, axis, draught * trail, top)
    right, up = _turned_axes(g, placed, axis, upright, tilt)
    turned = placed["Location"] + right * (flat.x * placed["Scale"].x) + up * flat.z + up.unit().cross(right) * flat.y
    turned = turned + bend * (flat.z.at_least(0) ** 2 / top)
    world = g.mix(turns * has_camera, fixed, turned) + height * lift
    # Each corner slides along its own line of sight, so the picture keeps its place and size.
    sight = g.use(view_ray, world)
    nearer = (soft * centred + forward * abs(placed["Scale"].z) * 2).at_most(sight["Distance"]) / 2
    world = world - sight * (nearer * has_camera)
    local = g.node("FunctionNodeTransformPoint", world, g.node("FunctionNodeInvertMatrix", placed["Transform"]))
    unturned, mesh = (g.node("GeometryNodeSetPosition", mesh, Position=place) for place in (flat, local))
    eye = g.mix(
        has_camera,
        (0, 0, _NOWHERE),
        g.node("GeometryNodeObjectInfo", g.node("GeometryNodeInputActiveCamera"))["Location"],
    )
    for name, vector in (RIGHT, g.mix(has_camera, width.unit(), right * (stands + 1)) * turns), (EYE, eye):
        mesh = g.node("GeometryNodeStoreNamedAttribute", mesh, Name=name, Value=vector, data_type="FLOAT_VECTOR")
    with_spares = g.use(card_spares, mesh, unturned, upright, tilt, lift, spare_forward)
    mesh = switch(g, "GEOMETRY", turns * chooses * instanced.at_least(g.use(is_linked)), mesh, with_spares)
    for setting, value in zip(_PASSED_ON, (start, speed, phase, scatter, soft), strict=True):
        mesh = store(g, mesh, card_attribute(setting), value)
    # As a number this still reads as Repeat, which is its mean.
    mesh = store(g, mesh, card_attribute("Repeat"), g.combine(repeat, repeat + at_birth, repeat - at_birth), VECTOR)
    g.output("Geometry", "The card, turned", marked_see_through(g, mesh))


def _listed_birth(g: Group) -> Socket:
    """From the picture of `scene/particle_births.py`, or 0."""
    row = g.node("ShaderNodeObjectInfo")["Random"] * BIRTHS_SIDE
    cell = (g.combine(row.math("FRACT") * BIRTHS_SIDE, row).floor() + (0.5, 0.5, 0)) / BIRTHS_SIDE
    pixel = g.node("ShaderNodeTexImage", cell, interpolation="Closest", extension="EXTEND")
    pixel.node.name = pixel.node.label = BIRTHS_NODE
    code = (pixel * 255 + 0.5).floor().math("DOT_PRODUCT", (1 << 16, 1 << 8, 1))
    is_instance = is_spare(g.attribute(PLANE)["Vector"])
    return ((code - BIRTH_ZERO) / BIRTH_STEPS - _NOT_ZERO) * (code > 0) * is_instance * is_eevee(g)


def _birth(g: Group) -> Socket:
    """Of the particle or instance that the card is on, or 0."""
    particle, given = g.node("ShaderNodeParticleInfo"), g.attribute(BIRTH, "INSTANCER")
    born = g.attribute("frame_current", "VIEW_LAYER") - particle["Age"] - _NOT_ZERO
    return g.mix(abs(given) > 0, g.mix(particle["Lifetime"] > 0, _listed_birth(g), born), given)


@shader_group("Fire Card Info", revision=4)
def card_info(g: Group) -> None:
    """The settings of the Fire Card modifier, which let cards share a material and still differ."""
    uv = g.use(card_uv)
    g.output("UV", "The place within one frame", uv)
    settings = {setting: g.attribute(card_attribute(setting)) for setting in _PASSED_ON}
    both = g.attribute(card_attribute("Repeat"))["Vector"]
    repeat, birth = both.x, _birth(g)
    settings["Start Frame"] = g.mix((both.y - repeat > 0.5) * (abs(birth) > 0), settings["Start Frame"], birth)
    for setting, value in settings.items():
        g.output(setting, f"The card's {setting}", value)
    ends = uv.x.at_most(repeat - uv.x).remap(0, 0.15, smooth=True)
    g.output("End Fade", "Falls to 0 at both ends of a fire that tiles", ends)


@shader_group("Fire Face Viewport", revision=2)
def face_viewport(g: Group) -> None:
    """Turns a card to an EEVEE viewport that is not looking through the camera. Renders are not affected."""

    def in_world(vector: tuple[int, int, int], space: str, kind: str = "VECTOR") -> Socket:
        return g.node("ShaderNodeVectorTransform", vector, vector_type=kind, convert_from=space, convert_to="WORLD")

    stored = g.attribute(RIGHT)["Vector"]
    axis, right = g.mix(stored.math("LENGTH") > 1.5, in_world((0, 0, 1), "OBJECT").unit(), (0, 0, 1)), stored.unit()
    wanted = axis.cross(in_world((1, 0, 0), "CAMERA").cross(axis)).unit()
    offset = g.node("ShaderNodeNewGeometry")["Position"] - g.node("ShaderNodeObjectInfo")["Location"]
    turn = wanted - right
    moved = turn * offset.math("DOT_PRODUCT", right) + turn.cross(axis) * offset.math("DOT_PRODUCT", right.cross(axis))
    is_elsewhere = in_world((0, 0, 0), "CAMERA", "POINT").math("DISTANCE", g.attribute(EYE)["Vector"]) > AT_THE_CAMERA
    # Cycles displaces once, outside any ray, so it gets none.
    applies = is_elsewhere * g.node("ShaderNodeLightPath")["Is Camera Ray"]
    g.output("Displacement", "For the Material Output, with Displacement Only", moved * applies)
