"""Rounds of bake, cancel, undo, reload and re-enable, watching for leaks: python -m benchmarks.stress [ROUNDS]"""

import contextlib
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import psutil

import fire_addon
from fire_addon.errors import Cancelled
from fire_addon.scene.services import worker
from fire_addon.settings.flames import FlameSettings
from fire_addon.worker.requests import BakeFlames

blender: Any = bpy
_KINDS = ("objects", "meshes", "materials", "images", "node_groups", "collections", "lights", "actions")


def one_round(folder: Path) -> dict[str, int]:
    """Returns what must not grow from one round to the next."""
    blender.ops.ed.undo_push(message="Before")
    for _ in range(2):
        blender.ops.fire.bake(preset="classic", directory=str(folder / "fire"), width=32, height=32, frames=4)
        blender.ops.ed.undo_push(message="Baked")
    blender.ops.ed.undo()
    job = worker().submit(BakeFlames(settings=FlameSettings(solver="classic", frames=1024), folder=folder / "fire"))
    while not (job.poll() or job.progress.fraction):
        pass
    job.cancel()
    with contextlib.suppress(Cancelled):
        job.wait()
    blender.ops.wm.save_as_mainfile(filepath=str(folder / "stress.blend"))
    blender.ops.wm.open_mainfile(filepath=str(folder / "stress.blend"))
    fire_addon.unregister()
    _, left = psutil.wait_procs(psutil.Process().children(recursive=True), 30)  # Nothing waits for a worker to end.
    fire_addon.register()
    handlers = sum(len(item) for item in blender.app.handlers if isinstance(item, list))
    counts = {kind: len(getattr(blender.data, kind)) for kind in _KINDS}
    return counts | {"processes": len(left), "handlers": handlers, "files": len(list((folder / "fire").rglob("*")))}


def main(rounds: int) -> None:
    fire_addon.register()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, rounds + 1):
            counts = one_round(Path(folder))
            if number in (2, rounds // 2, rounds):
                print(f"round {number}: {psutil.Process().memory_info().rss / 2**20:.0f} MB, {counts}", flush=True)
    fire_addon.unregister()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
