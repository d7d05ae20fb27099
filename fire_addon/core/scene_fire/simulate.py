"""`simulate_scene`: burning surfaces heat the gas, fuel and soot ride on it, and frames come out."""

import contextlib
import itertools
from collections.abc import Callable, Iterator

import numpy as np

from ..recycling import recycling
from ..threads import ahead, mapped, spare_lanes
from .clock import GasClock
from .fine_fields import FineField, FineFields
from .frame_grids import FrameGrids
from .gases import Gases, GasFrame
from .model import FireFrame, Scenery, State
from .origins import Origins
from .plan import FirePlan

_MOST_LANES = 2  # frames that are turned into grids at once


def simulate_scene(
    scenery: Scenery, plan: FirePlan, resume: State | None = None, state_every: int = 12,
    advance: Callable[[], None] = lambda: None,
) -> Iterator[FireFrame]:  # fmt: skip
    """Yield the plan's frames, or those after the one that gave the state `resume`.

    `advance` is called for each frame, also before the first that is yielded, and may raise to stop.
    """
    origins, clock = Origins(scenery), GasClock(scenery, plan.start, plan.frames)
    gases, fine, grids, start = (
        Gases(scenery, plan, origins, clock),
        FineFields(plan, origins, clock),
        FrameGrids(plan, origins, max(mesh.burn.owner + 1 for mesh in scenery.meshes if mesh.burn)),
        plan.start,
    )
    if resume:
        start = int(resume["frame"].item()) + 1
        gases.restore(resume, start - 1)
        fine.fuel.restore(resume)
        fine.soot.restore(resume)

    def keeps_state(frame: int) -> bool:
        return frame in plan.frames and (frame - plan.frames[0] + 1) % state_every == 0

    def finished(gas: GasFrame, fuel: FineField, soot: FineField) -> FireFrame | None:
        if gas.frame not in plan.frames:
            return None
        state = gas.state and gas.state | fuel.state() | soot.state() | {"frame": np.array([gas.frame])}
        volumes, glows = grids.of(gas, fuel.boxes, soot.boxes)
        return FireFrame(gas.frame, volumes, gas.embers, glows, state)

    frames, lead = range(start, plan.frames.stop), spare_lanes()
    surveyed = ahead((gases.survey(frame, keeps_state(frame)) for frame in frames), lead)
    risen = ahead(map(gases.rise, ahead(map(gases.burn, surveyed), 2 * lead)), 1)
    burnt = ahead(map(lambda gas: (gas, fine.burn(gas)), risen), lead)  # noqa: C417  A generator would keep its last.
    smoked = ahead(itertools.starmap(lambda gas, fuel: (gas, fuel, fine.smoke(gas, fuel)), burnt), lead)
    fires = mapped(lambda fields: finished(*fields), smoked, spare_lanes(_MOST_LANES))
    with recycling(), contextlib.closing(fires):
        for _ in frames:
            advance()
            if fire := next(fires):
                yield fire
            del fire
