"""`fire-addon export`."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..worker.requests import ExportBake
from .common import Commands, run_with_bar
from .export_options import add_export_options, chosen_export, out_folder, print_export, print_warnings


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("export", help="export a baked fire to a game engine")
    parser.add_argument("bake", metavar="BAKE", help="the folder of a bake")
    parser.add_argument("--out", metavar="DIR", help="the folder to write into (default: BAKE/TARGET)")
    add_export_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    export, bake = chosen_export(arguments), Path(arguments.bake).expanduser().absolute()
    if not export.for_engine:
        raise InputError("Name the engine with --target unity, unreal, godot or web.")
    out = bake / export.target if arguments.out is None else out_folder(arguments.out)
    print_warnings(run_with_bar(ExportBake(folder=bake, out=out, export=export)))
    print_export(export, out)
