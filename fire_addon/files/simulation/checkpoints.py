"""The solver's state at the two latest frames that gave one. If one is damaged, the other serves."""

import contextlib
import zipfile

import numpy as np

from ...core.scene_fire.model import State
from . import names
from .arrays import DAMAGE, read_array, write_arrays
from .stored import Simulation
from .work import replacing

_STATE = "state."


class Checkpoints:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._frames: dict[str, int] = {}
        for name in names.CHECKPOINTS:
            with contextlib.suppress(*DAMAGE), self._open(name) as stored:
                if read_array(stored, "digest") == simulation.record.digest:
                    self._frames[name] = int(read_array(stored, "frame"))

    def _open(self, name: str) -> zipfile.ZipFile:
        return zipfile.ZipFile(self._simulation.path(name))

    def latest_in(self, frames: range) -> tuple[int, State] | None:
        for name, at in sorted(self._frames.items(), key=lambda item: -item[1]):
            if at in frames:
                with contextlib.suppress(*DAMAGE), self._open(name) as stored:
                    keys = [member.removesuffix(".npy") for member in stored.namelist() if member.startswith(_STATE)]
                    return at, {key.removeprefix(_STATE): read_array(stored, key) for key in keys}
                self._frames = {other: at for other, at in self._frames.items() if other != name}
        return None

    def add(self, frame: int, state: State) -> None:
        if all(at < frame for at in self._frames.values()):
            name = min(names.CHECKPOINTS, key=lambda name: self._frames.get(name, -1))
            arrays = {_STATE + key: array for key, array in state.items()}
            with replacing(self._simulation.folder, name) as path:
                write_arrays(
                    path, {"frame": np.array(frame), "digest": np.array(self._simulation.record.digest), **arrays}
                )
            self._frames = {**self._frames, name: frame}

    def clear(self) -> None:
        for name in names.CHECKPOINTS:
            self._simulation.path(name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            self._simulation.path(names.CHECKPOINTS[0]).parent.rmdir()
