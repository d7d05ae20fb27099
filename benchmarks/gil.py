"""The processor time that passes with the GIL held, which no two threads can share. Linux only.

A timer interrupts whichever thread is running, and a handler in machine code asks whether that thread has the GIL.
"""

import contextlib
import ctypes
import signal
from collections.abc import Iterator

import numba
import numpy as np

_INTERVAL = 0.002


def _plain(library: ctypes.CDLL, name: str, result: type, *arguments: type) -> object:
    return ctypes.CFUNCTYPE(result, *arguments)((name, library))


@contextlib.contextmanager
def sampled() -> Iterator[np.ndarray]:
    """Yields the numbers of samples without the GIL and with it, which grow meanwhile."""
    counts, libc, size = np.zeros(2, np.int64), ctypes.CDLL(None), ctypes.c_size_t
    holds_gil, address = _plain(ctypes.pythonapi, "PyGILState_Check", ctypes.c_int), counts.ctypes.data
    as_pointer = _plain(libc, "memset", ctypes.POINTER(ctypes.c_int64), size, ctypes.c_int, size)  # of no bytes

    def count(number: int) -> None:
        as_pointer(address, 0, 0)[holds_gil()] += 1  # type: ignore[operator]

    handler = numba.cfunc("void(int32)")(count)
    libc.signal(signal.SIGPROF, ctypes.c_void_p(handler.address))
    signal.setitimer(signal.ITIMER_PROF, _INTERVAL, _INTERVAL)
    try:
        yield counts
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
