"""Baking a fire."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.flames.plan import FirePlan
from ...core.flames.sequence import light_frames, plan
from ...core.image.paint import Painter
from ...core.image.silhouette import silhouette
from ...core.outline import WHOLE_FRAME
from ...core.sheets.passes import Frame, develop
from ...errors import InputError
from ...files import masks
from ...files.record import Record
from ...settings.export import ExportSettings
from ...settings.flames import FlameSettings, check, sheet_grid, warnings
from ...settings.schema import as_values, updated
from ..progress import Report
from ._writing import first_pass, read_export, write_bake


def prepare(
    report: Report, values: dict[str, Any], triangles: np.ndarray | None = None, fonts: Sequence[str] = ()
) -> FirePlan:
    """Check the settings and read their masks. `triangles` is an object's front view; `fonts` are fallbacks."""
    settings = updated(FlameSettings(), values, "The settings")
    check(settings)
    mask = shape = None
    if settings.source == "image":
        mask = masks.image_mask(Path(settings.image))
    elif settings.source == "text":
        mask = masks.text_mask(settings.text, settings.font, fonts)
    elif settings.source == "object":
        if triangles is None:
            raise InputError("The source 'object' works only in Blender. Use 'image' or 'text' instead.")
        mask = masks.cropped(silhouette(triangles), "The object's front view")
    if settings.solver == "classic" and settings.shape_image:
        shape = masks.image_mask(Path(settings.shape_image))
    elif settings.solver == "classic" and settings.shape_text.strip():
        shape = masks.text_mask(settings.shape_text, settings.font, fonts)
    return plan(settings, mask, shape, lambda done: report(0.97 * done, "Baking"))


def developed(setup: FirePlan, export: ExportSettings, light_totals: list[float]) -> Iterator[Frame]:
    """The fire's frames, with the passes that the export needs. Each frame's light is added to `light_totals`."""
    painter = Painter(setup.settings)
    for light in light_frames(setup):
        light_totals.append(float(light.heat.sum()))
        yield develop(painter, light, export.format == "exr", export.data)


def bake(
    report: Report, settings: dict[str, Any], folder: str, export: dict[str, Any] | None = None, **source: Any
) -> dict[str, Any]:
    """Write a bake into `folder`. Returns its `warnings`; `files.record.read_record` reads the rest."""
    wanted = read_export(export, folder)
    setup = prepare(first_pass(report, wanted), settings, **source)
    chosen, frame = setup.settings, setup.framing.frame
    columns, rows = sheet_grid(chosen.frames, chosen.width, chosen.height)
    record = Record(
        frames=chosen.frames,
        fps=chosen.fps,
        width=chosen.width,
        height=chosen.height,
        columns=columns,
        rows=rows,
        loop=chosen.loop,
        files=[],
        settings=as_values(chosen),
        extent=[round(frame.width, 6), round(frame.height, 6)],
        anchor=[round(-frame.left / frame.width, 5), round(-frame.bottom / frame.height, 5)],
        outline=WHOLE_FRAME,
        brightness=[],
    )
    found = write_bake(report, Path(folder), record, developed(setup, wanted, record.brightness), wanted)
    return {"warnings": found if wanted.for_engine else warnings(chosen)}
