"""A burn map's file, with the manifest beside it that turns its levels back into time."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..settings.export import plain_name
from .manifest import FORMAT_VERSION, read_table, write_table
from .staging import staged

_ENDINGS = {"texture": ("_burn.png", "_burn.json"), "gltf": ("_burn_mesh.glb", "_burn_mesh.json")}
_CHANNELS = {"red": "ignition", "green": "burn-out", "blue": "1 where it burns"}


@dataclasses.dataclass(frozen=True)
class BurnTiming:
    """The scene frames of levels 0 and 1, and the seconds between them."""

    start_frame: float
    end_frame: float
    seconds: float


@contextlib.contextmanager
def staged_burn_maps(folder: Path, names: list[str], kind: str, timing: BurnTiming) -> Iterator[list[Path]]:
    """Yield the path to write for each object's name. They replace those objects' earlier maps, all or none."""
    files = {name: [plain_name(name) + ending for ending in _ENDINGS[kind]] for name in names}
    owners = {manifest: name for name, (_, manifest) in files.items()}

    def refuse_shared(name: str, owner: object) -> None:
        if owner != name:
            raise InputError(f"'{name}' and '{owner}' would share the file {files[name][0]}. Rename one of them.")

    def ours(found: Path) -> list[str]:
        earlier = [name for name, (_, manifest) in files.items() if (found / manifest).exists()]
        for name in earlier:
            refuse_shared(name, read_table(found / files[name][1], "burn map").get("object"))
        return [file for name in earlier for file in files[name]]

    for name, (_, manifest) in files.items():
        refuse_shared(name, owners[manifest])
    with staged(folder, [file for pair in files.values() for file in pair], ours) as aside:
        yield [aside / picture for picture, _ in files.values()]
        for name, (picture, manifest) in files.items():
            table = {"format_version": FORMAT_VERSION, "object": name, **vars(timing), **_CHANNELS, "files": [picture]}
            write_table(aside / manifest, table)
