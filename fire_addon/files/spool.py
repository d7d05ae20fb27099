"""Frames kept on disk between two passes, since a whole sequence may not fit in memory."""

import tempfile
import threading
from pathlib import Path

import numpy as np


class Spool:
    """A context manager that holds arrays of one shape and type. Any thread may read them."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115  __exit__ closes it.
        self._lock, self._like = threading.Lock(), np.empty(0)

    def __enter__(self) -> "Spool":
        return self

    def __exit__(self, *failure: object) -> None:
        self._file.close()

    def add(self, frame: np.ndarray) -> None:
        self._like = np.ascontiguousarray(frame)
        self._file.write(self._like.data)

    def __getitem__(self, index: int) -> np.ndarray:
        frame = np.empty_like(self._like)
        with self._lock:
            self._file.seek(index * frame.nbytes)
            self._file.readinto(frame.view(np.uint8).data.cast("B"))
        return frame
