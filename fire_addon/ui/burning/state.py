"""What is known of each scene's burn while its file is open. It holds no Blender data, except in a running solve."""

import dataclasses
import time

import bpy

from ...scene.burning.pacing import Slice, Step, Steps
from ...scene.burning.readings import Readings
from ...worker.client import Job
from ..own_changes import solving

# Blender evaluates what a slice has changed before the user gets a turn, so slices shrink until both fit.
_TURN_SECONDS, _SHORTEST_SLICE, _OVER_LEAST = 0.03, 0.003, 1.3


class Run:
    """A solve that a timer advances. It holds Blender data, so any edit or undo ends it."""

    def __init__(self, steps: Steps[object], time_slice: Slice) -> None:
        self._steps, self._slice = steps, time_slice
        self._step: Step = "Reading the scene", 0.0
        time_slice.seconds = _SHORTEST_SLICE
        self._least_turn = 0.0  # what the shortest slice last cost

    def progress(self) -> tuple[float, str]:
        activity, state = self._step
        if isinstance(state, Job):
            return state.progress.fraction, activity or str(state.progress)
        return state, activity

    def is_waiting(self) -> bool:
        return isinstance(job := self._step[1], Job) and job.outcome is None

    def advance(self) -> bool:
        """Work for one slice. Tells whether it has ended."""
        if isinstance(job := self._step[1], Job) and job.outcome is None:
            job.poll()
            return False
        began, activity = time.monotonic(), self._step[0]
        with solving():
            self._slice.begin()
            for step in self._steps:
                self._step = step
                if self._slice.is_over() or self.is_waiting() or step[0] != activity:
                    break
            else:
                return True
        self._resize_slice(time.monotonic() - began, self._step[0] == activity)
        return False

    def _resize_slice(self, turn: float, is_same_work: bool) -> None:
        """In a large scene any change takes Blender longer than the aim, and shorter slices would only add turns."""
        if not is_same_work:
            self._slice.seconds, self._least_turn = _SHORTEST_SLICE, 0.0
            return
        if self._slice.seconds == _SHORTEST_SLICE:
            self._least_turn = turn
        aim = max(_TURN_SECONDS, _OVER_LEAST * self._least_turn)
        fitting = self._slice.seconds * min(aim / (turn + 1e-6), 1.5)
        self._slice.seconds = max(min(fitting, aim / 2), _SHORTEST_SLICE)

    def cancel(self) -> None:
        if isinstance(job := self._step[1], Job):
            job.cancel()


@dataclasses.dataclass
class SceneState:
    """Objects are named by their `session_uid`."""

    readings: Readings = dataclasses.field(default_factory=Readings)
    run: Run | None = None
    due: float | None = None  # when to solve, unless another edit comes first
    follows_undo: bool = False  # The last change was an undo or a redo, so no undo step may be added.
    # What the scene was like at the last update: all that changes the burn, and which collections hold what.
    signature: tuple[object, object] | None = None
    arrangement: object = None
    # What upkeep has yet to look at.
    edited: set[int] = dataclasses.field(default_factory=set)
    is_rearranged: bool = False
    has_edited_states: bool = False
    new_targets: dict[int, int] = dataclasses.field(default_factory=dict)

    def cancel(self) -> None:
        if self.run:
            self.run.cancel()
        self.run = self.due = None


_states: dict[int, SceneState] = {}


def state_of(scene: bpy.types.Scene) -> SceneState:
    return _states.get(scene.session_uid) or _states.setdefault(scene.session_uid, SceneState())


def all_states() -> list[SceneState]:
    return list(_states.values())


def forget_states() -> None:
    for state in _states.values():
        state.cancel()
    _states.clear()
