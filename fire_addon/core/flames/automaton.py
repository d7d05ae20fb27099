"""The automaton: a cell burns on, fades or dies by how many of its neighbours are alight."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...settings.flames import FlameSettings
from ..image.canvas import Canvas
from ..image.layers import LightLayers
from ..image.resample import resample
from ..jit import kernel
from ..plan import FirePlan
from ..timing import PeriodicNoise, felt_wind, flame_seconds, random_stream

_BURNS, _FADES, _DIES = range(3)
_ALIGHT = 0.4
_FAINTEST = 1e-6  # Below this, heat is zero, so the past is forgotten exactly.
_LITERAL_HEIGHT = 26  # cells, and steps
_STRETCH = 4  # The rules act this many times more slowly than the literal ones, for taller, finer flames.


class Rules(NamedTuple):
    """The defaults are the literal rules."""

    radius: int = 6
    fade: float = 0.93
    power: float = 1.3
    leftward: float = 0.5  # chance that a fading cell copies from its left
    rightward: float = 0.0


@kernel
def judge(heat: np.ndarray, radius: int, tile: bool) -> np.ndarray:
    """Each cell's verdict, from running sums of the cells that are alight."""
    rows, columns = heat.shape
    sums = np.zeros((rows + 1, columns + 2 * radius + 1), np.int32)
    for y in range(rows):
        running = 0
        for x in range(-radius, columns + radius):
            if 0 <= x < columns:
                running += heat[y, x] > _ALIGHT
            elif tile:
                running += heat[y, x % columns] > _ALIGHT
            sums[y + 1, x + radius + 1] = sums[y, x + radius + 1] + running
    verdicts = np.empty((rows, columns), np.uint8)
    for y in range(rows):
        low, high = sums[max(y - radius, 0)], sums[min(y + radius + 1, rows)]
        for x in range(columns):
            count = high[x + 2 * radius + 1] - high[x] - low[x + 2 * radius + 1] + low[x]
            verdicts[y, x] = _DIES if count <= 2 * radius else _FADES if count <= 7 * radius else _BURNS
    return verdicts


@kernel
def advance(
    heat: np.ndarray, verdicts: np.ndarray, dice: np.ndarray, rules: Rules, wind: np.ndarray, tile: bool
) -> np.ndarray:
    """Apply the verdicts and move up a row. Row 0 is the bottom, and `dice` is three uniform layers.

    `wind` is the chance, in each row, that a cell copies from further left; negative is from further right.
    """
    rows, columns = heat.shape
    out = np.zeros_like(heat)
    for y in range(rows - 1):
        for x in range(columns):
            verdict, first, second = verdicts[y, x], dice[0, y, x], dice[1, y, x]
            from_y, from_x = y, x - (dice[2, y, x] < wind[y]) + (dice[2, y, x] < -wind[y])
            if verdict == _DIES:
                from_y -= int(abs(6 * first - 3) + 0.5)
                from_x += (first > 0.75) - (first < 0.25)
            elif verdict == _FADES:
                from_y += first < 0.5
                from_x += (second >= 1 - rules.rightward) - (second < rules.leftward)
            from_x = from_x % columns if tile else from_x
            value = heat[from_y, from_x] if from_y >= 0 and 0 <= from_x < columns else np.float32(0)
            if value > _FAINTEST:
                out[y + 1, x] = (
                    value ** np.float32(rules.power)
                    if verdict == _DIES
                    else value * rules.fade
                    if verdict == _FADES
                    else value
                )
    return out


def feed(heat: np.ndarray, source: np.ndarray, chance: np.ndarray | float, dice: np.ndarray) -> np.ndarray:
    return np.where(source, np.float32(0.5) * (heat + (dice < chance)), heat)


def _rules(settings: FlameSettings) -> Rules:
    literal = Rules(settings.radius)
    if settings.literal:
        return literal
    slowness, jitter = _STRETCH * settings.detail, 0.15
    return literal._replace(fade=0.93 ** (1 / slowness), power=1.3 ** (1 / slowness), leftward=jitter, rightward=jitter)


