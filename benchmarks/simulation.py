"""A burning table top, with 16 mm cells and 4 mm voxels: python -m benchmarks.simulation [--blender PATH]

Every time is the processor time of a whole command, files included, with kernels cached. With a Blender, Mantaflow
simulates the same frames, which takes half an hour. --against COMMIT compares Final with an earlier commit instead.
"""

import argparse
import collections
import dataclasses
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fire_addon.core.scene_fire.model import Instant, MeshBurn, SceneMesh
from fire_addon.core.shot.model import Camera, Lamp, View
from fire_addon.files.simulation.costs import Cost, cost_of_rendering, cost_of_simulating
from fire_addon.files.simulation.folder import free
from fire_addon.files.simulation.preparing import preparing
from fire_addon.files.simulation.record import SceneOwner
from fire_addon.files.simulation.stored import Simulation
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.simulation import ShotSettings, SimulationSettings

from .earlier import ROOT, unpacked

FINAL = SimulationSettings(cell_size=0.016, voxel_size=0.004)
DRAFT = dataclasses.replace(FINAL, quality="DRAFT")
FRAME_SECONDS = 1 / 24
STEADY = 60  # the frame by which flames and smoke have reached their full size


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def table_top() -> SceneMesh:
    """Mantaflow's emitter. It burns at its fiercest throughout."""
    corners = np.array(list(itertools.product((-0.5, 0.5), (-0.3, 0.3), (0.71, 0.75))), np.float32)
    faces = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)], np.int32)
    burn = MeshBurn(ignition=np.full(8, -2000.0), burnout=np.full(8, 22000.0), spent=np.ones(8))
    return SceneMesh("Table top", corners, np.concatenate([faces[:, :3], faces[:, [0, 2, 3]]]), burn=burn)


def view() -> View:
    matrix = np.array([(1, 0, 0, 0), (0, 0, -1, -4), (0, 1, 0, 1.4), (0, 0, 0, 1)], float)
    camera = Camera(matrix, (-0.36, 0.36, -0.2025, 0.2025), (1280, 720), (0.1, 100))
    return View(camera, FRAME_SECONDS / 4, [Lamp("SUN", (0, 0, 9), (0.6, 0, -0.8), (1, 1, 1))], sky=(0.1, 0.1, 0.1))


def prepare(folder: Path, frames: int, settings: SimulationSettings, meshes: Sequence[SceneMesh] = ()) -> Simulation:
    free(folder)
    meshes = meshes or [table_top()]
    with preparing(folder, SceneOwner("benchmark")) as job:
        shot, still = (
            job.shot(FRAME_SECONDS, FlameSettings(), ShotSettings()),
            Instant(np.tile(np.eye(4), (len(meshes), 1, 1)), np.ones(len(meshes), bool)),
        )
        for writer in job.scenery(FRAME_SECONDS), shot:
            # It appears at frame 1, so that both fires start from still air.
            hidden = writer.add_instant(0, dataclasses.replace(still, present=~still.present))
            collections.deque(itertools.chain(writer.add_meshes(meshes), hidden, writer.add_instant(1, still)), 0)
        collections.deque(shot.add_view(1, view()), 0)
        return job.commit_simulation(range(1, frames + 1), settings)


