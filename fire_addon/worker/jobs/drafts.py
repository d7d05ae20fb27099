"""The small, quick version of a fire that the panel shows."""

import itertools

import numpy as np

from ...core.flames.sequence import light_frames
from ...core.image.paint import Painter
from ...core.kernel_files import is_compiled
from ...core.render.march import march_tiles
from ...settings.flames import EFFECTS, check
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
    settings, obstacles = updated(full, size, "The draft"), request.obstacles
    # The flat solver compiles in a fifth of the time. It has no smoke, and so nothing to show of an effect.
    is_sketch = (
        request.may_sketch and full.solver == "volume" and full.source not in EFFECTS and not is_compiled(march_tiles)
    )
    if is_sketch:
        settings, obstacles = updated(settings, {"solver": "classic"}, "The draft"), []
    setup = prepare(report, settings, request.triangles, request.fonts, obstacles)
    painter = Painter(setup.settings)
    lights = itertools.islice(light_frames(setup), request.count)
    return {"frames": np.stack([painter.paint(light) for light in lights]), "is_sketch": is_sketch}
