"""Cards made from a still picture, from a user's own sheet, or from nothing but hot air."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context, Image, Object

from ..core.outline import outline_of
from ..errors import InputError
from ..nodes.distortion import shimmer
from ..nodes.sheet import Sheet
from ..settings.flowmaps import SheetSettings
from . import compat
from .access import mesh_of, present, scene_of
from .card_material import show_as_light, show_as_pixel_art
from .card_paths import Shape
from .card_smoke import take_scene_light
from .cards import allow_overlap, card_material, fit_shape, new_card, set_card_inputs, show_sheet
from .distortion import add_flicker, fit_margin, ripple_nodes
from .images import load_packed, read_pixels, size_of, write_pixels
from .layers import RIPPLES, adding
from .units import metres_per_unit

LARGEST_PICTURE = 8192
_HEIGHT = 1.5  # metres
_ONE_FRAME = SheetSettings(columns=1, rows=1)


def load_picture(path: Path) -> Image:
    image = load_packed(path)
    if max(size_of(image)) > LARGEST_PICTURE:
        bpy.data.images.remove(image)
        raise InputError(f"{path} is too large: the limit is {LARGEST_PICTURE} pixels a side.")
    return image


def new_picture(name: str, pixels: np.ndarray) -> Image:
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], alpha=True)
    write_pixels(image, pixels)
    image.pack()
    return image


def _cells(image: Image, pixels: np.ndarray, layout: SheetSettings) -> tuple[np.ndarray, bool]:
    """Which pixels of each cell show, in playing order, and whether brightness has to stand in for alpha."""
    width, height = size_of(image)
    if layout.columns > width or layout.rows > height:
        raise InputError(
            f"'{image.name}' is {width}x{height} pixels, too few for {layout.columns}x{layout.rows} cells."
        )
    on_black = image.channels < 4 or bool(pixels[..., 3].min() > 0.999)
    shows = np.zeros((height, width), bool) if on_black else pixels[..., 3] > 0.002
    if on_black or image.alpha_mode == "CHANNEL_PACKED":
        shows |= pixels[..., :3].max(axis=2) > (0.003 if image.is_float else 0.04)
    # Sampled, not reshaped, since a sheet's size need not be a multiple of its grid.
    rows, columns = (
        np.linspace(0, size, -(-size // count) * count, endpoint=False).astype(int).reshape(count, -1)
        for size, count in ((height, layout.rows), (width, layout.columns))
    )
    cells = shows[rows[::-1, None, :, None], columns[None, :, None, :]]
    return cells.reshape(-1, *cells.shape[2:]), on_black


def add_sheet_card(context: Context, image: Image, layout: SheetSettings, name: str) -> Object:
    if premultiplied := image.is_float and image.alpha_mode == "PREMUL":
        image.alpha_mode = "CHANNEL_PACKED"  # Blender would divide by alpha, and lose the light where that is 0.
    pixels = read_pixels(image)
    cells, on_black = _cells(image, pixels, layout)
    filled = np.flatnonzero(cells.any(axis=(1, 2)))
    if layout.frames > len(cells):
        raise InputError(f"A {layout.columns}x{layout.rows} sheet holds {len(cells)} frames, not {layout.frames}.")
    if not len(filled):
        raise InputError(f"'{image.name}' is all clear or all black, so a card would show nothing.")
    frames = layout.frames or int(filled[-1]) + 1
    outline = outline_of(cells[:frames].max(axis=0))
    grid = layout.columns, layout.rows, frames, layout.fps, layout.loop
    sheet = Sheet(image, *grid, on_black=on_black, premultiplied=premultiplied)
    aspect = (size_of(image)[0] / layout.columns) / (size_of(image)[1] / layout.rows)
    card = show_sheet(context, sheet, Shape((_HEIGHT * aspect, _HEIGHT), (0.5, outline[:, 1].min()), outline), name)
    material = present(card_material(card))
    show_as_pixel_art(material, layout.hard_pixels)
    if premultiplied or (image.is_float and pixels.max() > 1.001):
        show_as_light(material)
    if layout.smoke:
        take_scene_light(material, keep_flames=False)
    return card


def add_still_fire(context: Context, image: Image, flowmap: Image, name: str) -> Object:
    card = add_sheet_card(context, image, _ONE_FRAME, name)
    add_flicker(present(card_material(card)), flowmap, 0.3)
    fit_margin(card)
    return card


def add_haze_card(context: Context, flowmap: Image) -> Object:
    card = new_card(context, "Heat Haze")
    angles = np.arange(8) * np.pi / 4 + np.pi / 8
    octagon = 0.5 + np.column_stack([np.cos(angles), np.sin(angles)]) * 0.5 / np.cos(np.pi / 8)
    extent = np.array([1.0, _HEIGHT]) / metres_per_unit(scene_of(context))
    fit_shape(card, Shape(extent, (0.5, 0), octagon), tiles=False)
    set_card_inputs(card, {"Centre Fade": False})
    material = bpy.data.materials.new(card.name)
    material.use_raytrace_refraction = True
    material.diffuse_color = (1, 1, 1, 0.1)  # type: ignore[assignment]
    tree = compat.node_tree(material)
    tree.nodes.clear()
    with adding(material, RIPPLES) as nodes:
        moved = ripple_nodes(nodes, nodes.node("ShaderNodeTexCoord")["UV"], flowmap, 0.008, rise=0.6)
        nodes.node("ShaderNodeOutputMaterial", nodes.use(shimmer, moved["Shift"]))
    mesh_of(card).materials.append(material)
    allow_overlap(scene_of(context))
    return card
