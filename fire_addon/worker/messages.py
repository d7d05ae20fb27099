"""What passes between Blender and the worker, in files: JSON values, numpy arrays, paths, settings and requests.

Pickle would not do: as an extension, the package has one name in Blender and another in the worker.
"""

import dataclasses
import json
from pathlib import Path

import numpy as np

from ..errors import FireError
from ..files.burn_maps import BurnTiming
from ..settings.export import BurnMapSettings, ExportSettings, FootageSettings
from ..settings.flames import FlameSettings
from ..settings.flowmaps import FlowmapSettings
from ..settings.schema import updated
from . import requests

_ARRAY, _PATH, _CLASS = "__array__", "__path__", "__class__"
_SETTINGS = {
    FlameSettings: "The settings",
    ExportSettings: "The export",
    FootageSettings: "The footage",
    FlowmapSettings: "The flowmap",
    BurnMapSettings: "The burn map",
}
_CLASSES = {
    kind.__name__: kind
    for kind in (*_SETTINGS, BurnTiming, *vars(requests).values())
    if isinstance(kind, type) and dataclasses.is_dataclass(kind)
}


def write_message(path: Path, message: object) -> None:
    arrays: dict[str, np.ndarray] = {}

    def encode(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = value
            return {_ARRAY: name}
        if isinstance(value, Path):
            return {_PATH: str(value)}
        if type(value).__name__ in _CLASSES:
            return {_CLASS: type(value).__name__, **vars(value)}
        raise TypeError(f"A message cannot hold a {type(value).__name__}")

    arrays["json"] = np.frombuffer(json.dumps(message, default=encode).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]  # No array is called `allow_pickle`.


def _decode(table: dict[str, object], archive: np.lib.npyio.NpzFile) -> object:
    if _ARRAY in table:
        return archive[str(table[_ARRAY])]
    if _PATH in table:
        return Path(str(table[_PATH]))
    if _CLASS in table:
        kind = _CLASSES[str(table.pop(_CLASS))]
        return updated(kind(), table, _SETTINGS[kind]) if kind in _SETTINGS else kind(**table)
    return table


def take_message(path: Path) -> object:
    """Read a message and delete its file. Settings are checked as they arrive."""
    import zipfile  # Slow to import, and not needed to enable the add-on.

    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return json.loads(archive["json"].tobytes(), object_hook=lambda table: _decode(table, archive))
    except (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile) as error:
        raise FireError(f"A message between Blender and the worker was damaged: {error}") from error
    finally:
        path.unlink(missing_ok=True)
