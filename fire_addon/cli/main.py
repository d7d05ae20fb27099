"""`fire-addon`: exit status 0 when done, 2 for bad input, 1 for any other failure."""

import argparse
import io
import logging
import shlex
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import FireError, InputError, explain
from ..settings.folders import user_folder
from ..worker.log import logging_to
from . import bake, export, flowmap, footage, presets, simulation

_log = logging.getLogger(__name__)


def _run(arguments: argparse.Namespace) -> int:
    try:
        arguments.run(arguments)
    except KeyboardInterrupt:
        print("fire-addon: cancelled.", file=sys.stderr)
        return 1
    except Exception as error:  # noqa: BLE001  A failure prints its cause, never a traceback.
        _log.info("Told the user: %s", explain(error), exc_info=not isinstance(error, FireError))
        print(f"fire-addon: {explain(error)}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A folder's name may not fit the console's encoding.
    parser = argparse.ArgumentParser(prog="fire-addon", description="Bake looping fire and flowmaps, without Blender.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in presets, bake, export, footage, flowmap, simulation:
        command.add_to(commands)
    arguments = parser.parse_args(argv)
    with logging_to(user_folder()):
        _log.info("fire-addon %s", shlex.join(sys.argv[1:] if argv is None else argv))
        return _run(arguments)
