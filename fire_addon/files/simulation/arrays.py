"""numpy's `.npz` files, whose checksums reveal damage. Nothing is pickled."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

DAMAGE = OSError, zipfile.BadZipFile, EOFError, ValueError, KeyError, RuntimeError  # what reading a zip may raise


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with zipfile.ZipFile(path, "w") as file:
        for name, array in arrays.items():
            with file.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_array(file: zipfile.ZipFile, name: str) -> np.ndarray:
    """`np.load` would parse a damaged header before the checksum is known, and may never check it."""
    return np.asarray(np.load(io.BytesIO(file.read(f"{name}.npy")), allow_pickle=False))
