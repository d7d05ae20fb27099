"""The draft in the panel. Drawing the panel asks for it, so a closed panel costs nothing."""

import dataclasses
import time
from typing import NamedTuple

import bpy
import bpy.utils.previews
import numpy as np

from ...errors import Cancelled, FireError, explain
from ...scene.access import present
from ...scene.flame_sources import source_arguments
from ...scene.obstacles import members, read_obstacles
from ...scene.services import worker
from ...settings.flames import FlameSettings
from ...worker.client import Job
from ...worker.progress import COMPILING
from ...worker.requests import DraftFlames
from ...worker.results import DraftFrames
from ..panels import redraw_sidebars
from . import state

SIDE = 160
_MOST_FRAMES = 64
_TICK = 1 / 24
_IDLE_AFTER = 1.0  # seconds without a redraw
_BACKDROP = 24


def on_backdrop(frames: np.ndarray) -> np.ndarray:
    """Opaque squares of RGBA bytes."""
    count, height, width, _ = frames.shape
    squares = np.full((count, SIDE, SIDE, 4), (_BACKDROP, _BACKDROP, _BACKDROP, 255), np.uint8)
    alpha, top, left = frames[..., 3:].astype(np.uint16), (SIDE - height) // 2, (SIDE - width) // 2
    squares[:, top : top + height, left : left + width, :3] = (frames[..., :3] * alpha + _BACKDROP * (255 - alpha)) >> 8
    return squares


class _Subject(NamedTuple):
    """All that a draft depends on. It is cheap to read, since it is compared on every tick."""

    settings: FlameSettings
    source: object
    obstacles: object


def _subject(context: bpy.types.Context) -> _Subject:
    settings, obj = state.chosen_settings(context), state.flame_properties(context).source_object
    if state.wants_volume(context):
        settings = state.as_volume_shows(settings)
    source = obstacles = None
    if obj and settings.source == "object":
        source = obj.session_uid, obj.matrix_world.copy(), DRAFT.shape_edits
    if solids := members(state.chosen_obstacles(context, settings)):
        places = [(solid.session_uid, solid.matrix_world.copy()) for solid in solids]
        obstacles = places, state.fire_place(context, state.chosen_fire(context)), DRAFT.shape_edits
    return _Subject(settings, source, obstacles)


def draft_request(context: bpy.types.Context, settings: FlameSettings, count: int) -> DraftFlames:
    depsgraph, solids = context.evaluated_depsgraph_get(), []
    source = source_arguments(settings, state.flame_properties(context).source_object, depsgraph)
    if collection := state.chosen_obstacles(context, settings):
        place = state.source_place(context, settings) or state.fire_place(context, state.chosen_fire(context))
        solids = read_obstacles(collection, depsgraph, place).triangles
    return DraftFlames(settings=settings, side=SIDE, count=count, obstacles=solids, **source)


class Draft:
    def __init__(self) -> None:
        self.frames: np.ndarray | None = None
        self.problem, self.is_sketch = "", False
        self.shape_edits = 0  # counts changes to the shapes of the source and the obstacles
        self.job: Job[DraftFrames] | None = None
        self._asked: tuple[_Subject | None, int] = (None, 0)  # the subject and the number of frames of the last job
        self._icons: bpy.utils.previews.ImagePreviewCollection | None = None
        self._fps, self._drawn_at = 30.0, 0.0
        self._timer = self._tick  # Blender knows a timer by identity.

    def show(self, playing: bool) -> int:
        """The icon to draw now, or 0 while there is no draft of this fire. Keeps the draft coming."""
        self._drawn_at = time.monotonic()
        if not bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.register(self._timer)
        is_held_up = self.job and self.job.progress.activity == COMPILING and not self.is_sketch
        if self.frames is None or self._icons is None or is_held_up:
            return 0
        index = int(self._drawn_at * self._fps) % len(self.frames) if playing else len(self.frames) // 2
        return int(self._icons[str(index)].icon_id)

    def stop(self) -> None:
        """Make way for a bake."""
        if self.job:
            self.job.cancel()
            self.job, self._asked = None, (None, 0)

    def close(self) -> None:
        self.stop()
        if bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.unregister(self._timer)
        if self._icons is not None:
            bpy.utils.previews.remove(self._icons)
        self._icons, self.frames, self._asked = None, None, (None, 0)

    def _tick(self) -> float | None:
        context = bpy.context
        was_busy = self.job is not None
        try:
            self._follow(context)
        except Cancelled:
            self._asked = (None, 0)
        except (FireError, OSError) as error:
            self.problem, self._asked, was_busy = str(explain(error)), (self._asked[0], _MOST_FRAMES), True
        is_watched = time.monotonic() - self._drawn_at < _IDLE_AFTER
        is_playing = is_watched and state.flame_properties(context).play_draft and self.frames is not None
        if was_busy or is_playing:
            redraw_sidebars()
        return _TICK if self.job or is_watched else None

    def _follow(self, context: bpy.types.Context) -> None:
        try:
            subject = _subject(context)
        except FireError:
            self.stop()
            self._asked = None, 0  # so that the problem is cleared once it is mended
            raise
        is_stale, is_quick = subject != self._asked[0], subject.settings.solver != "volume"
        if self.job and self.job.poll():
            job, self.job = self.job, None
            result = job.wait()
            self._take(result["frames"], present(self._asked[0]).settings.fps)
            self.is_sketch = result["is_sketch"]
            is_stale |= self.is_sketch
        # A still is always let finish, so that a dragged slider shows something all the way.
        if self.job and is_stale and self._asked[1] > 1:
            self.stop()
        if self.job or not (is_stale or self._asked[1] == 1):
            return
        settings, has_still = (
            subject.settings,
            subject.settings.loop != "none" and subject.settings.source != "fireball",
        )
        self._asked = subject, 1 if is_stale and is_quick and has_still else _MOST_FRAMES
        request = draft_request(context, settings, self._asked[1])
        self.job = worker().submit(dataclasses.replace(request, may_sketch=self.frames is None))

    def _take(self, frames: np.ndarray, fps: float) -> None:
        if self._icons is None:
            self._icons = bpy.utils.previews.new()
        self.frames, self._fps, self.problem = on_backdrop(frames), fps, ""
        for index, frame in enumerate(self.frames):
            icon = self._icons.get(str(index)) or self._icons.new(str(index))
            icon.image_size = SIDE, SIDE  # type: ignore[assignment]
            pixels = np.ascontiguousarray(frame[::-1]).view(np.int32).ravel()
            icon.image_pixels.foreach_set(pixels)  # type: ignore[arg-type]


DRAFT = Draft()
