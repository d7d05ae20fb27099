"""Runs the command line in this process, and reads what an export wrote."""

import json

import numpy as np
from PIL import Image
from scipy import ndimage

from fire_addon.cli.main import main


def run(*arguments):
    return main([str(argument) for argument in arguments])


def bake(folder, *options, preset="classic", size=96, frames=12):
    assert run("bake", preset, "--out", folder, "--size", size, "--frames", frames, *options) == 0
    return folder


def table(path):
    return json.loads(path.read_text("utf-8"))


def picture(path):
    with Image.open(path) as image:
        return np.asarray(image)


def cells(sheet, facts):
    """The frames of a sheet whose size is a multiple of its grid."""
    rows, columns = facts["rows"], facts["columns"]
    grid = sheet.reshape(rows, len(sheet) // rows, columns, -1, sheet.shape[2]).swapaxes(1, 2)
    return grid.reshape(-1, *grid.shape[2:])[: facts["frames"]]


def premultiplied(pixels):
    levels = pixels / 255
    return np.concatenate([levels[..., :3] * levels[..., 3:], levels[..., 3:]], axis=-1)


def vectors(folder, record="bake.json"):
    """Right and down, in pixels, for each frame."""
    facts = table(folder / record)
    stored = cells(picture(folder / "motion.png"), facts)[..., :2] / 255
    down = 1 if facts.get("motion_green", facts.get("green")) == "down" else -1
    return (2 * stored - 1) * facts["motion_scale"] * (stored.shape[2], down * stored.shape[1])


def warped(frame, shift):
    """The frame, sampled at each pixel plus its shift."""
    places = np.indices(frame.shape[:2]) + np.moveaxis(shift[..., ::-1], 2, 0)
    return np.dstack([ndimage.map_coordinates(layer, places, order=1) for layer in np.moveaxis(frame, 2, 0)])


def blob(x, y, size=64, radius=9):
    """A mottled orange ball, whose pattern moves with it."""
    down, right = np.indices((size, size)) - np.array([y, x])[:, None, None]
    pixels = np.full((size, size, 4), (255, 0, 20, 0), np.uint8)
    pixels[..., 1] = 140 + 90 * np.sin(right * 0.6) * np.cos(down * 0.5)
    pixels[..., 3] = 255 * ((radius - np.hypot(down, right)) / 3).clip(0, 1)
    return pixels


def write_footage(folder, frames, name="shot_{:03d}.png", first=1):
    folder.mkdir(parents=True, exist_ok=True)
    for number, pixels in enumerate(frames, first):
        Image.fromarray(pixels).save(folder / name.format(number))
    return folder


def contents(folder):
    assert folder.is_dir()  # or two missing folders would be equal
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def height_of_light(pixels):
    """The mean height of what is brighter than the top left corner, in pixels from the bottom."""
    light = (pixels[..., 0].astype(float) - pixels[0, 0, 0]).clip(0).sum(axis=1)
    return len(light) - np.average(np.arange(len(light)), weights=light)
