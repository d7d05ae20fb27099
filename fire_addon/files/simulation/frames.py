"""A frame's volume, embers and glows on disk."""

import dataclasses
import uuid

from ...core.scene_fire.model import FireFrame
from ...errors import InputError
from ..vdb import write_vdb
from ..vdb_reader import check_vdb, read_vdb
from . import names
from .arrays import write_arrays
from .record import write_record
from .stored import AGAIN, Simulation
from .work import replacing


def write_frame(simulation: Simulation, fire: FireFrame) -> Simulation:
    """Of a finished frame, or the next. It counts as finished once the record says so."""
    folder, record = simulation.folder, simulation.record
    with replacing(folder, names.numbered(names.POINTS, fire.frame)) as path:
        write_arrays(path, {"glows": fire.glows, "embers": fire.embers})
    with replacing(folder, names.numbered(names.VOLUME, fire.frame)) as path:
        write_vdb(path, fire.grids)
        size, index = path.stat().st_size, record.frames.index(fire.frame)
    sizes = [*record.sizes[:index], size, *record.sizes[index + 1 :]]
    write_record(folder, record := dataclasses.replace(record, sizes=sizes, stamp=uuid.uuid4().hex[:16]))
    return Simulation(folder, record)


def read_frame(simulation: Simulation, frame: int) -> FireFrame:
    try:
        grids = read_vdb(simulation.path(names.VOLUME, frame))
    except InputError as error:
        raise InputError(f"{error} {AGAIN}") from None
    return FireFrame(frame, grids, simulation.embers(frame), simulation.glows(frame))


def is_whole(simulation: Simulation, frame: int) -> bool:
    """Of a finished frame. It reads all of its files."""
    record, volume = simulation.record, simulation.path(names.VOLUME, frame)
    try:
        check_vdb(volume)
        simulation.embers(frame), simulation.glows(frame)
    except InputError:
        return False
    return volume.stat().st_size == record.sizes[record.frames.index(frame)]
