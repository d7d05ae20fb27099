"""Notices edits that change the burn, and solves again in the background. A change of frame never comes here."""

import contextlib
import time
from collections.abc import Generator
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...errors import Cancelled, FireError, explain
from ...scene.burning.burnable import burnable_objects, fire_modifier
from ...scene.burning.node_copies import state_groups
from ...scene.burning.solving import Outcome, Step, solve_steps
from ...scene.unrecorded import forget_unrecorded, outside_undo, remove_unrecorded
from ...worker.client import Job
from ..panels import redraw_sidebars
from .cast import cast_of, is_own_change, own_changes, record, refresh_looks, refresh_materials, role_of

_SETTLE_SECONDS, _POLL_SECONDS = 0.3, 0.05
_UNSOLVED = "unsolved"


def _steps(scene: Any, known_digest: str) -> Generator[Step, None, Outcome | None]:
    outcome = yield from solve_steps(cast_of(scene), known_digest)
    if outcome:
        record(scene, outcome)
    refresh_looks(scene)
    refresh_materials()
    scene.fire.is_out_of_date = False
    _watch.signatures[scene.session_uid] = _signature(scene)
    return outcome


class Run:
    """A solve under way. It holds Blender data, so any edit or undo ends it."""

    def __init__(self, scene: Any, known_digest: str = "") -> None:
        self.scene_id = scene.session_uid
        self.outcome: Outcome | None = None
        self._steps = _steps(scene, known_digest)
        self._step: Step = "Reading the scene", 0.0

    def progress(self) -> tuple[float, str]:
        activity, state = self._step
        return (
            (state.progress.fraction, activity or str(state.progress)) if isinstance(state, Job) else (state, activity)
        )

    def advance(self, blocks: bool = False) -> bool:
        """Tells whether it has ended."""
        if isinstance(job := self._step[1], Job):
            if not (blocks or job.poll()):
                return False
            job.wait()
        # An operator blocks, and its undo step holds what the solve makes. The timer has none.
        with contextlib.nullcontext() if blocks else outside_undo(), own_changes():
            try:
                self._step = next(self._steps)
            except StopIteration as end:
                self.outcome = end.value
                return True
        return False

    def cancel(self) -> None:
        if isinstance(job := self._step[1], Job):
            job.cancel()


class _Watch:
    def __init__(self) -> None:
        self.run: Run | None = None
        self.due: float | None = None  # when to solve, unless another edit comes first
        self.signatures: dict[int, Any] = {}
        self.states_changed = False
        self.solved_here: set[int] = set()  # the scenes whose burn no undo step may hold
        self.is_stripped = False  # by an undo, so that the scene needs a solve even where that is not automatic


_watch = _Watch()


def running() -> Run | None:
    return _watch.run


def cancel() -> None:
    if _watch.run:
        _watch.run.cancel()
    _watch.run = _watch.due = None


def _wake() -> None:
    if not (bpy.app.background or bpy.app.timers.is_registered(_tick)):
        bpy.app.timers.register(_tick, first_interval=_POLL_SECONDS, persistent=True)


def solve_now(scene: Any) -> Outcome:
    cancel()
    run = Run(scene)
    while not run.advance(blocks=True):
        pass
    assert run.outcome is not None
    return run.outcome


def solve_in_background(scene: Any) -> None:
    cancel()
    _watch.run = Run(scene)
    _wake()


def changed(scene: Any) -> None:
    """The scene's burn may no longer be right."""
    cancel()
    _watch.due = time.monotonic() + _SETTLE_SECONDS
    if not (scene.library or scene.fire.is_out_of_date):
        scene.fire.is_out_of_date = True
    _wake()


def _takes_part(obj: Any) -> bool:
    return bool(role_of(obj) != "NONE" or fire_modifier(obj) or (obj.field and obj.field.type == "WIND"))


def _excluded(layer: Any) -> list[str]:
    return [layer.name] if layer.exclude else [name for child in layer.children for name in _excluded(child)]


def _signature(scene: Any) -> Any:
    """What can change without an update to any object that takes part."""
    objects = [(obj.session_uid, obj.name, obj.hide_render) for obj in scene.objects if _takes_part(obj)]
    render, units = scene.render, scene.unit_settings
    cache = scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked
    simplify = render.use_simplify, render.simplify_subdivision, render.simplify_subdivision_render
    timing = scene.frame_start, scene.frame_end, render.fps, render.fps_base
    excluded = [_excluded(layer.layer_collection) for layer in scene.view_layers]
    return sorted(objects), timing, units.system, units.scale_length, cache, simplify, excluded


