"""The Volume display: one object that plays a simulation's VDB files.

Blender remembers the grids of a path until it quits. So where it has played another simulation before, the volume
plays through another path to the same files, and gets its true one back for the moment of saving.
"""

import functools
import itertools
import json
import sys
import tempfile
from pathlib import Path
from typing import cast

import bpy

from ...core.scene_fire.model import BLUE, DENSITY, EMBERS, SMOKE_COLOUR
from ...files.simulation import names
from ...files.simulation.stored import Simulation
from ...nodes.builder import Nodes
from ...nodes.layout import arrange
from ...nodes.sockets import Socket, feed
from ...settings.flames import FlameSettings
from ...settings.simulation import ShotSettings
from .. import compat, volume_material
from ..access import present
from ..burning.properties import assign
from ..paths import absolute_path, stored_path
from ..stamps import kind_of, stamp
from ..units import metres_per_unit
from ..volume_locale import allow_volume_paths
from ..volumes import material_of, volume_data
from . import display_looks
from .display_frames import drive_frame
from .display_parts import DISPLAY_KIND, Display

_SIMULATION, _FIRST, _SHOT = "fire_simulation", "fire_first_frame", "fire_shot"
_EMBER_LIGHT = 2.5, 0.7, 0.0
_LIKE_THE_CAMERA = {"Vividness": 0.35, "Contrast": 1.3, "Opacity": 0.7}
# For each folder that Blender may have read in this process: the path under which it plays each simulation there.
_spellings: dict[Path, dict[str, Path]] = {}


def _new_material() -> bpy.types.Material:
    material = stamp(volume_material.new_material("Fire Volume"), DISPLAY_KIND)
    nodes, shader = Nodes(compat.node_tree(material)), present(volume_material.shader_node(material))
    feed(shader.inputs["Smoke Color"], nodes.attribute(SMOKE_COLOUR)["Color"])
    for name, value in _LIKE_THE_CAMERA.items():
        feed(shader.inputs[name], value)
    embers = nodes.node("ShaderNodeEmission", _EMBER_LIGHT, nodes.attribute(EMBERS), label="Embers")
    output = next(node for node in nodes.tree.nodes if node.type == "OUTPUT_MATERIAL")
    feed(output.inputs["Volume"], nodes.node("ShaderNodeAddShader", Socket(shader.outputs[0]), embers))
    arrange(nodes.tree)
    return material


def new_volume() -> bpy.types.Object:
    volume = stamp(bpy.data.volumes.new("Fire Volume"), DISPLAY_KIND)
    # A sequence of one frame, so that its offset alone picks the file.
    volume.is_sequence, volume.frame_duration, volume.sequence_mode = True, 1, "REPEAT"
    volume.velocity_unit = "SECOND"
    volume.materials.append(_new_material())
    obj = bpy.data.objects.new(volume.name, volume)
    obj.visible_diffuse = False  # The lamps light surfaces, without noise.
    return obj


def connect(display: Display, token: int) -> None:
    drive_frame(volume_data(display.volume), "frame_offset", token, -1)
    if (material := material_of(display.volume)) and kind_of(material) == DISPLAY_KIND:
        display_looks.connect(material, token)


@functools.cache
def _links() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="fire-volumes-", ignore_cleanup_errors=True)


def _new_spelling(folder: Path, number: int) -> Path:
    """Another path to the folder's volumes. Windows ignores case, and its links need a privilege or a local disk."""
    if sys.platform == "win32":
        capitals = (number >> place & 1 for place in itertools.count())
        return folder / "".join(sign.upper() if sign.isalpha() and next(capitals) else sign for sign in names.VOLUME)
    link = Path(tempfile.mkdtemp(dir=_links().name)) / "simulation"
    link.symlink_to(folder, target_is_directory=True)
    return link / names.VOLUME


def _spelling(folder: Path, digest: str) -> Path:
    known = _spellings.setdefault(folder, {})
    if digest not in known:
        known[digest] = _new_spelling(folder, len(known)) if known else folder / names.VOLUME
    return known[digest]


def _folder(display: Display) -> Path | None:
    """The layout's path is always the true one, and Blender keeps it right on Save As."""
    layout = display.layout
    return absolute_path(layout.filepath).parents[1] if layout and layout.filepath else None


def _write_path(volume: bpy.types.Volume, pattern: Path) -> None:
    assign(volume, filepath=stored_path(pattern.with_name(names.numbered(pattern.name, volume[_FIRST]))))
    allow_volume_paths()


def use_fresh_path(display: Display) -> None:
    volume = volume_data(display.volume)
    if volume.get(_SIMULATION) and (folder := _folder(display)):
        _write_path(volume, _spelling(folder, volume[_SIMULATION]))


def use_true_path(display: Display) -> None:
    volume = volume_data(display.volume)
    if volume.get(_SIMULATION) and (folder := _folder(display)):
        _write_path(volume, folder / names.VOLUME)


def _shade(material: bpy.types.Material, look: FlameSettings, shot: ShotSettings) -> None:
    """Only what has changed is written, so that the user's own edits of the rest stay."""
    values = {"Brightness": shot.brightness, "Smoke Density": shot.smoke_density, "look": repr(look)}
    before = json.loads(material.get(_SHOT, "{}"))
    if before != values:
        volume_material.follow_bake(material, look, (BLUE, DENSITY), display_looks.PLACES)
        if shader := volume_material.shader_node(material):
            for name in "Brightness", "Smoke Density":
                if before.get(name) != values[name]:
                    feed(shader.inputs[name], cast(float, values[name]))
        material[_SHOT] = json.dumps(values)


def point_at(
    scene: bpy.types.Scene, display: Display, simulation: Simulation, look: FlameSettings, shot: ShotSettings
) -> None:
    """After the Camera display has been pointed there."""
    obj, volume, record = display.volume, volume_data(display.volume), simulation.record
    volume[_SIMULATION], volume[_FIRST] = record.digest, record.frames.start
    use_fresh_path(display)
    if volume.get(_SHOT) != record.stamp:  # The current frame's file may have been missing until now.
        volume[_SHOT] = record.stamp
        volume.grids.unload()
        volume.update_tag()
    if abs(obj.delta_scale.x * metres_per_unit(scene) - 1) > 1e-6:
        obj.delta_scale = (1 / metres_per_unit(scene),) * 3
    if (material := material_of(obj)) and kind_of(material) == DISPLAY_KIND:
        _shade(material, look, shot)
        display_looks.shade(material, simulation.looks(), look)
