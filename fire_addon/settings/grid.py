"""How many columns and rows a sheet has."""

import math

LARGEST_SHEET = 16384  # pixels a side: the most that graphics cards load
_LONGEST_ASPECT = 3


def longest_side(frames: int, width: int, height: int, columns: int) -> int:
    return max(columns * width, math.ceil(frames / columns) * height)


def sheet_grid(frames: int, width: int, height: int, engine_limit: float | None = None) -> tuple[int, int]:
    """Columns and rows: the squarest full grid that fits, since engines blink on empty cells, or else the squarest.

    A bake's own sheet passes over long, thin grids, and of equals takes the smallest. An engine's takes the widest.
    """

    def cost(columns: int) -> tuple[bool, int, int]:
        rows, longest = math.ceil(frames / columns), longest_side(frames, width, height, columns)
        is_flawed = columns * rows > frames or longest > (engine_limit or LARGEST_SHEET)
        if engine_limit:
            return is_flawed, longest, -columns
        is_thin = max(columns, rows) > _LONGEST_ASPECT * min(columns, rows)
        return is_flawed or is_thin, longest, 2 * columns * rows + (columns < rows)

    columns = min(range(1, frames + 1), key=cost)
    return columns, math.ceil(frames / columns)
