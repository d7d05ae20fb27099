"""Preset files: TOML with a `format_version`, an optional `name` and `description`, and settings."""

import codecs
import dataclasses
import re
import tempfile
import tomllib
from pathlib import Path
from typing import Generic

from ..errors import InputError
from .folders import built_in_presets
from .schema import Settings, as_key, as_label, as_values, specs, suggestion, updated

FORMAT_VERSION = 1
LARGEST_FILE = 64 * 1024
LONGEST_NAME = 60
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


@dataclasses.dataclass(frozen=True)
class Preset(Generic[Settings]):
    key: str
    label: str
    description: str
    settings: Settings
    path: Path


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252")


def _read_table(path: Path) -> dict[str, object]:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a preset file.")
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise InputError(f"{path}: a preset is at most {LARGEST_FILE // 1024} KB.")
        content = re.sub(r"\r\n?", "\n", _decode(data))
        content = re.sub(r"(?m)^[^\"'\n]*", lambda bare: bare[0].replace("\N{NO-BREAK SPACE}", " "), content)
    except OSError as error:
        raise InputError(f"{path}: cannot read the preset: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not a text file. Save it as UTF-8.") from None
    try:
        return tomllib.loads(content)
    except (ValueError, RecursionError) as error:
        place = re.search(r"line (\d+)", str(error))
        line = content.rstrip().split("\n")[-1] if not place else content.split("\n")[int(place[1]) - 1]
        hint = " Write decimals with a point, not a comma." if re.search(r"=\s*[-+]?\d+,\d", line) else ""
        raise InputError(f"{path}: cannot read '{line.strip()[:80]}' as TOML: {error}.{hint}") from None


def read_preset(path: Path, defaults: Settings) -> Preset[Settings]:
    table = _read_table(path)
    if not table:
        raise InputError(f"{path}: the preset is empty.")
    version = table.pop("format_version", FORMAT_VERSION)
    if str(version).removesuffix(".0") not in map(str, range(1, FORMAT_VERSION + 1)):
        raise InputError(
            f"{path}: 'format_version' is {version!r:.20}, but this release reads versions up to {FORMAT_VERSION}. "
            "Update the add-on to use a newer preset."
        )
    label, description = str(table.pop("name", as_label(path.stem))), str(table.pop("description", ""))
    settings = updated(defaults, table, str(path))
    # A file that a preset names is found beside the preset.
    named = [key for key, spec in specs(settings).items() if spec.kind == "path" and getattr(settings, key)]
    settings = dataclasses.replace(settings, **{key: str(path.parent / getattr(settings, key)) for key in named})
    return Preset(as_key(path.stem), label, description, settings, path)


def file_stem(name: str) -> str:
    """A stem that is safe on every system, whatever the name holds, and that differs for different names."""
    stem = re.sub(r"[^\w]", lambda found: f"%{ord(found[0]):02x}", as_key(name))
    return f"{stem}%" if _WINDOWS_DEVICES.fullmatch(stem) else stem


class Library(Generic[Settings]):
    """The built-in and the user's presets of one kind, such as `flames`."""

    def __init__(self, kind: str, defaults: Settings, user_folder: Path) -> None:
        self.defaults = defaults
        self.built_in = built_in_presets() / kind
        self.user = user_folder / "presets" / kind

    def paths(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for folder in self.built_in, self.user:
            for path in sorted(folder.glob("*.toml")):
                found.setdefault(as_key(path.stem), path)
        return found

    def read_all(self) -> tuple[list[Preset[Settings]], list[str]]:
        """Every preset that loads, and a message for each one that does not."""
        presets, problems = [], []
        for path in self.paths().values():
            try:
                presets.append(read_preset(path, self.defaults))
            except InputError as error:
                problems.append(str(error))
        return presets, problems

    def load(self, name: str) -> Preset[Settings]:
        """Load a preset by its name, however it is spelt, or by the path of its file."""
        paths = self.paths()
        if path := paths.get(as_key(name)) or paths.get(file_stem(name)):
            return read_preset(path, self.defaults)
        if name.lower().endswith(".toml") or (len(name) < 250 and Path(name).is_file()):
            return read_preset(Path(name).absolute(), self.defaults)
        raise InputError(
            f"There is no preset '{name[:80]}'.{suggestion(name, paths)} The presets are: {', '.join(paths)}."
        )

    def is_users(self, preset: Preset[Settings]) -> bool:
        return preset.path.parent == self.user

    def save(self, name: str, settings: Settings, description: str = "") -> Preset[Settings]:
        import tomli_w  # Imported late, so that the add-on enables even if its wheels are missing.

        name, stem = name.strip(), file_stem(name)
        if not 0 < len(name) <= LONGEST_NAME or len(stem.encode()) > 240:
            raise InputError(f"A preset's name must have 1 to {LONGEST_NAME} characters.")
        path = self.paths().get(stem, self.user / f"{stem}.toml")
        if path.parent != self.user:
            raise InputError(f"'{name}' is a built-in preset. Choose another name.")
        table = {"format_version": FORMAT_VERSION, "name": name, "description": description, **as_values(settings)}
        self.user.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.user) as aside:
            draft = Path(aside) / "draft"
            draft.write_text(tomli_w.dumps(table), encoding="utf-8")
            draft.replace(path)
        return read_preset(path, self.defaults)

    def delete(self, name: str) -> None:
        paths = self.paths()
        path = paths.get(as_key(name)) or paths.get(file_stem(name))
        if path is None or path.parent != self.user:
            raise InputError(f"'{name}' is not one of your own presets, so it cannot be deleted.")
        path.unlink()
        path.with_suffix(".png").unlink(missing_ok=True)  # its thumbnail
