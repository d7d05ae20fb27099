"""From a ray's heat to scene-linear light, made for Blender's AgX view."""

import dataclasses

import numpy as np

from ...settings.flames import FlameSettings
from ..image import palette
from ..jit import inline, subroutine
from ..lanes import Lanes, floor, maximum, minimum, sqrt
from .shuffles import look_up

ENTRIES, HOTTEST = palette.ENTRIES, palette.HOTTEST
MOST_ALPHA, MOST_BLUE_ALPHA = 0.88, 0.4
_HEATS = np.linspace(0, 1, ENTRIES) ** 2 * HOTTEST


def _table(look: FlameSettings, most_alpha: float) -> np.ndarray:
    colour, alpha = np.split(palette.colour_table(look).T.astype(float), [3])
    gain = np.interp(_HEATS, (0, 0.3, 0.6, 1.0, 1.5, 2.5, 4), (0.6, 0.85, 1.4, 3.0, 6.5, 13, 20))
    light = colour ** (1.5 if look.palette == "temperature" else 1.2) * alpha * gain
    # A layer can only add light, so no channel may fall as the heat rises.
    return np.maximum.accumulate(np.vstack([light, alpha * most_alpha]), axis=1)


def response_tables(look: FlameSettings) -> np.ndarray:
    """(2, 4, ENTRIES): premultiplied RGBA of heat and of blue heat, spaced by the square root."""
    tables = _table(look, MOST_ALPHA), _table(dataclasses.replace(look, palette="blue"), MOST_BLUE_ALPHA)
    return np.array(tables, np.float32)


def respond(table: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """With a last axis of RGBA."""
    places = np.minimum(np.sqrt(np.maximum(heat, 0) * np.float32(1 / HOTTEST)) * (ENTRIES - 1), ENTRIES - 1.001)
    entries, rows = places.astype(np.int32), np.ascontiguousarray(table.T)
    shares = (places - entries).astype(np.float32)[..., None]
    return np.asarray(rows.take(entries, 0) + np.diff(rows, axis=0).take(entries, 0) * shares)


def fire_colour(table: np.ndarray) -> np.ndarray:
    """Of the light that flames shed, with a brightest channel of 1."""
    light = respond(table, np.array([0.2, 0.4, 0.6, 0.8]))[:, :3].sum(0)
    return np.asarray(light / max(light.max(), 1e-9))


@inline
def _between(table: np.ndarray, entry: Lanes, share: Lanes) -> Lanes:
    low = look_up(table, entry)
    return low + (look_up(table, entry + 1) - low) * share


@subroutine
def responses(tables: np.ndarray, which: int, heat: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    place = minimum(sqrt(maximum(heat, 0) * (1 / HOTTEST)) * (ENTRIES - 1), ENTRIES - 1.001)
    entry, share = floor(place) + which * 4 * ENTRIES, place - floor(place)
    red, green = _between(tables, entry, share), _between(tables, entry + ENTRIES, share)
    return red, green, _between(tables, entry + 2 * ENTRIES, share), _between(tables, entry + 3 * ENTRIES, share)
