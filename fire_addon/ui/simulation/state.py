"""What is known of each scene's simulation while its file is open, so that the panel need not read the disk."""

import dataclasses
from pathlib import Path

import bpy

from ...files.simulation.stored import Simulation
from ...scene.simulation.changes import Changes
from ...scene.simulation.submitting import Order, Submission
from ...worker.client import Job
from ...worker.results import Written
from ..burning.state import Run


@dataclasses.dataclass(frozen=True)
class Contents:
    """Of a scene's folder."""

    folder: Path | None = None
    stamp: object = None  # changes with the files
    shown: Simulation | None = None
    newest: Simulation | None = None
    frames_done: int = 0  # of the newest
    pictures_lacking: int = 0  # of those
    problem: str = ""


@dataclasses.dataclass
class Work:
    """What a click has started. It waits, reads, waits for the user's word, and then runs its job."""

    order: Order
    due: float = 0  # when it may start to read
    submission: Submission | None = None
    reading: Run | None = None
    has_asked: bool = False
    job: Job[Written] | None = None
    shown_at: float = 0  # when its frames were last put on display
    seen: object = None  # what the panel last showed of it

    @property
    def is_ready(self) -> bool:
        return bool(self.submission and not self.reading)

    def stop_reading(self) -> None:
        if self.reading:
            self.reading.cancel()
        if self.submission:
            self.submission.close()
        self.reading, self.submission, self.has_asked = None, None, False


@dataclasses.dataclass
class SceneState:
    contents: Contents = dataclasses.field(default_factory=Contents)
    work: Work | None = None
    failure: str = ""
    notices: list[str] = dataclasses.field(default_factory=list)
    changes: Changes = dataclasses.field(default_factory=Changes)
    check: Run | None = None  # the search for changes. It holds Blender data, so any edit or undo ends it
    check_due: float | None = 0
    is_watched: bool = False  # The panel has been drawn since the last search.
    meshes: dict[int, str] = dataclasses.field(default_factory=dict)  # the digests that it has found

    @property
    def wants_check(self) -> bool:
        return bool(self.is_watched and self.contents.newest and self.check_due is not None)

    def stop(self) -> None:
        """A job's finished frames are kept. It takes a moment to end, and stays in `work` until then."""
        if self.work:
            self.work.stop_reading()
        if self.work and self.work.job:
            self.work.job.cancel()
        else:
            self.work = None


_states: dict[int, SceneState] = {}


def state_of(scene: bpy.types.Scene) -> SceneState:
    return _states.get(scene.session_uid) or _states.setdefault(scene.session_uid, SceneState())


def all_states() -> dict[int, SceneState]:
    """By the `session_uid` of their scenes."""
    return dict(_states)


def forget_state(uid: int) -> None:
    _states.pop(uid).stop()
