"""Writing on threads while the next frames are made. zlib and numpy work without the GIL."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, Self

Arguments = ParamSpec("Arguments")


class WriteQueue:
    """A context manager. `put` blocks while the queue is full, and raises what an earlier write raised."""

    def __init__(self, threads: int, most_waiting: int) -> None:
        self._threads, self._most_waiting = ThreadPoolExecutor(threads, "fire-write"), most_waiting
        self._waiting: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._threads.shutdown(cancel_futures=True)

    def put(self, write: Callable[Arguments, None], *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        self._waiting.append(self._threads.submit(write, *arguments, **named))
        while len(self._waiting) > self._most_waiting:
            self._waiting.popleft().result()

    def finish(self) -> None:
        while self._waiting:
            self._waiting.popleft().result()
