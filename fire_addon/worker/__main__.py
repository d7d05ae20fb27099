"""The worker process: `python -m fire_addon.worker MAILBOX USER_FOLDER [IDLE_SECONDS]`.

Orders come as lines on standard input, `run N` or `cancel N`. Requests, results and a growing list of events are
files in the mailbox, so the client never blocks on a pipe. When standard input closes, Blender has gone.
"""

import contextlib
import json
import logging
import os
import queue
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

from ..errors import Cancelled, FireError, explain
from .jobs import run_job
from .kernel_cache import use_kernel_cache
from .log import logging_to
from .mailbox import Mailbox
from .messages import take_message, write_message
from .requests import Request

_REPORT_EVERY = 0.05
_SECONDS_TO_TIDY_UP = 2.0
_log = logging.getLogger(__package__)


class Server:
    def __init__(self, mailbox: Mailbox, idle_seconds: float | None) -> None:
        self.mailbox, self.idle_seconds = mailbox, idle_seconds
        self.events = mailbox.events.open("a", encoding="ascii")
        self.event_lock = threading.Lock()
        self.waiting: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self.cancelled: set[int] = set()
        self.orphaned = False

    def listen(self, orders: int) -> None:
        with open(orders, "rb", buffering=0) as lines:
            for line in lines:
                match line.split():
                    case [b"run", number] if number.isdigit():
                        self.waiting.put(int(number))
                    case [b"cancel", number] if number.isdigit():
                        self.cancelled.add(int(number))
        self.orphaned = True
        self.waiting.put(None)
        time.sleep(_SECONDS_TO_TIDY_UP)
        self.leave()

    def leave(self) -> None:
        self.events.close()
        shutil.rmtree(self.mailbox.folder, ignore_errors=True)
        os._exit(0)

    def tell(self, number: int, **event: object) -> None:
        with self.event_lock:
            print(json.dumps({"job": number, **event}), file=self.events, flush=True)

    def run(self, number: int) -> None:
        told_at, told = 0.0, ""

        def report(fraction: float, activity: str) -> None:
            nonlocal told_at, told
            if self.orphaned or number in self.cancelled:
                raise Cancelled("Cancelled.")
            if activity != told or time.monotonic() - told_at > _REPORT_EVERY:
                told_at, told = time.monotonic(), activity
                self.tell(number, fraction=float(fraction), activity=activity)

        try:
            request = take_message(self.mailbox.request(number))
            if not isinstance(request, Request):
                raise FireError("A message between Blender and the worker was damaged: it is not a request.")
            report(0, "Starting")
            write_message(self.mailbox.result(number), run_job(request, report))
            self.tell(number, done=True)
        except Exception as error:  # noqa: BLE001  One failed job must not end the worker.
            failure = explain(error)
            _log.info("Told Blender: %s", failure)
            self.tell(number, error=type(failure).__name__, message=str(failure))
        self.cancelled.discard(number)

    def next_job(self) -> int | None:
        """None once Blender has gone, or this spare process has retired."""
        while True:
            with contextlib.suppress(queue.Empty):
                return self.waiting.get(timeout=self.idle_seconds)
            with contextlib.suppress(OSError):
                self.mailbox.jobs.rmdir()
            if not self.mailbox.jobs.exists():
                return None

    def serve(self) -> None:
        # On Windows, loading a DLL can hang while another thread reads descriptor 0, so read a copy.
        orders = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        threading.Thread(target=self.listen, args=(orders,), daemon=True).start()
        while (number := self.next_job()) is not None:
            self.run(number)
        self.leave()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in Blender's terminal is for Blender.
    use_kernel_cache(Path(sys.argv[2]))
    with logging_to(Path(sys.argv[2])):
        Server(Mailbox(Path(sys.argv[1])), float(sys.argv[3]) if sys.argv[3:] else None).serve()
