"""Exporting a fire that is baked already."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...core.sheets.colour import as_light
from ...core.sheets.passes import Frame
from ...errors import InputError
from ...files import engines
from ...files.bake import frame_name
from ...files.footage import common_size, read_frame
from ...files.manifest import Manifest, read_manifest
from ...files.staging import staged
from ...settings.export import ExportSettings
from ...settings.flames import FlameSettings
from ...settings.layout import checked_grid
from ...settings.schema import updated
from ..progress import Report
from ..requests import ExportBake
from ..results import Written
from ._sheets import Sheets
from ._take import Take
from ._writing import named_export
from .flames import painted_frames, prepare

NO_HEAT = "Footage has no heat or smoke to put on a data sheet. Turn Data Sheet (--data) off."
_FIRST_SHARE = 0.5  # of an export's time, for reading the frames


def _stored_frames(report: Report, folder: Path, manifest: Manifest, hdr: bool) -> Iterator[Frame]:
    paths = [folder / frame_name(index) for index in range(manifest.frames)]
    if common_size(paths) != (manifest.width, manifest.height):
        raise InputError(f"The frames in {folder} are not the size that its record says. Bake it again.")
    has_light = frame_name(0, "exr") in manifest.files
    for index, path in enumerate(paths):
        report(index / manifest.frames, "Reading the frames")
        pixels, light = read_frame(path), None
        if hdr:
            light = read_frame(path.with_suffix(".exr")) if has_light else as_light(pixels)
        yield Frame(pixels, light)


def _simulated_frames(report: Report, folder: Path, manifest: Manifest, export: ExportSettings) -> Iterator[Frame]:
    """Light and heat are not in a bake's pictures, but its settings give the same fire again."""
    advice = "Bake it again with the Export options set."
    if manifest.settings.get("source") == "object":
        raise InputError(f"EXR and data sheets need the object that this fire was baked from. {advice}")
    for index, frame in enumerate(
        painted_frames(prepare(report, updated(FlameSettings(), manifest.settings, "The settings")), export, [])
    ):
        if index == manifest.frames // 2:
            stored = read_frame(folder / frame_name(index))
            if stored.shape != frame.pixels.shape or np.abs(as_light(stored) - as_light(frame.pixels)).mean() > 0.002:
                raise InputError(f"The settings in {folder} no longer give the frames that are there. {advice}")
        yield frame


def export_bake(report: Report, request: ExportBake) -> Written:
    folder = request.folder
    wanted, manifest = named_export(request.export, folder), read_manifest(folder)
    if not wanted.for_engine:
        raise InputError("Choose an engine as the target. A bake needs no export to play in Blender.")
    checked_grid(wanted, manifest.frames, manifest.width, manifest.height)
    is_simulated, hdr = "solver" in manifest.settings, wanted.format == "exr"
    if wanted.data and not is_simulated:
        raise InputError(NO_HEAT)

    def early(fraction: float, activity: str) -> None:
        report(_FIRST_SHARE * fraction, activity)

    if is_simulated and (hdr or wanted.data):
        frames = _simulated_frames(early, folder, manifest, wanted)
    else:
        frames = _stored_frames(early, folder, manifest, hdr)
    with (
        staged(request.out, engines.file_names(wanted), engines.exported_files) as aside,
        Take(aside, manifest, wanted) as take,
    ):
        for frame in frames:
            take.add(frame)
        take.finish()
        found = Sheets(take, manifest, wanted).write_engine_folder(
            aside, lambda done: report(_FIRST_SHARE + (0.99 - _FIRST_SHARE) * done, "Exporting")
        )
    return {"warnings": found}
