"""Threads for kernels.

A plain pool over GIL-free kernels compiles several times faster than numba's `parallel`, and does not depend on
which threading layer a machine has.
"""

import functools
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numba
import numpy as np

Item = TypeVar("Item")

MOST_THREADS = 16


def thread_count() -> int:
    """One per core, or what NUMBA_NUM_THREADS says."""
    return min(int(numba.config.NUMBA_NUM_THREADS), MOST_THREADS)  # type: ignore[attr-defined]


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2 * MOST_THREADS, "fire-kernel")


def across_threads(
    kernel: Callable[..., object], *arguments: object, parts_each: int = 1, share: float = 1,
    scratch: Callable[[], tuple[np.ndarray, ...]] = tuple,
) -> None:  # fmt: skip
    """Call `kernel(part, parts, *arguments, *scratch())` for every part, which takes its share of the rows.

    Threads take parts as they come free, so nobody waits for one that the system is slow to wake. A stage that
    runs beside others takes only a `share` of the threads. Each thread makes its own scratch arrays.
    """
    threads = max(1, int(share * thread_count()))
    parts = threads * parts_each if threads > 1 else 1
    numbers = itertools.count()

    def take_parts() -> None:
        own = scratch()
        while (part := next(numbers)) < parts:
            kernel(part, parts, *arguments, *own)

    others = [_pool().submit(take_parts) for _ in range(threads - 1)]
    try:
        take_parts()
    finally:
        started = [other for other in others if not other.cancel()]
        wait(started)
    for other in started:
        other.result()


def ahead(items: Iterable[Item], lead: int = 4) -> Iterator[Item]:
    """Yield the items while a thread works up to `lead` items ahead. None may not be an item."""
    source = iter(items)
    if thread_count() == 1:
        yield from source
        return
    producer = ThreadPoolExecutor(1, "fire-ahead")
    try:
        pending = deque(producer.submit(next, source, None) for _ in range(lead))
        while (item := pending.popleft().result()) is not None:
            pending.append(producer.submit(next, source, None))
            yield item
    finally:
        producer.shutdown(cancel_futures=True)
