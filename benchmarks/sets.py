"""Scenes of many objects, beside an earlier commit: python -m benchmarks.sets [CASE]... [--against COMMIT]

Times are processor times, with the worker's. Each case runs in a new process for each of the two.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .earlier import FIRST_RELEASE, ROOT, unpacked

CASES = "keyed", "sliding", "ten", "thousand", "million", "saved"


def figures(case: str, tree: Path, home: Path) -> dict[str, float]:
    environment = os.environ | {"PYTHONPATH": str(tree), "FIRE_ADDON_HOME": str(home)}
    command = [sys.executable, str(ROOT / "benchmarks" / "set_cases.py"), case]
    printed = subprocess.run(command, cwd=tree, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return dict(json.loads(next(line for line in printed.splitlines() if line.startswith("{"))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--against", default=FIRST_RELEASE)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()!r}. The cases are: {', '.join(CASES)}")
    with tempfile.TemporaryDirectory() as name:
        earlier = unpacked(arguments.against, Path(name))
        for case in arguments.cases or CASES:
            before, now = (figures(case, tree, Path(name) / f"home of {tree.name}") for tree in (earlier, ROOT))
            for key, value in now.items():
                print(f"{case}, {key}: {value:.4g}, against {before[key]:.4g}: {value / before[key]:.2f}", flush=True)


if __name__ == "__main__":
    main()
