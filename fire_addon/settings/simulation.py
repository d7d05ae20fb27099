"""The settings of Simulate Flames, and its limits."""

import dataclasses

from .schema import choice, flag, integer, number

MOST_FRAMES = 10_000
MOST_TRIANGLES = 20_000_000
MOST_CELLS, MOST_VOXELS = 16_000_000, 400_000_000  # in one frame


@dataclasses.dataclass(frozen=True)
class SimulationSettings:
    """A change to any of these needs a new simulation."""

    quality: str = choice(
        "FINAL", "Quality", "How finely the fire is drawn. Its motion is the same",
        {"DRAFT": "Coarse, and about twice as fast", "FINAL": "Full detail"},
    )  # fmt: skip
    voxel_size: float = number(
        0, "Voxel Size", "The finest detail of the flames at Final quality. 0 chooses one", 0, 10, "m", (0, 0.1)
    )
    cell_size: float = number(
        0, "Cell Size", "The finest detail of the air's motion. 0 chooses one", 0, 40, "m", (0, 0.4)
    )
    turbulence: float = number(1, "Turbulence", "How much flames and smoke curl and tear", 0, 3, "", (0, 2))
    smoke_height: float = number(
        5, "Smoke Height", "About how far smoke rises before it clears, in flame heights", 1, 20, "", (2, 10)
    )
    seed: int = integer(0, "Seed", "Picks another fire of the same kind", 0, 1_000_000)


@dataclasses.dataclass(frozen=True)
class ShotSettings:
    """A change to any of these needs only new pictures, from the stored volumes."""

    brightness: float = number(1, "Brightness", "Brighter flames are also yellower", 0, 20, "", (0, 3))
    smoke_density: float = number(1, "Smoke Density", "Scales the smoke's thickness", 0, 20, "", (0, 3))
    shutter: float = number(
        0.25, "Shutter", "The share of a frame over which flames and embers streak, unless Motion Blur sets it", 0, 1
    )
    passes: bool = flag(False, "Separate Passes", "Also write flames, smoke and embers as pictures of their own")
