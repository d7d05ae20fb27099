"""Exporting a fire that is baked already, and making a bake of the user's footage."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...core.outline import WHOLE_FRAME
from ...core.sheets.colour import as_light, as_pixels
from ...core.sheets.footage import looped, overlap_frames, without_black
from ...core.sheets.passes import Frame
from ...errors import InputError
from ...files import engines
from ...files.bake import baked_files, frame_name
from ...files.footage import common_size, find_frames, read_frame
from ...files.manifest import Manifest, read_manifest
from ...files.staging import staged
from ...settings.export import ExportSettings, FootageSettings
from ...settings.flames import FlameSettings, check, sheet_grid, warnings
from ...settings.layout import checked_grid
from ...settings.schema import as_values, updated
from ..progress import Report
from ._sheets import Sheets
from ._take import Take
from ._writing import first_pass, read_export, write_bake
from .flames import painted_frames, prepare

_NO_HEAT = "Footage has no heat or smoke to put on a data sheet. Turn Data Sheet (--data) off."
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
    for index, frame in enumerate(painted_frames(prepare(report, manifest.settings), export, [])):
        if index == manifest.frames // 2:
            stored = read_frame(folder / frame_name(index))
            if stored.shape != frame.pixels.shape or np.abs(as_light(stored) - as_light(frame.pixels)).mean() > 0.002:
                raise InputError(f"The settings in {folder} no longer give the frames that are there. {advice}")
        yield frame


def baked(report: Report, folder: str, out: str, export: dict[str, Any]) -> dict[str, Any]:
    """Write an engine's files for the bake in `folder` into `out`. Returns `warnings`."""
    wanted, manifest = read_export(export, folder), read_manifest(Path(folder))
    if not wanted.for_engine:
        raise InputError("Choose an engine as the target. A bake needs no export to play in Blender.")
    checked_grid(wanted, manifest.frames, manifest.width, manifest.height)
    is_simulated, hdr = "solver" in manifest.settings, wanted.format == "exr"
    if wanted.data and not is_simulated:
        raise InputError(_NO_HEAT)

    def early(fraction: float, activity: str) -> None:
        report(_FIRST_SHARE * fraction, activity)

    if is_simulated and (hdr or wanted.data):
        frames = _simulated_frames(early, Path(folder), manifest, wanted)
    else:
        frames = _stored_frames(early, Path(folder), manifest, hdr)
    with (
        staged(Path(out), engines.file_names(wanted), engines.exported_files) as aside,
        Take(aside, manifest, wanted) as take,
    ):
        for frame in frames:
            take.add(frame)
        take.finish()
        found = Sheets(take, manifest, wanted).write_engine_folder(
            aside, lambda done: report(_FIRST_SHARE + (0.99 - _FIRST_SHARE) * done, "Exporting")
        )
    return {"warnings": found}


def _light_of(path: Path) -> np.ndarray:
    frame = read_frame(path)
    return as_light(frame) if frame.dtype == np.uint8 else frame


def _visible(light: np.ndarray) -> np.ndarray:
    """An EXR may hold light where its alpha is 0, which straight alpha would lose."""
    alpha = np.maximum(light[..., 3], np.minimum(light[..., :3].max(axis=2), 1))
    return np.dstack([light[..., :3], alpha])


def _refuse_own_frames(paths: list[Path], folder: Path) -> None:
    if {path.resolve() for path in paths} & {(folder / name).resolve() for name in baked_files(folder)}:
        raise InputError(f"The footage belongs to the bake in {folder}, and would be replaced. Choose another folder.")


def footage(
    report: Report, source: str, folder: str, settings: dict[str, Any], export: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Write a bake of the image sequence at `source` into `folder`. Returns `warnings`."""
    chosen, wanted = updated(FootageSettings(), settings, "The footage"), read_export(export, folder)
    if wanted.data:
        raise InputError(_NO_HEAT)
    paths = find_frames(Path(source))
    _refuse_own_frames(paths, Path(folder))
    width, height = common_size(paths)
    overlap = overlap_frames(chosen, len(paths), width, height)
    like = FlameSettings(width=width, height=height, frames=len(paths) - overlap)
    check(like)
    is_opaque = all(_light_of(path)[..., 3].min() > 0.999 for path in {paths[0], paths[len(paths) // 2]})
    columns, rows = sheet_grid(like.frames, width, height)
    manifest = Manifest(
        frames=like.frames,
        fps=chosen.fps,
        width=width,
        height=height,
        columns=columns,
        rows=rows,
        loop=chosen.loop,
        files=[],
        settings={"footage": paths[0].name, **as_values(chosen)},
        extent=[round(chosen.frame_height * width / height, 6), chosen.frame_height],
        anchor=[0.5, 0.0],
        outline=WHOLE_FRAME,
        brightness=[],
    )

    def read(index: int) -> np.ndarray:
        light = _light_of(paths[index])
        return without_black(light) if is_opaque and chosen.clear_black else light

    def frames() -> Iterator[Frame]:
        for index, light in enumerate(looped(read, len(paths), overlap, chosen.loop)):
            first_pass(report, wanted)(0.97 * index / like.frames, "Reading the footage")
            manifest.brightness.append(float(light[..., :3].sum()))
            yield Frame(as_pixels(_visible(light)), light)

    found = write_bake(report, Path(folder), manifest, frames(), wanted)
    return {"warnings": found if wanted.for_engine else warnings(like)}
