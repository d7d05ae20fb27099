"""Follows a sequence as its frames arrive, keeping only their small flows."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from ..threads import thread_count
from .measure import Features, features, measure

_MOST_WAITING = 16


class Tracker:
    """A context manager. Pairs of frames are measured on other threads, while the solver goes on."""

    def __init__(self, loops: bool, tiles: bool) -> None:
        self._loops, self._tiles = loops, tiles
        self._threads = ThreadPoolExecutor(thread_count(), "fire-motion")
        self._ends: list[Features] = []  # the first frame and the latest
        self._waiting: deque[Future[np.ndarray]] = deque()
        self._flows: list[np.ndarray] = []

    def __enter__(self) -> "Tracker":
        return self

    def __exit__(self, *failure: object) -> None:
        self._threads.shutdown(cancel_futures=True)

    def add(self, pixels: np.ndarray) -> None:
        frame = features(pixels, self._tiles)
        if self._ends:
            self._waiting.append(self._threads.submit(measure, self._ends[1], frame))
        self._ends = [self._ends[0] if self._ends else frame, frame]
        while len(self._waiting) > _MOST_WAITING:
            self._flows.append(self._waiting.popleft().result())

    def finish(self) -> list[np.ndarray]:
        """What `measure` gives, for each frame. A loop's last points at its first; a one-shot's stands still."""
        first, last = self._ends
        closing = measure(last, first if self._loops else last)
        return [*self._flows, *(flow.result() for flow in self._waiting), closing]