def _must_wait(context: Any) -> bool:
    is_dragging = any(
        operator.bl_idname.startswith(("TRANSFORM", "PAINT", "SCULPT"))
        for window in context.window_manager.windows
        for operator in window.modal_operators
    )
    is_editing = any(obj.mode in ("EDIT", "SCULPT") for obj in burnable_objects(context.scene))
    return is_dragging or is_editing or bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE")


def _tick() -> float | None:
    context: Any = bpy.context
    scene = context.scene
    if _watch.run and _watch.run.scene_id != scene.session_uid:
        cancel()
    if not (_watch.run or _watch.due or _watch.states_changed):
        return None
    if _must_wait(context) or (_watch.due and time.monotonic() < _watch.due):
        return 2 * _POLL_SECONDS
    try:
        if _watch.states_changed:
            _watch.states_changed = False
            with own_changes(), outside_undo():
                refresh_materials()
        if _watch.due:
            _watch.due = None
            is_wanted, _watch.is_stripped = scene.fire.auto_solve or _watch.is_stripped, False
            _watch.run = Run(scene, scene.fire.burn_digest) if is_wanted and not scene.library else None
        elif run := _watch.run:
            _watch.run = None  # so that a failure of any kind ends it
            _watch.solved_here.add(run.scene_id)
            _watch.run = None if run.advance() else run
    except Cancelled:
        pass
    except (FireError, OSError, MemoryError) as error:
        scene.fire.burn_problem = str(explain(error))
    redraw_sidebars()
    return _POLL_SECONDS


@persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    if is_own_change() or depsgraph.mode == "RENDER" or not scene.fire.burn_digest:
        return
    edited = False
    for update in depsgraph.updates:
        data = update.id.original
        if isinstance(data, bpy.types.Object) and (update.is_updated_transform or update.is_updated_geometry):
            edited = edited or _takes_part(data)
        elif isinstance(data, bpy.types.Material) and data in state_groups():
            _watch.states_changed = True
            _wake()
    signature = _signature(scene)
    if edited or _watch.signatures.get(scene.session_uid, signature) != signature:
        changed(scene)
    _watch.signatures[scene.session_uid] = signature


def _before_data_goes() -> None:
    cancel()
    _watch.signatures.clear()


@persistent
def _before_load(*_: Any) -> None:
    _before_data_goes()
    forget_unrecorded()
    _watch.solved_here.clear()


@persistent
def _before_undo(*_: Any) -> None:
    _before_data_goes()
    if not remove_unrecorded():
        _watch.solved_here.clear()


@persistent
def _after_undo(scene: Any, *_: Any) -> None:
    """A background solve makes no undo step, so a step may hold new settings with an old burn, or a part of one."""
    scenes: Any = bpy.data.scenes
    for other in scenes:
        if other.session_uid in _watch.solved_here and other.fire.burn_digest:
            other.fire.burn_digest, other.fire.is_out_of_date = _UNSOLVED, True
            _watch.is_stripped = _watch.is_stripped or other == scene
    _watch.solved_here.clear()
    if scene.fire.burn_digest:
        changed(scene)


@persistent
def _after_load(*_: Any) -> None:
    scene: Any = bpy.context.scene
    if scene and scene.fire.burn_digest:
        _watch.signatures[scene.session_uid] = _signature(scene)
        if scene.fire.is_out_of_date:
            changed(scene)


@persistent
def _after_append(*_: Any) -> None:
    scene: Any = bpy.context.scene
    if scene and not scene.library and any(map(fire_modifier, bpy.data.objects)):
        watch(scene)


def watch(scene: Any) -> None:
    """A scene is watched once it has a digest, so that files with no fire cost nothing."""
    scene.fire.burn_digest = scene.fire.burn_digest or _UNSOLVED
    changed(scene)


_HANDLERS = {
    "depsgraph_update_post": _after_update,
    **dict.fromkeys(("undo_pre", "redo_pre"), _before_undo),
    "load_pre": _before_load,
    **dict.fromkeys(("undo_post", "redo_post"), _after_undo),
    "load_post": _after_load,
    "blend_import_post": _after_append,
}


def attach() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def detach() -> None:
    _before_load()
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
