"""The shot at each frame: its camera, the scene's own lamps and the world's light."""

import dataclasses
from typing import cast

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.maths import vector
from ...core.shot.model import Camera, Lamp, View
from ...errors import InputError
from ..access import present
from ..burning.motion_sources import may_move
from ..burning.pacing import Steps
from ..timeline import remapping
from ..units import metres_per_unit
from .following import Follower, Stage
from .roles import in_order, in_render, is_animated, is_own_lamp, may_render
from .world import WorldLight

_FOLLOWING = "Following the camera"
_SHUTTER_OPENS = {"START": 0.0, "CENTER": -0.5, "END": -1.0}


def frame_seconds(scene: bpy.types.Scene) -> float:
    """Time Stretching slows the flames as it slows all animation."""
    return remapping(scene) * scene.render.fps_base / scene.render.fps


def cuts(scene: bpy.types.Scene) -> list[tuple[int, bpy.types.Object]]:
    """The markers that Blender switches cameras at, in order. Their frames are the animation's."""
    bound = ((marker.frame, marker.camera) for marker in scene.timeline_markers)
    found = {frame: camera for frame, camera in reversed(list(bound)) if camera and not camera.hide_render}
    return sorted(found.items())


def cameras_of(scene: bpy.types.Scene, frames: range) -> list[bpy.types.Object | None]:
    """One for each frame."""
    if not (markers := cuts(scene)):
        return [scene.camera] * len(frames)
    times = (np.array(frames) * remapping(scene)).astype(int)
    latest = np.searchsorted([frame for frame, _ in markers], times, "right") - 1
    return [markers[index][1] for index in np.maximum(latest, 0)]


def why_no_shot(scene: bpy.types.Scene, frames: range) -> str:
    for camera in dict.fromkeys(cameras_of(scene, frames)):
        if camera is None or camera.type != "CAMERA":
            return "The scene has no camera."
        if cast(bpy.types.Camera, camera.data).type not in ("PERSP", "ORTHO"):
            return f"The camera '{camera.name}' is panoramic, and the Camera display needs a flat picture."
    return ""


