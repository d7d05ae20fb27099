"""A frame's pictures on disk. They need no lock, so any number of machines may make them at once."""

import json

import numpy as np

from ...core.image.palette import to_srgb
from ...core.shot.model import Camera, Pictures
from ...errors import FireError
from ..exr import write_exr
from ..layers import write_layers
from ..png import write_png
from ..staging import move
from . import names
from .record import read_record
from .stored import Simulation
from .work import scratch, writing_to

_BACKDROP = 0.03  # linear. Both black smoke and pale smoke show against it


def _preview(whole: np.ndarray) -> np.ndarray:
    light = whole[..., :3] + _BACKDROP * (1 - whole[..., 3:])
    return np.round(255 * to_srgb(light.clip(0, 1))).astype(np.uint8)


def write_pictures(simulation: Simulation, frame: int, shot: str, camera: Camera, pictures: Pictures) -> None:
    """The frame's earlier pictures stay until all the new ones are written. `shot` is the shot's digest."""
    folder, digest = simulation.folder, simulation.record.digest
    passes = {name: names.numbered(pattern, frame) for name, pattern in names.PASSES.items()}
    receipt = names.numbered(names.RECEIPT, frame)
    if not (now := read_record(folder)) or now.digest != digest:
        raise FireError(f"The simulation in {folder} was replaced or freed while its pictures were being made.")
    with writing_to(folder), scratch(folder, "drawing") as aside:
        written = [path.relative_to(aside).as_posix() for path in write_layers(aside, frame, camera, pictures.layers)]
        for name, light in pictures.passes.items():
            (aside / passes[name]).parent.mkdir(exist_ok=True)
            write_exr(aside / passes[name], light)
            written.append(passes[name])
        sizes = {name: (aside / name).stat().st_size for name in written}
        (aside / receipt).parent.mkdir()
        (aside / receipt).write_text(json.dumps({"simulation": digest, "shot": shot, "sizes": sizes}), "ascii")
        write_png(aside / names.PREVIEW, _preview(pictures.whole))

        (folder / receipt).unlink(missing_ok=True)
        for name in written:
            move(aside / name, folder / name)
        for name, pattern in names.PASSES.items():
            if pattern in now.files and name not in pictures.passes:  # It would be of an earlier shot.
                (folder / passes[name]).unlink(missing_ok=True)
        for name in receipt, names.PREVIEW:
            move(aside / name, folder / name)
