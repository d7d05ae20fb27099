"""Pool fires beside what is known of real ones: python -m benchmarks.pools [--seeds N] [--pixels N]

The mean flame height is the one that the flame reaches half of the time. The pulse is the strongest in its area.
"""

import argparse
import dataclasses
import math

import numpy as np

from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.folders import user_folder
from fire_addon.worker.kernel_cache import use_kernel_cache

SIZES = 0.2, 0.4, 0.8, 1.5  # metres
# Heat release as Q* = Q / (1110 kW D^2.5): from a squat flame to one four times as high as it is wide.
INTENSITIES = 0.15, 0.4, 1.0, 2.1
_PUFFS = 10


def heskestad_height(kilowatts: float, diameter: float) -> float:
    """The mean height of the flame over a real pool, in metres."""
    return float(0.235 * kilowatts**0.4 - 1.02 * diameter)


def puffing_rate(diameter: float) -> float:
    """Of a real pool, in hertz."""
    return 1.5 / math.sqrt(diameter)


def measure(settings: FlameSettings) -> tuple[float, float]:
    """The mean flame height in metres, and the strongest pulse in hertz, over ten real puffs' time."""
    from fire_addon.core.flames.sequence import light_frames, plan
    from fire_addon.core.image.paint import Painter

    fire = plan(dataclasses.replace(settings, frames=round(_PUFFS / puffing_rate(settings.size) * settings.fps)))
    painter, heights = Painter(settings), fire.framing.frame.centres(settings.height, settings.width)[0][::-1]
    flames = np.array([painter.paint(light)[..., 3] > 127 for light in light_frames(fire)])
    area, padded = flames.sum((1, 2)), 8 * len(flames)
    pulse = np.fft.rfftfreq(padded, 1 / settings.fps)[np.abs(np.fft.rfft(area - area.mean(), padded)).argmax()]
    return float(np.median(heights[flames.any(2).argmax(1)])), float(pulse)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="fires of each kind")
    parser.add_argument("--pixels", type=int, default=128)
    arguments = parser.parse_args()
    use_kernel_cache(user_folder())
    seed = 0
    for size in SIZES:
        for intensity in INTENSITIES:
            height = heskestad_height(kilowatts := 1110 * intensity * size**2.5, size)
            for _ in range(arguments.seeds):
                pool = FlameSettings(size=size, flame_height=height, width=arguments.pixels, height=arguments.pixels)
                mean, pulse = measure(dataclasses.replace(pool, seed=(seed := seed + 1)))
                print(
                    f"{size} m, {kilowatts:4.0f} kW: {mean / height:.2f} of {height:.2f} m, "
                    f"{pulse / puffing_rate(size):.2f} of {puffing_rate(size):.2f} Hz",
                    flush=True,
                )


if __name__ == "__main__":
    main()
