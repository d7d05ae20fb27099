"""How near each hot kernel comes to what one core can do: python -m benchmarks.limits

It measures the memory's bandwidth and the arithmetic peak of eight-float vectors, and then times every call in the
table top's simulation. A kernel's limit is the longer of the times that its bytes and its arithmetic need. Both are
counted from its formulas, as the least that its result takes: each array once, and no sample that gives nothing.
"""

import collections
import contextlib
import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fire_addon.cli.main import main as command
from fire_addon.worker.kernel_cache import use_kernel_cache

from .simulation import FINAL, prepare

FRAMES = 24
SAMPLE = 2 * (64 + 16 + 4) + 3 * 21  # operations: the blends of a cubic sample, and its weights
_UPSAMPLING, _TRACING, _DECAY = 12, 30, 20  # for a voxel
Arguments = Sequence[np.ndarray]  # of a call, with its part and its number of parts


class Work(NamedTuple):
    operations: float
    floats: float  # read and written


def _count(values: np.ndarray | np.bool_) -> int:
    return int(np.count_nonzero(values))


def _cells(field: np.ndarray) -> int:
    x, y, z = field.shape[-3:]
    return (x - 4) * (y - 4) * (z - 8)


def _transport(given: Arguments) -> Work:
    (table, _), flow, out = given[3], given[7], given[12]
    operations = out.size * (4 * _UPSAMPLING + _TRACING) + 8 * _count(out.any(3)) * (SAMPLE + _DECAY)
    return Work(operations, 512 * _count(table) + out.size + min(flow.size, out.size // 16))


def _diffusion(given: Arguments) -> Work:
    (_, pool), taps, out = given[3], given[6], given[8]
    return Work(3 * 2 * len(taps) * 512 * _count(out.any((1, 2, 3))), pool.size + out.size)


def _tracing(given: Arguments) -> Work:
    velocity = given[2]
    bent = _count((velocity[:3, 2:-2, 2:-2, 2:-6] ** 2).sum(0) > 0.3**2)
    return Work(3 * SAMPLE * bent, 6 * _cells(velocity))


KERNELS: dict[str, Callable[[Arguments], Work]] = {
    "fluid.transport.advect": _transport,
    "fluid.gas_kernels.advect": lambda given: Work(4 * (SAMPLE + 14) * _cells(given[2]), 8 * _cells(given[2])),
    "fluid.diffusion._diffuse": _diffusion,
    "render.grids._light_in_bricks": lambda given: Work((_UPSAMPLING + 45) * given[9].size, 2 * given[9].size),
    "fluid.poisson._transform_x": lambda given: Work(2 * given[3].shape[1] * given[2].size, 2 * given[2].size),
    "fluid.poisson._solve_slabs": lambda given: Work((4 * given[3].shape[2] + 8) * given[2].size, 3 * given[2].size),
    "fluid.gas_kernels.trace_back": _tracing,
    "fluid.gas_kernels.apply_forces": lambda given: Work(57 * _cells(given[2]), 18 * _cells(given[2])),
    "fluid.pressure._laplacian": lambda given: Work(22 * _cells(given[2]), 5 * _cells(given[2])),
}


def _best(work: Callable[[], object]) -> float:
    times = []
    for _ in range(8):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
    return min(times)


def machine() -> tuple[float, float, float]:
    """Bytes a second, operations a second, and those of cubic samples that find all in the nearest cache."""
    from . import peaks

    source, target, small = np.ones(1 << 26, np.float32), np.ones(1 << 26, np.float32), np.zeros(1 << 16, np.float32)
    places, rounds = np.indices((8, 8, 8)).astype(np.float32) * 1.1 + 2, 1 << 12
    return (
        2 * source.nbytes / _best(lambda: peaks.scale(source, target)),
        peaks.OPERATIONS * (rounds << 10) / _best(lambda: peaks.multiply_and_add(small, rounds << 10)),
        SAMPLE * 512 * rounds / _best(lambda: peaks.sample(small, places, target, rounds)),
    )


def _watch(name: str, totals: dict[str, np.ndarray]) -> None:
    path, _, own = name.rpartition(".")
    names = vars(importlib.import_module(f"fire_addon.core.{path}"))
    kernel = names[own]

    def timed(*arguments: np.ndarray) -> None:
        start = time.thread_time()
        kernel(*arguments)
        end = time.thread_time()
        totals[name] += end - start, *KERNELS[name](arguments)
        totals["counting"] += time.thread_time() - end, 0, 0

    names[own] = timed


def main() -> None:
    os.environ["NUMBA_NUM_THREADS"] = "1"
    totals: dict[str, np.ndarray] = collections.defaultdict(lambda: np.zeros(3))
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        use_kernel_cache(Path(folder))
        command(["simulate", str(prepare(Path(folder, "fire"), 3, FINAL).folder), "--no-pictures"])
        before = machine()
        for name in KERNELS:
            _watch(name, totals)
        start = time.process_time()
        command(["simulate", str(prepare(Path(folder, "fire"), FRAMES, FINAL).folder), "--no-pictures"])
        whole = time.process_time() - start - totals["counting"][0]
        bandwidth, peak, sampling = np.maximum(before, machine())
    print(
        f"One core: {bandwidth / 1e9:.0f} GB/s, {peak / 1e9:.0f} GFLOP/s; cubic samples: {sampling / peak:.0%} of that"
    )
    print(f"{'':<32}{'of the time':>12}{'of bandwidth':>14}{'of the peak':>13}")
    for name in KERNELS:
        seconds, operations, floats = totals[name]
        memory, arithmetic = 4 * floats / seconds / bandwidth, operations / seconds / peak
        limit = "memory" if memory > arithmetic else "arithmetic"
        print(f"{name:<32}{seconds / whole:>12.0%}{memory:>14.0%}{arithmetic:>13.0%}  {limit}")


if __name__ == "__main__":
    main()
