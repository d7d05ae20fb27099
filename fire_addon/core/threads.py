"""Threads for kernels.

A plain pool over GIL-free kernels compiles several times faster than numba's `parallel`, and does not depend on
which threading layer a machine has.
"""

import itertools
import math
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numba
import numpy as np

Item = TypeVar("Item")
Made = TypeVar("Made")

MOST_THREADS = 32
_WAKING_SECONDS = 1.5e-5  # Threads are woken one after another, under the GIL.
_MANY_THREADS = 6

_calls: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
_helpers: list[threading.Thread] = []


def thread_count() -> int:
    """One per core, or what NUMBA_NUM_THREADS says."""
    return min(int(numba.config.NUMBA_NUM_THREADS), MOST_THREADS)  # type: ignore[attr-defined]


def spare_lanes(most: int = 1) -> int:
    """How many frames are worth working on besides. On a few cores none is: they are busy, and it would cost memory."""
    return min(thread_count() // _MANY_THREADS, most)


def _serve() -> None:
    while True:
        _calls.get()()


def _wake(call: Callable[[], None], count: int) -> None:
    """Futures would hold the GIL several times as long."""
    while len(_helpers) < thread_count() - 1:
        _helpers.append(helper := threading.Thread(target=_serve, name="fire-kernel", daemon=True))
        helper.start()
    for _ in range(count):
        _calls.put(call)


def across_threads(
    kernel: Callable[..., object], *arguments: object, parts_each: int = 1, share: float = 1,
    seconds: float = math.inf, scratch: Callable[[], tuple[np.ndarray, ...]] = tuple,
) -> None:  # fmt: skip
    """Call `kernel(part, parts, *arguments, *scratch())` for every part, which takes its share of the rows.

    Threads take parts as they come free, so nobody waits for one that the system is slow to wake. A stage that
    runs beside others takes only a `share` of the threads. Work of about so many `seconds` wakes no more of them
    than finish it soonest. Each thread makes its own scratch arrays.
    """
    threads = max(1, int(min(share * thread_count(), math.sqrt(seconds / _WAKING_SECONDS))))
    if threads == 1:
        kernel(0, 1, *arguments, *scratch())
        return
    parts, numbers, ended = threads * parts_each, itertools.count(), itertools.count(1)
    errors, is_running = list[Exception](), threading.Lock()

    def take_parts() -> None:
        own = None
        while (part := next(numbers)) < parts:
            try:
                own = scratch() if own is None else own
                kernel(part, parts, *arguments, *own)
            except Exception as error:  # noqa: BLE001  The caller raises it.
                errors.append(error)
            if next(ended) == parts:
                is_running.release()

    is_running.acquire()
    _wake(take_parts, threads - 1)
    take_parts()
    is_running.acquire()
    if errors:
        raise errors[0]


def ahead(items: Iterable[Item], lead: int = 4) -> Iterator[Item]:
    """Yield the items while a thread works up to `lead` items ahead. None may not be an item."""
    source = iter(items)
    if thread_count() == 1 or not lead:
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


def mapped(function: Callable[[Item], Made], items: Iterable[Item], lanes: int) -> Generator[Made, None, None]:
    """`map`, on up to `lanes` items at once. If the items end in an error, all before it still come."""
    if not lanes:
        yield from map(function, items)
        return
    workers, pending, source = ThreadPoolExecutor(lanes, "fire-lane"), deque[Future[Made]](), iter(items)
    try:
        while True:
            try:
                pending.append(workers.submit(function, next(source)))
            except Exception as end:
                while pending:
                    yield pending.popleft().result()
                if isinstance(end, StopIteration):
                    return
                raise
            if len(pending) > lanes:
                yield pending.popleft().result()
    finally:
        workers.shutdown(cancel_futures=True)


def each(function: Callable[..., Made], *columns: Sequence[object]) -> list[Made]:
    """`map`, on all of some independent things at once."""
    rows = list(zip(*columns, strict=True))
    lanes = min(len(rows), thread_count() // 2)
    return list(mapped(lambda row: function(*row), rows, lanes if lanes > 1 else 0))
