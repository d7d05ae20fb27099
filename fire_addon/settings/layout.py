"""Where the frames go on an engine's sheet. Plain arithmetic, so a sheet that cannot be made is refused at once."""

import dataclasses
import math
from typing import NamedTuple

from ..errors import InputError
from .export import ExportSettings
from .grid import longest_side, sheet_grid

_KEPT_SHARPNESS = 0.85  # Frames may shrink to this for a smaller power of two.
_MOST_GROWTH = 2
_FULL_GRID_WORTH = 1.3  # Frames that must shrink anyway may shrink this much more for a grid with no empty cell.
_BLOCK = 8  # Cells of this multiple stay apart in compressed textures and their first mip levels.
_LEAST_PICTURE = 4  # pixels inside a cell's border


class Window(NamedTuple):
    """A part of a frame, in frame sizes from its top left. It may reach outside the frame."""

    left: float = 0
    top: float = 0
    width: float = 1
    height: float = 1


class Cell(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclasses.dataclass(frozen=True)
class Layout:
    """Engines divide a sheet evenly, so where its size is no multiple of the grid, cells begin between pixels."""

    frames: int
    columns: int
    rows: int
    width: int  # of the sheet, in pixels
    height: int
    window: Window  # what a cell shows of a frame
    scale: float  # sheet pixels per frame pixel
    border: int
    tiles: bool

    def cell(self, index: int) -> Cell:
        row, column = divmod(index, self.columns)
        left, right = (round(edge * self.width / self.columns) for edge in (column, column + 1))
        top, bottom = (round(edge * self.height / self.rows) for edge in (row, row + 1))
        return Cell(left, top, right - left, bottom - top)

    def sprite(self, index: int) -> Cell:
        """The cell in whole pixels that are as many for every frame."""
        return self.cell(index)._replace(width=self.width // self.columns, height=self.height // self.rows)

    def window_of(self, index: int) -> Window:
        """What the whole pixels of one cell show."""
        row, column = divmod(index, self.columns)
        cell, (left, top, width, height) = self.cell(index), self.window
        across, down = self.columns / self.width, self.rows / self.height
        left, top = left + (cell.x * across - column) * width, top + (cell.y * down - row) * height
        return Window(left, top, cell.width * across * width, cell.height * down * height)

    def warnings(self) -> list[str]:
        found = []
        if empty := self.columns * self.rows - self.frames:
            found.append(
                f"The engine's {self.columns}x{self.rows} sheet has {empty} empty cell{'s' * (empty > 1)}, where "
                f"particle systems blink. {self.columns * self.rows} frames would fill it."
            )
        if self.scale < _KEPT_SHARPNESS:
            found.append(f"The frames were shrunk to {self.scale:.0%} to fit a {self.width}x{self.height} sheet.")
        return found


@dataclasses.dataclass(frozen=True)
class _Axis:
    """In a frame's pixels: the stretch that shows something and needs a border, and the stretch that is kept."""

    shown: tuple[float, float]
    kept: tuple[float, float]
    border: int

    def span(self, scale: float = 1) -> tuple[float, float]:
        margin = self.border / scale
        return min(self.shown[0] - margin, self.kept[0]), max(self.shown[1] + margin, self.kept[1])

    def length(self) -> int:
        low, high = self.span()
        return math.ceil(high - low)

    def scale_in(self, cell: float) -> float:
        lows, highs = (((self.shown[end], self.border), (self.kept[end], 0)) for end in (0, 1))
        return min((cell - before - after) / (high - low) for low, before in lows for high, after in highs)

    def start(self, cell: float, scale: float) -> float:
        start = (sum(self.span(scale)) - cell / scale) / 2
        return math.floor(start) if scale == 1 else start


def _limit(export: ExportSettings) -> int:
    return 1 << (export.max_size.bit_length() - 1) if export.power_of_two else export.max_size


def _sides(export: ExportSettings, count: int, axis: _Axis) -> list[int]:
    """The lengths that a side of the sheet might have, shortest first."""
    if export.power_of_two:
        return [1 << power for power in range(_limit(export).bit_length())]
    return [count * min(math.ceil(axis.length() / _BLOCK) * _BLOCK, _limit(export) // count)]


def checked_grid(export: ExportSettings, frames: int, width: int, height: int) -> tuple[int, int]:
    """Columns and rows, or an error if the frames cannot fit. This needs no pictures."""
    limit, squarest = _limit(export), min(longest_side(frames, width, height, n) for n in range(1, frames + 1))
    room = max(limit, _FULL_GRID_WORTH * squarest) if export.shrink else limit
    columns = min(export.columns, frames) or sheet_grid(frames, width, height, room)[0]
    rows = math.ceil(frames / columns)
    if max(columns * width, rows * height) > limit and not export.shrink:
        raise InputError(
            f"{frames} frames of {width}x{height} in a {columns}x{rows} grid make a sheet of {columns * width}x"
            f"{rows * height} pixels, beyond the texture limit of {limit}. Raise the limit (--max-size), turn on "
            f"Shrink to Fit (--shrink), or use {'other columns' if export.columns else 'fewer or smaller frames'}."
        )
    if limit // max(columns, rows) < 2 * export.border + _LEAST_PICTURE:
        raise InputError(
            f"Within the texture limit of {limit}, a {columns}x{rows} grid leaves no room inside a border of "
            f"{export.border} pixels. Raise the limit (--max-size) or lower the border (--border)."
        )
    return columns, rows


def plan_layout(
    export: ExportSettings, frames: int, width: int, height: int, shown: Cell | None = None, tiles: bool = False,
    hard: bool = False,
) -> Layout:  # fmt: skip
    """`shown` is the part of a frame that any frame uses. `hard` pixels are scaled only if the limit demands it."""
    columns, rows = checked_grid(export, frames, width, height)
    shown = shown or Cell(0, 0, width, height)
    used_x, used_y = (shown.x, shown.x + shown.width), (shown.y, shown.y + shown.height)
    across = _Axis(used_x, used_x if export.trim else (0, width), export.border)
    across = _Axis((0, width), (0, width), 0) if tiles else across
    down = _Axis(used_y, used_y if export.trim else (0, height), export.border)
    widths, heights = _sides(export, columns, across), _sides(export, rows, down)
    best = min(1, across.scale_in(widths[-1] / columns), down.scale_in(heights[-1] / rows))
    enough = best if hard or best < _KEPT_SHARPNESS else _KEPT_SHARPNESS
    sheet_width = next(side for side in widths if across.scale_in(side / columns) >= enough)
    sheet_height = next(side for side in heights if down.scale_in(side / rows) >= enough)
    cell_width, cell_height = sheet_width / columns, sheet_height / rows
    scale = min(across.scale_in(cell_width), down.scale_in(cell_height))
    # Rounding up to a power of two leaves room. Filling it keeps the card tight, which spares the game overdraw.
    grows = export.trim and export.power_of_two and not hard and scale > 1 / _KEPT_SHARPNESS
    scale = min(scale, _MOST_GROWTH if grows else 1)
    # A fire that tiles must fill its cell from side to side, whatever that does to its pixels' shape.
    left, span = (0, width) if tiles else (across.start(cell_width, scale), cell_width / scale)
    window = Window(left / width, down.start(cell_height, scale) / height, span / width, cell_height / scale / height)
    return Layout(frames, columns, rows, sheet_width, sheet_height, window, scale, export.border, tiles)
