"""Cards that play the user's own footage, and remember where it came from."""

import re
from pathlib import Path
from typing import cast

import bpy

from ..files.manifest import Owner
from .access import is_editable
from .cards import is_card
from .fire_stamps import FOOTAGE, STAMP_VERSION, FootageStamp
from .paths import absolute_path, is_same_place, stored_path


def _sequence(source: Path) -> Path:
    """The same for every frame of one sequence."""
    return source if source.is_dir() else source.with_name(re.sub(r"\d+(?=\D*$)", "#", source.stem))


def _stamps() -> dict[bpy.types.Object, FootageStamp]:
    cards = (obj for obj in bpy.data.objects if obj.get(FOOTAGE) and is_card(obj) and is_editable(obj))
    return {card: cast(FootageStamp, card[FOOTAGE]) for card in cards}


def _is_of(stamp: FootageStamp, source: Path) -> bool:
    known, wanted = absolute_path(stamp["source"]), _sequence(source)
    is_same = known.name == wanted.name and is_same_place(known.parent, wanted.parent)
    return is_same and stamp.get("suffix", source.suffix) == source.suffix


def footage_cards(scene: bpy.types.Scene, source: Path) -> list[bpy.types.Object]:
    """The scene's cards of this footage."""
    shown = set(scene.objects)
    return [card for card, stamp in _stamps().items() if card in shown and _is_of(stamp, source)]


def footage_name(source: Path) -> str:
    """The name that this footage has, or one that no other footage has."""
    stamps = _stamps().values()
    stem = _sequence(source).name.replace("#", "").strip("._- ") or source.parent.name
    names = (f"{stem[:40]} Footage" + f" {number}" * (number > 1) for number in range(1, len(stamps) + 2))
    used = {stamp["name"].casefold() for stamp in stamps}
    known = next((stamp["name"] for stamp in stamps if _is_of(stamp, source)), "")
    return known or next(name for name in names if name.casefold() not in used)


def stamp_footage(card: bpy.types.Object, source: Path, owner: Owner, folder: Path) -> None:
    card[FOOTAGE] = FootageStamp(
        version=STAMP_VERSION,
        id=owner["id"],
        name=owner["name"],
        folder=stored_path(folder),
        source=stored_path(_sequence(source)),
        suffix=source.suffix,
    )
