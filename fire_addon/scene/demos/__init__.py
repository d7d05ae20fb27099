"""Scenes that show what the add-on does, at their real sizes. Each is a new one, so the user's own is left alone."""

from collections.abc import Callable
from typing import NamedTuple

from . import hut, logs, match, room, runner
from .staging import Demo


class Entry(NamedTuple):
    label: str
    description: str
    build: Callable[[], Demo]


DEMOS = {
    "TABLE": Entry(
        "Curtain and Table", "A curtain lights a table, its papers and a cup, while a can only glows", room.build
    ),
    "LOGS": Entry("Logs", "Logs in a ring of stones, with a camera that orbits up to the top", logs.build),
    "HUT": Entry("Hut", "A wooden hut at night, in a light wind", hut.build),
    "RUNNER": Entry("Runner", "A runner waves a torch along 30 m of wet street", runner.build),
    "MATCH": Entry("Match", "A match in close-up, on a polished top", match.build),
}
