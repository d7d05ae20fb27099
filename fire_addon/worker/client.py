"""Blender's side of the worker. It starts no thread, imports no numba and only blocks in `Job.wait`."""

import contextlib
import itertools
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from ..errors import Cancelled, FireError
from .job import Job
from .process import WorkerProcess
from .progress import COMPILING
from .requests import Lane, Request, Result
from .resources import free_memory

__all__ = ["Job", "Worker"]

_SECONDS_PER_CALL = 0.02  # for which one call may hold Blender
_MEMORY_FOR_A_SPARE = 500e6
_leaving: list[WorkerProcess] = []  # stopped, but not gone yet. They may outlive their Worker


def _serves(process: WorkerProcess, lane: Lane) -> bool:
    """Whether a job of this lane should queue here. Files keep their order even behind a cancelled job."""
    jobs = process.jobs.values()
    is_taken = lane != "files" and any(job.lane != lane and not job.is_cancelled for job in jobs)
    return not is_taken and any(job.lane == lane for job in jobs)


def _is_free_for(process: WorkerProcess, lane: Lane) -> bool:
    """A cancelled job is over in a moment, unless it is compiling. A bake mostly needs those very kernels."""
    return all(
        job.is_cancelled and (lane == "files" or job.progress.activity != COMPILING) for job in process.jobs.values()
    )


class Worker:
    """Runs jobs in child processes: those of one lane in turn, and different lanes side by side.

    One process starts on first use and stays warm. A spare starts only while the others are busy with other lanes, and
    ends after `spare_seconds` without a job.
    """

    def __init__(self, user_folder: Path, spare_seconds: float = 60) -> None:
        self.user_folder, self._spare_seconds = user_folder, spare_seconds
        self.processes: list[WorkerProcess] = []
        self._numbers = itertools.count(1)

    @property
    def process(self) -> "subprocess.Popen[bytes] | None":
        """The oldest process, if any runs."""
        return self.processes[0].popen if self.processes else None

    def submit(self, request: Request[Result]) -> Job[Result]:
        """Returns within about 20 ms, however large the request is, so it needs no form in steps.

        What is not written by then is written by the job's polls, so leave the request's arrays as they are.
        """
        deadline = time.monotonic() + _SECONDS_PER_CALL
        self._poll_until(0)
        job: Job[Result] = Job(next(self._numbers), request.lane, self.poll, self._cancel)
        if not any(process.accept(job, request) for process in self._candidates(request.lane)):
            raise FireError("The worker's temporary folder cannot be written. Free some disk space, and try again.")
        self._poll_until(deadline)
        return job

    def poll(self) -> None:
        self._poll_until(time.monotonic() + _SECONDS_PER_CALL)

    def stop(self, reason: FireError | None = None) -> None:
        """End the processes. Jobs that are still open fail with `reason`. A busy process tidies up by itself."""
        deadline = time.monotonic() + _SECONDS_PER_CALL
        for process in self.processes:
            process.stop(reason or Cancelled("Cancelled."))
        for process in self.processes:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.popen.wait(max(deadline - time.monotonic(), 0))
        self._forget_stopped()

    def _candidates(self, lane: Lane) -> Iterator[WorkerProcess]:
        """The processes that could take a job, best first. The last is started only if it is asked for."""
        running = sorted(self.processes, key=lambda process: process.is_spare)
        yield from (process for process in running if _serves(process, lane))
        yield from (process for process in running if _is_free_for(process, lane))
        if running and (free := free_memory()) is not None and free < _MEMORY_FOR_A_SPARE:
            yield from running
        is_spare = any(not process.is_spare and process.stopped_at is None for process in running)
        self.processes.append(WorkerProcess(self.user_folder, self._spare_seconds if is_spare else None))
        yield self.processes[-1]

    def _cancel(self, number: int) -> None:
        for process in self.processes:
            if number in process.jobs:
                process.cancel(number)

    def _poll_until(self, deadline: float) -> None:
        for process in self.processes:
            process.poll(deadline)
        self._forget_stopped()

    def _forget_stopped(self) -> None:
        _leaving.extend(process for process in self.processes if process.stopped_at is not None)
        self.processes = [process for process in self.processes if process.stopped_at is None]
        _leaving[:] = [process for process in _leaving if not process.reap()]
