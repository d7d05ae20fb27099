"""Blender properties made from setting declarations, and the way back."""

from collections.abc import Callable, Iterable
from typing import Any

import bpy

from ..scene.compat import PATH_OPTIONS
from ..settings.schema import LONGEST_TEXT, Settings, Spec, as_label, specs, updated

_BLENDER_UNITS = {"m": "LENGTH", "m/s": "VELOCITY", "s": "TIME_ABSOLUTE"}
Update = Callable[[Any, Any], None]


def as_property(spec: Spec, update: Update | None = None) -> Any:
    """Choices become upper-case enum items. Solved and baked settings cannot be keyframed."""
    props: Any = bpy.props
    common: dict[str, Any] = {"name": spec.label, "description": spec.tooltip, "default": spec.default}
    common |= {"options": set(), **({"update": update} if update else {})}
    soft_low, soft_high = spec.soft or (spec.low, spec.high)
    limits = {"min": spec.low, "max": spec.high, "soft_min": soft_low, "soft_max": soft_high}
    if spec.unit and spec.unit not in (*_BLENDER_UNITS, "px"):
        common["name"] = f"{spec.label} ({spec.unit})"
    match spec.kind:
        case "number":
            is_factor = not spec.unit and (soft_low, soft_high) == (0, 1)
            return props.FloatProperty(
                **common, **limits, unit=_BLENDER_UNITS.get(spec.unit, "NONE"),
                subtype="FACTOR" if is_factor else "NONE",
                step=min(100, max(0.1, (soft_high - soft_low) / 2)),
                precision=0 if soft_high >= 500 else 3 if 0 < spec.low < 0.01 else 2,
            )  # fmt: skip
        case "integer":
            return props.IntProperty(**common, **limits, subtype="PIXEL" if spec.unit == "px" else "NONE")
        case "flag":
            return props.BoolProperty(**common)
        case "choice":
            items = [(key.upper(), as_label(key), tooltip) for key, tooltip in spec.choices.items()]
            return props.EnumProperty(**common | {"default": str(spec.default).upper()}, items=items)
        case "colour":
            return props.FloatVectorProperty(**common, subtype="COLOR_GAMMA", min=0, max=1)
        case "path":
            return path_property(**common, subtype="FILE_PATH")
    return props.StringProperty(**common, maxlen=LONGEST_TEXT)


def path_property(**arguments: Any) -> Any:
    arguments["options"] = PATH_OPTIONS
    return bpy.props.StringProperty(**arguments)


def as_properties(declaration: Any, update: Update | None = None) -> dict[str, Any]:
    """Annotations for a PropertyGroup that mirrors a settings dataclass."""
    return {key: as_property(spec, update) for key, spec in specs(declaration).items()}


def read_settings(group: Any, defaults: Settings, keys: Iterable[str] | None = None) -> Settings:
    """`defaults` with the values of a PropertyGroup, all or only `keys`."""
    known, values = specs(defaults), {}
    for key in known if keys is None else keys:
        value = getattr(group, key)
        match known[key].kind:
            case "number":
                value = float(f"{value:.6g}")  # Undo float32 rounding, so that 0.3 here is 0.3 in a preset.
            case "colour":
                value = [round(channel, 6) for channel in value]
            case "path" if value:
                value = bpy.path.abspath(value, library=group.id_data.library)
        values[key] = value
    return updated(defaults, values, "The Fire panel")


def write_settings(group: Any, settings: Any, keys: Iterable[str] | None = None) -> None:
    known = specs(settings)
    for key in known if keys is None else keys:
        value = getattr(settings, key)
        setattr(group, key, value.upper() if known[key].kind == "choice" else value)
