"""Loops with no blended pictures.

The gas is chaotic, so its flow is cross-faded into a loop, which the eye cannot see. Fuel and soot have a finite life,
so once the flow repeats, they forget their past and repeat too.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterator

from ..maths import smoothstep
from ..sparse import SparseField
from .domain import Clock
from .gas import Flow, Gas
from .physics import Physics
from .simulate import Run
from .tracers import lifetime

_SEAM_STEPS = 4
_LIVED = 0.8  # of the longest possible life. Real fuel is leaner than that, and climbs, and leaves


def warmed_up(clock: Clock, physics: Physics) -> Clock:
    """The clock, started so early that nothing is left of its first step by its first frame."""
    seconds = lifetime(physics.fuel) + (lifetime(physics.soot.decay) if physics.soot else 0)
    return dataclasses.replace(clock, warm_up=math.ceil(_LIVED * seconds / clock.step_seconds))


class Loop(Run):
    """For one call of `simulate`. Only what comes round again is kept, so memory does not grow with the loop."""

    def __init__(self, clock: Clock, spin_up: float, overlap: float) -> None:
        """The gas gets `spin_up` seconds to leave its start behind, and is cross-faded over `overlap` seconds."""
        self._period, self._spin_up = clock.period, math.ceil(spin_up / clock.step_seconds)
        self.overlap = min(clock.period // 2, math.ceil(overlap / clock.step_seconds))
        self._seam, self._starts = min(_SEAM_STEPS, clock.period, clock.warm_up), dict[tuple[str, int], SparseField]()

    def flows(self, gas: Gas) -> Iterator[Flow]:
        steps, period, overlap = gas.clock.steps, self._period, self.overlap
        flows = gas.steps(range(steps.start - overlap - self._spin_up, steps[:period].stop))
        lead_in, kept = list(itertools.islice(flows, self._spin_up, self._spin_up + overlap)), []
        for index, flow in enumerate(flows):
            if (fading := index - (period - overlap)) >= 0:
                start, share = lead_in.pop(0), smoothstep(0, overlap + 1, fading + 1)
                flow.field[:] += (start.field - flow.field) * share
                flow = flow._replace(air=flow.air + (start.air - flow.air) * float(share))
            if index + period < len(steps):
                kept.append(flow)
            yield flow
        yield from itertools.islice(itertools.cycle(kept), max(0, len(steps) - period))

    def amend(self, name: str, step: int, field: SparseField) -> SparseField:
        """Where gas stands still, as under a ledge, a trace of the past lingers. The last steps ease that out."""
        if -self._seam < step <= 0:
            self._starts[name, step + self._period] = field
        elif start := self._starts.pop((name, step), None):
            return start if step == self._period else field.mixed(start, 1 + (step - self._period) / self._seam)
        return field
