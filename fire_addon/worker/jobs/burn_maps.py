"""Draws burns into textures."""

import numpy as np

from ...core.sheets.uv_raster import uv_texture
from ...files.burn_maps import staged_burn_maps
from ...files.png import write_png
from ..progress import Report
from ..requests import DrawBurnMaps
from ..results import Written


def draw_textures(report: Report, request: DrawBurnMaps) -> Written:
    surfaces, size = request.surfaces, request.settings.size
    with staged_burn_maps(
        request.folder, [surface["name"] for surface in surfaces], "texture", request.timing
    ) as paths:
        for index, (surface, path) in enumerate(zip(surfaces, paths, strict=True)):
            report(index / len(paths), "Drawing the burn")
            levels = uv_texture(surface["name"], surface["uvs"], surface["levels"], size)
            write_png(path, (levels.clip(0, 1) * 65535 + 0.5).astype(np.uint16))
        report(0.99, "Writing")
    return {"warnings": []}
