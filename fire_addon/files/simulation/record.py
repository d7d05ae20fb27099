"""The record, `simulation.json`: what a simulation is, how far it has come, and which files belong to it."""

import dataclasses
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import cast

from ...core.scene_fire.plan import Scale, refine_at
from ...errors import InputError
from ...settings.simulation import MOST_FRAMES, SimulationSettings
from ..manifest import read_table, write_table
from . import names
from .coding import decode, encode
from .work import replacing

FORMAT_VERSION = 2  # 2 has owners, looks, keys and steam, and a plan that holds its scale
_in_use = threading.Lock()  # On Windows a file cannot be opened while it is being replaced.


@dataclasses.dataclass(frozen=True)
class SceneOwner:
    """The scene that a simulation belongs to. Only the id is compared."""

    id: str
    name: str = ""


@dataclasses.dataclass(frozen=True)
class PlanSummary(Scale):
    """Lengths are metres. The costs are estimates for all frames, without pictures."""

    flame_height: float = 0
    cell: float = 0
    voxel: float = 0
    seconds: float = 0  # of processor time
    bytes: int = 0

    def at_scale(self, earlier: Scale, quality: str) -> "PlanSummary":
        """With an earlier simulation's scale if that serves, so that frames before a change stay as they were."""
        if not earlier.serves(self) or earlier.values() == self.values():
            return self
        voxel = earlier.cell / refine_at(quality, earlier.final_refine)
        seconds, size = self.seconds * (self.cell / earlier.cell) ** 3, int(self.bytes * (self.voxel / voxel) ** 3)
        return PlanSummary(voxel=voxel, seconds=seconds, bytes=size, **earlier.values())  # type: ignore[arg-type]


@dataclasses.dataclass(frozen=True)
class Record:
    format_version: int
    owner: SceneOwner
    digest: str  # of all that the volumes depend on
    frames: range
    settings: SimulationSettings
    files: list[str]
    plan: PlanSummary = PlanSummary()
    notes: Mapping[str, str] = dataclasses.field(default_factory=dict)  # Blender's own, such as what it last read
    sizes: list[int] = dataclasses.field(default_factory=list)  # of the finished frames' volumes, from the first on
    stamp: str = ""  # changes whenever a volume is written
    is_moving_up: bool = False  # it is complete, and is taking the place of the earlier simulation

    @property
    def finished(self) -> range:
        return self.frames[: len(self.sizes)]

    @property
    def is_complete(self) -> bool:
        return len(self.sizes) >= len(self.frames)

    def listed(self) -> Iterator[str]:
        return spelt_out(self.files, self.frames)


def spelt_out(files: Iterable[str], frames: range) -> Iterator[str]:
    for name in files:
        yield from (names.numbered(name, frame) for frame in frames) if "####" in name else [name]


def read_record(folder: Path) -> Record | None:
    path = folder / names.RECORD
    if not path.exists():
        return None
    try:
        with _in_use:
            table = read_table(path, "simulation", FORMAT_VERSION)
        record = decode(Record, table)
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: this simulation's record cannot be used: {error}.") from None
    if not 0 <= record.frames.start < record.frames.stop <= record.frames.start + MOST_FRAMES:
        raise InputError(f"{path}: 'frames' is damaged.")
    return record


def write_record(folder: Path, record: Record) -> None:
    with _in_use, replacing(folder, names.RECORD) as path:
        write_table(path, cast(Mapping[str, object], encode(record)))
