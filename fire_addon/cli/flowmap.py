"""`fire-addon flowmap`."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..files.flowmaps import check_destination
from ..files.manifest import read_manifest
from ..settings.flowmaps import KINDS, FlowmapSettings
from ..settings.schema import updated
from ..worker.requests import BakeFlowmap, SheetToMeasure
from .common import Commands, read_size, run_with_bar


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("flowmap", help="bake a flowmap that tiles, as a 16-bit PNG")
    parser.add_argument("kind", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="the PNG file to write")
    parser.add_argument("--size", metavar="WxH", help="in pixels, such as 512x256 or 512")
    parser.add_argument("--seed", metavar="N", help="another number gives another map")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="eddy_size (0.05 to 1) or detail (0 to 1)"
    )
    parser.add_argument("--bake", type=Path, metavar="DIR", help="for the kind 'fire': the bake to measure")
    parser.set_defaults(run=run)


def _settings(arguments: argparse.Namespace) -> FlowmapSettings:
    settings = FlowmapSettings()
    for assignment in arguments.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set needs KEY=VALUE, not '{assignment}'.")
        settings = updated(settings, {key: value}, "--set")
    seed = {} if arguments.seed is None else {"seed": arguments.seed}
    return updated(settings, {"kind": arguments.kind, **read_size(arguments.size), **seed}, "flowmap")


def run(arguments: argparse.Namespace) -> None:
    settings, sheet = _settings(arguments), None
    check_destination(arguments.out)
    if (settings.kind == "fire") != (arguments.bake is not None):
        raise InputError("The kind 'fire' and --bake DIR go together: it measures the bake in that folder.")
    if arguments.bake:
        manifest = read_manifest(arguments.bake)
        if arguments.out.resolve() in {(arguments.bake / name).resolve() for name in manifest.files}:
            raise InputError(f"{arguments.out} is part of the bake. Choose another name.")
        file = arguments.bake / "sheet.png"
        sheet = SheetToMeasure(file=file, columns=manifest.columns, rows=manifest.rows, frames=manifest.frames)
    run_with_bar(BakeFlowmap(settings=settings, sheet=sheet, out=arguments.out))
    print(arguments.out)
