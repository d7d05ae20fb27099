"""What can be asked of the worker: one class for each job, which names the type of its result.

A job is imported only when it runs, since Blender's process must never load numba.
"""

import abc
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Generic, Literal, NotRequired, TypedDict, TypeVar

import numpy as np

from ..files.burn_maps import BurnTiming
from ..files.engines.dissolve import BurnLook
from ..files.manifest import Owner
from ..files.simulation.preparing import summary_of_plan
from ..files.simulation.record import PlanSummary
from ..settings.export import BurnMapSettings, ExportSettings, FootageSettings
from ..settings.flames import FlameSettings
from ..settings.flowmaps import FlowmapSettings
from ..settings.schema import Values
from ..settings.simulation import SimulationSettings
from .progress import Report
from .results import DraftFrames, FlickerParts, Flowmap, SolvedBurn, Written

Result = TypeVar("Result")
# Jobs of one lane run in turn, and wait for no other lane. Bakes and exports share one, as they share folders.
Lane = Literal["files", "drafts", "solves", "textures", "simulations", "variations"]


class Request(abc.ABC, Generic[Result]):
    """A dataclass whose fields `messages` can carry."""

    lane: ClassVar[Lane] = "files"

    @abc.abstractmethod
    def run(self, report: Report) -> Result: ...

    def describe(self) -> str:
        """One line for the log, with every setting and only the size of anything bulky."""
        fields = (f"{key}={_brief(value)}" for key, value in vars(self).items())
        return f"{type(self).__name__}({', '.join(fields)})"


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"array{value.shape}"
    return f"{len(value)} items" if isinstance(value, list | tuple) else " ".join(str(value).split())


class FlameSource(TypedDict, total=False):
    """The fields of `FlameRequest` that a source may need."""

    triangles: np.ndarray
    fonts: list[str]


@dataclasses.dataclass(frozen=True, kw_only=True)
class FlameRequest(Request[Result]):
    settings: FlameSettings
    triangles: np.ndarray | None = None  # (count, 3, 2): the front view of the source 'object'
    fonts: Sequence[str] = ()  # files to try if the built-in font lacks a character
    obstacles: Sequence[np.ndarray] = ()  # each (triangles, 3, 3), in metres from where the fire stands


@dataclasses.dataclass(frozen=True, kw_only=True)
class BakeFlames(FlameRequest[Written]):
    folder: Path
    export: ExportSettings = ExportSettings()
    volume: bool = False
    velocity: bool = False
    owner: Owner | None = None

    def run(self, report: Report) -> Written:
        from .jobs.flames import bake

        return bake(report, self)


@dataclasses.dataclass(frozen=True, kw_only=True)
class BakeVariations(BakeFlames):
    """One bake for each seed, in `folder`, with a contact sheet. Those that are there already are kept."""

    lane = "variations"  # so that one can be chosen while the rest are baked

    seeds: Sequence[int]
    names_by_seed: bool = False  # each export's name ends in its seed, so that a game can hold several

    def run(self, report: Report) -> Written:
        from .jobs.variations import bake_variations

        return bake_variations(report, self)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ChooseVariation(BakeFlames):
    """The same bake, which is copied from the folder `variations` if it is among them."""

    variations: Path

    def run(self, report: Report) -> Written:
        from .jobs.variations import choose_variation

        return choose_variation(report, self)


@dataclasses.dataclass(frozen=True, kw_only=True)
class PrepareTemplate(Request[Written]):
    """See that `folder`, in our cache, holds a whole bake of `settings`. Quick if it does already.

    Processes that share the folder wait for each other, and a damaged bake is made afresh.
    """

    lane = "solves"

    settings: FlameSettings
    folder: Path

    def run(self, report: Report) -> Written:
        from .jobs.templates import prepare_template

        return prepare_template(report, self)


@dataclasses.dataclass(frozen=True, kw_only=True)
class DraftFlames(FlameRequest[DraftFrames]):
    """The first `count` frames of the same fire, at most `side` pixels wide and high."""

    lane = "drafts"

    side: int
    count: int
    may_sketch: bool = False  # with a flat solver, if the fire's own has yet to be compiled

    def run(self, report: Report) -> DraftFrames:
        from .jobs.drafts import draft

        return draft(report, self)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ExportBake(Request[Written]):
    """Write an engine's files for the bake in `folder` into `out`."""

    folder: Path
    out: Path
    export: ExportSettings

    def run(self, report: Report) -> Written:
        from .jobs.export import export_bake

        return export_bake(report, self)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ExportSheet(Request[Written]):
    """Like `ExportBake`, for a bake of which only the sheet and the manifest are left."""

    sheet: np.ndarray  # the bytes of sheet.png
    manifest: str  # as JSON
    inputs: np.ndarray | None = None  # the bytes of inputs.npz
    out: Path
    export: ExportSettings

    def run(self, report: Report) -> Written:
        from .jobs.sheet_export import export_sheet

        return export_sheet(report, self)


class BlenderCommand(TypedDict):
    """Runs `scene/decoder_script.py`."""

    arguments: list[str]
    python_path: str  # as Blender was started with. The worker's own would hide the `bpy` wheel


