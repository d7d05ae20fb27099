"""The gas of one level, in boxes that come, go, grow and merge. It is the same at any quality."""

import dataclasses
import math
import operator
from collections.abc import Callable, Sequence

import numpy as np

from ..fluid.domain import GHOSTS, interior
from ..fluid.gas import Gas, Heater
from ..fluid.gas_kernels import HEAT, fill_ghosts
from ..fluid.inputs import new_parcels
from ..fluid.walls import Walls
from ..maths import Bounds
from ..slabwise import across_slabs, assign, copied, slabwise
from ..threads import each
from . import cell_kernels as kernels
from .boxes import BLOCK, Box, refit
from .burning_points import Sources
from .model import State
from .paths import MeshPath, Solids
from .recipe import Level

# The air's velocity along x, y and z, at places that broadcast, in a frame.
Wind = Callable[[np.ndarray, np.ndarray, np.ndarray, int], Sequence[np.ndarray | float]]
_FASTEST_WALL = 8  # cells a substep
_UNDER_CEILING = 0.15  # times as fast that fuel burns there, with no air above it. So flames run along ceilings.
_LIFT = 0.9  # cells from a surface, at which it warms the gas
_MOST_SUPPLY = 2.0


@dataclasses.dataclass(frozen=True)
class Supply:
    """What the burning surfaces give to some cells: 1 where one at its fiercest covers a cell."""

    cells: np.ndarray  # flat indices into a field
    amounts: np.ndarray
    richness: np.ndarray  # the mean of their fuel
    heating: float  # 1/s
    swelling: float

    def feed(self, heat: np.ndarray, expansion: np.ndarray, seconds: float) -> None:
        kernels.warm(self.cells, self.amounts, self.heating * seconds, self.swelling * seconds, heat, expansion)


@dataclasses.dataclass(frozen=True)
class Combustion:
    """What the flames themselves give to the gas. It goes first, since it sets the expansion anew."""

    fuel: np.ndarray
    heating: float  # 1/s
    swelling: float

    def feed(self, heat: np.ndarray, expansion: np.ndarray, seconds: float) -> None:
        rates = -math.expm1(-self.heating * seconds), self.swelling * seconds
        across_slabs(kernels.burn_in_flames, self.fuel, *rates, heat, expansion)


def open_bounds(level: Level, box: Box) -> Bounds:
    """Where solids count. The ground is the box's own floor, and needs no walls."""
    domain = level.domain(box)
    return domain.bounds.grown((0, 0, -0.05 * level.cell * domain.ground), 0)


