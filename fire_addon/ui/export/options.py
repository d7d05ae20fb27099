"""The Export panel's choices, for the jobs that write a bake."""

from typing import Protocol, cast

import bpy

from ...scene.access import scene_of
from ...settings.export import ExportSettings, FootageSettings
from ..properties import read_settings


class FolderChoice(Protocol):
    """`scene.fire.export` and `scene.fire.burn_map`, besides their settings."""

    directory: str


def export_properties(context: bpy.types.Context) -> FolderChoice:
    return cast(FolderChoice, scene_of(context).fire.export)  # type: ignore[attr-defined]


def burn_map_properties(context: bpy.types.Context) -> FolderChoice:
    return cast(FolderChoice, scene_of(context).fire.burn_map)  # type: ignore[attr-defined]


def footage_properties(context: bpy.types.Context) -> bpy.types.PropertyGroup:
    return cast(bpy.types.PropertyGroup, scene_of(context).fire.footage)  # type: ignore[attr-defined]


def chosen_export(context: bpy.types.Context) -> ExportSettings:
    return read_settings(export_properties(context), ExportSettings())


def chosen_footage(context: bpy.types.Context) -> FootageSettings:
    return read_settings(footage_properties(context), FootageSettings())
