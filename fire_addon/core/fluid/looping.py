"""Loops with no blended pictures.

The gas is chaotic, so its flow is cross-faded into a loop, which the eye cannot see. Fuel and soot have a finite life,
so once the flow repeats, they forget their past and repeat too.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterator

from ..maths import smoothstep
from .domain import Clock
from .gas import Flow, Gas
from .physics import Physics
from .tracers import lifetime


def warmed_up(clock: Clock, physics: Physics) -> Clock:
    """The clock, started so early that nothing is left of its first step by its first frame."""
    seconds = lifetime(physics.fuel) + (lifetime(physics.soot.decay) if physics.soot else 0)
    return dataclasses.replace(clock, warm_up=math.ceil(seconds / clock.step_seconds))


@dataclasses.dataclass(frozen=True)
class LoopedFlows:
    """For `simulate`. Only what comes round again is kept, so memory does not grow with the loop."""

    spin_up: float  # seconds for the gas to leave its start behind
    overlap: float  # seconds of the cross-fade

    def __call__(self, gas: Gas) -> Iterator[Flow]:
        steps, period, seconds = gas.clock.steps, gas.clock.period, gas.clock.step_seconds
        overlap = min(period // 2, math.ceil(self.overlap / seconds))
        for step in range(steps.start - overlap - math.ceil(self.spin_up / seconds), steps.start - overlap):
            gas.step(step)
        lead_in, kept = [gas.step(step) for step in range(steps.start - overlap, steps.start)], []
        for index, step in enumerate(steps[:period]):
            flow = gas.step(step)
            if (fading := index - (period - overlap)) >= 0:
                start, share = lead_in.pop(0), smoothstep(0, overlap + 1, fading + 1)
                flow.field[:] += (start.field - flow.field) * share
                flow.flares[:] += (start.flares - flow.flares) * share
            if index + period < len(steps):
                kept.append(flow)
            yield flow
        yield from itertools.islice(itertools.cycle(kept), max(0, len(steps) - period))
