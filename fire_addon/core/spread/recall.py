"""What the last solve worked out from a body or a pair alone. Most edits leave most of a set as it was."""

import zlib
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

import numpy as np

Found = TypeVar("Found")
MOST_RECALLED_VERTICES = 1_200_000  # Each keeps about 200 bytes in the idle worker.


def fingerprint(*arrays: np.ndarray | None) -> Hashable:
    return tuple(
        None if array is None else (array.shape, zlib.crc32(np.ascontiguousarray(array).data)) for array in arrays
    )


class Recall:
    """A key names all that its value depends on. Values are shared between solves, so nothing may change them."""

    def __init__(self) -> None:
        self._earlier: dict[Hashable, object] = {}
        self._found: dict[Hashable, object] = {}

    def begin(self) -> None:
        """Forget all that the last solve did not use."""
        self._earlier, self._found = self._found, {}

    def end(self) -> None:
        self._earlier = {}

    def clear(self) -> None:
        self._earlier, self._found = {}, {}

    def get(self, key: Hashable, find: Callable[[], Found]) -> Found:
        if key not in self._found:
            self._found[key] = self._earlier.pop(key) if key in self._earlier else find()
        return cast(Found, self._found[key])
