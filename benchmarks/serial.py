"""What more cores cannot speed up in a bake and a simulation: python -m benchmarks.serial [--against COMMIT]

All is processor time, with the work cut for 32 threads, so it needs no idle cores. Linux only.

  serial    the longest chain of work outside shared loops, through all stages, over all the work: `critical_path.py`
  speed-up  all the work, over that chain with each shared loop as long as its parts take on their threads
  GIL       the share of the time that passes with the GIL held, on real threads: `gil.py`
  start-up  Python, imports and loading the kernels. The others leave it out, since Blender's worker stays warm
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from . import critical_path
from .earlier import ROOT, unpacked

JOBS = "bake", "simulation", "simulation with pictures"
_FRAMES = 64, 24, 24
_WAKINGS = 2000


def _prepared(job: str, frames: int, folder: Path) -> list[str]:
    from .simulation import FINAL, prepare

    if job == "bake":
        return ["bake", "campfire", "--size", "512", "--frames", str(frames), "--out", str(folder / "bake")]
    return ["simulate", str(prepare(folder / "fire", frames, FINAL).folder)] + ["--no-pictures"] * (job == "simulation")


def _run(arguments: list[str]) -> None:
    from fire_addon.cli.main import main as command

    if command(arguments):
        raise SystemExit(f"Failed: {' '.join(arguments)}")


def _waking() -> float:
    """The processor time, on both threads, of a loop that does nothing but wait for a second one."""
    from fire_addon.core.threads import across_threads, thread_count

    def meet(part: int, parts: int) -> None:
        met.release() if part else met.acquire()

    met, start = threading.Lock(), time.process_time()
    met.acquire()
    for _ in range(_WAKINGS):
        across_threads(meet, share=2.5 / thread_count())
    return (time.process_time() - start) / _WAKINGS


def _measure(job: str, folder: Path, waking: float) -> dict[str, float]:
    """In a fresh process: on real threads, or with the time of `waking` one, on the clocks of `critical_path`."""
    from fire_addon.worker.kernel_cache import use_kernel_cache

    use_kernel_cache(folder)
    vars(os)["cpu_count"] = lambda: int(os.environ["NUMBA_NUM_THREADS"])
    if waking:
        critical_path.install(waking)
    _run(_prepared(job, 2, folder))
    first = time.process_time()
    _run(_prepared(job, 2, folder))
    start_up = first - (time.process_time() - first)  # what a short job takes only the first time
    whole = _prepared(job, _FRAMES[JOBS.index(job)], folder)
    if not waking:
        from .gil import sampled

        with sampled() as counts:
            _run(whole)
        return {"gil": counts[1] / counts.sum(), "waking": _waking()}
    start, clocks = time.thread_time(), critical_path.CLOCKS.tick()
    _run(whole)
    serial, shared = critical_path.CLOCKS.tick() - clocks
    return {"start_up": start_up, "work": time.thread_time() - start, "serial": serial, "shared": shared}


def _in_child(code: Path, job: str, threads: int, folder: Path, waking: float = 0) -> dict[str, float]:
    """With the add-on that lies in `code`, and these benchmarks."""
    start = f"import fire_addon, sys; sys.path.insert(0, {str(ROOT)!r}); import benchmarks.serial as it; it.main()"
    ran = subprocess.run(
        [sys.executable, "-c", start, "--job", job, "--child", str(folder), str(waking)],
        cwd=code, env=os.environ | {"NUMBA_NUM_THREADS": str(threads)}, capture_output=True, text=True,
    )  # fmt: skip
    if ran.returncode:
        raise SystemExit(ran.stderr[-2000:])
    return dict(json.loads(ran.stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", metavar="COMMIT", help="also measure an earlier commit")
    parser.add_argument("--threads", type=int, default=32)
    parser.add_argument("--job", choices=JOBS, action="append", help="default: all")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        with contextlib.redirect_stdout(sys.stderr):
            found = _measure(arguments.job[0], Path(arguments.child[0]), float(arguments.child[1]))
        print(json.dumps(found))
        return
    with tempfile.TemporaryDirectory() as temporary:
        codes = {"now": ROOT}
        if arguments.against:
            codes[arguments.against] = unpacked(arguments.against, Path(temporary))
        for job in arguments.job or JOBS:
            for name, code in codes.items():
                gil = _in_child(code, job, arguments.threads, Path(temporary))  # It also compiles the kernels.
                path = _in_child(code, job, arguments.threads, Path(temporary), gil["waking"])
                work, serial, start_up = path["work"], path["serial"], path["start_up"]
                print(
                    f"{job}, {name}: {work:.1f} s, serial {serial / work:.1%}, speed-up {work / path['shared']:.1f}, "
                    f"GIL {gil['gil']:.1%}. With {start_up:.1f} s of start-up, serial "
                    f"{(serial + start_up) / (work + start_up):.1%}. Waking a thread: {1e6 * gil['waking']:.0f} us",
                    flush=True,
                )


if __name__ == "__main__":
    main()
