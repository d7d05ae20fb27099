"""Reads the cells of a sheet back."""

import contextlib
import io
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..errors import InputError
from ..settings.grid import LARGEST_SHEET
from .png import END

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile


@contextlib.contextmanager
def _opened(source: Path | bytes) -> Iterator["ImageFile"]:
    from PIL import Image  # Slow to import, and Blender's process never needs it.

    usual_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, LARGEST_SHEET**2
    try:
        with Image.open(source if isinstance(source, Path) else io.BytesIO(source)) as sheet:
            yield sheet
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        name = source if isinstance(source, Path) else "The card's sheet"
        raise InputError(f"{name} cannot be read as a PNG or JPEG sheet: {error}") from None
    finally:
        Image.MAX_IMAGE_PIXELS = usual_limit


def read_cells(source: Path | bytes, columns: int, rows: int, count: int) -> Generator[np.ndarray, None, None]:
    """The first `count` cells of a picture's file or bytes, as uint8 RGBA of (height, width, 4), top row first."""
    with _opened(source) as sheet:
        width, height = sheet.width / columns, sheet.height / rows
        for index in range(count):
            row, column = divmod(index, columns)
            cell = sheet.crop((column * width, row * height, (column + 1) * width, (row + 1) * height))
            yield np.asarray(cell.convert("RGBA"))


def check_sheet(path: Path, width: int, height: int) -> None:
    """Raise InputError unless this is a PNG of that size, whose checksums hold and whose every row decodes."""
    with _opened(path) as sheet:
        if (sheet.format, sheet.size) != ("PNG", (width, height)) or not sheet.tile:
            raise InputError(f"{path} is not a PNG of {width}x{height} pixels.")
        sheet.verify()
    with _opened(path) as sheet:
        sheet.load()
    if not path.read_bytes().endswith(END):  # Pillow does not miss the end, but Blender's reader may.
        raise InputError(f"{path} is cut short.")