def command(*arguments: str | Path, code: Path = ROOT) -> Usage:
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen([sys.executable, "-m", "fire_addon", *arguments], cwd=code, stdout=log, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            log.seek(0)
            raise SystemExit(log.read().decode(errors="replace"))
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def report(label: str, usage: Usage, frames: int, files: Path, estimate: Cost) -> None:
    stored = sum(path.stat().st_size for path in files.iterdir())
    print(
        f"{label}: {usage.seconds / frames:.2f} s and {stored / frames / 1e6:.1f} MB a frame (estimated: "
        f"{estimate.seconds / frames:.2f} s, {estimate.bytes / frames / 1e6:.1f} MB), {usage.megabytes:.0f} MB memory",
        flush=True,
    )


def simulate_and_march(folder: Path, frames: int, settings: SimulationSettings) -> tuple[float, float]:
    simulation, name = prepare(folder, frames, settings), settings.quality.title()
    wanted = simulation.record.frames
    costs = cost_of_simulating(simulation, wanted, False), cost_of_rendering(simulation, wanted)
    report(
        f"{name}, simulating",
        simulating := command("simulate", folder, "--no-pictures"),
        frames,
        folder / "volume",
        costs[0],
    )
    report(f"{name}, marching at 1280x720", marching := command("render", folder), frames, folder / "camera", costs[1])
    return simulating.seconds, marching.seconds


def mantaflow(blender: str, frames: int, folder: Path) -> float:
    script = ROOT / "benchmarks" / "mantaflow_table.py"
    ran = subprocess.run([blender, "-b", "-P", script, "--", str(frames), folder], capture_output=True, text=True)
    if not (found := re.search(r"^Processor seconds: (\S+)", ran.stdout, re.MULTILINE)):
        raise SystemExit(f"Mantaflow failed:\n{ran.stdout[-2000:]}{ran.stderr[-2000:]}")
    return float(found[1])


def compare(commit: str, frames: int, turns: int, folder: Path) -> None:
    """Final, by each code in turn. The first turn compiles the kernels."""
    codes = unpacked(commit, folder), ROOT

    def turn(count: int) -> list[Usage]:
        fire = folder / "fire"
        return [command("simulate", prepare(fire, count, FINAL).folder, "--no-pictures", code=code) for code in codes]

    turn(3)
    usages = np.array([turn(frames) for _ in range(turns)])
    for name, (seconds, megabytes) in zip((commit, "Now"), np.median(usages, axis=0), strict=True):
        print(f"{name}: {seconds / frames:.2f} s a frame, {megabytes:.0f} MB memory")
    ratios = usages[:, 0, 0] / usages[:, 1, 0]
    print(f"{np.median(ratios):.2f} times as fast; turn by turn, {ratios.min():.2f} to {ratios.max():.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=24)
    parser.add_argument("--blender", help="a Blender in which Mantaflow works")
    parser.add_argument("--memory", type=int, default=STEADY, metavar="N", help="compare N frames with 4N; 0 skips it")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the fires here, to look at")
    parser.add_argument("--against", metavar="COMMIT", help="only compare Final with an earlier commit")
    parser.add_argument("--turns", type=int, default=5, help="of that comparison")
    arguments = parser.parse_args()
    frames = arguments.frames
    with tempfile.TemporaryDirectory() as temporary:
        if arguments.against:
            compare(arguments.against, frames, arguments.turns, Path(temporary))
            return
        folder = Path(arguments.keep or temporary).absolute()
        for settings in DRAFT, FINAL:  # compiles the kernels
            command("simulate", prepare(Path(temporary, "first"), 3, settings).folder)
        final, draft = (simulate_and_march(folder / each.quality.lower(), frames, each) for each in (FINAL, DRAFT))
        print(f"Marching to simulating: {final[1] / final[0]:.2f}")
        print(
            f"Final to Draft: {sum(final) / sum(draft):.1f}, and {final[0] / draft[0]:.1f} without pictures", flush=True
        )
        if count := arguments.memory:
            short, long = (
                command("simulate", prepare(Path(temporary, "long"), length, FINAL).folder).megabytes
                for length in (count, 4 * count)
            )
            print(
                f"Memory: {short:.0f} MB for {count} frames, and {long / short:.2f} times that for {4 * count}",
                flush=True,
            )
        if arguments.blender:
            seconds = mantaflow(arguments.blender, frames, folder / "mantaflow")
            print(f"Mantaflow: {seconds / frames:.1f} s a frame, {seconds / final[0]:.1f} times ours")


if __name__ == "__main__":
    main()
