"""Keeps a cached flame template whole."""

import contextlib
import logging
import shutil
from pathlib import Path

from ...errors import InputError
from ...files.bake import SHEET, file_names
from ...files.locks import lock_in_turn
from ...files.manifest import read_manifest
from ...files.sheet_reader import check_sheet
from ...files.staging import ASIDE
from ...settings.flames import FlameSettings
from ..progress import Report
from ..requests import BakeFlames, PrepareTemplate
from ..results import Written

WAITING = "Waiting for another process to bake the flames"
_log = logging.getLogger(__name__)


def _is_sound(folder: Path, settings: FlameSettings) -> bool:
    """A template is its record and its sheet. Nothing reads the other files."""
    try:
        manifest = read_manifest(folder)
        check_sheet(folder / SHEET, manifest.columns * manifest.width, manifest.rows * manifest.height)
    except InputError as error:
        _log.info("The template must be baked: %s", error)
        return False
    return (manifest.frames, manifest.width, manifest.height) == (settings.frames, settings.width, settings.height)


def _clear(folder: Path, frames: int) -> None:
    """Remove whatever stands where the bake will write, since no record may be left to say that it is ours."""
    if not folder.is_dir():
        paths = [folder]
    else:
        paths = [folder / name for name in (ASIDE, *{name.partition("/")[0] for name in file_names(frames)})]
    for path in paths:
        shutil.rmtree(path, ignore_errors=True)
        with contextlib.suppress(OSError):  # The bake will name what cannot be written.
            path.unlink()


def prepare_template(report: Report, request: PrepareTemplate) -> Written:
    folder, settings = request.folder, request.settings
    with lock_in_turn(folder.with_name(f"{folder.name}.lock"), lambda: report(0, WAITING)):
        if _is_sound(folder, settings):
            return {"warnings": []}
        _clear(folder, settings.frames)
        return BakeFlames(settings=settings, folder=folder).run(report)
