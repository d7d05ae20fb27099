"""Large arrays from the memory of earlier ones. The system clears each page that it gives, which takes a while."""

import contextlib
import threading
import weakref
from collections import deque
from collections.abc import Iterator

import numpy as np

_SMALLEST = 1 << 20  # bytes. The allocator recycles less by itself.
_ROOM_TO_GROW, _MOST_WASTE = 1.15, 1.5

_users: list[object] = []
_returned: deque[np.ndarray] = deque()  # The collector may add to it at any moment, so it needs no lock.
_spare: list[np.ndarray] = []
_lock = threading.Lock()


@contextlib.contextmanager
def recycling() -> Iterator[None]:
    """Memory is kept only meanwhile, so that an idle worker holds none."""
    _users.append(None)
    try:
        yield
    finally:
        _users.pop()
        _returned.clear()
        _spare.clear()


def _give_back(block: np.ndarray) -> None:
    if _users:
        _returned.append(block)


def _block(size: int) -> np.ndarray:
    """Where none fits, as much is let go as is taken, so spare blocks do not pile up."""
    with _lock, contextlib.suppress(IndexError):  # Another user may have cleared them.
        while _returned:
            _spare.append(_returned.popleft())
        if fitting := [(len(block), at) for at, block in enumerate(_spare) if size <= len(block) <= _MOST_WASTE * size]:
            return _spare.pop(min(fitting)[1])
        freed = 0
        while _spare and freed < size:
            freed += len(_spare.pop(0))
    return np.empty(int(_ROOM_TO_GROW * size), np.uint8)


def empty_bytes(size: int) -> np.ndarray:
    """Their memory is used again once neither they nor any view of them is left."""
    if size < _SMALLEST or not _users:
        return np.empty(size, np.uint8)
    block = _block(size)
    lent = np.frombuffer(block.data, np.uint8, size)  # Views point to this one, since its own base is no array.
    weakref.finalize(lent, _give_back, block)
    return lent
