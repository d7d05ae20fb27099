"""The jobs that `worker.requests` name."""

import importlib
import logging
import time

import numpy as np

from ...errors import FireError
from ..progress import COMPILING, Report
from ..requests import Request, Result

HOW_TO_MEND = "Reinstall the zip that matches your system, or run 'pip install --force-reinstall numba'."
_log = logging.getLogger(__name__)


def _run_watching_the_compiler(request: Request[Result], report: Report) -> Result:
    try:
        numba, events = importlib.import_module("numba"), importlib.import_module("numba.core.event")
    except Exception as error:  # A broken binary wheel can raise nearly anything.
        raise FireError(f"numba cannot be loaded ({error}). {HOW_TO_MEND}") from error
    _log.info("numba %s, numpy %s", numba.__version__, np.__version__)
    reached = 0.0

    def remember(fraction: float, activity: str) -> None:
        nonlocal reached
        reached = fraction
        report(fraction, activity)

    class CompileListener(events.Listener):  # type: ignore[name-defined]
        def on_start(self, event: object) -> None:
            try:
                report(reached, COMPILING)
            except FireError:
                return  # Cancelling inside the compiler would corrupt it. The job's next report cancels.

        def on_end(self, event: object) -> None:
            return

    with events.install_listener("numba:compile", CompileListener()):
        return request.run(remember)


def run_job(request: Request[Result], report: Report) -> Result:
    """Run a job in this process, log it, and say so whenever it has to wait for the compiler."""
    name, started = type(request).__name__, time.monotonic()
    _log.info("%s", request.describe())
    try:
        result = _run_watching_the_compiler(request, report)
    except Exception as error:
        is_explained = isinstance(error, FireError) and error.__cause__ is None
        _log.error("%s stopped: %s", name, error, exc_info=not is_explained)
        raise
    _log.info("%s took %.2f s", name, time.monotonic() - started)
    return result
