"""The options that `bake`, `export` and `footage` share."""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from ..settings.export import SHEET_KEYS, ExportSettings
from ..settings.schema import Settings, specs, updated
from ..worker.results import Written


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def add_settings(parser: argparse._ActionsContainer, declaration: type[Settings]) -> None:
    """One option for each setting. Values stay text, for `read_options` to check."""
    for key, spec in specs(declaration).items():
        default = "" if spec.default == "" else f" (default: {str(spec.default).lower()})"
        meaning = f"{spec.tooltip[0].lower()}{spec.tooltip[1:]}{default}"
        if spec.kind == "flag":
            action = argparse.BooleanOptionalAction if spec.default else "store_true"
            parser.add_argument(_flag(key), action=action, default=None, help=meaning)
        else:
            parser.add_argument(
                _flag(key), metavar="|".join(spec.choices) or ("TEXT" if spec.kind == "text" else "N"), help=meaning
            )


def add_export_options(parser: argparse.ArgumentParser) -> None:
    add_settings(parser.add_argument_group("export"), ExportSettings)


def read_options(arguments: argparse.Namespace, settings: Settings) -> Settings:
    for key in specs(settings):
        if (value := getattr(arguments, key)) is not None:
            settings = updated(settings, {key: value}, _flag(key))
    return settings


def chosen_export(arguments: argparse.Namespace, name: str = "") -> ExportSettings:
    export = read_options(arguments, ExportSettings(name=name))
    given = [key for key in SHEET_KEYS if getattr(arguments, key) is not None]
    if given and not export.for_engine:
        raise InputError(f"{_flag(given[0])} shapes an engine's sheet. Add --target unity, unreal, godot or web.")
    return export


def out_folder(out: str) -> Path:
    if not out.strip():
        raise InputError("--out must name a folder.")
    return Path(out).expanduser()


def print_warnings(result: Written) -> None:
    for warning in result["warnings"]:
        print(f"fire-addon: warning: {warning}", file=sys.stderr)


def print_export(export: ExportSettings, folder: Path) -> None:
    if export.for_engine:
        print(f"Exported for {export.target} into {folder}. README.txt there says what to do next.")
