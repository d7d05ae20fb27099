"""Frames, steps and seconds."""

import dataclasses
import math

import numpy as np

from ..settings.flames import FlameSettings
from .maths import GRAVITY

# How fast fuel accelerates upward on its way to the tip, in m/s2. A flame's time scale follows from it and its height.
_MEAN_LIFT = 1.6 * GRAVITY
_SECONDS_BEHIND_A_STILL = 1.0
_MOST_WAVES_PER_FRAME = 8


def rise_seconds(metres: float) -> float:
    return 1.3 * math.sqrt(metres / _MEAN_LIFT)


def flame_seconds(settings: FlameSettings) -> float:
    """How long fuel takes from the source to the flame's tip."""
    return rise_seconds(settings.flame_height)


def calmness(settings: FlameSettings) -> float:
    """1 for a laminar flame, such as a candle's; 0 for one that puffs."""
    return max(0, 1 - settings.turbulence / 0.3)


def felt_wind(settings: FlameSettings) -> float:
    """The wind that the flames follow, in m/s. It levels off, so a gale lays a flame over but never blows it out."""
    limit = 1.5 * settings.flame_height / flame_seconds(settings)
    return limit * math.tanh(0.7 * settings.wind / limit)


@dataclasses.dataclass(frozen=True)
class Timing:
    """A run of `count` frames whose drivers repeat every `period` frames. A one-shot starts cold and lasts a period."""

    count: int
    period: int
    frame_seconds: float
    one_shot: bool

    @property
    def seconds(self) -> float:
        return self.period * self.frame_seconds

    def time_of(self, phase: int, steps: int) -> float:
        """The seconds into a period that is divided into `steps`."""
        return phase * self.seconds / steps

    def feed(self, time: float, burn_out: float) -> float:
        """How far the fuel is open. A one-shot shuts it `burn_out` seconds before its end."""
        if not self.one_shot:
            return 1.0
        shut = max(self.seconds - burn_out, 0.5 * self.seconds)
        return float(np.clip((shut - time) / (0.35 * shut), 0, 1))


def plan_timing(settings: FlameSettings, count: int, period: int) -> Timing:
    frame_seconds = settings.speed / settings.fps
    if period == 1:  # A flow that repeats at once would be a smear, so a still is the first frame of a longer loop.
        return Timing(count, max(2, round(_SECONDS_BEHIND_A_STILL / frame_seconds)), frame_seconds, False)
    return Timing(count, period, frame_seconds, settings.loop == "none")


def random_stream(settings: FlameSettings, purpose: str, *keys: int) -> np.random.Generator:
    return np.random.default_rng([settings.seed, *purpose.encode(), *keys])


class PeriodicNoise:
    """Unit noise of some shape, which changes over about `seconds` and repeats with the period."""

    def __init__(
        self, settings: FlameSettings, purpose: str, timing: Timing, seconds: float, shape: tuple[int, ...] = ()
    ) -> None:
        harmonics = np.arange(
            1, min(math.ceil(0.7 * timing.seconds / seconds), _MOST_WAVES_PER_FRAME * timing.period) + 1
        )
        # Slow swells are left out: one that comes once a loop gives the loop away.
        frequency = np.minimum(3.2 * harmonics * seconds / timing.seconds, 4)
        self._weights, self._rates = frequency * np.exp(-(frequency**2)), 2j * np.pi * harmonics / timing.seconds
        parts = np.moveaxis(random_stream(settings, purpose).standard_normal((len(harmonics), 2, *shape)), 0, -1)
        self._waves = (parts[0] + 1j * parts[1]) * self._weights / np.linalg.norm(self._weights)

    def at(self, time: float) -> np.ndarray:
        return np.asarray((self._waves * np.exp(self._rates * time)).real.sum(-1), np.float32)

    def sampled(self, steps: int) -> np.ndarray:
        """At each of a period's `steps`, along a new first axis."""
        spectrum = np.zeros((*self._waves.shape[:-1], steps // 2 + 2), complex)
        count = max(1, steps // 2)  # Quicker waves are left out, and the rest make up for them.
        waves = self._waves[..., :count] * (np.linalg.norm(self._weights) / np.linalg.norm(self._weights[:count]))
        spectrum[..., 1 : waves.shape[-1] + 1] = waves
        return np.moveaxis(np.fft.irfft(spectrum, steps) * steps / 2, -1, 0).astype(np.float32)
