"""Runs the volume solver: gas, fuel, view, exposure."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ....settings.flames import EFFECTS, THROWN
from ...image.layers import LightLayers
from ...image.resample import gaussian_taps, nearest_taps, resample
from ...maths import smoothstep
from ...threads import ahead, in_background
from ..effects import hot_spot, impact_time
from ..plan import FirePlan
from ..timing import flame_seconds
from .fuel import Fuel, memory_seconds
from .gas import velocities
from .grid import calmness, plan_grid
from .view import View

_METERED_LIVES = 2
_MOST_METERED_PIXELS = 1 << 26


def _views(setup: FirePlan) -> Iterator[np.ndarray]:
    grid = plan_grid(setup)
    warm_up = math.ceil(memory_seconds(setup) / grid.step_seconds)
    steps = range(-warm_up, (setup.timing.count - 1) * grid.substeps + 1)
    if setup.timing.one_shot:
        steps = range(setup.timing.count * grid.substeps)
    flow = ahead(velocities(setup, grid, steps))
    fuel, view = Fuel(setup, grid), View(setup, grid)
    # A calm flame is soft, and nothing in it would hide the faint ribs that the steps leave.
    calm, (rows, columns) = calmness(setup.settings), (setup.settings.height, setup.settings.width)
    blur = 0.5 + 0.025 * calm * rows * setup.settings.flame_height / setup.framing.frame.height
    soften = gaussian_taps(np.arange(rows), rows, blur), nearest_taps(np.arange(columns), columns)

    def look(fields: np.ndarray, live: np.ndarray) -> np.ndarray:
        seen = view.look(fields, live)
        # A thick flame hides its own far side. Without that, a fireball's burst would be one white blot.
        if setup.settings.source == "fireball":
            seen[0] **= 0.8
        if calm:
            seen[0] = resample(seen[0], *soften)
        return seen

    looking = None
    for index, (number, velocity) in enumerate(zip(steps, flow, strict=True)):
        fuel.step(number, velocity)  # It only reads what the step before left, so that can be looked at meanwhile.
        if looking:
            yield looking.result()
        setup.advance(index / len(steps))
        is_frame = number >= 0 and (number + setup.timing.one_shot) % grid.substeps == 0
        looking = in_background(look, fuel.fields, fuel.live) if is_frame else None
    if looking:
        yield looking.result()


def _soot_and_blue(setup: FirePlan) -> tuple[np.ndarray, np.ndarray]:
    """How much of the sheet's light is yellow, and how much blue. Soot takes a while to form, and cools as it rises."""
    settings, base = setup.settings, setup.settings.blue_base
    y, x = np.meshgrid(*setup.framing.frame.centres(settings.height, settings.width), indexing="ij")
    y, thrown = y[::-1], settings.source in THROWN
    along = np.hypot(y, x) / (0.5 * settings.throw_speed) if thrown else y / settings.flame_height
    soot = setup.rooted()
    if settings.source == "flamethrower":
        soot *= np.clip(1.3 - 1.15 * along, 0.4, 1)
    elif settings.source not in EFFECTS:
        soot *= np.clip(
            1.15 - 0.6 * (1 - calmness(settings)) * (y - setup.framing.source_height) / settings.flame_height, 0.3, 1
        )
    if base < 1e-3:
        return soot, np.zeros_like(soot)
    # The blue fades before the yellow has grown: where the two overlap, they would mix to purple.
    start = base * (0.3 + 0.9 * base)
    blue = smoothstep(1.15 * base + 0.5 * base**2, 0.5 * start, along) * (0.08 + 0.9 * base)
    return soot * smoothstep(start, 2.6 * base, along), blue.astype(np.float32)


def simulate(setup: FirePlan) -> Iterator[LightLayers]:
    settings, views = setup.settings, _views(setup)
    # Like a camera, expose for the bright parts, so that every size and shape of fire fills the palette.
    seconds = _METERED_LIVES * flame_seconds(settings) + (impact_time(settings) if settings.source == "fireball" else 0)
    count = min(math.ceil(seconds / setup.timing.frame_seconds), setup.timing.period)
    metered = list(
        itertools.islice(views, min(count, max(1, _MOST_METERED_PIXELS // (settings.width * settings.height))))
    )
    stride = max(1, settings.height // 128)
    glow = np.concatenate([view[0, ::stride, ::stride].ravel() for view in metered])
    glow = glow[glow > 0.02 * glow.max()]
    exposure = np.float32(1.1 / np.percentile(glow, 95) if len(glow) else 1)
    soot, blue = (share * exposure for share in _soot_and_blue(setup))
    y, x = setup.framing.frame.centres(settings.height, settings.width)
    for index, view in enumerate(itertools.chain((metered.pop(0) for _ in range(len(metered))), views)):
        if spot := hot_spot(
            settings, (index + setup.timing.one_shot) % setup.timing.period * setup.timing.frame_seconds
        ):
            up, across = (np.exp(-(((axis - at) / spot[2]) ** 2)) for axis, at in ((y[::-1], spot[0]), (x, spot[1])))
            view[0] *= 1 + 2.5 * np.outer(up, across)
        yield LightLayers(view[0] * soot, view[0] * blue if settings.blue_base else None, *view[1:])
