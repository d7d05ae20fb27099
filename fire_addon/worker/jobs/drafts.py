"""The small, quick version of a fire that the panel shows."""

import itertools
from typing import Any

import numpy as np

from ...core.flames.sequence import light_frames
from ...core.image.paint import Painter
from ...settings.flames import FlameSettings, check
from ...settings.schema import updated
from ..progress import Report
from .flames import prepare


def draft(report: Report, settings: dict[str, Any], side: int, count: int, **source: Any) -> dict[str, Any]:
    """The first `count` frames of the same fire, as RGBA bytes of at most `side` pixels."""
    full = updated(FlameSettings(), settings, "The settings")
    check(full)
    scale = side / max(full.width, full.height)
    size = {"width": max(16, round(full.width * scale)), "height": max(16, round(full.height * scale))}
    setup = prepare(report, settings | size, **source)
    painter = Painter(setup.settings)
    return {"frames": np.stack([painter.paint(light) for light in itertools.islice(light_frames(setup), count)])}
