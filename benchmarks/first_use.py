"""A new user's waits, with nothing compiled: python -m benchmarks.first_use"""

import dataclasses
import os
import tempfile
import time
from pathlib import Path

from fire_addon.settings.flames import FlameSettings
from fire_addon.worker.client import Worker
from fire_addon.worker.requests import BakeFlames, DraftFlames, RehearseBurn


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["NUMBA_CACHE_DIR"] = name
        start, worker = time.perf_counter(), Worker(Path(name))
        draft = DraftFlames(settings=FlameSettings(), side=160, count=64)

        def tell(what: str) -> None:
            print(f"{what}: after {time.perf_counter() - start:.1f} s", flush=True)

        worker.submit(dataclasses.replace(draft, may_sketch=True)).wait()
        tell("the sketch")
        worker.submit(draft).wait()
        tell("the draft")
        worker.submit(BakeFlames(settings=FlameSettings(), folder=Path(name) / "out")).wait()
        tell("the first bake")
        worker.submit(RehearseBurn()).wait()
        tell("a burn's kernels")
        worker.stop()


if __name__ == "__main__":
    main()
