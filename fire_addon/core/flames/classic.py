"""The cooling-map solver, after Hugo Elias: sprinkle, spread, cool, rise, warp."""

import math
from collections.abc import Iterator

import numpy as np

from ..image.canvas import Canvas
from ..image.layers import LightLayers
from ..image.masks import place_mask
from ..image.resample import resample, stretched
from ..jit import kernel
from ..maths import smoothstep
from ..plan import FirePlan
from ..timing import PeriodicNoise, felt_wind, flame_seconds, random_stream

_CELLS_PER_FLAME = 230
_STEPS_PER_FLAME = 56
_LONGEST_MAP = 1024  # rows
_SPARE_DICE = 512  # rows


@kernel
def sprinkle(heat: np.ndarray, source: np.ndarray, dice: np.ndarray, chance: np.ndarray, strength: float) -> None:
    """Cells of the source turn hot, each with its column's chance."""
    for y in range(heat.shape[0]):
        for x in range(heat.shape[1]):
            hot = source[y, x] * np.float32(strength) * (dice[y, x] < np.float32(chance[x]))
            heat[y, x] = max(heat[y, x], hot)


@kernel
def spread_and_cool(
    heat: np.ndarray, cooling: np.ndarray, scroll: int, extra: np.ndarray, tile: bool, out: np.ndarray
) -> None:
    """Each cell becomes the mean of its four neighbours, less the scrolled cooling map. `out` has a spare border."""
    rows, columns = heat.shape
    cold = np.zeros(columns, np.float32)
    for y in range(rows):
        below, here, above = heat[y - 1] if y else cold, heat[y], heat[y + 1] if y + 1 < rows else cold
        row, cool, more = out[y + 1, 1:], cooling[(y - scroll) % len(cooling)], extra[y]
        for x in range(columns):
            row[x] = below[x] + above[x]
        for x in range(columns - 1):
            row[x] += here[x + 1]
        for x in range(columns - 1):
            row[x + 1] += here[x]
        if tile:
            row[0] += here[-1]
            row[columns - 1] += here[0]
        for x in range(columns):
            row[x] = max(row[x] * np.float32(0.25) - cool[x] - more[x], np.float32(0))
        if tile:
            out[y + 1, 0], row[columns] = row[columns - 1], row[0]


@kernel
def rise_and_warp(
    cooled: np.ndarray, rise: float, convection: float, drift: np.ndarray, gain: np.ndarray,
    slow: np.ndarray, fast: np.ndarray, scrolls: tuple[int, int], tile: bool, heat: np.ndarray,
) -> None:  # fmt: skip
    """Resample from below, through two scrolling layers of air. Hot cells come from further below."""
    rows, columns = heat.shape
    zero, one, base, bonus = np.float32(0), np.float32(1), np.float32(rise), np.float32(rise * convection)
    top, right = np.float32(rows + 0.999), np.float32(columns + 0.999)
    from_y, from_x = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for y in range(rows):
        a, b = slow[(y - scrolls[0]) % len(slow)], fast[(y - scrolls[1]) % len(fast)]
        beneath, sideways = cooled[max(y + 1 - int(rise), 0), 1:], drift[y]
        for x in range(columns):
            lift = base + bonus * (beneath[x] - np.float32(0.4)) + gain[y] * (a[0, x] + b[0, x])
            from_y[x] = min(max(np.float32(y + 1) - max(lift, np.float32(0.4) * base), zero), top)
            from_x[x] = np.float32(x + 1) - sideways[x] - gain[y] * (a[1, x] + b[1, x])
        for x in range(columns):
            across = (from_x[x] - one) % np.float32(columns) + one if tile else from_x[x]
            across = min(max(across, zero), right)
            j, i = np.uint32(from_y[x]), np.uint32(across)
            v, u, up, over = from_y[x] - np.float32(j), across - np.float32(i), j + np.uint32(1), i + np.uint32(1)
            low = cooled[j, i] + (cooled[j, over] - cooled[j, i]) * u
            heat[y, x] = low + (cooled[up, i] + (cooled[up, over] - cooled[up, i]) * u - low) * v


class _Scrolling:
    """A map that scrolls a whole number of laps in a period."""

    def __init__(self, canvas: Canvas, speed: float) -> None:
        self.laps = math.ceil(speed * canvas.period / _LONGEST_MAP)
        self.shape, self.period = (max(2, round(speed * canvas.period / self.laps)), canvas.shape[1]), canvas.period

    def scroll(self, phase: int) -> int:
        return phase * self.laps * self.shape[0] // self.period

    def blurred_dots(self, random: np.random.Generator, *octaves: tuple[float, float, float]) -> np.ndarray:
        """Unit noise. Each octave is a weight and the blur along y and x, in cells."""
        up, across = np.fft.fftfreq(self.shape[0])[:, None], np.fft.rfftfreq(self.shape[1])
        blur = sum(
            weight * math.sqrt(y * x) * np.exp(-2 * np.pi**2 * ((up * y) ** 2 + (across * x) ** 2))
            for weight, y, x in octaves
        )
        noise = np.fft.irfft2(np.fft.rfft2(random.random(self.shape) - 0.5) * blur, self.shape)
        return (noise - noise.mean()) / (noise.std() + 1e-12)


