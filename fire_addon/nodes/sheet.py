"""The group that plays one sheet. A shader group cannot take an image as an input, so each sheet has its own."""

import dataclasses
from typing import cast

import bpy
from bpy.types import Image, NodeTree

from .builder import Group, new_group
from .flipbook import flipbook, frame_blend, playhead
from .layout import arrange
from .sockets import Socket
from .texels import filtered, size_of

_STAMP, _REVISION = "fire_sheet", 1
_MOTION = "Motion Vectors"


@dataclasses.dataclass(frozen=True)
class Sheet:
    """An image of frames from the top left, by rows. A still picture is a sheet of one frame."""

    image: Image
    columns: int = 1
    rows: int = 1
    frames: int = 1
    fps: float = 24.0
    loops: bool = True
    tiles: bool = False  # sideways, as a wall of fire does
    on_black: bool = False  # the image has no alpha, so its brightness stands in
    motion: Image | None = None  # an image of vectors, laid out like the frames
    motion_scale: float = 0.0
    green_down: bool = False


def _sample(g: Group, sheet: Sheet, uv: Socket) -> tuple[Socket, Socket]:
    texture = filtered(g, sheet.image, uv, "EXTEND", with_alpha=True)
    if not sheet.on_black:
        return texture, texture["Alpha"]
    brightest = texture.x.at_least(texture.y).at_least(texture.z)
    alpha = brightest.remap(0.003, 1)  # The floor hides a JPEG's noise.
    return texture / brightest.clamp(1e-4, 1), alpha


def _follow_motion(g: Group, sheet: Sheet, uv: Socket, book: Socket, blend: Socket) -> tuple[Socket, Socket]:
    """The places in this frame and in the next whose gas passes through `uv` at this moment."""
    # Vectors are smooth, so the nearest pixel will do, and it keeps EEVEE from choosing a mipmap.
    stored = g.node("ShaderNodeTexImage", book, image=sheet.motion, interpolation="Closest", extension="EXTEND")
    stored.node.name = stored.node.label = _MOTION
    reach = 2 * sheet.motion_scale
    move = (stored - (0.5, 0.5, 0)) * (reach, -reach if sheet.green_down else reach, 0)
    now, later = uv - move * blend, uv + move * (1 - blend)
    return (g.combine(now.x % 1, now.y), g.combine(later.x % 1, later.y)) if sheet.tiles else (now, later)


def _build(g: Group, sheet: Sheet) -> None:
    uv = g.vector("UV", "The place within one frame, from 0 to 1")
    start = g.number("Start Frame", "The scene frame at which the first frame shows", 1, -1e6, 1e6)
    speed = g.number("Speed", "Scales the speed of playback", 1, -100, 100)
    phase = g.number("Phase", "How far into the loop to begin, in loops", 0, -1e4, 1e4)
    scatter = g.factor("Random Phase", "Begin each object or instance at its own point of the loop", 1)
    blends = g.flag("Blend Frames", "Fade from each frame to the next, which keeps slow motion smooth", True)
    if sheet.tiles:
        uv = g.combine(uv.x % 1, uv.y)
    from_middle = abs(uv - (0.5, 0.5, 0))
    shown = from_middle.x.at_least(from_middle.y) < 0.50001
    if sheet.frames == sheet.columns == sheet.rows == 1 and sheet.loops:
        colour, alpha = _sample(g, sheet, uv)
    else:
        head = g.use(playhead, sheet.frames, speed * sheet.fps, sheet.loops, start, phase, scatter)
        width, height = size_of(sheet.image)
        inset = 0.5 * sheet.columns / max(1, width), 0.5 * sheet.rows / max(1, height), 0
        grid = sheet.columns, sheet.rows, sheet.frames, head, inset
        now = later = book = g.use(flipbook, uv, *grid)
        blend = book["Blend"] * blends
        if sheet.motion:
            now, later = (g.use(flipbook, place, *grid) for place in _follow_motion(g, sheet, uv, book, blend))
        colour = g.use(frame_blend, blend, *_sample(g, sheet, now), *_sample(g, sheet, later["Next UV"]))
        alpha, shown = colour["Alpha"], shown * head["Playing"]
    g.output("Color", "The frame's colour, with straight alpha", colour, "Color")
    g.output("Alpha", "The frame's alpha, and 0 outside the frame or a one-shot's time", alpha * shown)


def sheet_group(sheet: Sheet, name: str, tree: NodeTree | None = None) -> NodeTree:
    """A new group that plays the sheet, or `tree` rebuilt to play it.

    Inputs: UV, Start Frame, Speed, Phase, Random Phase, Blend Frames. Outputs: Color, Alpha.
    """
    tree = tree or new_group(f"{name} Sheet", "ShaderNodeTree")
    _build(Group(tree), sheet)
    arrange(tree)
    tree.description = "Plays one sheet of frames"
    layout = {key: value for key, value in vars(sheet).items() if key not in ("image", "motion")}
    tree[_STAMP] = {"revision": _REVISION, **layout}
    return tree


def is_sheet_group(tree: NodeTree | None) -> bool:
    return tree is not None and tree.get(_STAMP) is not None


def sheet_of(tree: NodeTree) -> Sheet:
    """The sheet that a group plays. Its image is None if the user has taken it away."""
    textures = {node.name: node.image for node in tree.nodes if isinstance(node, bpy.types.ShaderNodeTexImage)}
    motion = textures.pop(_MOTION, None)
    known = {field.name for field in dataclasses.fields(Sheet)}
    layout = {key: value for key, value in tree[_STAMP].items() if key in known}
    return Sheet(cast(Image, next(iter(textures.values()), None)), motion=motion, **layout)


def upgrade_sheet_groups() -> bool:
    has_changed = False
    for tree in list(bpy.data.node_groups):
        is_old = is_sheet_group(tree) and not tree.library and tree[_STAMP]["revision"] < _REVISION
        if is_old and (sheet := sheet_of(tree)).image:
            sheet_group(sheet, tree.name, tree)
            has_changed = True
    return has_changed
