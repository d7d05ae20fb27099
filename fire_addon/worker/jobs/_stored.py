"""The frames of an earlier bake, with the passes that an export needs.

A pass is read if the bake has it. Otherwise the settings give the same fire again, or where they cannot, the pass is
recovered from the pictures.
"""

import contextlib
import dataclasses
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np

from ...core.image.paint import Painter
from ...core.sheets.colour import as_light
from ...core.sheets.passes import Frame
from ...core.sheets.recovery import Recovery
from ...errors import InputError
from ...files.bake import frame_name
from ...files.engines.description import DATA
from ...files.footage import common_size, read_frame
from ...files.manifest import Manifest
from ...files.sheet_reader import read_cells
from ...settings.export import ExportSettings
from ...settings.flames import FlameSettings
from ...settings.schema import updated
from ..progress import Report
from .flames import painted_frames, prepare

_SAME_WITHIN = 0.01  # of a frame's light; another processor rounds differently


def _why_unrepeatable(manifest: Manifest, settings: FlameSettings) -> str:
    if settings.source == "object":
        return "The bake does not hold the object that it was made from."
    if manifest.obstacles:
        return "The bake does not hold its obstacles."
    if settings.solver == "volume" and "shutter" not in manifest.settings:  # The two changed together.
        return "The bake was made by an earlier release, whose solver differs."
    return ""


def _are_alike(stored: np.ndarray, simulated: np.ndarray) -> bool:
    if stored.shape != simulated.shape:
        return False
    light = as_light(stored)
    return bool(np.abs(light - as_light(simulated)).sum() <= _SAME_WITHIN * light.sum())


class StoredBake:
    """`warnings` fills as the frames are read."""

    def __init__(self, folder: Path, manifest: Manifest, report: Report) -> None:
        self._folder, self._manifest, self._report = folder, manifest, report
        self._paths = [folder / frame_name(index) for index in range(manifest.frames)]
        self.warnings: list[str] = []
        if common_size(self._paths) != (manifest.width, manifest.height):
            raise InputError(f"The frames in {folder} are not the size that its record says. Bake it again.")

    def frames(self, export: ExportSettings) -> Iterator[Frame]:
        manifest, wants_light = self._manifest, export.format == "exr"
        reads_light = wants_light and self._has(*(frame_name(index, "exr") for index in range(manifest.frames)))
        reads_data = export.data and self._has(DATA)
        lacks_light, lacks_data = wants_light and not reads_light, export.data and not reads_data
        if "solver" in manifest.settings and (lacks_light or lacks_data):
            frames = self._with_passes(lacks_light, lacks_data)
        else:
            frames = (Frame(pixels, as_light(pixels) if lacks_light else None) for pixels in self._pictures(0))
        cells = read_cells(self._folder / DATA, manifest.columns, manifest.rows, manifest.frames)
        with contextlib.closing(cells):
            for path, frame in zip(self._paths, frames, strict=True):
                hdr = read_frame(path.with_suffix(".exr")) if reads_light else frame.hdr
                data = next(cells) if reads_data else frame.data
                if any(layer is not None and layer.shape != frame.pixels.shape for layer in (hdr, data)):
                    raise InputError(f"The passes in {self._folder} are not the size of its frames. Bake it again.")
                yield Frame(frame.pixels, hdr, data)

    def _has(self, *names: str) -> bool:
        return set(names) <= set(self._manifest.files) and all((self._folder / name).is_file() for name in names)

    def _pictures(self, first: int) -> Iterator[np.ndarray]:
        for index, path in enumerate(self._paths[first:], first):
            self._report(index / len(self._paths), "Reading the frames")
            yield read_frame(path)

    def _simulated(self, settings: FlameSettings, hdr: bool, data: bool) -> Generator[Frame, None, tuple[int, str]]:
        """Frames for as long as they match the stored ones. Returns how many did, and why no more."""
        if reason := _why_unrepeatable(self._manifest, settings):
            return 0, reason
        try:
            setup = prepare(self._report, settings, volume=self._manifest.volume is not None)
        except InputError as error:
            return 0, f"The fire cannot be simulated again: {error}"
        matched = 0
        with contextlib.closing(painted_frames(setup, hdr, data, [])) as frames:
            for path, frame in zip(self._paths, frames, strict=False):
                if not _are_alike(pixels := read_frame(path), frame.pixels):
                    break
                matched += 1
                yield dataclasses.replace(frame, pixels=pixels)
        return matched, f"The settings in {self._folder} no longer give the frames that are there."

    def _with_passes(self, hdr: bool, data: bool) -> Iterator[Frame]:
        settings = updated(FlameSettings(), self._manifest.settings, "The settings")
        matched, reason = yield from self._simulated(settings, hdr, data)
        if matched < len(self._paths):
            self.warnings.append(
                f"{reason} So heat and light were recovered from its pictures, and the hottest parts may be too dim. "
                "For exact ones, bake it again with the Export options set."
            )
            recovery = Recovery(Painter(settings))
            yield from (recovery.frame(pixels, hdr, data) for pixels in self._pictures(matched))
