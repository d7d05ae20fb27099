"""What passes between Blender and the worker, in files: JSON values, numpy arrays, paths, settings and requests.

Pickle would not do: as an extension, the package has one name in Blender and another in the worker.

A file is a row of parts, each a header, JSON, one buffer for all its arrays, and a checksum. Long lists go first, a few
items to a part, and the last part is the message. So Blender can write and read any message in short steps.
"""

import dataclasses
import functools
import json
import os
import struct
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np

from ..errors import FireError
from ..files.burn_maps import BurnTiming
from ..settings.export import BurnMapSettings, ExportSettings, FootageSettings
from ..settings.flames import FlameSettings
from ..settings.flowmaps import FlowmapSettings
from ..settings.schema import updated
from . import requests

_ARRAY, _PATH, _CLASS, _PARTS = "__array__", "__path__", "__class__", "__parts__"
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
_HEADER, _CHECKSUM = struct.Struct("<QQ?"), struct.Struct("<I")  # the JSON's and the buffer's length; is it the last
_ITEMS_PER_PART, _BYTES_PER_STEP, _ALIGNMENT = 25, 2 << 20, 16


def _pieces(array: np.ndarray) -> Iterator[bytes]:
    """Its bytes in C order, a step's worth at a time."""
    if array.nbytes <= _BYTES_PER_STEP:
        yield array.tobytes()
    elif rows := _BYTES_PER_STEP * len(array) // array.nbytes:
        for first in range(0, len(array), rows):
            yield array[first : first + rows].tobytes()
    else:
        for row in array:
            yield from _pieces(row)


def _fields(value: object) -> dict[str, object]:
    if type(value).__name__ not in _CLASSES:
        raise TypeError(f"A message cannot hold a {type(value).__name__}")
    return {_CLASS: type(value).__name__, **vars(value)}


def _write_part(file: BinaryIO, part: object, is_last: bool) -> Iterator[None]:
    arrays: list[np.ndarray] = []
    size = 0

    def encode(value: object) -> object:
        nonlocal size
        if isinstance(value, np.ndarray) and not value.dtype.hasobject and not value.dtype.names:
            arrays.append(value)
            offset, size = size, size + value.nbytes + -value.nbytes % _ALIGNMENT
            return {_ARRAY: [value.shape, value.dtype.str, offset]}
        if isinstance(value, range):
            return list(value)
        if isinstance(value, np.generic):
            return value.item()
        return {_PATH: str(value)} if isinstance(value, Path) else _fields(value)

    text = json.dumps(part, default=encode, separators=(",", ":")).encode()
    start = _HEADER.pack(len(text), size, is_last) + text
    file.write(start)
    checksum, unrested = zlib.crc32(start), 0
    for array in arrays:
        for piece in _pieces(array):
            checksum, unrested = zlib.crc32(piece, checksum), unrested + file.write(piece)
            if unrested >= _BYTES_PER_STEP:
                unrested = 0
                yield
        file.write(padding := bytes(-array.nbytes % _ALIGNMENT))
        checksum = zlib.crc32(padding, checksum)
    file.write(_CHECKSUM.pack(checksum))


def write_in_steps(file: BinaryIO, message: object) -> Generator[None, None, None]:
    """Yields every millisecond or two."""
    if isinstance(message, dict | requests.Request):
        message, written = dict(message) if isinstance(message, dict) else _fields(message), 0
        for key, items in message.items():
            if isinstance(items, list | tuple) and len(items) > _ITEMS_PER_PART:
                firsts = range(0, len(items), _ITEMS_PER_PART)
                for first in firsts:
                    yield from _write_part(file, items[first : first + _ITEMS_PER_PART], False)
                    yield
                message[key] = {_PARTS: [written, written := written + len(firsts)]}
    yield from _write_part(file, message, True)


def _decode(buffer: np.ndarray, parts: list[list[object]], table: dict[str, object]) -> object:
    if _ARRAY in table:
        shape, kind, offset = cast(tuple[list[int], str, int], table[_ARRAY])
        return np.ndarray(shape, kind, buffer, offset)
    if _PATH in table:
        return Path(str(table[_PATH]))
    if _PARTS in table:
        return [item for part in parts[slice(*cast(list[int], table[_PARTS]))] for item in part]
    if _CLASS in table:
        declared = _CLASSES[str(table.pop(_CLASS))]
        return updated(declared(), table, _SETTINGS[declared]) if declared in _SETTINGS else declared(**table)
    return table


def read_in_steps(path: Path) -> Generator[None, None, object]:
    """Yields every millisecond or two, and returns the message. Settings are checked as they arrive."""
    parts: list[list[object]] = []
    try:
        with path.open("rb") as file:
            while True:
                length, size, is_last = _HEADER.unpack(header := file.read(_HEADER.size))
                if length + size > os.fstat(file.fileno()).st_size - file.tell():
                    raise ValueError("it is cut short")
                text, buffer = file.read(length), np.empty(size, np.uint8)
                checksum = zlib.crc32(header + text)
                for first in range(0, size, _BYTES_PER_STEP):
                    file.readinto(piece := buffer[first : first + _BYTES_PER_STEP].data)
                    checksum = zlib.crc32(piece, checksum)
                    yield
                if file.read(_CHECKSUM.size) != _CHECKSUM.pack(checksum):
                    raise ValueError("its checksum is wrong")
                part = json.loads(text, object_hook=functools.partial(_decode, buffer, parts))
                if is_last:
                    return part
                parts.append(part)
                yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, struct.error) as error:
        raise FireError(f"A message between Blender and the worker was damaged: {error}") from error


def write_message(path: Path, message: object) -> None:
    with path.open("wb") as file:
        for _ in write_in_steps(file, message):
            pass


def take_message(path: Path) -> object:
    """Read a message and delete its file."""
    steps = read_in_steps(path)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value
    finally:
        path.unlink(missing_ok=True)
