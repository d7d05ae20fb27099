"""Dataclasses to JSON values and back, by their annotations. A field that a file lacks takes its default."""

import dataclasses
import functools
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeVar, cast

import numpy as np

Kind = TypeVar("Kind")


def encode(value: object, keep: Callable[[np.ndarray], object] = np.ndarray.tolist) -> object:
    """`keep` stores an array, and returns the JSON value that stands for it."""
    if isinstance(value, np.ndarray):
        return {"__array__": keep(value)}
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, range):
        return [value.start, value.stop - 1]
    if dataclasses.is_dataclass(value):
        return {field.name: encode(getattr(value, field.name), keep) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): encode(value[key], keep) for key in sorted(value)}
    if isinstance(value, Sequence):
        return [encode(item, keep) for item in value]
    raise TypeError(f"A simulation's folder cannot hold a {type(value).__name__}")


@functools.cache
def _annotations(kind: type) -> dict[str, object]:
    return typing.get_type_hints(kind)


def _decode(kind: object, value: object, fetch: Callable[[object], np.ndarray], name: str) -> object:
    form, inner = typing.get_origin(kind) or kind, typing.get_args(kind)
    if form in (types.UnionType, typing.Union):
        return None if value is None and types.NoneType in inner else _decode(inner[0], value, fetch, name)
    match value:
        case {"__array__": stored}:
            return fetch(stored)
        case dict() if isinstance(form, type) and dataclasses.is_dataclass(form):
            kinds = _annotations(form)
            if unknown := value.keys() - kinds.keys():
                raise ValueError(f"'{min(unknown)}' is unknown")
            return form(**{key: _decode(kinds[key], item, fetch, key) for key, item in value.items()})
        case dict() if form in (dict, Mapping):
            return {inner[0](key): _decode(inner[1], item, fetch, name) for key, item in value.items()}
        case [int(first), int(last)] if form is range:
            return range(first, last + 1)
        case list() if form is tuple and ... not in inner and len(value) == len(inner):
            return tuple(_decode(part, item, fetch, name) for part, item in zip(inner, value, strict=True))
        case list() if form in (list, Sequence) or (form is tuple and ... in inner):
            items = [_decode(inner[0], item, fetch, name) for item in value]
            return items if form is list else tuple(items)
    if value in inner if form is Literal else type(value) is form or (form, type(value)) == (float, int):
        return value
    raise ValueError(f"'{name}' is damaged")


def decode(kind: type[Kind], value: object, fetch: Callable[[object], np.ndarray] = np.array) -> Kind:
    """Raises ValueError or TypeError if the value does not fit."""
    return cast(Kind, _decode(kind, value, fetch, kind.__name__))
