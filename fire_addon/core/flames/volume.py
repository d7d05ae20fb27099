"""A baked fire from the gas solver: simulate, look, expose."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...errors import InputError
from ...settings.flames import FlameSettings, can_fill_frames
from ..emitters.cloudy import Cloudy
from ..fluid.inputs import Obstacle
from ..fluid.meshes import closed_faces, inside
from ..fluid.simulate import VolumeFrame, simulate
from ..image.layers import LightLayers
from ..image.resample import blurred
from ..plan import FirePlan
from ..render.following import followed
from ..render.grids import GridMaker
from ..render.renderer import Optics, Renderer
from ..render.view import OrthographicView
from ..threads import ahead, mapped, spare_lanes
from ..timing import flame_seconds
from .cloud_recipe import cloud_optics
from .glow import Glow
from .recipe import Draught, Recipe, plan_recipe

_EXTINCTION = 22  # per flame height, in a soot of 1
_DARKEST_ALBEDO, _PALEST_ALBEDO = 0.5, 0.98  # of black smoke and of white
_FIRELIGHT = 0.08
_MOST_LANES = 4  # frames that are rendered at once
_DAZZLE, _DAZZLE_REACH = 14, 0.03  # per heat; and as a share of the frame's height
_METERED_LIVES, _MOST_METERED_PIXELS = 2, 1 << 26
_METERED_SHARE = 95  # per cent of the flame's pixels, which get less than the highlight's heat


def _obstacle(fire: FirePlan, triangles: np.ndarray) -> Obstacle:
    """A closed mesh around the whole source is a room, or a stove, and not a block."""
    closed, room = triangles[closed_faces(triangles)], fire.source.room(0.3, 0)
    corners = itertools.product(*zip(room.low[:2], room.high[:2], strict=True), room.centre[2:])
    return Obstacle(triangles, hollow=all(inside(closed - corner, (1, 1, 1)).item() for corner in corners))


def volume_frames(fire: FirePlan, recipe: Recipe) -> Iterator[VolumeFrame]:
    obstacles = [*fire.source.own_obstacles(), *(_obstacle(fire, triangles) for triangles in fire.obstacles)]
    frames = simulate(
        recipe.domain, [fire.source], obstacles, [Draught(fire)], physics=recipe.physics, clock=recipe.clock,
        run=recipe.loop, advance=fire.advance,
    )  # fmt: skip
    return itertools.islice(frames, fire.timing.one_shot, None)


def smoke_albedo(colour: Sequence[float]) -> float:
    """Light goes deeper into pale smoke, which softens its shadows."""
    return _DARKEST_ALBEDO + (_PALEST_ALBEDO - _DARKEST_ALBEDO) * max(colour)


def _optics(fire: FirePlan, recipe: Recipe) -> Optics:
    settings = fire.settings
    optics = Optics(
        body=0.5 * settings.body + 4 * settings.body**3,
        extinction=_EXTINCTION * settings.smoke / settings.flame_height,
        shutter=settings.shutter * fire.timing.frame_seconds / recipe.clock.time_lapse,
        firelight=_FIRELIGHT,
        albedo=smoke_albedo(settings.smoke_colour),
    )
    return cloud_optics(fire, fire.source.cloud, optics) if isinstance(fire.source, Cloudy) else optics


def _unexposed(fire: FirePlan) -> Iterator[LightLayers]:
    recipe, whole = plan_recipe(fire), fire.framing.view
    optics, follows = _optics(fire, recipe), fire.settings.fill_frames and can_fill_frames(fire.settings)

    def looking(view: OrthographicView) -> Renderer:
        return Renderer(recipe.domain, view, optics, "lights" in fire.needs, "depths" in fire.needs)

    glow, renderer = Glow(fire, recipe.domain, optics.body), None if follows else looking(whole)
    maker = GridMaker(recipe.domain, optics, fire.velocity) if fire.volume else None
    frames = volume_frames(fire, recipe)
    shots = followed(frames, whole, optics.extinction) if follows else zip(frames, itertools.repeat(whole))

    def rendered(shot: tuple[VolumeFrame, OrthographicView]) -> LightLayers:
        frame, view = shot
        light = (renderer or looking(view)).render(frame, luminosity := glow.of(frame))
        grids = maker.grids(frame, luminosity) if maker else ()
        return dataclasses.replace(light, grids=grids, view=view if follows else None)

    yield from mapped(rendered, ahead(shots, 2), spare_lanes(_MOST_LANES))


def metered_frames(fire: FirePlan) -> int:
    seconds = _METERED_LIVES * flame_seconds(fire.settings) + fire.source.brightest_at
    most = max(1, _MOST_METERED_PIXELS // (fire.settings.width * fire.settings.height))
    return min(math.ceil(seconds / fire.timing.frame_seconds), fire.timing.period, most)


def _exposure(fire: FirePlan, metered: list[LightLayers]) -> float:
    """Like a camera, expose for the bright parts, so that every size and shape of fire fills the palette."""
    some = np.s_[:: (stride := max(1, fire.settings.height // 128)), ::stride]
    light = np.array([view.heat[some] + (0 if view.blue is None else view.blue[some]) for view in metered])
    if light.any():
        return fire.source.character.highlight / float(np.percentile(light[light > 0.02 * light.max()], _METERED_SHARE))
    if fire.obstacles:
        raise InputError("The obstacles smother the fire: no flame gets out of them. Move the fire clear of them.")
    return 1


def _exposed_shade(light: LightLayers, settings: FlameSettings) -> np.ndarray | None:
    """Bright smoke levels off, as on film. Beside flames it is darker, or their dim reds would turn to salmon."""
    if light.smoke is None or light.shade is None:
        return None
    shade = light.smoke * np.tanh(light.shade / (light.smoke + np.float32(1e-6)))
    if not (settings.brightness and light.heat.any()):
        return np.asarray(shade)
    near = blurred(np.minimum(light.heat, 0.5), _DAZZLE_REACH * settings.height, settings.tile)
    return np.asarray(shade / (1 + np.float32(_DAZZLE * min(settings.brightness, 1)) * near))


def simulate_layers(fire: FirePlan) -> Iterator[LightLayers]:
    views = _unexposed(fire)
    metered = list(itertools.islice(views, metered_frames(fire)))
    exposure = _exposure(fire, metered)
    for view in itertools.chain((metered.pop(0) for _ in range(len(metered))), views):
        light = view.brightened(exposure)
        yield dataclasses.replace(light, shade=_exposed_shade(light, fire.settings))
