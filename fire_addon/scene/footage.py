"""Cards that play the user's own footage, and remember where it came from."""

import os
import re
from pathlib import Path
from typing import Any

import bpy

from .cards import is_card

_STAMP, _VERSION = "fire_footage", 1


def _sequence(source: Path) -> str:
    """The same for every frame of one sequence."""
    return str(source if source.is_dir() else source.with_name(re.sub(r"\d+(?=\D*$)", "#", source.stem)))


def _stamps() -> dict[Any, Any]:
    return {obj: obj[_STAMP] for obj in bpy.data.objects if footage_folder(obj)}


def footage_folder(obj: Any) -> Path | None:
    """The bake that a card of footage plays."""
    if not (is_card(obj) and _STAMP in obj and not obj.library):
        return None
    return Path(os.path.normpath(bpy.path.abspath(obj[_STAMP]["folder"])))


def footage_card(scene: Any, source: Path) -> Any:
    """The scene's card of this footage, or None."""
    cards = (obj for obj, stamp in _stamps().items() if stamp["source"] == _sequence(source))
    return next((card for card in cards if card.name in scene.objects), None)


def footage_name(source: Path) -> str:
    """The name that this footage has, or one that no other footage has."""
    taken = {stamp["source"]: stamp["name"] for stamp in _stamps().values()}
    stem = Path(_sequence(source)).name.replace("#", "").strip("._- ") or source.parent.name
    names = (f"{stem[:40]} Footage" + f" {number}" * (number > 1) for number in range(1, len(taken) + 2))
    used = {name.casefold() for name in taken.values()}
    return taken.get(_sequence(source)) or next(name for name in names if name.casefold() not in used)


def stamp_footage(card: Any, source: Path, name: str, folder: Path) -> None:
    is_beside = bpy.data.filepath and folder.is_relative_to(Path(bpy.data.filepath).parent)
    kept = bpy.path.relpath(str(folder)) if is_beside else str(folder)
    card[_STAMP] = {"version": _VERSION, "source": _sequence(source), "name": name, "folder": kept}
