"""`fire-addon simulate` and `fire-addon render`, on a folder that the add-on prepared."""

import argparse
import re
from pathlib import Path

from ..errors import InputError
from ..files.simulation.costs import cost_of_rendering, cost_of_simulating
from ..files.simulation.folder import to_render, to_simulate
from ..worker.requests import RenderFlames, SimulateFlames
from .common import Commands, run_with_bar
from .export_options import print_warnings

_FOLDER = "a folder that Simulate Flames prepared"


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("simulate", help="simulate a scene's fire, or go on with it")
    parser.add_argument("folder", metavar="DIR", help=_FOLDER)
    parser.add_argument(
        "--no-pictures", action="store_true", help="write only the volumes, and leave the rest to render"
    )
    parser.set_defaults(run=simulate)
    parser = commands.add_parser("render", help="make a simulation's pictures, from its volumes")
    parser.add_argument("folder", metavar="DIR", help=_FOLDER)
    parser.add_argument("--frames", metavar="A-B", help="one frame, or the first and the last (default: all)")
    parser.add_argument("--only-missing", action="store_true", help="skip frames that have pictures of this shot")
    parser.set_defaults(run=render)


def _folder(arguments: argparse.Namespace) -> Path:
    if not arguments.folder.strip():
        raise InputError("DIR must name a folder.")
    return Path(arguments.folder).expanduser()


def _read_frames(text: str) -> range:
    ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-\N{EN DASH}]\s*(\d{1,9}))?\s*", text)
    if not ends or not (frames := range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
        raise InputError(f"--frames must be one frame or FIRST-LAST, such as 12 or 1-100, not '{text:.80}'.")
    return frames


def _count(frames: int) -> str:
    return f"{frames} frame{'s' * (frames != 1)}"


def simulate(arguments: argparse.Namespace) -> None:
    simulation = to_simulate(folder := _folder(arguments))
    frames, done = simulation.record.frames, simulation.volume_frames()
    cost = cost_of_simulating(simulation, sorted(set(frames).difference(done)), not arguments.no_pictures)
    print(f"{_count(len(frames) - len(done))} of {len(frames)} to simulate: {cost}", flush=True)
    print_warnings(run_with_bar(SimulateFlames(folder, not arguments.no_pictures)))
    print(f"Frames {frames[0]} to {frames[-1]} are in {folder / 'volume'}")


def render(arguments: argparse.Namespace) -> None:
    asked = None if arguments.frames is None else _read_frames(arguments.frames)
    simulation, frames = to_render(folder := _folder(arguments), asked, arguments.only_missing)
    print(f"{_count(len(frames))} to render: {cost_of_rendering(simulation, frames)}", flush=True)
    print_warnings(run_with_bar(RenderFlames(folder, frames)))
    print(f"The pictures are in {simulation.folder / 'camera'}")