@dataclasses.dataclass(frozen=True, kw_only=True)
class PackFootage(Request[Written]):
    """Write a bake of the video or the image sequence at `source` into `folder`."""

    source: Path
    folder: Path
    settings: FootageSettings
    export: ExportSettings = ExportSettings()
    owner: Owner | None = None
    blender: BlenderCommand | None = None  # without it, PyAV decodes

    def run(self, report: Report) -> Written:
        from .jobs.footage import pack_footage

        return pack_footage(report, self)


class SheetToMeasure(TypedDict):
    file: Path | np.ndarray  # a picture's path, or its bytes
    columns: int
    rows: int
    frames: int


@dataclasses.dataclass(frozen=True, kw_only=True)
class BakeFlowmap(Request[Flowmap]):
    lane = "textures"

    settings: FlowmapSettings
    sheet: SheetToMeasure | None = None  # for the kind 'fire'
    out: Path | None = None  # a PNG file to write as well

    def run(self, report: Report) -> Flowmap:
        from .jobs.flowmaps import bake

        return bake(report, self)


@dataclasses.dataclass(frozen=True, kw_only=True)
class MakeFlickerParts(Request[FlickerParts]):
    """The default turbulence and, if asked for, our still flame."""

    lane = "textures"

    with_flame: bool

    def run(self, report: Report) -> FlickerParts:
        from .jobs.flowmaps import flicker_parts

        return flicker_parts(report, self)


class UvSurface(TypedDict):
    name: str
    uvs: np.ndarray  # (triangles, 3, 2)
    levels: np.ndarray  # (triangles, 3, 3): red, green and blue at each corner, 0 to 1


@dataclasses.dataclass(frozen=True, kw_only=True)
class DrawBurnMaps(Request[Written]):
    lane = "textures"

    surfaces: list[UvSurface]
    looks: list[BurnLook]  # one for each surface
    timing: BurnTiming
    folder: Path
    settings: BurnMapSettings

    def run(self, report: Report) -> Written:
        from .jobs.burn_maps import draw_textures

        return draw_textures(report, self)


class BodyFields(TypedDict):
    """Those of `core.spread.model.Body`. Settings that only change the look are left out."""

    positions: np.ndarray
    triangles: np.ndarray
    fuel: NotRequired[np.ndarray | None]
    wind: np.ndarray
    material: Values
    settings: Values
    poses: NotRequired[np.ndarray]
    shapes: NotRequired[np.ndarray]
    shape_frames: NotRequired[np.ndarray]
    lamps: NotRequired[int]
    shares_light: NotRequired[bool]
    winds: NotRequired[np.ndarray]
    scatter: NotRequired[np.ndarray]
    render_positions: NotRequired[np.ndarray]  # (vertices, 3): another tessellation of the same surface


class ObstacleFields(TypedDict):
    """Those of `core.falling.assembly.Obstacle`."""

    positions: np.ndarray
    triangles: np.ndarray
    moves: bool


class IgniterFields(TypedDict):
    places: np.ndarray
    frame: float
    reach: NotRequired[float]
    last_frame: NotRequired[float]
    body: NotRequired[int]


class ExtinguisherFields(TypedDict):
    matrices: np.ndarray
    frame: float
    is_box: bool


@dataclasses.dataclass(frozen=True, kw_only=True)
class SolveBurn(Request[SolvedBurn]):
    """The fields of `core.spread.model.Setup`."""

    lane = "solves"

    bodies: list[BodyFields]
    igniters: list[IgniterFields]
    extinguishers: list[ExtinguisherFields]
    settings: Values
    frame_start: float
    frame_end: float
    fps: float
    frames: np.ndarray
    fitted_scale: float | None = None
    obstacles: list[ObstacleFields] = dataclasses.field(default_factory=list)  # read only where pieces fall

    def run(self, report: Report) -> SolvedBurn:
        from .jobs.burn import solve

        return solve(report, self)


@dataclasses.dataclass(frozen=True)
class RehearseBurn(Request[Written]):
    """Compile what a first burn needs."""

    lane = "solves"

    def run(self, report: Report) -> Written:
        from .jobs.rehearsal import rehearse

        return rehearse(report)


@dataclasses.dataclass(frozen=True)
class PlanFlames(Request[PlanSummary]):
    """Find what a simulation of a stored scenery will cost, or why it is refused."""

    lane = "solves"

    scenery: Path
    frames: tuple[int, int]  # the first and the last
    settings: SimulationSettings

    def run(self, report: Report) -> PlanSummary:
        return summary_of_plan(self.scenery, range(self.frames[0], self.frames[1] + 1), self.settings)


@dataclasses.dataclass(frozen=True)
class SimulateFlames(Request[Written]):
    """Make whatever the newest simulation in a prepared folder lacks: volumes and, if it has a shot, pictures."""

    lane = "simulations"

    folder: Path
    pictures: bool = True

    def run(self, report: Report) -> Written:
        from .jobs.simulation import simulate

        return simulate(report, self)


@dataclasses.dataclass(frozen=True)
class RenderFlames(Request[Written]):
    """Make the pictures of the folder's shown simulation, from its volumes and its stored shot."""

    lane = "simulations"

    folder: Path
    frames: Sequence[int] | None = None  # None for all that are finished
    only_missing: bool = False  # leave those that already have pictures of this shot

    def run(self, report: Report) -> Written:
        from .jobs.shot import render

        return render(report, self)
