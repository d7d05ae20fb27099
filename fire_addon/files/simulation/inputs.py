"""What a job is given: the scenery, and the shot with a scenery of its own."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import cast

from ...core.scene_fire.model import Instant, SceneMesh, Scenery
from ...core.shot.looks import Looks
from ...core.shot.model import View
from ...settings.flames import FlameSettings
from ...settings.simulation import ShotSettings
from .archive import Archive, ArchiveWriter, digest_of_table, finished
from .coding import encode

_ADVICE = "Prepare the folder again from Blender."
_ONLY_FOR_BAKES = {"fill_frames"}


@dataclasses.dataclass(frozen=True)
class _Index:
    """The names under which the archive holds each value."""

    frame_seconds: float
    meshes: Sequence[str]
    instants: Mapping[int, str]
    views: Mapping[int, str]
    look: FlameSettings = FlameSettings()
    settings: ShotSettings = ShotSettings()
    looks: str = ""

    @property
    def digest(self) -> str:
        """Without looks it is that of format 1, whose receipts bear it. So no later setting of a bake may count."""
        table, look = (cast(dict[str, object], encode(item)) for item in (self, self.look))
        table["look"] = {key: value for key, value in look.items() if key not in _ONLY_FOR_BAKES}
        return digest_of_table({key: value for key, value in table.items() if key != "looks" or value})


@dataclasses.dataclass(frozen=True)
class Shot:
    scenery: Scenery  # what hides the fire
    view: Callable[[int], View]  # before the first and after the last, the camera stands still
    look: FlameSettings
    settings: ShotSettings
    digest: str
    looks: Looks = Looks()


class SceneryWriter:
    """Calls may come in any order. Each is a generator that yields every few milliseconds: run it to its end."""

    def __init__(self, path: Path, frame_seconds: float) -> None:
        self.archive, self._frame_seconds = ArchiveWriter(path), frame_seconds
        self._meshes: list[str] = []
        self._instants: dict[int, str] = {}
        self._views: dict[int, str] = {}

    def add_meshes(self, meshes: Sequence[SceneMesh]) -> Iterator[None]:
        """They go after any that were added before."""
        for mesh in meshes:
            self._meshes.append((yield from self.archive.add(mesh)))
            yield

    def add_instant(self, frame: int, instant: Instant) -> Iterator[None]:
        """It holds until the next frame that has one, so a still scene needs only one."""
        self._instants[frame] = yield from self.archive.add(instant)

    def _index(self) -> _Index:
        if not self._instants:
            raise ValueError("a scenery needs an instant")
        return _Index(self._frame_seconds, self._meshes, self._instants, self._views)

    def finish(self) -> str:
        """Returns the digest of all that was added."""
        self.archive.finish(index := self._index())
        return index.digest


class ShotWriter(SceneryWriter):
    def __init__(self, path: Path, frame_seconds: float, look: FlameSettings, settings: ShotSettings) -> None:
        super().__init__(path, frame_seconds)
        self.look, self.settings, self._looks = look, settings, ""

    def add_looks(self, looks: Looks) -> Iterator[None]:
        self._looks = "" if looks.are_plain else (yield from self.archive.add(looks))

    def add_view(self, frame: int, view: View) -> Iterator[None]:
        """It too holds until the next."""
        self._views[frame] = yield from self.archive.add(view)

    def _index(self) -> _Index:
        if not self._views:
            raise ValueError("a shot needs a view")
        return dataclasses.replace(super()._index(), look=self.look, settings=self.settings, looks=self._looks)


def _in_force(names: Mapping[int, str], frame: int) -> str:
    return names[frame if frame in names else max((key for key in names if key < frame), default=min(names))]


def _scenery(archive: Archive, index: _Index) -> Scenery:
    read = functools.lru_cache(4)(functools.partial(archive.read, Instant))
    meshes = [archive.read(SceneMesh, name) for name in index.meshes]
    frames = range(min(index.instants), max(index.instants) + 1)
    return Scenery(meshes, frames, index.frame_seconds, lambda frame: read(_in_force(index.instants, frame)))


@contextlib.contextmanager
def open_scenery(path: Path) -> Iterator[Scenery]:
    with Archive(path, _ADVICE) as archive:
        yield _scenery(archive, archive.read(_Index))


@contextlib.contextmanager
def open_shot(path: Path) -> Iterator[Shot]:
    with Archive(path, _ADVICE) as archive:
        index = archive.read(_Index)
        yield Shot(
            _scenery(archive, index),
            lambda frame: archive.read(View, _in_force(index.views, frame)),
            index.look,
            index.settings,
            index.digest,
            archive.read(Looks, index.looks) if index.looks else Looks(),
        )


def write_looks(path: Path, looks: Looks) -> None:
    with contextlib.ExitStack() as closing:
        archive = ArchiveWriter(path)
        closing.callback(archive.abandon)
        archive.finish(finished(archive.add(looks)))


def read_looks(path: Path) -> Looks:
    with Archive(path, _ADVICE) as archive:
        return archive.read(Looks, archive.read(str))


def shot_digest(path: Path) -> str:
    with Archive(path, _ADVICE) as archive:
        return archive.read(_Index).digest


def shot_size(path: Path) -> tuple[tuple[int, int], ShotSettings]:
    """The camera's pixels and the settings, without reading the meshes."""
    with Archive(path, _ADVICE) as archive:
        index = archive.read(_Index)
        return archive.read(View, index.views[min(index.views)]).camera.pixels, index.settings
