"""A simulation at ten times the frames, voxels and objects: python -m benchmarks.growth

Whole commands without pictures, in processor time. Start-up is taken off, since it would flatter the ratios.
"""

import argparse
import dataclasses
import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fire_addon.core.scene_fire.model import SceneMesh
from fire_addon.settings.simulation import SimulationSettings

from .earlier import ROOT, unpacked
from .simulation import STEADY, command, prepare, table_top


class Case(NamedTuple):
    meshes: Sequence[SceneMesh]
    frames: int = STEADY
    cell: float = 0.04
    smoke_height: float = SimulationSettings().smoke_height


def blocks(count: int, size: float, pitch: float) -> list[SceneMesh]:
    """In a square, each its own object with its own look."""
    table, side, found = table_top(), math.ceil(math.sqrt(count)), []
    for index in range(count):
        positions = (table.positions * (size, size / 0.6, 1) + np.array([*divmod(index, side), 0]) * pitch).astype("f4")
        burn = table.burn and dataclasses.replace(table.burn, owner=index)
        found.append(dataclasses.replace(table, name=f"Block {index}", positions=positions, burn=burn))
    return found


CASES = {
    # With little smoke, since a tall plume takes 200 frames to fill.
    "frames": (Case([table_top()], smoke_height=1), Case([table_top()], 10 * STEADY, smoke_height=1)),
    "voxels": (Case([table_top()]), Case([table_top()], cell=0.04 / 10 ** (1 / 3))),
    "objects": (Case(blocks(20, 0.2, 0.2), 24), Case(blocks(200, 0.06, 0.06), 24)),  # of about the same fire
    "separate fires": (Case(blocks(6, 0.2, 4), 24), Case(blocks(60, 0.2, 4), 24)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=CASES, action="append", help="default: all")
    parser.add_argument("--commit", help="measure an earlier commit instead")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        code = unpacked(arguments.commit, Path(temporary)) if arguments.commit else ROOT

        def run(case: Case) -> np.ndarray:
            settings = SimulationSettings(cell_size=case.cell, voxel_size=case.cell / 4, smoke_height=case.smoke_height)
            folder = prepare(Path(temporary, "fire"), case.frames, settings, case.meshes).folder
            return np.array(command("simulate", folder, "--no-pictures", code=code))

        least = Case(blocks(2, 0.2, 0.2), 1)
        run(least._replace(frames=3))  # compiles the kernels
        start_up = run(least)
        print("Start-up: {:.1f} s, {:.0f} MB".format(*start_up))
        for name in arguments.case or CASES:
            (seconds, megabytes), (later, more) = (run(case) - (start_up[0], 0) for case in CASES[name])
            print(
                f"Ten times the {name}: {seconds:.1f} to {later:.1f} s, {later / seconds:.1f} times as long; "
                f"{megabytes:.0f} to {more:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
