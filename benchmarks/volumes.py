"""The campfire as a card and as a volume, beside an earlier commit's card: python -m benchmarks.volumes [COMMIT]

Whole commands with kernels cached, taking turns, since the machine's speed drifts. It needs a git clone.
"""

import argparse
import contextlib
import os
import tempfile
from pathlib import Path

import numpy as np

from .earlier import FIRST_RELEASE, ROOT, unpacked
from .flames import measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=FIRST_RELEASE)
    parser.add_argument("--turns", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ |= {"FIRE_ADDON_HOME": str(folder / "user"), "PYTHONPATH": ""}
        earlier = unpacked(arguments.commit, folder)
        bakes = {"earlier card": (earlier, []), "card": (ROOT, []), "volume": (ROOT, ["--volume"])}

        def bake(label: str) -> tuple[float, float]:
            tree, options = bakes[label]
            with contextlib.chdir(tree):
                return measure(["-m", "fire_addon", "bake", "campfire", "--out", str(folder / label), *options], 1)

        for label in bakes:
            print(f"{label}, compiling: {bake(label)[0]:.1f} s", flush=True)
        turns = np.array([[bake(label) for label in bakes] for _ in range(arguments.turns)])
        seconds, memory = turns[..., 0], turns[..., 1]
        for index, label in enumerate(bakes):
            print(f"{label}: {np.median(seconds[:, index]):.2f} s, {memory[:, index].max():.0f} MB")
        for label, ratios in zip(
            ("card to earlier card", "volume to card"), (seconds[:, 1:] / seconds[:, :-1]).T, strict=True
        ):
            print(f"{label}: {np.median(ratios):.2f}, from {ratios.min():.2f} to {ratios.max():.2f}")
        sizes = [path.stat().st_size / 1e6 for path in (folder / "volume" / "volume").glob("*.vdb")]
        print(f"a frame of the volume: {np.mean(sizes):.2f} MB, at most {max(sizes):.2f}")


if __name__ == "__main__":
    main()
