"""Cards that play the user's own footage, and remember where it came from."""

import importlib.util
import os
import re
from pathlib import Path
from typing import NamedTuple, cast

import bpy

from ..errors import FireError
from ..files.manifest import Owner
from ..worker.jobs import HOW_TO_MEND
from ..worker.launch import python_program
from ..worker.requests import BlenderCommand
from .access import is_editable
from .cards import is_card
from .fire_stamps import FOOTAGE, STAMP_VERSION, FootageStamp
from .paths import absolute_path, is_same_place, stored_path


class FootageKey(NamedTuple):
    """The same for every frame of one sequence."""

    source: Path  # a folder; or a file without its suffix, and with # for a frame's number
    suffix: str


def footage_key(path: Path) -> FootageKey:
    if not importlib.util.find_spec("PIL"):
        raise FireError(f"The package PIL is missing. {HOW_TO_MEND}")
    from ..files.footage_search import find_footage  # The add-on must enable without Pillow.

    if path.is_dir():
        return FootageKey(path, path.suffix)
    found = find_footage(path)
    return FootageKey(path.with_name(found.stem if isinstance(found, Path) else found.pattern), path.suffix)


def decoder_command() -> BlenderCommand:
    """The `bpy` wheel has no program of its own."""
    script = str(Path(__file__).with_name("decoder_script.py"))
    blender = [bpy.app.binary_path, "--background", "--factory-startup", "-noaudio", "--python"]
    program = blender if bpy.app.binary_path else [python_program(), "-P"]
    return BlenderCommand(arguments=[*program, script], python_path=os.environ.get("PYTHONPATH", ""))


def _stamps() -> dict[bpy.types.Object, FootageStamp]:
    cards = (obj for obj in bpy.data.objects if obj.get(FOOTAGE) and is_card(obj) and is_editable(obj))
    return {card: cast(FootageStamp, card[FOOTAGE]) for card in cards}


def _is_of(stamp: FootageStamp, key: FootageKey) -> bool:
    known, wanted = absolute_path(stamp["source"]), key.source
    is_same = known.name == wanted.name and is_same_place(known.parent, wanted.parent)
    return is_same and stamp.get("suffix", key.suffix) == key.suffix


def footage_cards(scene: bpy.types.Scene, key: FootageKey) -> list[bpy.types.Object]:
    """The scene's cards of this footage."""
    shown = set(scene.objects)
    return [card for card, stamp in _stamps().items() if card in shown and _is_of(stamp, key)]


def footage_name(key: FootageKey) -> str:
    """The name that this footage has, or one that no other footage has."""
    stamps = _stamps().values()
    stem = re.sub(r"[._ -]*#", "", key.source.name).strip("._- ") or key.source.parent.name
    names = (f"{stem[:40]} Footage" + f" {number}" * (number > 1) for number in range(1, len(stamps) + 2))
    used = {stamp["name"].casefold() for stamp in stamps}
    known = next((stamp["name"] for stamp in stamps if _is_of(stamp, key)), "")
    return known or next(name for name in names if name.casefold() not in used)


def stamp_footage(card: bpy.types.Object, key: FootageKey, owner: Owner, folder: Path) -> None:
    card[FOOTAGE] = FootageStamp(
        version=STAMP_VERSION,
        id=owner["id"],
        name=owner["name"],
        folder=stored_path(folder),
        source=stored_path(key.source),
        suffix=key.suffix,
    )
