"""The flow brush. Plain numpy, since it runs in Blender's process between two mouse events."""

import dataclasses
import math

import numpy as np

from .encoding import NEUTRAL, as_flow, red_green

_SPREAD = 0.3  # how far Smooth reaches, as a share of the radius


@dataclasses.dataclass(frozen=True)
class Step:
    """A straight piece of a stroke. Places are UVs of the flowmap, which wraps."""

    start: np.ndarray
    end: np.ndarray
    axes: np.ndarray  # its columns are two radii of the brush, at right angles on the screen, in UV
    direction: complex  # what Push adds at full strength
    tool: str = "push"
    strength: float = 1.0
    falloff: float = 1.0


def _ease(values: np.ndarray) -> np.ndarray:
    values = values.clip(0, 1)
    return values * values * (3 - 2 * values)


def _exposure(x: np.ndarray, y: np.ndarray, travel: complex, falloff: float) -> np.ndarray:
    """How much of a full pass each place gets, in radii from the step's start.

    The brush is integrated along the step, so the result depends on the path and not on how fast it was drawn.
    """
    length, falloff = abs(travel), max(falloff, 0.02)
    if not length:
        return _ease((1 - np.hypot(x, y)) / falloff)
    heading = travel / length
    along, across = x * heading.real + y * heading.imag, y * heading.real - x * heading.imag
    chord = 2 * np.sqrt((1 - across * across).clip(1e-6))
    passed = _ease(along / chord + 0.5) - _ease((along - length) / chord + 0.5)
    return passed * _ease((1 - np.abs(across)) / falloff)


def _span(low: float, high: float, size: int) -> np.ndarray:
    """The pixels between two UVs, unwrapped: at most one lap, about the middle."""
    first, last = math.floor(low * size), math.ceil(high * size)
    excess = max(0, last - first - size)
    return np.arange(first + excess // 2, last - (excess + 1) // 2)


def _box_blur(values: np.ndarray, reach: int) -> np.ndarray:
    """Along the first axis, which loses `reach` at each end."""
    sums = np.cumsum(values, axis=0)
    window = sums[2 * reach :].copy()
    window[1:] -= sums[: -2 * reach - 1]
    return window / np.float32(2 * reach + 1)


def _surroundings(colours: np.ndarray, rows: np.ndarray, columns: np.ndarray, radii: np.ndarray) -> np.ndarray:
    height, width = colours.shape
    across, up = (int(np.clip(radius * size * _SPREAD, 1, 48)) for radius, size in zip(radii, (width, height)))  # noqa: B905
    rows, columns = np.arange(rows[0] - up, rows[-1] + up + 1), np.arange(columns[0] - across, columns[-1] + across + 1)
    flow = as_flow(colours[np.ix_(rows % height, columns % width)])
    return _box_blur(_box_blur(flow, up).T, across).T


def paint(pixels: np.ndarray, step: Step) -> None:
    """Apply a step to float32 RGBA of (height, width, 4), bottom row first. Blue and alpha are left alone."""
    if not (np.isfinite([*step.axes.ravel(), *step.start, *step.end]).all() and abs(np.linalg.det(step.axes)) > 1e-14):
        return  # The surface is seen edge-on, or its UVs have no area.
    colours = red_green(pixels)
    height, width = colours.shape
    radii = np.linalg.norm(step.axes, axis=1)
    low, high = np.minimum(step.start, step.end) - radii, np.maximum(step.start, step.end) + radii
    columns, rows = _span(low[0], high[0], width), _span(low[1], high[1], height)
    u = ((columns + 0.5) / width - step.start[0]).astype(np.float32)
    v = ((rows + 0.5) / height - step.start[1]).astype(np.float32)[:, None]
    to_radii = np.linalg.inv(step.axes)
    (xu, xv), (yu, yv) = to_radii.tolist()
    travel = complex(*(to_radii @ (step.end - step.start)))
    amount = _exposure(xu * u + xv * v, yu * u + yv * v, travel, step.falloff) * np.float32(step.strength)

    patch = np.ix_(rows % height, columns % width)
    before = colours[patch]
    flow = as_flow(before)
    if step.tool == "smooth":
        flow += (_surroundings(colours, rows, columns, radii) - flow) * (4 * amount).clip(0, 1)
    elif step.tool == "erase":
        flow *= (1 - 2 * amount / (np.abs(flow) + 1e-12)).clip(0)
    else:
        flow += amount * np.complex64(step.direction)
        # Held within what a colour can store, without turning.
        flow *= 1 / np.maximum(np.maximum(np.abs(flow.real), np.abs(flow.imag)), 1)
    colours[patch] = np.where(amount > 0, flow * np.float32(0.5) + np.complex64(NEUTRAL), before)
