"""Reads the cells of a sheet back."""

import io
from collections.abc import Generator
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..settings.grid import LARGEST_SHEET


def read_cells(source: Path | bytes, columns: int, rows: int, count: int) -> Generator[np.ndarray, None, None]:
    """The first `count` cells of a picture's file or bytes, as uint8 RGBA of (height, width, 4), top row first."""
    from PIL import Image  # Slow to import, and Blender's process never needs it.

    usual_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, LARGEST_SHEET**2
    try:
        with Image.open(source if isinstance(source, Path) else io.BytesIO(source)) as sheet:
            width, height = sheet.width / columns, sheet.height / rows
            for index in range(count):
                row, column = divmod(index, columns)
                cell = sheet.crop((column * width, row * height, (column + 1) * width, (row + 1) * height))
                yield np.asarray(cell.convert("RGBA"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        name = source if isinstance(source, Path) else "The card's sheet"
        raise InputError(f"{name} cannot be read as a PNG or JPEG sheet: {error}") from None
    finally:
        Image.MAX_IMAGE_PIXELS = usual_limit
