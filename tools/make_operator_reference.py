"""Remake docs/operators.md from the registered operators: python tools/make_operator_reference.py. It needs bpy."""

import os
import sys
from pathlib import Path
from typing import cast

import bpy

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "operators.md"
_KINDS = {
    "BOOLEAN": "true or false",
    "INT": "a whole number",
    "FLOAT": "a number",
    "STRING": "text",
    "COLLECTION": "a list",
}


def _values(argument: bpy.types.Property) -> str:
    if isinstance(argument, bpy.types.EnumProperty):
        return ", ".join(f'`"{item.identifier}"`' for item in argument.enum_items) or "a choice"
    if length := getattr(argument, "array_length", 0):
        return f"{length} numbers"
    return _KINDS[argument.type]


def _section(name: str) -> list[str]:
    operator = cast(bpy.types.Struct, getattr(bpy.ops.fire, name).get_rna_type())  # type: ignore[attr-defined]
    arguments = [item for item in operator.properties if item.identifier != "rna_type"]
    arguments = [item for item in arguments if not item.identifier.startswith("filter_")]  # for the file browser
    lines = ["", f"## `{name}`", "", f"**{operator.name}.** {' '.join(operator.description.split())}."]
    if arguments:
        lines += ["", "| Argument | Takes | Meaning |", "|---|---|---|"]
    return lines + [
        f"| `{item.identifier}` | {_values(item)} | {item.description or item.name} |" for item in arguments
    ]


def page() -> str:
    """The add-on must be registered."""
    lines = [
        "# Operators",
        "",
        "Made by `tools/make_operator_reference.py`. A [script](scripting.md#operators) finds each in `bpy.ops.fire`.",
    ]
    names = sorted(dir(bpy.ops.fire))  # type: ignore[attr-defined]
    return "\n".join(lines + [line for name in names for line in _section(name)]) + "\n"


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    import fire_addon

    fire_addon.register()
    PAGE.write_text(page(), "utf-8")
    fire_addon.unregister()
    os._exit(0)  # The bpy wheel can hang as it frees itself.
