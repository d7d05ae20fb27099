"""`simulate`: the gas moves, fuel and soot ride on it, and frames come out."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..sparse import SparseField
from ..threads import ahead
from .domain import Clock, Domain, interior
from .gas import Flow, Gas
from .gas_kernels import HEAT
from .inputs import Emitter, Force, Obstacle
from .meshes import Surfaces
from .physics import Physics
from .tracers import Fuel, Soot


@dataclasses.dataclass(frozen=True)
class VolumeFrame:
    domain: Domain
    time: float  # seconds
    fuel: SparseField  # about 1 at the source. The flame is the sheet where it runs out
    soot: SparseField | None
    heat: np.ndarray  # (x, y, z) on the cells: 0 in the air, about 1 in the flame
    velocity: np.ndarray  # (3, x, y, z) on the cells, in metres a second


class Run:
    """Plain time. A loop steps in at these two places."""

    def flows(self, gas: Gas) -> Iterator[Flow]:
        """The flow of each of the clock's steps."""
        return gas.steps(gas.clock.steps)

    def amend(self, name: str, step: int, field: SparseField) -> SparseField:
        """The fuel or the soot that a step ends with."""
        return field


def simulate(
    domain: Domain,
    emitters: Sequence[Emitter],
    obstacles: Sequence[Obstacle] = (),
    forces: Sequence[Force] = (),
    *,
    physics: Physics,
    clock: Clock,
    run: Run | None = None,
    advance: Callable[[float], None] = lambda done: None,
) -> Iterator[VolumeFrame]:
    """Yield the clock's frames. `advance` hears what share is done."""
    run, surfaces = run or Run(), Surfaces(obstacles) if obstacles else None
    steps = ahead(run.flows(Gas(domain, clock, physics.gas, emitters, surfaces, forces)))
    fuel = Fuel(domain, clock, physics, emitters, surfaces)
    soot = Soot(domain, clock, physics.soot, emitters, surfaces) if physics.soot else None
    for index, (step, flow) in enumerate(zip(clock.steps, steps, strict=True)):
        burning = fuel.hold(run.amend("fuel", step, fuel.step(step, flow)))
        smoke = soot.hold(run.amend("soot", step, soot.step(step, flow, burning))) if soot else None
        advance(index / len(clock.steps))
        if step >= 0 and step % clock.steps_per_frame == 0:
            cells = interior(flow.field)
            velocity = cells[:HEAT] * np.float32(domain.cell / clock.step_seconds)
            yield VolumeFrame(domain, clock.time(step), burning, smoke, cells[HEAT], velocity)
