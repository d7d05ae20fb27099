"""The pictures of a bake: the sequence, the sheet and the preview."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..settings.layout import Layout
from . import manifest
from .png import write_png
from .preview import PreviewWriter
from .sheet import sheet_writer
from .write_queue import WriteQueue

SHEET, PREVIEW = "sheet.png", "preview.png"
_QUEUED_BYTES = 48 << 20


def frame_name(index: int, suffix: str = "png") -> str:
    return f"frames/frame_{index + 1:04d}.{suffix}"


def file_names(frames: int) -> list[str]:
    return [*map(frame_name, range(frames)), SHEET, PREVIEW, manifest.NAME]


def write_pictures(folder: Path, frames: Iterable[np.ndarray], layout: Layout, fps: float) -> None:
    """Each frame is uint8 RGBA of (height, width, 4), top row first. Each kind of file has its own threads."""
    (folder / "frames").mkdir(exist_ok=True)
    cell = layout.cell(0)
    waiting = max(1, _QUEUED_BYTES // (4 * cell.width * cell.height))
    with (
        sheet_writer(folder / SHEET, layout) as add_cell,
        (folder / PREVIEW).open("wb") as preview_file,
        WriteQueue(1, waiting) as for_preview,
        WriteQueue(max(2, (os.cpu_count() or 1) // 4), waiting) as for_frames,
    ):
        preview = PreviewWriter(preview_file, layout.frames, fps)
        for index, pixels in enumerate(frames):
            for_frames.put(write_png, folder / frame_name(index), pixels)
            for_preview.put(preview.add, pixels)
            add_cell(pixels.view)
        for_preview.put(preview.finish)
        for_preview.finish()
        for_frames.finish()
