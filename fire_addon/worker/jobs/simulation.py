"""Simulating a scene's fire into its folder, from wherever an earlier run stopped."""

import contextlib
from collections.abc import Generator, Iterator, Sequence

from ...core.scene_fire.model import FireFrame, Scenery
from ...core.scene_fire.plan import FirePlan, plan_fire
from ...core.scene_fire.simulate import simulate_scene
from ...core.threads import spare_lanes
from ...files.simulation import names
from ...files.simulation.checkpoints import Checkpoints
from ...files.simulation.costs import cost_of_simulating
from ...files.simulation.folder import claimed, move_up, to_simulate
from ...files.simulation.frames import is_whole, write_frame
from ...files.simulation.inputs import Shot, open_scenery, open_shot
from ...files.simulation.stored import Simulation
from ...files.write_queue import WriteQueue
from ..progress import Report
from ..requests import SimulateFlames
from ..resources import require_disk
from ..results import Written
from .shot import drawing_queue, make_pictures

CHECKPOINT_EVERY = 12  # frames
_SHARE_OF_PICTURES = 0.5  # of a frame's time, for the progress bar


class _Keeper:
    """Stores frames on the writing thread, and has their pictures made. It does nothing after a failure."""

    def __init__(self, simulation: Simulation, shot: Shot | None, drawing: WriteQueue, saving: WriteQueue) -> None:
        self.simulation, self.checkpoints, self.shot = simulation, Checkpoints(simulation), shot
        self._drawing, self._saving, self._has_failed = drawing, saving, False

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        self._has_failed = True
        yield
        self._has_failed = False

    def store(self, fire: FireFrame, is_missing: bool) -> None:
        if not self._has_failed:
            with self._noting_failure():
                if is_missing:
                    self.simulation = write_frame(self.simulation, fire)
                if fire.state is not None and not self.simulation.record.is_complete:
                    self._saving.put(self.checkpoints.add, fire.frame, fire.state)

    def draw(self, frame: int) -> None:
        if (shot := self.shot) and not self._has_failed and not self.simulation.has_pictures(frame, shot.digest):
            with self._noting_failure():
                self._drawing.put(make_pictures, self.simulation, shot, frame)


def _missing_frames(report: Report, simulation: Simulation) -> list[int]:
    record, missing = simulation.record, []
    for frame in record.finished:
        report(0, "Checking the finished frames")
        if not is_whole(simulation, frame):
            missing.append(frame)
    return [*missing, *record.frames[len(record.finished) :]]


def _frames_up_to(
    missing: Sequence[int], scenery: Scenery, plan: FirePlan, checkpoints: Checkpoints, report: Report
) -> Generator[FireFrame, None, None]:
    """Each missing frame, and those that lead to it from the nearest checkpoint."""
    frames: Iterator[FireFrame] | None = None
    reached, first, now = plan.frames[0] - 1, plan.start, plan.start  # `now` also counts the frames of the warm-up

    def advance() -> None:
        nonlocal now
        at = min(now, reached + 1)
        report((at - first) / (missing[-1] + 1 - first), f"Simulating frame {at}" if at > reached else "Warming up")
        now += 1

    for wanted in missing:
        if start := checkpoints.latest_in(range(reached + 1, wanted)):
            first, reached, now = first if frames else start[0] + 1, start[0], start[0] + 1
            frames, start = simulate_scene(scenery, plan, start[1], CHECKPOINT_EVERY, advance), None
        frames = frames or simulate_scene(scenery, plan, None, CHECKPOINT_EVERY, advance)
        while reached < wanted:
            yield next(frames)
            reached += 1


def _make(report: Report, keeper: _Keeper, scenery: Scenery, missing: Sequence[int]) -> None:
    record, wanted = keeper.simulation.record, set(missing)
    undrawn = [frame for frame in keeper.simulation.frames_to_render() if frame not in wanted] if keeper.shot else []
    drawing = _SHARE_OF_PICTURES * len(undrawn)
    for done, frame in enumerate(undrawn):
        report(_SHARE_OF_PICTURES * done / (drawing + len(missing)), f"Rendering frame {frame}")
        keeper.draw(frame)

    def tell(share: float, activity: str) -> None:
        report((drawing + share * len(missing)) / (drawing + len(missing)), activity)

    plan = plan_fire(scenery, record.frames, record.settings, record.plan if record.plan.opening else None)
    frames = _frames_up_to(missing, scenery, plan, keeper.checkpoints, tell)
    with WriteQueue(threads=1, most_waiting=2) as queue, contextlib.closing(frames):
        try:
            for fire in frames:
                queue.put(keeper.store, fire, fire.frame in wanted)
                queue.put(keeper.draw, fire.frame)
                del fire  # or it would stay in memory while the next is made
        except BaseException:
            keeper.shot = None  # A frame that is simulated is still stored, but nobody waits for its pictures.
            raise
        finally:
            queue.finish()


def simulate(report: Report, request: SimulateFlames) -> Written:
    folder = request.folder
    to_simulate(folder)  # A wrong folder gets no lock.
    with claimed(folder):
        simulation = to_simulate(folder)
        missing = _missing_frames(report, simulation)
        needed = cost_of_simulating(simulation, missing, request.pictures).bytes
        require_disk(folder, needed, "The simulation", "Simulate fewer frames, or choose Draft or another folder.")
        is_drawn = request.pictures and simulation.has_shot
        with (
            open_scenery(simulation.path(names.SCENERY)) as scenery,
            open_shot(simulation.path(names.SHOT)) if is_drawn else contextlib.nullcontext() as shot,
            drawing_queue(simulation) as drawing,
            WriteQueue(threads=1, most_waiting=spare_lanes()) as saving,
        ):
            try:
                _make(report, keeper := _Keeper(simulation, shot, drawing, saving), scenery, missing)
            finally:
                saving.finish()
        keeper.checkpoints.clear()
        if simulation.folder != folder:
            move_up(folder, keeper.simulation)
    return {"warnings": []}
