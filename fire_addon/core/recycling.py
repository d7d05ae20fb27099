"""Large arrays from the memory of earlier ones. The system clears each page that it gives, which takes a while.

Arrays are cut from a few large blocks, each from the first gap that fits. Pages beyond the last are never touched.
"""

import bisect
import contextlib
import threading
import weakref
from collections import deque
from collections.abc import Iterator

import numpy as np

_SMALLEST, _BLOCK, _PAGE = 1 << 20, 256 << 20, 4096  # bytes. The allocator recycles less than the first by itself.
_ROOM_TO_GROW = 1.25


class _Block:
    def __init__(self, size: int) -> None:
        self._bytes, self._gaps = np.empty(size, np.uint8), [(0, size)]
        self._returned: deque[tuple[int, int]] = deque()  # The collector may add to it at any moment, so no lock may.

    def _join_gaps(self) -> None:
        while self._returned:
            start, end = self._returned.popleft()
            at = bisect.bisect(self._gaps, (start, end))
            if at < len(self._gaps) and self._gaps[at][0] == end:
                end = self._gaps.pop(at)[1]
            if at and self._gaps[at - 1][1] == start:
                start = self._gaps.pop(at := at - 1)[0]
            self._gaps.insert(at, (start, end))

    @property
    def is_unused(self) -> bool:
        return self._gaps == [(0, len(self._bytes))]

    def cut(self, size: int) -> np.ndarray | None:
        self._join_gaps()
        for at, (start, end) in enumerate(self._gaps):
            if (rest := start - -size // _PAGE * _PAGE) <= end:
                self._gaps[at : at + 1] = [(rest, end)] * (rest < end)
                lent = np.frombuffer(self._bytes.data, np.uint8, size, start)  # Its base is no array, so views keep it.
                weakref.finalize(lent, self._returned.append, (start, rest))
                return lent
        return None


_users: list[None] = []
_blocks: list[_Block] = []
_lock = threading.Lock()


@contextlib.contextmanager
def recycling() -> Iterator[None]:
    """Memory is kept only meanwhile, so that an idle worker holds none."""
    _users.append(None)
    try:
        yield
    finally:
        _users.pop()
        _blocks.clear()


def empty_bytes(size: int) -> np.ndarray:
    """Their memory is used again once neither they nor any view of them is left."""
    if size < _SMALLEST or not _users:
        return np.empty(size, np.uint8)
    with _lock:
        while True:
            for block in _blocks:
                if (lent := block.cut(size)) is not None:
                    return lent
            _blocks[:] = [block for block in _blocks if not block.is_unused]
            _blocks.append(_Block(max(int(_ROOM_TO_GROW * size), _BLOCK)))
