"""Long work is written as generators, which a script runs at once and a timer in slices."""

import dataclasses
import math
import time
from collections.abc import Generator
from typing import TypeVar

from ...worker.client import Job

Result = TypeVar("Result")
# What the work is doing, and how far it is or the job that it waits for. It may pause wherever it yields one.
Step = tuple[str, float | Job[object]]
Steps = Generator[Step, None, Result]


@dataclasses.dataclass
class Slice:
    """How long the work may go on before it pauses. Steps that have to tidy up first size themselves by it."""

    seconds: float = math.inf
    _ends: float = math.inf

    def begin(self) -> None:
        self._ends = time.monotonic() + self.seconds

    def is_over(self) -> bool:
        return time.monotonic() >= self._ends

    def next_count(self, count: int, seconds: float) -> int:
        """How many items to take next, after `count` took so long."""
        return max(1, min(2 * count, int(count * self.seconds / (seconds + 1e-6))))


def at_progress(steps: Steps[Result], fraction: float) -> Steps[Result]:
    """The same steps, reporting the progress of the larger work that they are part of."""
    try:
        while True:
            yield next(steps)[0], fraction
    except StopIteration as end:
        return end.value


def finish(steps: Steps[Result]) -> Result:
    """Run them all now."""
    try:
        while True:
            if isinstance(job := next(steps)[1], Job):
                job.wait()
    except StopIteration as end:
        return end.value
