"""Blender's side of the worker. It starts no thread, imports no numba and only blocks in `wait`."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Generic, TypeVar, cast

from ..errors import Cancelled, FireError, InputError
from ..settings.folders import PACKAGE
from .messages import take_message, write_message
from .progress import Progress
from .requests import Request, Result

Outcome = TypeVar("Outcome", covariant=True)
_ERRORS = {kind.__name__: kind for kind in (InputError, Cancelled)}


class Job(Generic[Outcome]):
    """A job that was given to the worker."""

    def __init__(self, worker: "Worker", number: int) -> None:
        self._worker, self.number = worker, number
        self.progress = Progress()
        self.outcome: object = None  # the result or a FireError, once the job has ended

    def poll(self) -> bool:
        """Bring `progress` up to date, and tell whether the job has ended."""
        if self.outcome is None:
            self._worker.poll()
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
        if self.outcome is None:
            self._worker.send(f"cancel {self.number}")


class Worker:
    """One warm child process that runs jobs in turn. It starts on first use, and again if it has died."""

    def __init__(self, user_folder: Path) -> None:
        self.user_folder = user_folder
        self.process: subprocess.Popen[bytes] | None = None
        self._mailbox = Path()
        self._events_read = 0
        self._jobs: dict[int, Job[object]] = {}
        self._numbers = itertools.count(1)

    def submit(self, request: Request[Result]) -> Job[Result]:
        self.poll()
        if self.process is None:
            self._start()
        job: Job[Result] = Job(self, next(self._numbers))
        write_message(self._mailbox / f"{job.number}.request", request)
        self._jobs[job.number] = job
        self.send(f"run {job.number}")
        return job

    def send(self, order: str) -> None:
        if self.process and self.process.stdin:
            with contextlib.suppress(OSError):  # The next poll reports a dead worker.
                self.process.stdin.write(f"{order}\n".encode())

    def poll(self) -> None:
        if self.process is None:
            return
        status = self.process.poll()
        try:
            with (self._mailbox / "events").open("rb") as events:
                events.seek(self._events_read)
                news = events.read()
        except OSError as error:
            self.stop(FireError(f"The worker's temporary folder cannot be read ({error.strerror}). Try again."))
            return
        news = news[: news.rfind(b"\n") + 1]
        self._events_read += len(news)
        for line in news.splitlines():
            self._take_event(line)
        if status is not None:
            self.stop(FireError(self._cause_of_death(status)))

    def stop(self, reason: FireError | None = None) -> None:
        """End the process. Jobs that are still open fail with `reason`."""
        process, self.process = self.process, None
        if process is None:
            return
        if process.stdin:
            with contextlib.suppress(OSError):
                process.stdin.close()
        try:
            process.wait(1)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        shutil.rmtree(self._mailbox, ignore_errors=True)
        for job in self._jobs.values():
            job.outcome = reason or Cancelled("Cancelled.")
        self._jobs.clear()

    def _start(self) -> None:
        self._mailbox, self._events_read = Path(tempfile.mkdtemp(prefix="fire-worker-")), 0
        (self._mailbox / "events").touch()
        # Blender's search path holds numpy and the extension's wheels.
        search = [str(Path(entry).absolute()) for entry in sys.path]
        if str(PACKAGE.parent) not in search:
            search.insert(0, str(PACKAGE.parent))
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(search), "PYTHONUTF8": "1"}
        command = [sys.executable, "-P", "-m", f"{PACKAGE.name}.worker", str(self._mailbox), str(self.user_folder)]
        try:
            with (self._mailbox / "log").open("wb") as log:
                self.process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=log, stderr=log, bufsize=0, env=environment,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )  # fmt: skip
        except OSError as error:
            shutil.rmtree(self._mailbox, ignore_errors=True)
            raise FireError(f"Cannot start the worker with {sys.executable}: {error.strerror}.") from error

    def _take_event(self, line: bytes) -> None:
        try:
            event = json.loads(line)
            job = self._jobs[event["job"]]
            if "fraction" in event:
                job.progress.advance(float(event["fraction"]), str(event["activity"]))
                return
            if "error" in event:
                job.outcome = _ERRORS.get(event["error"], FireError)(event["message"])
            else:
                job.outcome = take_message(self._mailbox / f"{job.number}.result")
        except (ValueError, KeyError, TypeError, RecursionError):
            self.stop(FireError("The worker sent a damaged message and was stopped. Try again."))
            return
        except FireError as error:
            job.outcome = error
        del self._jobs[job.number]

    def _cause_of_death(self, status: int) -> str:
        last_words = ""
        with contextlib.suppress(OSError, IndexError):
            last_words = (self._mailbox / "log").read_text("utf-8", "replace").strip().splitlines()[-1][:300]
        cause = f"was killed by signal {-status}" if status < 0 else f"stopped with status {status}"
        return f"The worker process {cause}. {last_words or 'It may have run out of memory.'} Try again."
