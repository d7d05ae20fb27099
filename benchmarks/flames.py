"""Whole bakes: python -m benchmarks.flames [--scaling]

Every figure is a fresh process, from its start to its end, with kernels cached: the best of a few runs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.presets import Library
from fire_addon.worker.client import Worker
from fire_addon.worker.requests import BakeFlames, DraftFlames

ROOT = Path(__file__).resolve().parents[1]
ENABLE = "import bpy, time, fire_addon; t = time.time(); fire_addon.register(); print('took', time.time() - t)"


def measure(command: list[str], runs: int) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    results = []
    for _ in range(runs):
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        child = subprocess.Popen([sys.executable, *command], stdout=quiet, stderr=quiet)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            raise SystemExit(f"Failed: {' '.join(command)}")
        results.append((time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(results)


def drafts(scratch: Path) -> None:
    worker, library = Worker(scratch), Library("flames", FlameSettings(), scratch)
    for name, count in ("campfire", 64), ("classic", 1), ("classic", 64), ("automaton", 1), ("automaton", 64):
        times = []
        for _ in range(3):
            start = time.perf_counter()
            worker.submit(DraftFlames(settings=library.load(name).settings, side=160, count=count)).wait()
            times.append(time.perf_counter() - start)
        print(f"draft of {name}, {count} frames, warm worker: {min(times):.2f} s")
    worker.stop()


def warm_bakes(scratch: Path, runs: int) -> np.ndarray:
    """Bake Fire's wait on one core and on two, in turns. The cores are held, since writers have threads. Linux only."""
    allowed, workers = os.sched_getaffinity(0), [Worker(scratch), Worker(scratch)]

    def bake(worker: Worker) -> float:
        start = time.perf_counter()
        worker.submit(BakeFlames(settings=FlameSettings(), folder=scratch / "out")).wait()
        return time.perf_counter() - start

    for cores, worker in enumerate(workers, 1):
        os.sched_setaffinity(0, sorted(allowed)[:cores])
        bake(worker)
    os.sched_setaffinity(0, allowed)
    times = np.array([[bake(worker) for worker in workers] for _ in range(runs)])
    for worker in workers:
        worker.stop()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, help="a script to time too, which takes OUT.png [FRAMES]")
    parser.add_argument("--scaling", action="store_true", help="also one core, and ten times the frames and pixels")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.reference and not arguments.reference.exists():
        parser.error(f"{arguments.reference} is missing")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder

        def bake(name: str, *options: str) -> list[str]:
            return [
                "-m",
                "fire_addon",
                "bake",
                name,
                "--out",
                f"{folder}/out",
                "--size",
                "512",
                "--frames",
                "64",
                *options,
            ]

        for name in "campfire", "classic", "automaton":
            print(f"first use of {name}, compiling: {measure(bake(name, '--frames', '1', '--size', '16'), 1)[0]:.1f} s")
        if arguments.reference:
            reference = [str(arguments.reference), f"{folder}/reference.png"]
            measure([*reference, "4"], 1)
            print("reference: {:.2f} s, {:.0f} MB".format(*measure(reference, min(2, arguments.runs))))
        usual = {}
        for name in "campfire", "classic", "automaton":
            usual[name], memory = measure(bake(name), arguments.runs)
            print(f"{name}: {usual[name]:.2f} s, {memory:.0f} MB")
        drafts(Path(folder))
        as_installed = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        for _ in range(2):  # The first run writes the bytecode.
            enabled = subprocess.run([sys.executable, "-c", ENABLE], env=as_installed, capture_output=True, check=False)
        if not enabled.returncode:
            print(f"enabling the add-on: {1000 * float(enabled.stdout.split(b'took ')[1].split()[0]):.0f} ms")
        if arguments.scaling:
            times = warm_bakes(Path(folder), 3 * arguments.runs)
            (one, two), ratios = times.min(axis=0), times[:, 0] / times[:, 1]
            print(f"campfire, warm worker: {one:.2f} s on one core, {two:.2f} s on two, {one / two:.2f} times faster")
            print(f"  turn by turn: {ratios.min():.2f} to {ratios.max():.2f}, median {np.median(ratios):.2f}")
            for label, options in (
                ("ten times the frames", ("--frames", "640")),
                ("ten times the pixels", ("--size", "1620")),
            ):
                seconds, memory = measure(bake("campfire", *options), 1)
                ratio = seconds / usual["campfire"]
                print(f"campfire, {label}: {seconds:.1f} s, {ratio:.2f} times as long, {memory:.0f} MB")


if __name__ == "__main__":
    main()
