"""The small, quick version of a fire that the panel shows."""

import itertools

import numpy as np

from ...core.flames.sequence import light_frames
from ...core.image.paint import Painter
from ...settings.flames import check
from ...settings.schema import updated
from ..progress import Report
from ..requests import DraftFlames
from ..results import DraftFrames
from .flames import prepare


def draft(report: Report, request: DraftFlames) -> DraftFrames:
    full = request.settings
    check(full)
    scale = request.side / max(full.width, full.height)
    size = {"width": max(16, round(full.width * scale)), "height": max(16, round(full.height * scale))}
    setup = prepare(report, updated(full, size, "The draft"), request.triangles, request.fonts, request.obstacles)
    painter = Painter(setup.settings)
    lights = itertools.islice(light_frames(setup), request.count)
    return {"frames": np.stack([painter.paint(light) for light in lights])}
