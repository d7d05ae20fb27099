"""Making the pictures of a simulation."""

import contextlib
import math
from collections.abc import Iterator

from ...core.scene_fire.placing import solid_triangles
from ...core.shot.render import render_view
from ...core.threads import thread_count
from ...files.simulation import names
from ...files.simulation.costs import cost_of_rendering
from ...files.simulation.folder import to_render
from ...files.simulation.frames import read_frame
from ...files.simulation.inputs import Shot, open_shot, shot_size
from ...files.simulation.pictures import write_pictures
from ...files.simulation.stored import Simulation
from ...files.write_queue import WriteQueue
from ..progress import Report
from ..requests import RenderFlames
from ..resources import free_memory, require_disk
from ..results import Written

_THREADS_A_FRAME, _MOST_FRAMES_AT_ONCE = 3, 10
_SHARE_OF_MEMORY = 0.25
_BYTES_A_PIXEL, _BYTES_A_STORED_BYTE = 250, 12  # that marching a frame takes


@contextlib.contextmanager
def drawing_queue(simulation: Simulation) -> Iterator[WriteQueue]:
    """Much of a frame's march is serial, so several are made at once, as far as cores and memory allow.

    Whatever was put in is finished, also after a cancel.
    """
    record, at_once = simulation.record, min(thread_count() // _THREADS_A_FRAME, _MOST_FRAMES_AT_ONCE)
    if at_once > 1 and simulation.has_shot:
        stored = max([record.plan.bytes / len(record.frames), *record.sizes])
        each = _BYTES_A_PIXEL * math.prod(shot_size(simulation.path(names.SHOT))[0]) + _BYTES_A_STORED_BYTE * stored
        at_once = min(at_once, int(_SHARE_OF_MEMORY * (free_memory() or 0) / each))
    with WriteQueue(max(at_once, 1), max(at_once - 1, 0)) as queue:
        try:
            yield queue
        finally:
            queue.finish()


def make_pictures(simulation: Simulation, shot: Shot, frame: int) -> None:
    """Always from the stored volume, so that it does not matter when or where they are made."""
    fire, view = read_frame(simulation, frame), shot.view(frame)
    solids, is_draft = solid_triangles(shot.scenery, frame), simulation.record.settings.quality == "DRAFT"
    pictures = render_view(
        fire.grids, fire.embers, fire.glows, solids, view, shot.look, shot.settings, is_draft, shot.looks.at(frame)
    )
    write_pictures(simulation, frame, shot.digest, view.camera, pictures)


def render(report: Report, request: RenderFlames) -> Written:
    simulation, frames = to_render(request.folder, request.frames, request.only_missing)
    needed = cost_of_rendering(simulation, frames).bytes
    require_disk(request.folder, needed, "Making the pictures", "Free some space, or move the folder.")
    with open_shot(simulation.path(names.SHOT)) as shot, drawing_queue(simulation) as queue:
        for done, frame in enumerate(frames):
            report(done / len(frames), f"Rendering frame {frame}")
            queue.put(make_pictures, simulation, shot, frame)
    return {"warnings": []}
