"""Blender's side of one worker process. Nothing here waits for it."""

import contextlib
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Generator
from pathlib import Path
from typing import IO

from ..errors import Cancelled, FireError, InputError, explain
from .job import Job
from .launch import worker_command, worker_environment
from .mailbox import Mailbox
from .messages import read_in_steps, write_in_steps
from .requests import Request, Result

_ERRORS = {kind.__name__: kind for kind in (InputError, Cancelled)}
_SECONDS_TO_LEAVE = 3.0
_FIRST_WINDOWS_FAULT = 0x80000000  # Such as a missing DLL. They are looked up in hexadecimal.


def _start(
    mailbox: Mailbox, user_folder: Path, idle_seconds: float | None, output: IO[bytes]
) -> "subprocess.Popen[bytes]":
    command = worker_command(str(mailbox.folder), str(user_folder))
    try:
        mailbox.jobs.mkdir()
        mailbox.events.touch()
        return subprocess.Popen(
            command + ([] if idle_seconds is None else [str(idle_seconds)]),
            stdin=subprocess.PIPE, stdout=output, stderr=output, bufsize=0, env=worker_environment(),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )  # fmt: skip
    except OSError as error:
        raise FireError(f"Cannot start the worker with {command[0]}: {error.strerror}.") from error


class WorkerProcess:
    """Runs its jobs in turn. With `idle_seconds` it is a spare, which ends after so long without a job."""

    def __init__(self, user_folder: Path, idle_seconds: float | None) -> None:
        self.mailbox, self.is_spare = Mailbox(Path(tempfile.mkdtemp(prefix="fire-worker-"))), idle_seconds is not None
        # Not in the mailbox, which the process must be able to delete: Windows deletes no open file.
        self._output = tempfile.TemporaryFile(buffering=0, prefix="fire-output-")  # noqa: SIM115
        try:
            self.popen = _start(self.mailbox, user_folder, idle_seconds, self._output)
        except FireError:
            self._tidy()
            raise
        self.jobs: dict[int, Job[object]] = {}
        self.stopped_at: float | None = None
        self._events_read = 0
        self._unsent: set[int] = set()
        self._transfers: dict[int, Generator[None, None, object]] = {}  # messages on their way, oldest first

    def accept(self, job: Job[Result], request: Request[Result]) -> bool:
        """Queue a job. False if the process has ended or retired."""
        if self.stopped_at is not None or self.popen.poll() is not None:
            return False
        try:
            self.mailbox.job(job.number).mkdir()
        except OSError:
            if not self.jobs:
                self.stop(Cancelled("Cancelled."))
            return False
        self.jobs[job.number], self._transfers[job.number] = job, self._send(job.number, request)
        self._unsent.add(job.number)
        return True

    def cancel(self, number: int) -> None:
        if number in self._unsent:
            self._end(number, Cancelled("Cancelled."))
        else:
            self._order(f"cancel {number}")

    def poll(self, deadline: float) -> None:
        """Take the news, and move messages along until the deadline, but by one step at the least."""
        status = self.popen.poll()
        try:
            with self.mailbox.events.open("rb") as events:
                events.seek(self._events_read)
                news = events.read()
        except OSError as error:
            self.stop(FireError(f"The worker's temporary folder cannot be read ({error.strerror}). Try again."))
            return
        news = news[: news.rfind(b"\n") + 1]
        self._events_read += len(news)
        for line in news.splitlines():
            self._take_event(line)
        while self._transfers:
            self._advance(next(iter(self._transfers)))
            if time.monotonic() > deadline:
                break
        if status is not None and not self._transfers:
            self.stop(FireError(self._cause_of_death(status)))

    def stop(self, reason: FireError) -> None:
        """Fail the open jobs, and tell the process to end. It first takes back any files that it was writing."""
        if self.stopped_at is None:
            self.stopped_at = time.monotonic()
            for number in list(self.jobs):
                self._end(number, reason)
            if self.popen.stdin:
                with contextlib.suppress(OSError):
                    self.popen.stdin.close()

    def reap(self) -> bool:
        """Whether a stopped process is gone. One that takes too long is killed."""
        if self.popen.poll() is None:
            if self.stopped_at is not None and time.monotonic() > self.stopped_at + _SECONDS_TO_LEAVE:
                self.popen.kill()
            return False
        self._tidy()
        return True

    def _tidy(self) -> None:
        self._output.close()
        shutil.rmtree(self.mailbox.folder, ignore_errors=True)

    def _order(self, order: str) -> None:
        if self.popen.stdin:
            with contextlib.suppress(OSError):  # The next poll reports a dead worker.
                self.popen.stdin.write(f"{order}\n".encode())

    def _send(self, number: int, request: Request[Result]) -> Generator[None, None, None]:
        with self.mailbox.request(number).open("wb") as file:
            yield from write_in_steps(file, request)
        self._order(f"run {number}")

    def _advance(self, number: int) -> None:
        try:
            next(self._transfers[number])
        except StopIteration as end:
            if number in self._unsent:
                self._unsent.remove(number)
                del self._transfers[number]
            else:
                self._end(number, end.value)
        except (FireError, OSError, MemoryError, TypeError) as error:
            self._end(number, explain(error))

    def _end(self, number: int, outcome: object) -> None:
        if transfer := self._transfers.pop(number, None):
            with contextlib.suppress(OSError):
                transfer.close()  # Windows deletes no open file.
        self._unsent.discard(number)
        self.jobs.pop(number).outcome = outcome
        shutil.rmtree(self.mailbox.job(number), ignore_errors=True)

    def _take_event(self, line: bytes) -> None:
        try:
            event = json.loads(line)
            job = self.jobs[event["job"]]
            if "fraction" in event:
                job.progress.advance(float(event["fraction"]), str(event["activity"]))
            elif "error" in event:
                self._end(job.number, _ERRORS.get(event["error"], FireError)(event["message"]))
            else:
                self._transfers[job.number] = read_in_steps(self.mailbox.result(job.number))
        except (ValueError, KeyError, TypeError, RecursionError):
            self.stop(FireError("The worker sent a damaged message and was stopped. Try again."))

    def _cause_of_death(self, status: int) -> str:
        last_words = ""
        with contextlib.suppress(OSError, IndexError):
            self._output.seek(0)
            last_words = self._output.read().decode("utf-8", "replace").strip().splitlines()[-1][:300]
        cause = f"was killed by signal {-status}" if status < 0 else f"stopped with status {status}"
        if status >= _FIRST_WINDOWS_FAULT:
            return f"The worker process crashed with Windows' code 0x{status:08X}. {last_words or 'Try again.'}"
        return f"The worker process {cause}. {last_words or 'It may have run out of memory.'} Try again."
