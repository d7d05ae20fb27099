"""The log that a user can attach to a bug report. Blender's own process writes nothing to it."""

import contextlib
import logging
import logging.handlers
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

from .. import __version__

NAME = "fire.log"
_LARGEST_FILE = 512 * 1024
_PACKAGE_LOG = logging.getLogger(__name__.rsplit(".", 2)[0])


class _QuietFile(logging.handlers.RotatingFileHandler):
    """Several processes share the file, so none holds it open. A log that cannot be written troubles nobody."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        if self.stream:
            with contextlib.suppress(OSError):
                self.stream.close()
            self.stream = None

    def handleError(self, record: logging.LogRecord) -> None:
        return


@contextlib.contextmanager
def logging_to(user_folder: Path) -> Iterator[None]:
    """Send the package's log to its file, which keeps one older file beside it."""
    with contextlib.suppress(OSError):
        user_folder.mkdir(parents=True, exist_ok=True)
    handler = _QuietFile(user_folder / NAME, "a", _LARGEST_FILE, 1, "utf-8", delay=True, errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    _PACKAGE_LOG.setLevel(logging.INFO)
    _PACKAGE_LOG.addHandler(handler)
    _PACKAGE_LOG.info(
        "Fire %s, Python %s, %s %s", __version__, sys.version.split()[0], sys.platform, platform.machine()
    )
    try:
        yield
    finally:
        _PACKAGE_LOG.removeHandler(handler)
        handler.close()
