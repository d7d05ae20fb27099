"""Which folder holds a scene's simulation, and which takes its next."""

from pathlib import Path

import bpy

from ...errors import InputError
from ...files.simulation.folder import simulations
from ...files.simulation.record import SceneOwner
from ..bake_folders import automatic_folder, numbered_folders
from ..burning import claims
from ..paths import absolute_path, chosen_folder
from .properties import is_simulated, simulation_of


def owner_of(scene: bpy.types.Scene) -> SceneOwner:
    return SceneOwner(claims.burn_id(scene), scene.name)


def folder_of(scene: bpy.types.Scene) -> Path | None:
    return absolute_path(simulation_of(scene).folder, scene.library) if is_simulated(scene) else None


def _is_free_for(scene: bpy.types.Scene, folder: Path) -> bool:
    try:
        found = simulations(folder)
    except InputError:
        return False
    return all(item.record.owner.id == claims.burn_id(scene) for item in found)


def next_folder(scene: bpy.types.Scene, directory: str = "") -> Path:
    if directory := directory or simulation_of(scene).directory:
        return chosen_folder(directory)
    if (folder := folder_of(scene)) and folder.is_dir() and _is_free_for(scene, folder):
        return folder
    choices = numbered_folders(automatic_folder(f"{scene.name} simulation"))
    return next(folder for folder in choices if _is_free_for(scene, folder))
