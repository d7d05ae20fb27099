"""Flame templates: baked on first use, cached in the user's folder, and packed into the .blend as a hidden card."""

import hashlib
import json
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ... import __version__
from ...core.outline import without_repeats
from ...errors import InputError
from ...files.manifest import NAME, Manifest, read_manifest
from ...nodes.builder import Nodes
from ...nodes.burn_instances import INSTANCE, SHEET_GRID, SHEET_RATE
from ...nodes.burn_particles import surface_flame
from ...nodes.layout import arrange
from ...nodes.texels import filtered
from ...settings.flames import FlameSettings
from ...settings.presets import Library
from ...settings.schema import as_label, as_values
from ...worker.client import Job
from ...worker.requests import BakeFlames
from .. import compat
from ..cards import bake_sheet
from ..services import user_folder, worker
from ..stamps import discard, is_ours, stamp
from .burnable import Burnable
from .effect_materials import particle_material

_KEY, _SOURCE = "fire_template_key", "fire_template_source"
# A card's root lies this share of its height above the bake's source, so that the flame wraps the spot.
_SUNK = 0.08


def _cards() -> list[Any]:
    return [obj for obj in bpy.data.objects if is_ours(obj, "template")]


def _new_card(manifest: Manifest, folder: Path, name: str) -> Any:
    image = bake_sheet(manifest, folder).image
    image.name = f"Fire {name} Flame"
    material = particle_material(f"Fire {name} Flame", (1.0, 0.3, 0.0, 0.2))
    nodes = Nodes(compat.node_tree(material))
    own, uv = nodes.attribute(INSTANCE, "INSTANCER")["Vector"], nodes.node("ShaderNodeTexCoord")["UV"]
    place = uv + own * (1, 1, 0)
    frame = nodes.node("ShaderNodeTexImage", place, image=image, extension="EXTEND")
    flame = nodes.use(surface_flame, frame, frame["Alpha"], own.z, Yellowness=1.15)
    nodes.node("ShaderNodeOutputMaterial", flame, target="CYCLES")
    # EEVEE clips the colours that keep a stack of flames from turning pink.
    frame = filtered(nodes, image, place, "EXTEND", with_alpha=True)
    flame = nodes.use(surface_flame, frame, frame["Alpha"], own.z, Yellowness=1.25)
    nodes.node("ShaderNodeOutputMaterial", flame, target="EEVEE")
    arrange(nodes.tree)

    outline = without_repeats(np.array(manifest.outline, float))
    flat = (outline - manifest.anchor) * manifest.extent
    flat = flat / max(flat[:, 1].max(), 0.25 * manifest.extent[1]) - (0, _SUNK)
    mesh: Any = bpy.data.meshes.new(f".{material.name}")
    mesh.from_pydata([(x, 0, z) for x, z in flat], [], [range(len(flat))])
    mesh.uv_layers.new().uv.foreach_set("vector", (outline / (manifest.columns, manifest.rows)).ravel())
    grid = mesh.attributes.new(SHEET_GRID, "FLOAT_VECTOR", "POINT")
    grid.data.foreach_set("vector", [manifest.columns, manifest.rows, manifest.frames] * len(flat))
    mesh.attributes.new(SHEET_RATE, "FLOAT", "POINT").data.foreach_set("value", [manifest.fps] * len(flat))
    mesh.materials.append(material)
    return stamp(bpy.data.objects.new(mesh.name, mesh), "template")


def _users_bake(path: str) -> tuple[Path, str]:
    folder = Path(path).parent if Path(path).is_file() else Path(path)
    manifest = read_manifest(folder)
    if manifest.loop == "none":
        raise InputError(f"{folder}: this bake is a one-shot, and a flame template must loop.")
    return folder, f"{(folder / NAME).stat().st_mtime_ns} {folder}"


def flame_card(item: Burnable) -> Generator[Job[object], None, Any]:
    """The card that an object burns with. Yields the job that bakes it, if that is needed."""
    source = item.flame_bake or item.material.flame_template
    if not item.material.combustible or not source:
        return None
    chosen: FlameSettings | None = None
    try:
        if item.flame_bake:
            folder, key = _users_bake(item.flame_bake)
        else:
            chosen = Library("flames", FlameSettings(), user_folder()).load(source).settings
            if chosen.loop == "none":
                raise InputError(f"'{source}' is a one-shot, and a flame template must loop.")
            key = hashlib.sha256(json.dumps([__version__, as_values(chosen)]).encode()).hexdigest()[:16]
            folder = user_folder() / "cache" / "templates" / key
    except InputError:
        # The file may have come from another computer, with the template inside it.
        if packed := next((card for card in _cards() if card.get(_SOURCE) == Path(source).name), None):
            return packed
        raise
    if packed := next((card for card in _cards() if card.get(_KEY) == key), None):
        return packed
    name = as_label(Path(source).stem)
    try:
        card = _new_card(read_manifest(folder), folder, name)
    except InputError:
        if chosen is None:
            raise
        (folder / NAME).unlink(missing_ok=True)
        (folder / "sheet.png").unlink(missing_ok=True)
        yield worker().submit(BakeFlames(settings=chosen, folder=folder))
        card = _new_card(read_manifest(folder), folder, name)
    card[_KEY], card[_SOURCE] = key, Path(source).name
    return card


def discard_unused_cards() -> None:
    for card in [card for card in _cards() if not card.users]:
        material = card.active_material
        discard([card])
        if material and not material.users:
            images = {node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE" and node.image}
            bpy.data.materials.remove(material)
            bpy.data.batch_remove([image for image in images if not image.users])
