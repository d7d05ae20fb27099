"""An exported fire, as an engine's files describe it."""

import dataclasses
from pathlib import Path
from typing import NamedTuple, TypedDict

from ...core.image.palette import HOTTEST, LIGHT_PER_HEAT
from ...settings.export import ExportSettings
from ...settings.flames import FlameSettings, has_smoke
from ...settings.layout import Layout
from ...settings.schema import updated
from ..manifest import FORMAT_VERSION, Manifest
from ..volume import volume_name

MANIFEST = "export.json"
_SOFT_SHARE = 0.1  # the default soft distance, as a share of the card's shorter side


def volume_frames(folder: Path, bake: Manifest) -> int:
    """How many VDB files the bake in `folder` has. A bake that was rebuilt from its card has none."""
    return bake.frames if bake.volume and (folder / volume_name(0)).parent.is_dir() else 0


class Box(NamedTuple):
    """In metres, from where the fire stands."""

    left: float
    bottom: float
    width: float
    height: float

    @property
    def foot(self) -> tuple[float, float]:
        """Where the fire stands, in the box's sizes from its bottom left."""
        return -self.left / self.width, -self.bottom / self.height


class Facts(TypedDict):
    """What `export.json` and the engines' scripts are told."""

    format_version: int
    name: str
    target: str
    frames: int
    fps: float
    loop: str
    columns: int
    rows: int
    sheet_width: int
    sheet_height: int
    border: int
    alpha: str
    green: str
    motion_scale: float | None
    extent: list[float]
    anchor: list[float]
    tile: bool
    hard_pixels: bool
    smoke_colour: list[float]
    soft_distance: float
    normal_green: str | None
    depth_range: float | None
    path: list[list[float]] | None


@dataclasses.dataclass(frozen=True)
class Description:
    name: str  # the user's own text, on one line
    export: ExportSettings
    bake: Manifest
    layout: Layout
    motion_scale: float | None
    bake_folder: Path
    destination: Path  # where the export will lie, and an earlier one may

    @property
    def loops(self) -> bool:
        return self.bake.loop != "none"

    @property
    def seconds(self) -> float:
        return self.bake.frames / self.bake.fps

    @property
    def settings(self) -> FlameSettings:
        """Not for footage."""
        return updated(FlameSettings(), self.bake.settings, "The bake")

    @property
    def starts_lit(self) -> bool:
        """Six-way light falls on smoke. A fire with none looks better from its own sheet, which has its blue base."""
        return self.export.six_way and has_smoke(self.settings)

    @property
    def size(self) -> list[float]:
        """Of one cell, in metres."""
        window = self.layout.window
        return [round(self.bake.extent[0] * window.width, 5), round(self.bake.extent[1] * window.height, 5)]

    @property
    def anchor(self) -> list[float]:
        """Where the fire stands, in cell sizes from the bottom left."""
        (x, y), (left, top, width, height) = self.bake.anchor, self.layout.window
        return [round((x - left) / width, 5), round((y - 1 + top + height) / height, 5)]

    @property
    def card(self) -> Box:
        (width, height), (x, y) = self.size, self.anchor
        return Box(-x * width, -y * height, width, height)

    @property
    def reach(self) -> Box:
        """Round the card, wherever its path takes it."""
        card, path = self.card, self.bake.path or [[0, 0, 1]]
        left, bottom = min(x + card.left * s for x, _, s in path), min(y + card.bottom * s for _, y, s in path)
        right = max(x + (card.left + card.width) * s for x, _, s in path)
        top = max(y + (card.bottom + card.height) * s for _, y, s in path)
        return Box(left, bottom, right - left, top - bottom)

    def template_values(self) -> dict[str, object]:
        """What every template may use. Of these, only `name` is the user's text."""
        facts, export = self.facts(), self.export
        return {
            **facts,
            **{key: getattr(export, key) for key in ("motion", "data", "six_way", "normals", "depth", "hdr")},
            **{key: getattr(export, key) for key in ("emission", "temperature", "premultiplied")},
            "palette": export.data or export.six_way,
            "loops": self.loops,
            "fps": float(self.bake.fps),
            "seconds": round(self.seconds, 6),
            "hottest_exposure": LIGHT_PER_HEAT * HOTTEST,
        }

    def path_rows(self, vector: str) -> str:
        """The path as the items of an array, in a shading language whose type of three floats is `vector`."""
        return ",\n".join(f"\t{vector}({x:.6f}, {y:.6f}, {scale:.6f})" for x, y, scale in self.bake.path or [])

    def facts(self) -> Facts:
        layout, soot = self.layout, self.bake.settings.get("smoke_colour")
        return {
            "format_version": FORMAT_VERSION,
            "name": self.name,
            "target": self.export.target,
            "frames": layout.frames,
            "fps": self.bake.fps,
            "loop": self.bake.loop,
            "columns": layout.columns,
            "rows": layout.rows,
            "sheet_width": layout.width,
            "sheet_height": layout.height,
            "border": layout.border,
            "alpha": "premultiplied" if self.export.premultiplied else "straight",
            "green": self.export.green,
            "motion_scale": self.motion_scale,
            "extent": self.size,
            "anchor": self.anchor,
            "tile": layout.tiles,
            "hard_pixels": bool(self.bake.settings.get("retro")),
            "smoke_colour": [round(level, 4) for level in soot] if isinstance(soot, list) else [0, 0, 0],
            "soft_distance": round(_SOFT_SHARE * min(self.size), 5),
            "normal_green": self.export.normal_green if self.export.normals else None,
            "depth_range": max(self.bake.extent) if self.export.depth else None,
            "path": self.bake.path,
        }
