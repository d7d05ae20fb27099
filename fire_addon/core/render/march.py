"""Marches tiles of rays through the slices. Light comes from the thin sheet where the fuel runs out."""

from typing import NamedTuple

import numpy as np

from ..cubic import WINDOW
from ..jit import inline, lean_kernel, subroutine
from ..lanes import WIDTH, Lanes, absolute, broadcast, largest, load, maximum, minimum, splat, store
from ..maths import aligned_empty
from ..sparse import BRICK, Index, gather, holds_any
from .shear import TILE, Slicing

SHEET_START, SHEET_WIDTH = 0.06, 0.075  # in fuel
FUEL, YELLOW, BLUE, SOOT, SHADOW = range(5)  # the fields, in the order given
GLOW, BLUE_GLOW, COVER, SHADE = range(4)  # the layers that come out
_PIXELS = TILE * TILE
# A tile's planes: one for each field, the layers, then these.
_LAYERS, _LAST_FUEL, _CLEAR, _FILTERED = 5 * _PIXELS, 9 * _PIXELS, 10 * _PIXELS, 11 * _PIXELS
_STRIDES = WINDOW * WINDOW, WINDOW, 1
_SKYLIGHT = 0.15  # of the light on smoke, which shadows dim only slowly


class Field(NamedTuple):
    table: np.ndarray
    pool: np.ndarray
    slicing: Slicing


class March(NamedTuple):
    axes: Index  # along the rays, the rows and the columns
    backward: bool  # the rays run against their axis
    wraps: bool
    body: float  # light from the fuel inside the sheet
    extinction: float  # of a soot of 1, over one of its slices


@inline
def sheet_light(last: Lanes, now: Lanes, body: float) -> tuple[Lanes, Lanes]:
    """The mean yellow and blue light between two samples of fuel, each in sheet widths from the sheet's start.

    The sheet's integral is t^2 / (1 + t^2). Its exact mean keeps a sheet smooth that is thinner than the step.
    Only soot shines from inside the flame.
    """
    a, b = maximum(last, 0), maximum(now, 0)
    light = (a + b) * (absolute(b - a) + 1e-4) / ((a * a + 1) * (b * b + 1) * (absolute(now - last) + 1e-4))
    return light + minimum((a + b) * 0.08, 1.5) * body, light


@inline
def _transmitted(thickness: Lanes) -> Lanes:
    """Close to exp(-thickness)."""
    eighth = thickness * 0.125
    growth = eighth * (eighth * 0.5 + 1) + 1
    growth *= growth
    growth *= growth
    return 1 / (growth * growth)


@inline
def _in_world(axes: Index, along: int, row: int, column: int) -> Index:
    return (along, column, row) if axes[0] == 0 else (column, along, row) if axes[0] == 1 else (column, row, along)


@subroutine
def _open(field: Field, march: March, tile: Index, is_needed: bool, window: np.ndarray) -> tuple[bool, int]:
    """Gather what a tile reads in eight slices, unless that is nothing and not needed.

    Returns whether there is anything, and the index that voxel (0, 0, 0) would have in the window.
    """
    (start, row, column), (stride, depths, columns, weights, rows, _) = tile, field.slicing
    first, last, group = start // stride, (start + BRICK - 1) // stride, column // WIDTH
    a, b = min(first, len(rows) - 1), min(last, len(rows) - 1)
    low = _in_world(
        march.axes, depths[first], min(rows[a, row], rows[b, row]), min(columns[a, group], columns[b, group])
    )
    last_row, last_column = (
        max(rows[a, row + TILE - 1], rows[b, row + TILE - 1]),
        max(columns[a, group + 1], columns[b, group + 1]),
    )
    high = _in_world(march.axes, depths[last] + 1, last_row + 4, last_column + weights.shape[2])
    is_live = holds_any(field.table, low, high, march.wraps)
    if is_live or is_needed:
        gather(field.table, field.pool, low, high, march.wraps, False, window)
    return is_live, -(low[0] * WINDOW + low[1]) * WINDOW - (low[2] & ~7)


