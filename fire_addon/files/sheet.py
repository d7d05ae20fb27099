"""Writes a sheet one row of cells at a time, on threads, so that the whole of it is never in memory."""

import contextlib
import os
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from ..settings.layout import Layout
from .exr import write_exr
from .png import PngStream, deflate_alone

Encoded = TypeVar("Encoded")
Piece = TypeVar("Piece")
MakeCell = Callable[[], np.ndarray]
AddCell = Callable[[MakeCell], None]
_BYTES_AT_ONCE = 256 << 20
_STRIP_BYTES = 2 << 20


def _strips(cells: list[np.ndarray], width: int) -> Iterator[np.ndarray]:
    """A row of cells, a few lines at a time. Empty cells are neutral among vectors, and otherwise clear."""
    height, _, channels = cells[0].shape
    blank = np.asarray(128 if channels == 3 else cells[0][0, 0] * (1, 1, 1, 0)).astype(cells[0].dtype)
    rest = np.broadcast_to(blank, (height, width - sum(cell.shape[1] for cell in cells), channels))
    lines = _STRIP_BYTES // (width * channels * blank.itemsize)
    for top in range(0, height, lines):
        yield np.concatenate([cell[top : top + lines] for cell in (*cells, rest)], axis=1)


class _Rows(Generic[Encoded]):
    """Makes and encodes each full row on a thread, and stores the rows in order."""

    def __init__(
        self, layout: Layout, encode: Callable[[np.ndarray], Encoded], store: Callable[[Encoded], object]
    ) -> None:
        self._layout, self._encode, self._store = layout, encode, store
        self._at_once = max(1, min(os.cpu_count() or 1, _BYTES_AT_ONCE // (8 * layout.width * layout.cell(0).height)))
        self._threads = ThreadPoolExecutor(self._at_once, "fire-sheet")
        self._row: list[MakeCell] = []
        self._waiting: deque[Future[list[Encoded]]] = deque()

    @contextlib.contextmanager
    def adding(self) -> Iterator[AddCell]:
        try:
            yield self._add
            if self._row:  # Nothing else is left to do, so the threads share the last row.
                self._store_until(self._at_once - 1)
                for strip in _strips([make() for make in self._row], self._layout.width):
                    self._start(self._encoded, [strip])
            self._store_until(0)
        finally:
            self._threads.shutdown(cancel_futures=True)

    def _add(self, make: MakeCell) -> None:
        if len(self._row) == self._layout.columns:
            self._start(self._encoded_row, self._row)
            self._row = []
        self._row.append(make)

    def _start(self, encode: Callable[[Piece], list[Encoded]], piece: Piece) -> None:
        self._store_until(self._at_once - 1)
        self._waiting.append(self._threads.submit(encode, piece))

    def _encoded(self, strips: Iterable[np.ndarray]) -> list[Encoded]:
        return list(map(self._encode, strips))

    def _encoded_row(self, row: list[MakeCell]) -> list[Encoded]:
        return self._encoded(_strips([make() for make in row], self._layout.width))

    def _store_until(self, waiting: int) -> None:
        while len(self._waiting) > waiting:
            for strip in self._waiting.popleft().result():
                self._store(strip)


@contextlib.contextmanager
def sheet_writer(path: Path, layout: Layout, channels: int = 4) -> Iterator[AddCell]:
    """Yield a function that takes the cells in order, each as a call that a thread may make.

    A cell is (height, width, channels), top row first: bytes for a .png, half floats for an .exr. RGB is for vectors.
    """
    if path.suffix == ".exr":
        # The library wants the picture whole. Mapped from a file, it needs no memory that the system cannot take back.
        with tempfile.TemporaryFile(dir=path.parent) as scratch:
            with _Rows(layout, np.ndarray.tobytes, scratch.write).adding() as add:
                yield add
            scratch.flush()
            write_exr(path, np.memmap(scratch, np.float16, "r", shape=(layout.height, layout.width, channels)))
    else:
        with path.open("wb") as file:
            png = PngStream(file, layout.width, layout.height, channels)
            with _Rows(layout, deflate_alone, png.add).adding() as add:
                yield add
            png.finish()