@kernel
def _draw_tongues(heat: np.ndarray, keep: float, tile: bool) -> np.ndarray:
    """Draw each cell out upward. It narrows as it fades, so specks join into pointed tongues."""
    out, columns = heat.copy(), heat.shape[1]
    for y in range(1, len(heat)):
        for x in range(columns):
            left = out[y - 1, x - 1] if x or tile else 0.0
            right = out[y - 1, (x + 1) % columns] if x + 1 < columns or tile else 0.0
            out[y, x] = (1 - keep) * heat[y, x] + keep * (0.88 * out[y - 1, x] + 0.06 * (left + right))
    for y in range(1, len(heat)):
        for x in range(1, columns - 1 + 2 * tile):
            left, below, right = out[y - 1, (x - 1) % columns], out[y - 1, x % columns], out[y - 1, (x + 1) % columns]
            out[y, x % columns] = max(out[y, x % columns], 0.95 * (0.75 * below + 0.25 * min(left, below, right)))
    return out


def _source_rows(canvas: Canvas) -> np.ndarray:
    bed, profile = canvas.bed(), canvas.fire.source.flat_profile(canvas.x)
    if profile is None:
        return bed
    rows = np.arange(len(canvas.y)) - canvas.y.searchsorted(0)
    is_fed = (rows >= 0) & (rows < canvas.fire.settings.feed_depth)
    return (is_fed[:, None] * np.sqrt(bed.max(0) * profile)).astype(np.float32)


def _harsh(heat: np.ndarray, harshness: float) -> np.ndarray:
    """Faint heat is cut away, and what is left starts at full colour."""
    edge = np.float32(0.3 * math.sqrt(harshness))
    return np.clip((heat - edge) * np.float32(1 / (1.02 - harshness) ** 4), 0, heat)


def simulate_layers(fire: FirePlan) -> Iterator[LightLayers]:
    settings, rules = fire.settings, _rules(fire.settings)
    height = _LITERAL_HEIGHT * (1 if settings.literal else 0.6 * _STRETCH * settings.detail)
    canvas = Canvas(fire, height, 0.8 * height)
    bed, rows = _source_rows(canvas), np.arange(canvas.shape[0])
    keep = (1 - 0.2 * canvas.outside**2 - 0.8 * canvas.outside**8).astype(np.float32)
    lean = 1.4 * felt_wind(settings) * flame_seconds(settings) / settings.flame_height
    gusts = PeriodicNoise(settings, "gusts", fire.timing, 0.06 * canvas.life).sampled(canvas.period)
    gusts *= 0.25 * settings.turbulence
    heat = np.zeros(canvas.shape, np.float32)
    # Counts reach downward, so a dense fire can keep a memory of its own for ever. Heat alone only rises. So the
    # verdicts that led into the first frame are replayed to lead out of the last, and the same heat comes round again.
    memory, lead_in, steps = math.ceil(2.5 * len(rows)), dict[int, np.ndarray](), itertools.count()

    def step(phase: int) -> None:
        nonlocal heat
        source = canvas.source_at(phase, bed)
        dice = random_stream(settings, "dice", phase).random((4, *canvas.shape), np.float32)
        heat = feed(heat, source > 0.05, settings.feed_chance * settings.strength * source, dice[3])
        verdicts = lead_in[phase] if phase in lead_in else judge(heat, rules.radius, settings.tile)
        if not fire.timing.one_shot and len(rows) <= next(steps) < len(rows) + memory and settings.loop == "seamless":
            lead_in[phase] = verdicts
        wind = np.float64(lean) + gusts[(phase - 2 * rows) % canvas.period].astype(float) * (not settings.literal)
        heat = advance(heat, verdicts, dice, rules, wind, settings.tile) * keep

    taps = canvas.taps(0, 0) if settings.literal else canvas.taps(1.0, 0.7)
    above = np.clip((canvas.y[:, None] - fire.source.height) / settings.flame_height, 0, 1.3)
    gain, rooted = (4.4 * (1 - 0.45 * above) * (1 - canvas.outside**2)).astype(np.float32), canvas.rooting()
    for _ in canvas.frames(step, len(rows) + memory):
        if settings.literal:
            yield LightLayers(resample(heat ** np.float32(0.3 * (1.01 - settings.harshness)), *taps))
        else:
            tongues = _draw_tongues(heat, 0.8, settings.tile) * gain
            yield LightLayers(_harsh(resample(tongues, *taps) * rooted, settings.harshness))