def scene_lamps(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return in_order(obj for obj in in_render(scene) if is_own_lamp(obj) and may_render(obj))


def _unscaled(pose: np.ndarray) -> np.ndarray:
    return np.asarray(pose / np.r_[np.linalg.norm(pose[:3, :3], axis=0).clip(1e-20), 1])


def _focus(obj: bpy.types.Object, dof: bpy.types.CameraDOFSettings) -> float:
    """Along the camera's axis, in Blender's units."""
    if (target := dof.focus_object) is None:
        return dof.focus_distance
    bone = target.pose.bones.get(dof.focus_subtarget) if target.pose else None
    place = (target.matrix_world @ bone.matrix if bone else target.matrix_world).translation
    return abs((place - obj.matrix_world.translation).dot(obj.matrix_world.to_quaternion() @ Vector((0, 0, 1))))


def _camera(scene: bpy.types.Scene, obj: bpy.types.Object, pose: np.ndarray) -> Camera:
    lens, render, metres = cast(bpy.types.Camera, obj.data), scene.render, metres_per_unit(scene)
    is_orthographic, dof = lens.type == "ORTHO", present(lens.dof)
    corners = np.array(lens.view_frame(scene=scene))
    x, y = (corners[:, :2] * metres if is_orthographic else corners[:, :2] / -corners[:, 2:]).T
    width, height = (
        max(side * render.resolution_percentage // 100, 1) for side in (render.resolution_x, render.resolution_y)
    )
    aperture = (1 if is_orthographic else lens.lens / 1000) / (2 * max(dof.aperture_fstop, 1e-5))
    return Camera(
        matrix=_unscaled(pose),
        window=(float(x.min()), float(x.max()), float(y.min()), float(y.max())),
        pixels=(width, height),
        clip=(lens.clip_start * metres, lens.clip_end * metres),
        is_orthographic=is_orthographic,
        aperture=aperture * metres * max(1, 1 / dof.aperture_ratio) if dof.use_dof else 0.0,
        focus=max(_focus(obj, dof), 1e-5) * metres if dof.use_dof else 1.0,
    )


def _lamp(obj: bpy.types.Object, pose: np.ndarray, metres: float) -> Lamp | None:
    light = cast(bpy.types.SpotLight, obj.data)
    colour = np.array(light.color) * light.energy * 2.0 ** getattr(light, "exposure", 0)
    if getattr(light, "use_temperature", False):
        colour *= light.temperature_color
    if obj.hide_render or not obj.visible_volume_scatter or not (colour > 0).any():
        return None
    is_spot, radius = light.type == "SPOT", getattr(light, "size", 2 * light.shadow_soft_size) / 2
    return Lamp(
        kind=light.type,
        place=vector(pose[:3, 3]),
        direction=vector(-_unscaled(pose)[:3, 2]),
        power=vector(colour.clip(0) * (1 if light.type == "SUN" else metres**2)),
        radius=radius * metres,
        spot_size=light.spot_size if is_spot else 0.0,
        spot_blend=light.spot_blend if is_spot else 0.0,
    )


def _while_open(scene: bpy.types.Scene, path: dict[int, Camera], frame: int) -> list[np.ndarray]:
    """Between the poses at whole frames, since a simulated camera has no others."""
    render, found = scene.render, []
    for side in 0, 1:
        shift = (_SHUTTER_OPENS[render.motion_blur_position] + side) * render.motion_blur_shutter
        here, there = (Matrix(path.get(at, path[frame]).matrix.tolist()) for at in (frame, frame + int(np.sign(shift))))
        found.append(np.array(here.lerp(there, min(abs(shift), 1))))
    return found


def read_views(follower: Follower, frames: range, shutter: float) -> Steps[list[View]]:
    """`shutter` is the share of a frame that counts without motion blur."""
    scene, render = follower.scene, follower.scene.render
    if reason := why_no_shot(scene, frames):
        raise InputError(reason)
    cameras = cast(list[bpy.types.Object], cameras_of(scene, frames))
    paths: dict[bpy.types.Object, dict[int, Camera]] = {camera: {} for camera in cameras}
    lamps, metres = scene_lamps(scene), metres_per_unit(scene)
    changing = [obj for obj in lamps if may_move(obj) or is_animated(obj) or is_animated(obj.data)]
    lit: dict[int, list[Lamp]] = {}
    steady: list[Lamp] = []

    def shining(stage: Stage, objects: list[bpy.types.Object]) -> list[Lamp]:
        return list(filter(None, (_lamp(stage.evaluated(obj), stage.pose(obj), metres) for obj in objects)))

    def take(frame: int, stage: Stage) -> None:
        for camera, path in paths.items():
            path[frame] = _camera(scene, stage.evaluated(camera), stage.pose(camera))
        lit[frame] = shining(stage, changing)

    still = [obj for obj in lamps if obj not in changing]
    yield from follower.follow(_FOLLOWING, still, (), frames[:1], lambda _, stage: steady.extend(shining(stage, still)))
    around = range(max(frames[0] - 1, 0), frames[-1] + 2) if render.use_motion_blur else frames
    yield from follower.follow(_FOLLOWING, [*paths, *changing], (), around, take)
    seconds = frame_seconds(scene) * (render.motion_blur_shutter if render.use_motion_blur else shutter)
    world, views = WorldLight(scene.world), []
    for frame, obj in zip(frames, cameras, strict=True):
        camera = paths[obj][frame]
        if render.use_motion_blur:
            camera = dataclasses.replace(camera, while_open=_while_open(scene, paths[obj], frame))
        sky, ground = world.at(frame * remapping(scene))
        views.append(View(camera, seconds, [*steady, *lit[frame]], vector(sky), vector(ground)))
        yield _FOLLOWING, 1.0
    return views