class AirBox:
    """`carried` holds coarse fields that ride on the gas. The first says where the box is needed."""

    def __init__(self, level: Level, box: Box, channels: int) -> None:
        self.level, self.box, self.domain = level, box, level.domain(box)
        self.gas = Gas(self.domain, level.clock, level.gas, (), None, ())
        self.carried, self._spare = self.domain.field(channels), self.domain.field(channels)
        self._stamp: object = None
        self._slip = np.float32(level.gas.slip * level.clock.step_seconds / level.cell)
        self._updraught: np.ndarray | np.float32 = self._slip
        self._airing: np.ndarray | np.float32 = np.float32(1)

    def arrays(self) -> list[np.ndarray]:
        return [self.gas.state, self.gas.projection.pressure, self.carried]

    def inherit(self, box: Box, arrays: Sequence[np.ndarray]) -> None:
        if shared := self.box.overlap(box):
            for own, other in zip(self.arrays(), arrays, strict=True):
                if box == self.box:
                    assign(own, other)
                else:
                    assign(interior(own)[shared.within(self.box)], interior(other)[shared.within(box)])
        if shared and box != self.box:
            self.gas.fill_ghosts(self.gas.state)
            fill_ghosts(self.carried, True, False, False)
            if self.domain.ground:
                self.gas.projection.pressure[..., GHOSTS - 1] = self.gas.projection.pressure[..., GHOSTS]

    def blow(self, wind: Wind, frame: int) -> None:
        """It is smooth, so it is asked once a block."""
        gas, size = self.gas, BLOCK * self.level.cell
        gas.wind, gas.last_wind = gas.last_wind, gas.wind
        axes = (
            start + (np.arange(-1, cells // BLOCK + 1) + 0.5) * size
            for start, cells in zip(self.domain.corner, self.box.shape, strict=True)
        )
        x, y, z = np.ix_(*axes)
        for out, speed in zip(gas.wind, wind(x, y, z, frame), strict=True):
            # Flames and smoke move at a share of the gas's speed, and should drift at the wind's own.
            speed = np.asarray(speed * (gas.seconds / self.level.cell / gas.model.follow), np.float32)
            if speed.size == 1:
                assign(interior(out), speed)
            else:
                kernels.enlarged(np.ascontiguousarray(np.broadcast_to(speed, (x.size, y.size, z.size))), BLOCK, out)

    def place(self, paths: Sequence[MeshPath], step: int) -> None:
        solids, steps = Solids(paths, open_bounds(self.level, self.box)), self.level.clock.steps_per_frame
        if solids.stamp == self._stamp and not solids.moves:
            return
        self._stamp, self.gas.walls = solids.stamp, None
        self._updraught, self._airing = self._slip, np.float32(1)
        now, *before = solids.triangles((step + 1) / steps, *[step / steps] * solids.moves)
        if len(now):
            ways = (
                (now - before[0]) / (self.level.cell * self.level.clock.gas_substeps)
                if before
                else np.broadcast_to(0.0, now.shape)
            )
            ways = ways.clip(-_FASTEST_WALL, _FASTEST_WALL) if before else ways
            self.gas.walls = walls = Walls(self.domain, now, ways, np.zeros(len(now), bool))
            if self.gas.model.slip:
                self._feel_ceilings(walls)

    def _feel_ceilings(self, walls: Walls) -> None:
        """Only a wide ceiling starves flames of air. Under a log, they would swell into a ball."""
        cells = self.level.headroom / self.level.cell
        first = (walls.bounds[0] - (0, 0, math.ceil(cells))).clip(0)
        x, y, z = map(slice, first, walls.bounds[1] + 1)
        if not (room := kernels.headroom(np.ascontiguousarray(walls.is_open[2, x, y, z]), cells)).size:
            return
        covered = kernels.blurred((room < 1).astype(np.float32), 0.7 * cells, True)[1:-1, 1:-1, 1:-1]
        is_wide = np.clip(covered * np.float32(4) - np.float32(2.8), 0, 1)
        self._updraught, self._airing = updraught, airing = (
            self.domain.field(value=float(self._slip)),
            self.domain.field(value=1),
        )
        updraught[x, y, z] = np.minimum(room * (2 - is_wide), 1) * self._slip
        airing[x, y, z] = 1 - is_wide * (1 - room * room) * np.float32(1 - _UNDER_CEILING)

    def nearby(self, sources: Sources) -> Sources:
        return sources.near(self.domain.bounds, 2 * self.level.cell)

    def cells_of(self, sources: Sources) -> tuple[np.ndarray, np.ndarray]:
        """Which of them lie in the box, and the flat indices of those ones' cells in a field."""
        cells = np.floor(self.level.cells(sources.places) + _LIFT * sources.normals).astype(np.int64)
        held = self.box.holds(cells)
        return held, np.asarray(np.ravel_multi_index((cells[held] - self.box.low + GHOSTS).T, self.carried.shape[1:]))

    def supply(self, sources: Sources) -> Supply:
        (held, cells), bed = self.cells_of(sources), self.gas.model.bed
        cells, slots = np.unique(cells, return_inverse=True)
        amounts = np.bincount(slots, sources.areas[held], len(cells)) / self.level.cell**2
        richness = np.bincount(slots, sources.richness[held], len(cells)) / np.bincount(slots, minlength=len(cells))
        return Supply(cells, np.minimum(amounts, _MOST_SUPPLY), richness, bed.heating, bed.expansion)

    def step(self, step: int, heaters: Sequence[Heater], haste: np.ndarray | None) -> np.ndarray:
        """Gives the flow for the fine field. `haste` is a field that scales how fast fuel burns."""
        gas, decay, seconds = self.gas, self.level.decay, self.level.clock.step_seconds
        flow = gas.advance(heaters, new_parcels(0), gas.wind if step else gas.last_wind)
        if gas.model.slip:
            # An updraught that went on into a ceiling would carry the flames through it, and not along it.
            slabwise(operator.iadd, flow[2], self._updraught)
        if haste is not None:
            slabwise(lambda out, own, airing: np.multiply(own, airing, out=out), flow[HEAT], haste, self._airing)
        fill_ghosts(flow, False, False, False)
        if haste is not None:
            flow[HEAT, :, :, :GHOSTS] = flow[HEAT, :, :, GHOSTS, None]
        rates = decay.mixing * seconds, decay.loss * seconds
        across_slabs(kernels.carry, self.carried, flow, *rates, decay.varies, self._spare, nanoseconds=3.5)
        self.carried, self._spare = self._spare, self.carried
        fill_ghosts(self.carried, True, False, False)
        return flow


class Air:
    def __init__(self, level: Level, wind: Wind, channels: int, most_cells: int) -> None:
        self.level, self._wind, self._channels, self._most_cells = level, wind, channels, most_cells
        self.at_full_speed, self._speed = level, 1.0
        self.boxes: list[AirBox] = []

    def _made(self, box: Box, frame: int, earlier: Sequence[tuple[Box, Sequence[np.ndarray]]]) -> AirBox:
        made = AirBox(self.level, box, self._channels)
        made.blow(self._wind, frame)
        assign(made.gas.state[:HEAT], made.gas.wind)  # The air has been blowing for a while.
        made.gas.fill_ghosts(made.gas.state)
        for other, arrays in earlier:
            made.inherit(other, arrays)
        return made

    def set_speed(self, speed: float, frame: int) -> None:
        """Go on from this frame at another speed. Velocities count cells a substep, and pressures its square."""
        if speed == self._speed:
            return
        self._speed, level = speed, self.at_full_speed.at_speed(speed)
        before, self.level, self.boxes = self.boxes, level, []
        for item in before:
            share = np.float32(level.clock.step_seconds / level.clock.gas_substeps / item.gas.seconds)
            state, pressure, carried = item.arrays()
            # A wall that moved through a freeze has left speeds that no step could follow.
            state[:HEAT] = (state[:HEAT] * share).clip(-_FASTEST_WALL, _FASTEST_WALL)
            pressure *= share**2 if share < 2 else 0
            self.boxes.append(self._made(item.box, frame, [(item.box, [state, pressure, carried])]))

    def follow(self, frame: int, needed: np.ndarray, least: float) -> None:
        """Start a frame, with boxes round the (count, 3) blocks and wherever the first carried field is above `least`.

        If those would be too large, the thinnest is let go.
        """
        old = {item.box: item for item in self.boxes}
        peaks = [
            (kernels.reduced(item.carried[0], BLOCK, True), np.floor_divide(item.box.low, BLOCK)) for item in self.boxes
        ]
        is_hopeless = None
        while True:
            held = [np.argwhere(peak > least) + corner for peak, corner in peaks]
            boxes = refit(list(old), np.concatenate([needed, *held]), self.level.margins)
            if sum(box.cells for box in boxes) <= self._most_cells or not any(map(len, held)):
                break
            if is_hopeless is None:  # Many fires need too much for their flames alone.
                is_hopeless = sum(box.cells for box in refit(list(old), needed, self.level.margins)) > self._most_cells
            least *= math.inf if is_hopeless else 1.25
        earlier = [(item.box, item.arrays()) for item in self.boxes]
        self.boxes, old = [], {box: old[box] for box in boxes if box in old}  # The new ones reuse the others' memory.
        self.boxes = each(lambda box: old.get(box) or self._made(box, frame - 1, earlier), boxes)
        each(lambda item: item.blow(self._wind, frame), self.boxes)

    def state(self, name: str) -> State:
        corners = np.array([(item.box.low, item.box.high) for item in self.boxes], np.int64).reshape(-1, 2, 3)
        return {f"{name}_boxes": corners} | {
            f"{name}_{number}_{index}": copied(values)
            for number, item in enumerate(self.boxes)
            for index, values in enumerate(item.arrays())
        }

    def restore(self, name: str, state: State, frame: int) -> None:
        boxes = [Box.of(*corners) for corners in state[f"{name}_boxes"]]
        self.boxes = [
            self._made(box, frame, [(box, [state[f"{name}_{number}_{index}"] for index in range(3)])])
            for number, box in enumerate(boxes)
        ]
