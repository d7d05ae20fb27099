"""The flame presets and their thumbnails, for the picker."""

import time
from pathlib import Path

import bpy.utils.previews

from ...scene.services import user_folder
from ...settings.flames import SHOWCASE, FlameSettings
from ...settings.presets import Library, Preset

_SECONDS_BETWEEN_LOOKS = 1.0


def library() -> Library[FlameSettings]:
    return Library("flames", FlameSettings(), user_folder())


def thumbnail_path(preset: Preset[FlameSettings]) -> Path:
    return preset.path.with_suffix(".jpg" if preset.path.parent == library().built_in else ".png")


class Gallery:
    """Read on first use, and again when a preset file changes."""

    def __init__(self) -> None:
        self.presets: dict[str, Preset[FlameSettings]] = {}
        self.problems: list[str] = []
        self.items: list[tuple[str, str, str, int, int]] = []  # Blender needs these strings kept alive.
        self._icons: bpy.utils.previews.ImagePreviewCollection | None = None
        self._files: list[tuple[Path, float]] = []
        self._looked_at = -_SECONDS_BETWEEN_LOOKS

    def refresh(self, now: bool = False) -> "Gallery":
        if not now and time.monotonic() - self._looked_at < _SECONDS_BETWEEN_LOOKS:
            return self
        files = [(path, path.stat().st_mtime) for path in library().paths().values() if path.exists()]
        if now or files != self._files:
            self.close()
            self._files = files
            self._read()
        self._looked_at = time.monotonic()
        return self

    def _read(self) -> None:
        presets, self.problems = library().read_all()
        presets.sort(key=lambda preset: SHOWCASE.index(preset.key) if preset.key in SHOWCASE else len(SHOWCASE))
        self.presets, self._icons, self.items = {preset.key: preset for preset in presets}, bpy.utils.previews.new(), []
        for index, preset in enumerate(presets):
            picture = thumbnail_path(preset)
            icon = self._icons.load(preset.key, str(picture), "IMAGE").icon_id if picture.exists() else 0
            self.items.append((preset.key, preset.label, preset.description, icon, index))

    def icon(self, key: str) -> int:
        return next((item[3] for item in self.items if item[0] == key), 0)

    def close(self) -> None:
        if self._icons is not None:
            bpy.utils.previews.remove(self._icons)
        self._icons, self._files, self._looked_at = None, [], -_SECONDS_BETWEEN_LOOKS


GALLERY = Gallery()
