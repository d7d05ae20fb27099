"""`fire-addon presets`."""

import argparse
import json
import sys

from ..settings.flames import FlameSettings
from ..settings.folders import user_folder
from ..settings.materials import MaterialSettings
from ..settings.presets import Library
from .common import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("presets", help="list the flame and material presets")
    parser.add_argument("--json", action="store_true", help="print the names as JSON")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    names = {}
    for kind, defaults in ("flames", FlameSettings()), ("materials", MaterialSettings()):
        presets, problems = Library(kind, defaults, user_folder()).read_all()
        names[kind] = [preset.key for preset in presets]
        for problem in problems:
            print(f"fire-addon: skipped {problem}", file=sys.stderr)
        if not arguments.json:
            print(f"{kind.title()}:", *(f"  {preset.key:<28}{preset.description}" for preset in presets), sep="\n")
    if arguments.json:
        print(json.dumps(names))
