"""Blender's handle on a job."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar, cast

from ..errors import FireError
from .progress import Progress
from .requests import Lane

Outcome = TypeVar("Outcome", covariant=True)


class Job(Generic[Outcome]):
    """A job that was given to the worker. A large request or result travels in short steps, one for each poll."""

    def __init__(self, number: int, lane: Lane, poll: Callable[[], object], cancel: Callable[[int], object]) -> None:
        self.number, self.lane, self._poll, self._cancel = number, lane, poll, cancel
        self.progress = Progress()
        self.outcome: object = None  # the result or a FireError, once the job has ended
        self.is_cancelled = False

    def poll(self) -> bool:
        """Bring `progress` up to date, and tell whether the job has ended."""
        if self.outcome is None:
            self._poll()
        return self.outcome is not None

    def wait(self) -> Outcome:
        """Return the result once there is one, or raise the job's FireError."""
        try:
            while not self.poll():
                time.sleep(0.002)
        except KeyboardInterrupt:
            self.cancel()
            raise
        if isinstance(self.outcome, FireError):
            raise self.outcome
        return cast(Outcome, self.outcome)

    def cancel(self) -> None:
        """Ask the job to stop. It ends with Cancelled, unless it was already past its last report."""
        if self.outcome is None and not self.is_cancelled:
            self.is_cancelled = True
            self._cancel(self.number)
