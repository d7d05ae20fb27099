"""The Export panel's choices, for the jobs that write a bake."""

from typing import Any

from ...settings.export import ExportSettings
from ..properties import read_settings


def chosen_export(context: Any) -> ExportSettings:
    return read_settings(context.scene.fire.export, ExportSettings())
