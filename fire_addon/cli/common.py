"""What the commands share: reading a size, and running a job under a progress bar."""

import argparse
import atexit
import gc
import re
import sys
from typing import TypeAlias

from ..errors import InputError
from ..settings.folders import user_folder
from ..worker.jobs import run_job
from ..worker.kernel_cache import use_kernel_cache
from ..worker.progress import Progress
from ..worker.requests import Request, Result

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_BAR_WIDTH = 24


def read_size(size: str | None) -> dict[str, str]:
    """`512x256`, `512X256` or `512`, as settings."""
    if size is None:
        return {}
    sides = re.fullmatch(r"\s*(\d+)\s*(?:[xX*\N{MULTIPLICATION SIGN}]\s*(\d+))?\s*", size)
    if not sides:
        raise InputError(f"--size must be WIDTHxHEIGHT or one number, such as 512x256 or 512, not '{size}'.")
    return {"width": sides[1], "height": sides[2] or sides[1]}


def run_with_bar(request: Request[Result]) -> Result:
    """Run a job in this process. A terminal gets one live bar; a log gets a line for each activity and quarter."""
    progress, live, shown = Progress(), sys.stderr.isatty(), None

    def report(fraction: float, activity: str) -> None:
        nonlocal shown
        progress.advance(fraction, activity)
        state = activity, int(fraction * (100 if live else 4))
        if state != shown:
            shown = state
            line = f"[{'#' * round(fraction * _BAR_WIDTH):<{_BAR_WIDTH}}] {fraction:4.0%} {progress}"
            print(f"\r{line:<78}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)

    use_kernel_cache(user_folder())
    # numba makes very many lasting objects. Sweeping them at import and at exit is a large part of a quick bake.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        result = run_job(request, report)
        report(1, "Done")
    finally:
        if live and shown:
            print(file=sys.stderr)
    return result
