"""Locks between processes. The system drops a lock when its process dies, so none is ever stale."""

import contextlib
import errno
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

_RETRY_SECONDS = 0.05


def try_lock(file: BinaryIO) -> bool:
    """Lock the file until it is closed. False if another process holds it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)  # Some network drives have no locks at all.
    return True


@contextlib.contextmanager
def lock_in_turn(path: Path, while_waiting: Callable[[], object]) -> Iterator[None]:
    """Wait for the lock at `path`, and hold it. `while_waiting` may raise to give up.

    The file stays: were it deleted, two processes could each lock a file of that name. Where it cannot be made,
    nothing beside it can be written either, so no lock is needed.
    """
    with contextlib.ExitStack() as held:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = held.enter_context(path.open("ab"))
        except OSError:
            pass
        else:
            while not try_lock(file):
                while_waiting()
                time.sleep(_RETRY_SECONDS)
        yield