@subroutine
def _sample(
    fields: tuple[Field, ...], which: int, axes: Index, tile: Index, windows: np.ndarray, state: np.ndarray,
    least: float, planes: np.ndarray,
) -> bool:  # fmt: skip
    """Filter one slice into the field's plane. Gives up half way, and says so, if nothing there is above `least`."""
    (at, row, column), (stride, depths, columns, column_weights, rows, row_weights) = tile, fields[which].slicing
    window, origin, out = windows[which], state[which, 0], which * _PIXELS
    plane, taps, down, across = (
        min(at // stride, len(rows) - 1),
        column_weights.shape[2],
        _STRIDES[axes[1]],
        _STRIDES[axes[2]],
    )
    first_row, group, peak = rows[plane, row], plane * columns.shape[1] + column // WIDTH, splat(0)
    start = origin + depths[at // stride] * _STRIDES[axes[0]] + first_row * down
    left, right = start + columns[plane, column // WIDTH] * across, start + columns[plane, column // WIDTH + 1] * across
    for line in range(0, rows[plane, row + TILE - 1] + 4 - first_row):
        a = b = splat(0)
        for tap in range(taps):
            step = line * down + tap * across
            a += load(column_weights, (group * taps + tap) * WIDTH) * broadcast(window, left + step)
            b += load(column_weights, ((group + 1) * taps + tap) * WIDTH) * broadcast(window, right + step)
        store(planes, _FILTERED + line * TILE, a)
        store(planes, _FILTERED + line * TILE + WIDTH, b)
        peak = maximum(maximum(a, b), peak)
    if largest(peak) <= least:
        return False
    for line in range(TILE):
        source, weight = (
            _FILTERED + (rows[plane, np.uint32(row + line)] - first_row) * TILE,
            (plane * rows.shape[1] + row + line) * 4,
        )
        a = b = splat(0)
        for tap in range(4):
            a += load(planes, source + tap * TILE) * broadcast(row_weights, weight + tap)
            b += load(planes, source + tap * TILE + WIDTH) * broadcast(row_weights, weight + tap)
        store(planes, out + line * TILE, maximum(a, 0))
        store(planes, out + line * TILE + WIDTH, maximum(b, 0))
    return True


@inline
def _fill(planes: np.ndarray, start: int, end: int, value: float) -> None:
    for at in range(start, end, WIDTH):
        store(planes, at, value)


@inline
def _add(planes: np.ndarray, layer: int, at: int, value: Lanes) -> None:
    store(planes, _LAYERS + layer * _PIXELS + at, load(planes, _LAYERS + layer * _PIXELS + at) + value)


@inline
def _emit(planes: np.ndarray, body: float, has_blue: bool) -> None:
    for at in range(0, _PIXELS, WIDTH):
        now = (load(planes, FUEL * _PIXELS + at) - SHEET_START) * (1 / SHEET_WIDTH)
        (yellow, blue), clear = sheet_light(load(planes, _LAST_FUEL + at), now, body), load(planes, _CLEAR + at)
        store(planes, _LAST_FUEL + at, now)
        _add(planes, GLOW, at, yellow * clear * load(planes, YELLOW * _PIXELS + at))
        if has_blue:
            _add(planes, BLUE_GLOW, at, blue * clear * load(planes, BLUE * _PIXELS + at))


@inline
def _absorb(planes: np.ndarray, extinction: float) -> None:
    for at in range(0, _PIXELS, WIDTH):
        clear, shadow = load(planes, _CLEAR + at), load(planes, SHADOW * _PIXELS + at)
        hidden = clear - clear * _transmitted(load(planes, SOOT * _PIXELS + at) * extinction)
        store(planes, _CLEAR + at, clear - hidden)
        _add(planes, COVER, at, hidden)
        _add(planes, SHADE, at, hidden * (_transmitted(shadow) * (1 - _SKYLIGHT) + _SKYLIGHT / (shadow * 0.3 + 1)))


def new_scratch() -> tuple[np.ndarray, ...]:
    """A window for each field; its origin there, and the plane that it last gave; and a tile's planes."""
    return aligned_empty((5, WINDOW**3)), np.empty((5, 2), np.int64), aligned_empty((_FILTERED + WINDOW * TILE,))


@lean_kernel
def march_tiles(
    part: int, parts: int, fields: tuple[Field, ...], march: March, out: np.ndarray, windows: np.ndarray,
    state: np.ndarray, planes: np.ndarray,
) -> None:  # fmt: skip
    """`out` is (layers, rows, columns), and zero."""
    slices, across = len(fields[FUEL].slicing.depths), out.shape[2] // TILE
    has_blue, has_soot = len(fields[BLUE].pool) > 1, len(fields[SOOT].pool) > 1
    for number in range(part, out.shape[1] // TILE * across, parts):
        row, column, is_used, was_burning = number // across * TILE, number % across * TILE, False, False
        for layer in range(0, slices, BRICK):
            tile, smokes = (slices - BRICK - layer if march.backward else layer, row, column), False
            burns, state[FUEL, 0] = _open(fields[FUEL], march, tile, was_burning, windows[FUEL])
            if has_soot:
                smokes, state[SOOT, 0] = _open(fields[SOOT], march, tile, False, windows[SOOT])
            if not (burns or was_burning or smokes):
                continue
            if not is_used:
                _fill(planes, _LAYERS, _LAST_FUEL, 0.0)
                _fill(planes, _LAST_FUEL, _CLEAR, -SHEET_START / SHEET_WIDTH)
                _fill(planes, _CLEAR, _FILTERED, 1.0)
            is_used, state[YELLOW, 1], state[BLUE, 1], state[SHADOW, 1] = True, -1, -1, -1
            for step in range(BRICK):
                here, is_burning = (tile[0] + (BRICK - 1 - step if march.backward else step), row, column), False
                if burns or was_burning:
                    is_burning = _sample(fields, FUEL, march.axes, here, windows, state, 0.5 * SHEET_START, planes)
                is_lit = is_burning or was_burning
                is_smoky = smokes and (step + 1) % fields[SOOT].slicing.stride == 0
                is_smoky = is_smoky and _sample(fields, SOOT, march.axes, here, windows, state, 0.0, planes)
                # The smooth fields are gathered and sampled only once they are needed.
                for which, is_needed in (YELLOW, is_lit), (BLUE, is_lit and has_blue), (SHADOW, is_smoky):
                    if is_needed and state[which, 1] != here[0] // fields[which].slicing.stride:
                        if state[which, 1] < 0:
                            state[which, 0] = _open(fields[which], march, tile, True, windows[which])[1]
                        state[which, 1] = here[0] // fields[which].slicing.stride
                        _sample(fields, which, march.axes, here, windows, state, -1.0, planes)
                if is_lit:
                    if not is_burning:
                        _fill(planes, FUEL * _PIXELS, (FUEL + 1) * _PIXELS, 0.0)
                    _emit(planes, march.body, has_blue)
                if is_smoky:
                    _absorb(planes, march.extinction)
                was_burning = is_burning
        for layer in range(len(out) * is_used):
            for at in range(0, _PIXELS, WIDTH):
                pixel = (layer * out.shape[1] + row + at // TILE) * out.shape[2] + column + at % TILE
                store(out, pixel, load(planes, _LAYERS + layer * _PIXELS + at))
