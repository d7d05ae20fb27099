"""Bakes flowmaps, and the still flame that they distort."""

import numpy as np

from ...core.flow.encoding import as_pixels
from ...core.flow.mean_motion import GRID, motion_flowmap
from ...core.flow.patterns import pattern
from ...core.flow.still_flame import still_flame
from ...errors import InputError
from ...files.flowmaps import small_frames, write_flowmap
from ...settings.flowmaps import FlowmapSettings
from ..progress import Report
from ..requests import BakeFlowmap, MakeFlickerParts
from ..results import FlickerParts, Flowmap


def bake(report: Report, request: BakeFlowmap) -> Flowmap:
    chosen, sheet = request.settings, request.sheet
    report(0, "Baking the flowmap")
    if chosen.kind != "fire":
        flow = pattern(chosen)
    elif sheet is None:
        raise InputError("The flowmap kind 'fire' needs a baked fire to measure.")
    else:
        source = sheet["file"].tobytes() if isinstance(sheet["file"], np.ndarray) else sheet["file"]
        frames = small_frames(source, sheet["columns"], sheet["rows"], sheet["frames"], GRID)
        report(0.5, "Measuring the fire's motion")
        flow = motion_flowmap(frames, chosen.width, chosen.height)
    if request.out:
        report(0.8, "Writing the flowmap")
        write_flowmap(request.out, as_pixels(flow))
    return {"flow": flow}


def flicker_parts(report: Report, request: MakeFlickerParts) -> FlickerParts:
    flow = bake(report, BakeFlowmap(settings=FlowmapSettings()))["flow"]
    return {"flow": flow, "flame": still_flame(512, 768)} if request.with_flame else {"flow": flow}
