"""Folders of a tiny simulation, prepared without Blender."""

import collections
import dataclasses

import numpy as np

from fire_addon.core.scene_fire.model import FireFrame, Instant, MeshBurn, SceneMesh
from fire_addon.core.shot.model import Camera, View
from fire_addon.files.simulation.frames import write_frame
from fire_addon.files.simulation.preparing import preparing
from fire_addon.files.simulation.record import SceneOwner
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.simulation import ShotSettings, SimulationSettings

from .volumes import sparse

OWNER = SceneOwner("1", "Kitchen")
COARSE = SimulationSettings(quality="DRAFT", cell_size=0.04, voxel_size=0.02)
STILL = Instant(np.eye(4)[None], np.ones(1, bool))
PLATE = SceneMesh(
    "Plate",
    np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32) / 10,
    np.array([(0, 1, 2), (0, 2, 3)], np.int32),
    burn=MeshBurn(np.full(4, 4.0), np.full(4, 60.0), np.ones(4)),
)


def run(*steps):
    for step in steps:
        collections.deque(step, 0)


def view(x=0.0):
    matrix = np.array([(1, 0, 0, x), (0, 0, -1, -1.5), (0, 1, 0, 0.2), (0, 0, 0, 1)], float)
    return View(Camera(matrix, (-0.4, 0.4, -0.3, 0.3), (48, 36), (0.1, 100)), 0.01, sky=(0.2, 0.2, 0.2))


def _add_shot(job, x, passes):
    shot = job.shot(1 / 24, FlameSettings(), ShotSettings(passes=passes))
    run(shot.add_meshes([PLATE]), shot.add_instant(1, STILL), shot.add_view(1, view(x)))


def prepare(folder, frames=range(9, 12), seed=0, owner=OWNER, has_shot=True, passes=False):
    with preparing(folder, owner) as job:
        scenery = job.scenery(1 / 24)
        run(scenery.add_meshes([PLATE]), scenery.add_instant(1, STILL))
        if has_shot:
            _add_shot(job, 0.0, passes)
        return job.commit_simulation(frames, dataclasses.replace(COARSE, seed=seed))


def prepare_shot(folder, x=0.0, passes=False):
    with preparing(folder, OWNER) as job:
        _add_shot(job, x, passes)
        return job.commit_shot()


def filled(simulation, count=None):
    """With plain frames in place of the solver's, whose values are the frame's number plus 100 for each seed."""
    for frame in simulation.record.frames[:count]:
        value = frame + 100 * simulation.record.settings.seed
        grids = (sparse("flame", np.full((8, 8, 8), value)),)
        points = np.full((2, 8), value, np.float32), np.full((3, 6), value, np.float32)
        simulation = write_frame(simulation, FireFrame(frame, grids, *points))
    return simulation


def contents(folder, pattern="**/*"):
    paths = (path for path in sorted(folder.glob(pattern)) if path.is_file() and path.name != "lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
