"""A tiny burn whose result is dropped, so that its kernels are compiled before the first real one needs them."""

import itertools

import numpy as np

from ...settings.flames import FlameSettings
from ...settings.folders import user_folder
from ...settings.materials import TIMING_RULES, MaterialSettings
from ...settings.presets import Library
from ...settings.schema import as_values
from ..progress import Report
from ..requests import BodyFields, DraftFlames, SolveBurn
from ..results import Written

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)), np.float32)
_QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)], np.int32)


def _cube(x: int, material: MaterialSettings) -> BodyFields:
    return {
        "positions": _CORNERS + np.array((x, 0, 0), np.float32),
        "triangles": _QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
        "wind": np.zeros(3),
        "material": as_values(material),
        "settings": {"timing_rules": TIMING_RULES},
    }


def rehearse(report: Report) -> Written:
    materials = Library("materials", MaterialSettings(), user_folder())
    wood, paper = (materials.load(str(materials.built_in / f"{name}.toml")).settings for name in ("wood", "paper"))
    SolveBurn(
        bodies=[_cube(0, wood), _cube(1, paper)], igniters=[{"places": np.zeros((1, 3)), "frame": 1}], extinguishers=[],
        settings={}, frame_start=1, frame_end=250, fps=24, frames=np.ones(1),
    ).run(report)  # fmt: skip
    DraftFlames(settings=FlameSettings(frames=2), side=16, count=1).run(report)  # for the flames' template
    return {"warnings": []}
