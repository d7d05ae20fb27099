"""What each engine needs beside the textures. Every target gets an atlas and a note."""

from pathlib import Path

from ...settings.export import ExportSettings
from ..manifest import listed_files, write_table
from . import atlas, godot, notes, web
from .description import MANIFEST, Description, texture_names

_WRITERS = {"godot": godot, "web": web}


def file_names(export: ExportSettings) -> list[str]:
    own = _WRITERS[export.target].file_names(export) if export.target in _WRITERS else []
    return [*texture_names(export), atlas.NAME, notes.NAME, *own, MANIFEST]


def exported_files(folder: Path) -> list[str]:
    """What the export in `folder` wrote, which is all that the next one may replace."""
    return listed_files(folder / MANIFEST, "export")


def write_companions(folder: Path, fire: Description) -> None:
    """The textures must be in `folder` already."""
    atlas.write(folder, fire)
    notes.write(folder, fire)
    if fire.export.target in _WRITERS:
        _WRITERS[fire.export.target].write(folder, fire)
    write_table(folder / MANIFEST, {**fire.facts(), "files": file_names(fire.export)})
