"""Remake docs/settings.md from the declarations: python tools/make_reference.py"""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from fire_addon.settings import export, flames, flowmaps, materials, simulation, variations  # noqa: E402
from fire_addon.settings.schema import Spec, specs  # noqa: E402

PAGE = ROOT / "docs" / "settings.md"
SECTIONS: dict[str, type] = {
    "Flames": flames.FlameSettings,
    "Variations": variations.VariationSettings,
    "Flowmaps": flowmaps.FlowmapSettings,
    "Flow brush": flowmaps.BrushSettings,
    "Materials": materials.MaterialSettings,
    "Burnable objects": materials.ObjectSettings,
    "A scene's burn": materials.BurnSettings,
    "Igniters and extinguishers": materials.ToolSettings,
    "Simulate Flames": simulation.SimulationSettings,
    "A simulation's look": simulation.ShotSettings,
    "Export": export.ExportSettings,
    "Footage": export.FootageSettings,
    "Burn maps": export.BurnMapSettings,
}


def row(key: str, spec: Spec) -> str:
    default, allowed = str(spec.default), ", ".join(spec.choices) or spec.kind
    if spec.kind in ("number", "integer"):
        default, allowed = f"{spec.default:.10g}", f"{spec.low:.10g} to {spec.high:.10g} {spec.unit}".rstrip()
    elif isinstance(spec.default, tuple):
        default = "#" + bytes(round(255 * channel) for channel in spec.default).hex()
    elif spec.kind == "flag":
        default, allowed = default.lower(), "true, false"
    return f"| `{key}` | {spec.label} | {default} | {allowed} | {spec.tooltip} |"


def page() -> str:
    lines = [
        "# Settings",
        "",
        "Made by `tools/make_reference.py`. Each key is a property, whose choices are upper case. Flame and material",
        "keys work in presets, and flame and flowmap keys in `--set`. Export and footage keys are options, such as",
        "`--max-size`.",
    ]
    for title, declaration in SECTIONS.items():
        lines += ["", f"## {title}", "", "| Key | Label | Default | Allowed | Meaning |", "|---|---|---|---|---|"]
        lines += [row(key, spec) for key, spec in specs(declaration).items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
