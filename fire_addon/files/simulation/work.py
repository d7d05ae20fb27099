"""Changing a simulation's folder so that a kill at any moment leaves each file whole, or absent."""

import contextlib
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import FireError, InputError
from ..locks import lock_in_turn
from ..staging import move
from . import names

_LOCK = "lock"


class Busy(FireError):
    """Another process holds the folder's lock."""


@contextlib.contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Words a failure of the disk."""
    try:
        yield
    except OSError as error:
        raise FireError(f"Cannot write to {folder}: {error.strerror or error}. Finished frames are kept.") from error


@contextlib.contextmanager
def locked(folder: Path, patience: float = 2) -> Iterator[None]:
    """The `patience`, in seconds, is for a job that was just cancelled, or whose Blender was killed."""
    deadline = time.monotonic() + patience

    def give_up() -> None:
        if time.monotonic() >= deadline:
            raise Busy(f"Another simulation is running in {folder}. Wait, or choose another folder.")

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder.")
    with writing_to(folder), lock_in_turn(folder / names.WORK / _LOCK, give_up):
        yield


@contextlib.contextmanager
def scratch(folder: Path, prefix: str = "writing") -> Iterator[Path]:
    """A place on the folder's own disk, from which a file can be moved in at once."""
    aside = folder / names.WORK / f"{prefix}-{uuid.uuid4().hex[:12]}"
    aside.mkdir(parents=True)  # On Windows, `tempfile` would hide the files from a farm's other users.
    try:
        yield aside
    finally:
        shutil.rmtree(aside, ignore_errors=True)


@contextlib.contextmanager
def replacing(folder: Path, name: str) -> Iterator[Path]:
    """Yield a path to write, which becomes `name` on success."""
    with scratch(folder) as aside:
        yield (path := aside / Path(name).name)
        move(path, folder / name)


def present(folder: Path, files: Iterable[str]) -> list[str]:
    """Those that exist. Each folder is listed once, and one that is a link to somewhere else is refused."""
    listings: dict[str, set[str]] = {}
    found = []
    for name in files:
        parent, _, leaf = name.rpartition("/")
        if parent not in listings:
            if not (folder / parent).resolve().is_relative_to(folder.resolve()):
                raise InputError(f"{folder / parent} is a link that leads out of {folder}. Link the whole folder.")
            held = os.listdir(folder / parent) if (folder / parent).is_dir() else []  # noqa: PTH208
            listings[parent] = set(held)
        if leaf in listings[parent]:
            found.append(name)
    return found