def _cooling_map(canvas: Canvas, layer: _Scrolling, flame: float) -> np.ndarray:
    fire, settings = canvas.fire, canvas.fire.settings
    noise = layer.blurred_dots(
        random_stream(settings, "cooling"), (1, 0.075 * flame, 0.03 * flame), (0.35, 0.03 * flame, 0.012 * flame)
    )
    cooling = np.exp(1.1 * settings.cooling_contrast * np.minimum(noise, 2.2))
    cooling /= cooling.mean()
    if fire.shape is not None:
        length, (rows, columns) = layer.shape[0] * canvas.cell, fire.shape.shape
        size = min(0.8 * settings.size / columns, min(0.45 * settings.flame_height, 0.8 * length) / rows) * max(
            rows, columns
        )
        tall = size * rows / max(rows, columns)
        spacing = length / max(1, round(length / (2.2 * tall)))
        y = np.arange(layer.shape[0]) * canvas.cell
        low = sum(place_mask(fire.shape, y, canvas.x, size, start) for start in np.arange(0, length - tall, spacing))
        cooling = (1.7 + 0.3 * cooling) * (1 - np.clip(low, 0, 1)) + 0.1
    return (1.25 * cooling / canvas.steps_per_flame).astype(np.float32)


def _air(canvas: Canvas, layer: _Scrolling, name: str, size: float) -> np.ndarray:
    """A flow that neither gathers nor parts, as (row, axis, column)."""
    stream = layer.blurred_dots(random_stream(canvas.fire.settings, name), (1, 1.3 * size, size))
    flow = np.stack([np.roll(stream, 1, 1) - np.roll(stream, -1, 1), np.roll(stream, -1, 0) - np.roll(stream, 1, 0)], 1)
    return (flow / (flow.std() + 1e-9)).astype(np.float32)


def _drift(canvas: Canvas, height: np.ndarray) -> np.ndarray:
    """Sideways travel per cell of rise: the wind, and the air that a lone fire draws in, which tapers it."""
    settings = canvas.fire.settings
    wind = felt_wind(settings) * flame_seconds(settings) / settings.flame_height * (0.4 + height[:, None])
    is_lone = canvas.fire.source.character.is_compact and not settings.tile
    inflow = is_lone * min(0.22, 0.33 * settings.size / settings.flame_height) * np.tanh(2 * canvas.x / settings.size)
    return wind - inflow * smoothstep(0.1, 0.4, height)[:, None]


def simulate_layers(fire: FirePlan) -> Iterator[LightLayers]:
    settings = fire.settings
    canvas = Canvas(fire, _CELLS_PER_FLAME * settings.detail, _STEPS_PER_FLAME)
    (rows, columns), flame = canvas.shape, settings.flame_height / canvas.cell
    rise = flame / canvas.steps_per_flame
    layers = [_Scrolling(canvas, rise * share) for share in (1, 0.55, 1.25)]
    cooling = _cooling_map(canvas, layers[0], flame)
    edge_cooling = ((3 * canvas.outside + 12 * canvas.outside**8) / canvas.steps_per_flame).astype(np.float32)
    slow = _air(canvas, layers[1], "slow air", 0.085 * flame)
    fast = 0.6 * _air(canvas, layers[2], "fast air", 0.04 * flame)
    height = np.clip(canvas.y / settings.flame_height, 0, 1)
    gain = (0.21 * rise * settings.turbulence * (0.3 + 0.9 * height)).astype(np.float32)
    drift = (rise * _drift(canvas, height)).astype(np.float32)

    bed, random = canvas.bed(), random_stream(settings, "sprinkle")
    dice, throws = (
        random.random((rows + _SPARE_DICE, columns), np.float32),
        random.integers(_SPARE_DICE, size=canvas.period),
    )
    patches = max(2, round(columns / (0.09 * flame)))
    flicker = PeriodicNoise(settings, "flicker", fire.timing, 0.15 * canvas.life, (patches,)).sampled(canvas.period)
    chances = 1 - settings.flicker * np.clip(0.75 + 0.3 * flicker, 0, 1)
    heat, cooled = np.zeros(canvas.shape, np.float32), np.zeros((rows + 2, columns + 2), np.float32)

    def step(phase: int) -> None:
        source, chance = canvas.source_at(phase, bed), stretched(chances[phase], columns)
        sprinkle(heat, source, dice[throws[phase] :], chance, 1.1 * settings.strength)
        spread_and_cool(heat, cooling, layers[0].scroll(phase), edge_cooling, settings.tile, cooled)
        scrolls = layers[1].scroll(phase), layers[2].scroll(phase)
        rise_and_warp(cooled, rise, settings.convection, drift, gain, slow, fast, scrolls, settings.tile, heat)

    # Flat bands would outline every sprinkled speck, so they get more blur.
    taps, rooted = canvas.taps(*((1.8, 1.1) if settings.palette == "toon" else (0.7, 0.6))), canvas.rooting()
    # By the end of the warm-up, even the slowest heat has crossed the grid, or cooled.
    for _ in canvas.frames(step, math.ceil(min(2 * rows / rise, 8 * canvas.steps_per_flame))):
        yield LightLayers(resample(np.sqrt(heat) * np.float32(0.35) + heat * np.float32(0.95), *taps) * rooted)
