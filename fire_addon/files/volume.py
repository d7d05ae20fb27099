"""The volume of a bake: a VDB file for each frame, and a summary from which a scene can frame and light it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.voxel_grid import VoxelGrid
from .manifest import VolumeSummary
from .vdb import Bounds, write_vdb
from .write_queue import WriteQueue

_GLOWING = ("flame", "blue")
_SHARE_BELOW_TOP = 0.88
_FRAMES_WAITING = 2


class _Glow(NamedTuple):
    """One grid's light, which is its values times a voxel's volume."""

    moment: np.ndarray  # (3,): the sum of light times place, in metres
    ceilings: np.ndarray  # (layers,): the z at which each layer of voxels ends
    light: np.ndarray  # (layers,)


class _Written(NamedTuple):
    boxes: list[Bounds]
    glows: list[_Glow]


def volume_name(index: int) -> str:
    return f"volume/fire_{index + 1:04d}.vdb"


def _glow(grid: VoxelGrid) -> _Glow:
    planes = np.einsum("nxyz->nyz", grid.values)
    sums = np.stack([np.einsum("nxyz->nx", grid.values), np.einsum("nyz->ny", planes), np.einsum("nyz->nz", planes)], 1)
    light = sums.astype(float) * grid.voxel_size**3  # (leaves, axis, 8)
    indices = 8 * grid.leaves[:, :, None] + np.arange(8)
    places = indices * grid.voxel_size + np.array(grid.origin)[:, None]
    lowest = indices[:, 2].min()
    layers = np.bincount((indices[:, 2] - lowest).ravel(), light[:, 2].ravel())
    ceilings = (lowest + np.arange(len(layers)) + 0.5) * grid.voxel_size + grid.origin[2]
    return _Glow((light * places).sum(axis=(0, 2)), ceilings, layers)


def _centre_and_top(glows: list[_Glow]) -> tuple[np.ndarray, float]:
    ceilings, light = np.concatenate([glow.ceilings for glow in glows]), np.concatenate([glow.light for glow in glows])
    upward = np.argsort(ceilings, kind="stable")
    top = ceilings[upward][np.searchsorted(light[upward].cumsum(), _SHARE_BELOW_TOP * light.sum())]
    return np.sum([glow.moment for glow in glows], axis=0) / light.sum(), float(top)


class VolumeWriter(WriteQueue):
    """A context manager that takes each frame's grids in turn, and writes them into `folder` on a thread."""

    def __init__(self, folder: Path) -> None:
        super().__init__(threads=1, most_waiting=_FRAMES_WAITING)
        self._folder, self._count = folder, 0
        self._voxel_sizes: dict[str, float] = {}
        self._written: list[_Written] = []
        (folder / volume_name(0)).parent.mkdir(exist_ok=True)

    def add(self, grids: Sequence[VoxelGrid]) -> None:
        self._voxel_sizes |= {grid.name: float(grid.voxel_size) for grid in grids}
        self.put(self._write, self._folder / volume_name(self._count), grids)
        self._count += 1

    def _write(self, path: Path, grids: Sequence[VoxelGrid]) -> None:
        glows = [_glow(grid) for grid in grids if grid.name in _GLOWING and len(grid.leaves)]
        self._written.append(_Written(write_vdb(path, grids), glows))

    def summary(self) -> VolumeSummary:
        """Wait for the files. Without light, its centre and top are those of the bounds."""
        self.finish()
        corners = np.array([box for frame in self._written for box in frame.boxes] or np.zeros((1, 2, 3)))
        low, high = corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)
        light = [sum(float(glow.light.sum()) for glow in frame.glows) for frame in self._written]
        glows = [glow for frame in self._written for glow in frame.glows]
        centre, top = _centre_and_top(glows) if sum(light) > 0 else ((low + high) / 2, float(high[2]))
        return VolumeSummary(
            grids=list(self._voxel_sizes),
            voxel_size=self._voxel_sizes.get("flame", 0.0),
            bounds=np.round([low, high], 6).tolist(),
            light_centre=centre.round(6).tolist(),
            light_top=round(top, 6),
            light=[float(f"{total:.5g}") for total in light],
        )
