"""From settings to frames of light: the one path that all three solvers share."""

import dataclasses
import importlib
from collections.abc import Callable, Iterator

import numpy as np

from ...settings.flames import FlameSettings
from ..image.layers import LightLayers
from ..image.loops import blend_ends, die_out, overlap_frames
from ..image.resample import gaussian_taps, resample
from ..image.sparks import Sparks
from ..threads import ahead
from .framing import border_fade, plan_framing
from .plan import FirePlan, place_mask
from .timing import flame_seconds, plan_timing

_SOLVERS = {"volume": ".volume.solver", "classic": ".classic", "automaton": ".automaton"}
_HALO_ROWS = 48


def plan(
    settings: FlameSettings,
    mask: np.ndarray | None = None,
    shape: np.ndarray | None = None,
    advance: Callable[[float], None] = lambda done: None,
    beyond: int = 0,
    obstacles: tuple[np.ndarray, ...] = (),
    volume: bool = False,
    velocity: bool = False,
) -> FirePlan:
    """`beyond` asks a seamless loop for that many frames after its last."""
    period = settings.frames + overlap_frames(settings)
    # A blended loop gets drivers that do not repeat within it.
    timing = plan_timing(settings, period + beyond, period + 2 * overlap_frames(settings))
    return FirePlan(settings, plan_framing(settings, mask), timing, mask, shape, advance, obstacles, volume, velocity)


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


def _exposed(setup: FirePlan) -> Iterator[LightLayers]:
    settings = setup.settings
    simulate = importlib.import_module(_SOLVERS[settings.solver], __package__).simulate
    sparks, halo = Sparks(setup) if settings.sparks else None, _halo(settings)
    border, brightness = border_fade(settings), np.float32(settings.brightness)
    y, x = setup.framing.frame.centres(settings.height, settings.width)
    lettering = None if setup.mask is None else place_mask(setup.mask, y[::-1], x, settings.size, 0)
    for index, light in enumerate(ahead(simulate(setup), 2)):
        heat = light.heat * brightness
        if lettering is not None:  # The shape glows more than the flames that cross it, so that it can be read.
            fed = setup.timing.feed(index * setup.timing.frame_seconds, flame_seconds(settings))
            lit = min(1, (index + 1) / 4) if setup.timing.one_shot else 1
            heat = 0.66 * heat + lettering * (0.25 * heat + np.float32(0.4 * fed * lit) * brightness)
        if sparks:
            heat += sparks.draw(index)
        if settings.glow:
            heat += halo(heat)
        blue = None if light.blue is None else light.blue * brightness
        yield dataclasses.replace(light, heat=heat, blue=blue).map(lambda layer: layer * border)


def light_frames(setup: FirePlan) -> Iterator[LightLayers]:
    """Yield the frames one at a time."""
    if overlap_frames(setup.settings):
        return blend_ends(_exposed(setup), setup.settings)
    return die_out(_exposed(setup), setup.settings) if setup.timing.one_shot else _exposed(setup)
