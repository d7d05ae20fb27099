"""How long threaded code would take with a core for each thread, from a run on a single one.

Each task that is given to a pool runs at once, on the caller's thread, and its processor time moves a clock of its
own. That starts when a worker of the pool would be free, and whoever waits for the task goes on from where it ends.
So the result needs no idle cores. It knows nothing of the GIL, nor of the memory's bandwidth.
"""

import concurrent.futures
import time
from collections.abc import Callable

import numpy as np

# Two clocks run. On the first a loop that threads share takes no time, and on the second as long as its parts need.
SERIAL, SHARED = 0, 1


class Clocks:
    def __init__(self) -> None:
        self.now, self._read, self.tasks = np.zeros(2), time.thread_time(), 0

    def tick(self) -> np.ndarray:
        last, self._read = self._read, time.thread_time()
        self.now = self.now + (self._read - last)
        return self.now

    def wait_for(self, end: np.ndarray) -> None:
        self.now = np.maximum(self.tick(), end)


CLOCKS = Clocks()


class _Task(concurrent.futures.Future[object]):
    end: np.ndarray

    def result(self, timeout: float | None = None) -> object:
        CLOCKS.wait_for(self.end)
        return super().result(timeout)


class _Pool:
    def __init__(self, max_workers: int, thread_name_prefix: str = "") -> None:
        self._free, self._is_for_loops = [np.zeros(2)] * max_workers, thread_name_prefix == "fire-kernel"

    def submit(self, function: Callable[..., object], *arguments: object, **named: object) -> object:
        if self._is_for_loops:  # of earlier commits
            CLOCKS.tasks += 1
            return concurrent.futures.Future()
        task, caller = _Task(), CLOCKS.tick()
        self._free.sort(key=lambda free: free[SHARED])
        CLOCKS.wait_for(self._free[0])
        try:
            task.set_result(function(*arguments, **named))
        except Exception as error:  # noqa: BLE001  Whoever waits gets it.
            task.set_exception(error)
        self._free[0] = task.end = CLOCKS.tick()
        CLOCKS.now = caller
        return task

    def shutdown(self, wait: bool = True, cancel_futures: bool = False) -> None:
        CLOCKS.wait_for(np.max(self._free, axis=0))


def _count_helpers(call: object, count: int) -> None:
    """The caller then takes every part, and `_timed` shares them out."""
    CLOCKS.tasks += count


def _timed(across_threads: Callable[..., None], waking: float) -> Callable[..., None]:
    def across(kernel: Callable[..., object], *arguments: object, **options: object) -> None:
        parts, before = [], CLOCKS.tasks

        def part(*given: object) -> None:
            start = time.thread_time()
            kernel(*given)
            parts.append(time.thread_time() - start)

        across_threads(part, *arguments, **options)
        if helpers := CLOCKS.tasks - before:
            free = [waking * (number + 1) for number in range(helpers)] + [waking * helpers]
            for seconds in parts:
                free[free.index(min(free))] += seconds
            CLOCKS.now = CLOCKS.tick() - sum(parts) + (0, max(free))

    return across


def install(waking: float) -> None:
    """Before the add-on is imported. It takes `waking` seconds to set each further thread to a loop."""
    vars(concurrent.futures)["ThreadPoolExecutor"] = _Pool
    from fire_addon.core import threads

    vars(threads).update(across_threads=_timed(threads.across_threads, waking), _wake=_count_helpers)
