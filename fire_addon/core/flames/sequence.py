"""From settings to frames of light: the one path that all three solvers share."""

import dataclasses
import importlib
from collections.abc import Callable, Iterator

import numpy as np

from ...settings.flames import FlameSettings
from ..emitters.catalogue import SOURCES
from ..framing import border_fade, plan_framing
from ..image.layers import LightLayers
from ..image.loops import blend_ends, die_out, overlap_frames
from ..image.resample import gaussian_taps, resample
from ..plan import FirePlan
from ..render.temperature import temperature_grid
from ..threads import ahead, mapped, spare_lanes
from ..timing import plan_timing
from ..voxel_grid import VoxelGrid
from .lettering import Lettering
from .sparks import Sparks

_SOLVERS = {"volume": ".volume", "classic": ".classic", "automaton": ".automaton"}
_HALO_ROWS = 48
_MOST_LANES = 3  # frames that are finished at once


def plan(
    settings: FlameSettings,
    mask: np.ndarray | None = None,
    shape: np.ndarray | None = None,
    advance: Callable[[float], None] = lambda done: None,
    obstacles: tuple[np.ndarray, ...] = (),
    volume: bool = False,
    velocity: bool = False,
) -> FirePlan:
    period = settings.frames + overlap_frames(settings)
    # A blended loop gets drivers that do not repeat within it.
    timing = plan_timing(settings, period, period + 2 * overlap_frames(settings))
    source = SOURCES[settings.source](settings, timing, mask, obstacles)
    return FirePlan(
        settings, source, plan_framing(source, obstacles), timing, shape, advance, obstacles, volume, velocity
    )


def _halo(settings: FlameSettings) -> Callable[[np.ndarray], np.ndarray]:
    """A wide blur, made at low resolution."""
    sides = (settings.height, False), (settings.width, settings.tile)
    cells = [max(2, round(_HALO_ROWS * pixels / settings.height)) for pixels, _ in sides]
    down, up = [], []
    for (pixels, wraps), count in zip(sides, cells, strict=True):
        scale = pixels / count
        down.append(gaussian_taps((np.arange(count) + 0.5) * scale - 0.5, pixels, max(0.45 * scale, 0.5), wraps))
        up.append(gaussian_taps((np.arange(pixels) + 0.5) / scale - 0.5, count, 0.75, wraps))
    return lambda heat: resample(resample(heat, *down) * np.float32(0.4 * settings.glow), *up)


def _finished_grids(
    grids: tuple[VoxelGrid, ...], sparks: Sparks | None, frame: int, kelvin: float
) -> tuple[VoxelGrid, ...]:
    """The temperature comes last, since it follows all the light, as the palette does in a picture."""
    grids = tuple(sparks.add_to(grid, frame) if sparks and grid.name == "flame" else grid for grid in grids)
    return *grids, temperature_grid([grid for grid in grids if grid.name in ("flame", "blue")], kelvin)


def _exposed(fire: FirePlan) -> Iterator[LightLayers]:
    settings = fire.settings
    simulate = importlib.import_module(_SOLVERS[settings.solver], __package__).simulate_layers
    sparks, halo = Sparks(fire) if settings.sparks else None, _halo(settings)
    border, lettering = border_fade(settings), None if fire.source.mask is None else Lettering(fire, fire.source.mask)

    def finished(numbered: tuple[int, LightLayers]) -> LightLayers:
        index, flames = numbered
        light = (lettering.add_to(flames, index) if lettering else flames).brightened(settings.brightness)
        heat = light.heat + sparks.draw(index, light.view) if sparks else light.heat
        if settings.glow:
            heat = heat + halo(heat)
        grids = _finished_grids(light.grids, sparks, index, settings.temperature) if light.grids else ()
        return dataclasses.replace(light, heat=heat, grids=grids).map(lambda layer: layer * border)

    yield from mapped(finished, enumerate(ahead(simulate(fire), 2)), spare_lanes(_MOST_LANES))


def light_frames(fire: FirePlan) -> Iterator[LightLayers]:
    """Yield the frames one at a time."""
    if overlap_frames(fire.settings):
        return blend_ends(_exposed(fire), fire.settings)
    return die_out(_exposed(fire), fire.settings, fire.source.fades_from) if fire.timing.one_shot else _exposed(fire)
