"""When a burnable object shows no change, so that the viewport may leave its surface unrefined."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping

import bpy
import numpy as np

from ...nodes.burn_surface import IDLE_AFTER, IDLE_BEFORE, LAST_STATE, SIMPLIFIES, burn_surface, solved
from ...settings.materials import NEVER
from ..modifiers import has_input, modifier_of, update_inputs
from .burnable import Burnable, own_modifiers
from .motion_sources import is_simulated

NEVER_IDLE = {IDLE_BEFORE: -NEVER, IDLE_AFTER: NEVER}
_COOLING_TIMES = 3  # By then a twentieth of the heat is left, and nothing glows.


def may_idle(item: Burnable) -> bool:
    """Not with instances or pieces, nor if it is simulated, since `in_detail` would clear its cache."""
    obj = item.obj
    has_nodes = any(modifier.type == "NODES" for modifier in own_modifiers(obj))
    return obj.type == "MESH" and not (item.settings.falling or has_nodes or is_simulated(obj))


@contextlib.contextmanager
def in_detail(objects: Iterable[bpy.types.Object]) -> Iterator[None]:
    """For whatever reads their surfaces. Blender counts any evaluation outside a render as the viewport's."""
    modifiers = (item for obj in objects if (item := modifier_of(obj, burn_surface)) and has_input(item, SIMPLIFIES))
    changed = [item for item in modifiers if update_inputs(item, {SIMPLIFIES: False})]
    try:
        yield
    finally:
        for item in changed:
            update_inputs(item, {SIMPLIFIES: True})


def idle_inputs(columns: Mapping[str, np.ndarray], cooling: float) -> dict[str, object]:
    """For its Fire modifier, from its stored burn. What is left half burnt needs its detail for ever."""
    arrival, lead, end, spent, limit = (columns[solved(name)] for name in ("arrival", "lead", "end", "spent", "limit"))
    first = float((arrival - lead).min())
    is_even = solved("wet") not in columns and np.ptp(spent) < 0.01 and np.ptp(limit) < 0.01
    last = max(end.max() + _COOLING_TIMES * cooling, (arrival + lead * (limit - 1)).max())
    state = [float(spent[0]), float(limit[0]), 0.0]
    return {IDLE_BEFORE: first, IDLE_AFTER: min(float(last), NEVER) if is_even else NEVER, LAST_STATE: state}
