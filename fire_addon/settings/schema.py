"""Declare a setting once; Blender properties, presets, `--set` and the reference all derive from it."""

import contextlib
import dataclasses
import difflib
import math
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, TypeVar

from ..errors import InputError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Kind = Literal["number", "integer", "flag", "choice", "colour", "text", "path"]
Colour = tuple[float, float, float]
Value = bool | int | float | str | Colour
Values = dict[str, bool | int | float | str | list[float]]  # settings by key, as JSON and TOML hold them
Settings = TypeVar("Settings", bound="DataclassInstance")
Default = TypeVar("Default", bound=Value)

LONGEST_TEXT = 1024
_FLAG_WORDS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclasses.dataclass(frozen=True)
class Spec:
    """What a setting is called, means and accepts. `soft` is the range that a slider drags over."""

    kind: Kind
    default: Value
    label: str
    tooltip: str
    low: float = 0.0
    high: float = 1.0
    soft: tuple[float, float] | None = None
    unit: str = ""
    choices: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def allowed(self) -> str:
        span = f"from {self.low:.10g} to {self.high:.10g} {self.unit}".rstrip()
        return {
            "number": f"a number {span}",
            "integer": f"a whole number {span}",
            "flag": "true or false",
            "choice": "one of " + ", ".join(self.choices),
            "colour": 'an sRGB colour, as "#ff8800" or as three numbers from 0 to 1',
            "text": f"text of at most {LONGEST_TEXT} characters",
            "path": f"a path of at most {LONGEST_TEXT} characters",
        }[self.kind]

    def read(self, value: object) -> Value:
        """Return the value in this setting's type. Raise ValueError, perhaps with a hint, if it does not fit."""
        match self.kind:
            case "number":
                return _read_number(value, self.low, self.high)
            case "integer":
                whole = _read_number(value, self.low, self.high)
                if whole.is_integer():
                    return int(whole)
            case "flag" if isinstance(value, str | int) and str(value).strip().lower() in _FLAG_WORDS:
                return _FLAG_WORDS[str(value).strip().lower()]
            case "choice" if isinstance(value, str):
                if as_key(value) in self.choices:
                    return as_key(value)
                raise ValueError(suggestion(value, self.choices))
            case "colour":
                return _read_colour(value)
            case "text" | "path" if isinstance(value, str) and len(value) <= LONGEST_TEXT and "\0" not in value:
                return value
        raise ValueError("")


def _read_number(value: object, low: float, high: float) -> float:
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?\d+,\d+\s*", value):
        raise ValueError(" Write decimals with a point, not a comma.")
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with contextlib.suppress(ValueError, OverflowError):
            if math.isfinite(read := float(value)) and low <= read <= high:
                return read
    raise ValueError("")


def _read_colour(value: object) -> Colour:
    if isinstance(value, str):
        if digits := re.fullmatch(r"#?([0-9a-fA-F]{6})", value.strip()):
            value = [byte / 255 for byte in bytes.fromhex(digits[1])]
        else:
            value = value.strip("[]() ").split(",")
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("")
    red, green, blue = (_read_number(channel, 0, 1) for channel in value)
    return red, green, blue


def _field(default: Default, spec: Spec) -> Default:
    return dataclasses.field(default=default, metadata={"spec": spec})


def number(
    default: float, label: str, tooltip: str, low: float, high: float, unit: str = "",
    soft: tuple[float, float] | None = None,
) -> float:  # fmt: skip
    return _field(float(default), Spec("number", float(default), label, tooltip, low, high, soft, unit))


def integer(
    default: int, label: str, tooltip: str, low: int, high: int, unit: str = "",
    soft: tuple[int, int] | None = None,
) -> int:  # fmt: skip
    return _field(default, Spec("integer", default, label, tooltip, low, high, soft, unit))


def flag(default: bool, label: str, tooltip: str) -> bool:
    return _field(default, Spec("flag", default, label, tooltip))


def choice(default: str, label: str, tooltip: str, choices: Mapping[str, str]) -> str:
    """`choices` maps each key to its tooltip. A .blend stores the position, so add new keys at the end."""
    return _field(default, Spec("choice", default, label, tooltip, choices=choices))


def colour(default: str, label: str, tooltip: str) -> Colour:
    levels = _read_colour(default)
    return _field(levels, Spec("colour", levels, label, tooltip))


def text(default: str, label: str, tooltip: str) -> str:
    return _field(default, Spec("text", default, label, tooltip))


def path(label: str, tooltip: str) -> str:
    return _field("", Spec("path", "", label, tooltip))


def specs(declaration: "DataclassInstance | type[DataclassInstance]") -> dict[str, Spec]:
    """The settings of a dataclass, or of one of its instances, by key."""
    return {field.name: field.metadata["spec"] for field in dataclasses.fields(declaration)}


def as_key(name: str) -> str:
    """`Hard Paper`, `hard-paper` and `hard_paper` are one name."""
    return re.sub(r"[\s_-]+", "_", name.strip()).casefold()


def as_label(key: str) -> str:
    return key.replace("_", " ").title()


def suggestion(name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(as_key(name)[:80], list(known), n=1, cutoff=0.5)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def updated(settings: Settings, values: Mapping[str, object], origin: str) -> Settings:
    """Return `settings` with `values` checked and applied. Errors start with `origin`, such as a file's name."""
    known, changes = specs(settings), {}
    for name, value in values.items():
        key = as_key(name)
        if key not in known:
            hint = suggestion(key, known) or f" The settings are: {', '.join(known)}."
            raise InputError(f"{origin}: there is no setting '{name[:80]}'.{hint}")
        if key in changes:
            raise InputError(f"{origin}: '{key}' is given twice.")
        try:
            changes[key] = known[key].read(value)
        except ValueError as hint:
            raise InputError(f"{origin}: '{key}' must be {known[key].allowed()}, not {value!r:.80}.{hint}") from None
    return dataclasses.replace(settings, **changes)


def as_values(settings: "DataclassInstance") -> Values:
    """The settings as JSON or TOML values, which `updated` reads back."""
    return {key: list(item) if isinstance(item, tuple) else item for key, item in dataclasses.asdict(settings).items()}
