"""The pictures of a bake: the sequence, the sheet and the preview."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from . import manifest
from .png import write_png
from .preview import PreviewWriter
from .sheet import SheetWriter

SHEET, PREVIEW = "sheet.png", "preview.png"
_QUEUED_BYTES = 48 << 20


def frame_name(index: int, suffix: str = "png") -> str:
    return f"frames/frame_{index + 1:04d}.{suffix}"


def file_names(frames: int) -> list[str]:
    return [*map(frame_name, range(frames)), SHEET, PREVIEW, manifest.NAME]


def baked_files(folder: Path) -> list[str]:
    """What the bake in `folder` wrote, which is all that the next one may replace."""
    return [*manifest.read_manifest(folder).files, manifest.NAME] if (folder / manifest.NAME).exists() else []


def write_pictures(folder: Path, frames: Iterable[np.ndarray], count: int, grid: tuple[int, int], fps: float) -> None:
    """Each kind of file has a thread, since zlib works without the GIL."""
    (folder / "frames").mkdir(exist_ok=True)
    with (
        (folder / SHEET).open("wb") as sheet_file,
        (folder / PREVIEW).open("wb") as preview_file,
        ThreadPoolExecutor(1) as for_sheet,
        ThreadPoolExecutor(1) as for_preview,
        ThreadPoolExecutor(2) as for_frames,
    ):
        sheet, preview = SheetWriter(sheet_file, *grid), PreviewWriter(preview_file, count, fps)
        queued: deque[Future[None]] = deque()
        for index, pixels in enumerate(frames):
            queued.append(for_sheet.submit(sheet.add, pixels))
            queued.append(for_preview.submit(preview.add, pixels))
            queued.append(for_frames.submit(write_png, folder / frame_name(index), pixels))
            while len(queued) > 3 * max(1, _QUEUED_BYTES // pixels.nbytes):
                queued.popleft().result()
        for writing in queued:
            writing.result()
        sheet.finish()
        preview.finish()
