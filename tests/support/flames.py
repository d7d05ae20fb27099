"""Small bakes, in memory or through the command line."""

import dataclasses
import hashlib

import numpy as np

from fire_addon.cli.main import main
from fire_addon.core.flames.sequence import light_frames
from fire_addon.core.image.paint import Painter
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.folders import user_folder
from fire_addon.settings.presets import Library
from fire_addon.settings.schema import updated
from fire_addon.worker.jobs.flames import prepare

SOLVER_PRESETS = ("campfire", "classic", "automaton")
SMALL = {"width": 48, "height": 48, "frames": 6}


def preset(name, **changes):
    return updated(Library("flames", FlameSettings(), user_folder()).load(name).settings, SMALL | changes, "test")


def lights(settings, beyond=0, **source):
    fire = prepare(lambda *_: None, settings, **source)
    return list(
        light_frames(
            dataclasses.replace(fire, timing=dataclasses.replace(fire.timing, count=fire.timing.count + beyond))
        )
    )


def pictures(settings, beyond=0, **source):
    painter = Painter(settings)
    return np.array([painter.paint(light) for light in lights(settings, beyond, **source)]).astype(int)


def premultiplied(frames):
    return np.concatenate([frames[..., :3] * frames[..., 3:] / 255, frames[..., 3:]], -1)


def bake(folder, *options, name="classic"):
    """The command line's exit status."""
    return main(["bake", str(name), "--out", str(folder), "--size", "32", "--frames", "4", *map(str, options)])


def contents(folder):
    assert folder.is_dir()  # or two missing folders would be equal
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): hashlib.sha1(path.read_bytes()).digest() for path in files}
