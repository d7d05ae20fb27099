"""What a shader can find out about the camera and the render."""

from .builder import Group, shader_group
from .sockets import Socket

_FEWEST_SAMPLES = 4


def transformed(g: Group, vector: Socket | tuple[float, float, float], source: str, target: str = "WORLD") -> Socket:
    return g.node("ShaderNodeVectorTransform", vector, convert_from=source, convert_to=target)


def world_point(g: Group, point: Socket | tuple[float, float, float], source: str) -> Socket:
    return g.node("ShaderNodeVectorTransform", point, vector_type="POINT", convert_from=source, convert_to="WORLD")


def toward_camera(g: Group, origin: Socket, is_orthographic: Socket) -> Socket:
    """Of length 1, in world space. The camera's own up settles which side it is on, seen from straight above."""
    up = transformed(g, (0, 1, 0), "CAMERA")
    back = transformed(g, (1, 0, 0), "CAMERA").cross(up)  # The engines differ on the sign of Z.
    return (g.mix(is_orthographic, world_point(g, (0, 0, 0), "CAMERA") - origin, back).unit() - up * 0.001).unit()


def is_eevee(g: Group) -> Socket:
    """Only Cycles numbers islands."""
    return g.node("ShaderNodeNewGeometry")["Random Per Island"] < 1e-9


def setting(g: Group, path: str) -> Socket:
    """A property of the view layer or of the scene."""
    return g.attribute(path, "VIEW_LAYER")


def only_where(g: Group, condition: Socket, shader: Socket) -> Socket:
    """Clear elsewhere. Cycles skips all the nodes of a branch whose share is 0."""
    return g.mix(condition, g.node("ShaderNodeBsdfTransparent"), shader)


@shader_group("Fire Depth Sample", revision=1)
def depth_sample(g: Group) -> None:
    """Finds the one sample of each pixel that Cycles takes its Depth pass from, so that a card can let it through."""
    # It is the first, and the only one that goes through the very middle of the pixel.
    size = g.combine(setting(g, "render.resolution_x"), setting(g, "render.resolution_y"))
    size = (size * setting(g, "render.resolution_percentage") / 100 + 0.001).floor()
    offset = (g.node("ShaderNodeTexCoord")["Window"] * size).math("FRACTION").math("DISTANCE", (0.5, 0.5, 0))
    is_first = offset < setting(g, "cycles.filter_width") * 0.008
    is_wanted = setting(g, "use_pass_z") * (setting(g, "cycles.samples") > _FEWEST_SAMPLES - 0.5) * (1 - is_eevee(g))
    is_camera_ray = g.node("ShaderNodeLightPath")["Is Camera Ray"]
    g.output(
        "Other Sample", "0 for that sample while the pass is on, otherwise 1", 1 - is_first * is_wanted * is_camera_ray
    )


def bent_view(g: Group, normal: Socket, index: float) -> Socket:
    """Clear air that refracts, and stays out of the Depth and Mist passes."""
    glass = g.node("ShaderNodeBsdfRefraction", Color=(1, 1, 1), Roughness=0.0, IOR=index, Normal=normal)
    # EEVEE refracts only what writes its own depth.
    glass = only_where(g, 1 - setting(g, "use_pass_z").at_least(setting(g, "use_pass_mist")), glass)
    # Cycles' passes count a portal as clear, and glass as solid.
    onward = (-g.node("ShaderNodeNewGeometry")["Incoming"]).math("REFRACT", normal, 1 / index)
    return g.mix(is_eevee(g), g.node("ShaderNodeBsdfRayPortal", Color=(1, 1, 1), Direction=onward), glass)
