"""The user's folder: its simulation, and perhaps a newer one that is not complete yet."""

import contextlib
import dataclasses
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...errors import InputError
from ..staging import move
from . import names
from .record import Record, SceneOwner, read_record, write_record
from .stored import Simulation
from .template import write_template
from .work import Busy, locked, present


def stored_in(folder: Path) -> Simulation | None:
    record = read_record(folder)
    return Simulation(folder, record) if record else None


def simulations(folder: Path) -> list[Simulation]:
    """None, one or two, the earlier first. A damaged or newer record raises an InputError."""
    if (newer := stored_in(folder / names.NEXT)) and newer.record.is_moving_up:
        with contextlib.suppress(Busy), locked(folder, patience=0.2):
            _finish_moving_up(folder)
        newer = stored_in(folder / names.NEXT)
    return [found for found in (stored_in(folder), newer) if found]


def newest(folder: Path) -> Simulation | None:
    """The one that `SimulateFlames` works on."""
    return next(reversed(simulations(folder)), None)


def shown(folder: Path) -> Simulation | None:
    """The newest that has a finished frame: the one to show, and the one that `RenderFlames` works on."""
    return next((found for found in reversed(simulations(folder)) if found.record.sizes), None)


def _prune(folder: Path, record: Record) -> None:
    for parent in {(folder / name).parent for name in record.files} - {folder}:
        with contextlib.suppress(OSError):
            parent.rmdir()


def _delete_listed(simulation: Simulation) -> None:
    folder, record = simulation.folder, simulation.record
    for name in present(folder, record.listed()):
        if (folder / name).is_symlink() or not (folder / name).is_dir():
            (folder / name).unlink(missing_ok=True)
    _prune(folder, record)


def delete(simulation: Simulation) -> None:
    """The record goes last, so that what a kill leaves is still known to be ours."""
    with contextlib.suppress(OSError):  # A full disk must not stop it.
        write_record(simulation.folder, dataclasses.replace(simulation.record, sizes=[], is_moving_up=False))
    _delete_listed(simulation)
    (simulation.folder / names.RECORD).unlink()


def delete_next(folder: Path) -> None:
    if newer := stored_in(folder / names.NEXT):
        delete(newer)
    shutil.rmtree(folder / names.NEXT / names.WORK, ignore_errors=True)
    with contextlib.suppress(OSError):
        (folder / names.NEXT).rmdir()


def refuse_strangers(folder: Path, files: Iterable[str]) -> None:
    """None of `files` may exist, unless the folder's record lists it."""
    ours = set(record.listed()) if (record := read_record(folder)) else set()
    for name in present(folder, files):
        if name not in ours:
            raise InputError(
                f"{folder / name} was not written by this simulation, and would be overwritten. "
                "Move it, or choose another folder."
            )


def move_up(folder: Path, newer: Simulation) -> None:
    """Put the complete simulation in `next` in the earlier one's place. The caller holds the lock."""
    refuse_strangers(folder, newer.record.listed())
    write_record(newer.folder, dataclasses.replace(newer.record, is_moving_up=True))
    _finish_moving_up(folder)


def _finish_moving_up(folder: Path) -> None:
    """Every step may be done twice, so whoever next opens the folder finishes what a kill cut short."""
    newer = stored_in(folder / names.NEXT)
    if not (newer and newer.record.is_moving_up):
        return
    if not (earlier := stored_in(folder)) or earlier.record.stamp != newer.record.stamp:
        if earlier:
            _delete_listed(earlier)
        write_record(folder, dataclasses.replace(newer.record, is_moving_up=False))
    for name in present(newer.folder, newer.record.listed()):
        move(newer.folder / name, folder / name)
    write_template(folder, Simulation(folder, newer.record))
    _prune(newer.folder, newer.record)
    (newer.folder / names.RECORD).unlink()
    delete_next(folder)


@contextlib.contextmanager
def claimed(folder: Path, owner: SceneOwner | None = None) -> Iterator[None]:
    """Hold the folder's lock. With an `owner`, another scene's simulation is refused."""
    with locked(folder):
        _finish_moving_up(folder)
        for found in simulations(folder):
            if owner and found.record.owner.id != owner.id:
                raise InputError(
                    f"{folder} holds the simulation of another scene, '{found.record.owner.name}'. "
                    "Free it there, or choose another folder."
                )
        for work in folder / names.WORK, folder / names.NEXT / names.WORK:
            for left in work.glob("writing-*"):  # by a kill. Pictures are drawn without the lock, under another name
                shutil.rmtree(left, ignore_errors=True)
        if not stored_in(folder / names.NEXT):
            delete_next(folder)
        yield


def discard_unfinished(folder: Path, owner: SceneOwner | None = None) -> None:
    """Delete the newer of two simulations, which brings the earlier one back."""
    if len(simulations(folder)) == 2:
        with claimed(folder, owner):
            delete_next(folder)
            if earlier := stored_in(folder):
                write_template(folder, earlier)


def tidy(folder: Path) -> None:
    """Leave no trace in a folder that holds no simulation."""
    if not any((place / names.RECORD).exists() for place in (folder, folder / names.NEXT)):
        shutil.rmtree(folder / names.WORK, ignore_errors=True)


def free(folder: Path, owner: SceneOwner | None = None) -> None:
    """Delete all that the records list. The folder itself stays."""
    if simulations(folder):
        with claimed(folder, owner):
            delete_next(folder)
            if found := stored_in(folder):
                delete(found)
        tidy(folder)


def to_simulate(folder: Path) -> Simulation:
    if not (simulation := newest(folder)):
        raise InputError(f"{folder} holds no simulation: it has no {names.RECORD}. Prepare it from Blender.")
    return simulation


def to_render(folder: Path, frames: Sequence[int] | None, only_missing: bool) -> tuple[Simulation, Sequence[int]]:
    """The simulation and its frames to make pictures of. None stands for all that are finished."""
    simulation = shown(folder) or to_simulate(folder)
    wanted, finished = simulation.record.frames, simulation.record.finished
    if not simulation.has_shot:
        raise InputError(f"The simulation in {folder} has no shot. Give its scene a camera, and prepare it again.")
    for frame in (finished or wanted) if frames is None else frames:
        if frame not in wanted:
            raise InputError(f"The simulation in {folder} has the frames {wanted[0]} to {wanted[-1]}, not {frame}.")
        if frame not in finished:
            raise InputError(f"Frame {frame} of {folder} is not simulated yet. Simulate first.")
    frames = finished if frames is None else frames
    return simulation, simulation.frames_to_render(frames) if only_missing else frames
