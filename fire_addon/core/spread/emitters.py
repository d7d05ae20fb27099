"""The places on a surface that flames, smoke, embers and heat haze rise from."""

from typing import NamedTuple

import numpy as np

from .model import Body, Burn
from .nearest import spatial_order
from .surface import Surface

_FLAME_HEIGHT = 0.5  # of the tallest flames, as a share of the object's size
_PER_SQUARED_SIZE = 115
_FULL_BAND = 0.6
_MOST, _HOT_SPOTS, _OVERSAMPLING = 20_000, 48, 6
_SHORTEST_LIFE = 6.0  # frames


class Emitters(NamedTuple):
    """Each is of (emitters,). Times are scene frames, and vertices are the surface's welded ones."""

    vertex: np.ndarray
    birth: np.ndarray
    death: np.ndarray
    height: np.ndarray  # metres
    rank: np.ndarray  # spread evenly from 0 to 1, so that a threshold thins them evenly

    def only(self, chosen: np.ndarray) -> "Emitters":
        return Emitters(*(column[chosen] for column in self))


def _scatter(surface: Surface, weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Vertices by weight, in an order that runs through space, and more evenly than chance would put them."""
    total = np.cumsum(weights)
    draws = count * _OVERSAMPLING
    drawn = np.searchsorted(total, (np.arange(draws) + random.random(draws)) * (total[-1] / draws), side="right")
    drawn = np.minimum(drawn, len(total) - 1)
    order = spatial_order(surface.positions[drawn], np.repeat(np.arange(draws, dtype=np.int32)[:, None], 3, axis=1))
    return np.asarray(drawn[order[_OVERSAMPLING // 2 :: _OVERSAMPLING]])


def _alight(births: np.ndarray, deaths: np.ndarray, frames: np.ndarray) -> np.ndarray:
    return np.asarray(np.searchsorted(np.sort(births), frames, "right") - np.searchsorted(np.sort(deaths), frames))


def emitters_of(body: Body, surface: Surface, burn: Burn) -> Emitters:
    material, random = body.material, np.random.default_rng(body.settings.seed)
    weights = surface.vertex_areas * burn.strength**2
    if not weights.any():
        return Emitters(np.empty(0, np.int64), *np.empty((4, 0)))
    area = float(weights.sum())
    size = surface.size if material.spreads else min(surface.size, 3 * area**0.5)
    wanted = _PER_SQUARED_SIZE * material.flame_density * area / size**2 if material.combustible else _HOT_SPOTS
    if material.spreads:
        # Where only a narrow band burns at a time, it takes more flames to fill it.
        trial = _scatter(surface, weights, 200, random)
        alight = _alight(burn.arrival[trial], burn.end[trial], burn.arrival[trial]).max() / len(trial)
        wanted *= np.clip(_FULL_BAND / max(alight, 0.01), 1, 4)
    vertices = _scatter(surface, weights, int(np.clip(wanted, 1, _MOST)), random)
    vertices = np.r_[burn.arrival.argmin(), vertices]  # so that a flame stands where the fire starts
    rank = np.arange(len(vertices)) * 0.6180339887 % 1
    births, deaths = burn.arrival[vertices], burn.end[vertices]
    heights = np.full(len(vertices), _FLAME_HEIGHT * size)
    if material.combustible:
        # Many small flames live briefly, near the front. A few tall ones stay until the fuel is gone.
        tall = (np.arange(len(vertices)) * 0.7548776662 + 0.5) % 1
        lives = (deaths - births) * np.where(burn.spent[vertices] < 1, 1, np.minimum(0.35 + tall, 1))
        lives *= 1 - 0.35 * material.burn_away  # They must not stand over holes.
        deaths = np.minimum(deaths, births + np.maximum(lives, _SHORTEST_LIFE))
        # A small fire has small flames.
        share = _alight(births, deaths, births + 0.3 * (deaths - births)) / len(births) * area / size**2
        heights *= material.flame_size * (0.42 + 0.58 * tall**2) * np.clip(1.45 * share**0.25, 0.55, 1.1)
        if surface.is_solid:
            heights *= np.interp(surface.normals[vertices, 2], (-0.9, -0.2, 0.7), (0.45, 0.85, 1.1))
    return Emitters(vertices, births, deaths, heights, rank).only(np.isfinite(births))


def typical_height(emitters: Emitters, body: Body, surface: Surface) -> float:
    """The scale of smoke, embers and haze, which stay where the flames are turned down to nothing."""
    if body.material.flame_size and len(emitters.height):
        return float(np.quantile(emitters.height, 0.8))
    return 0.5 * _FLAME_HEIGHT * surface.size


def peak_count(groups: list[Emitters]) -> int:
    """The largest number of flames that are alight at once."""
    births = np.concatenate([np.empty(0), *(group.birth for group in groups)])
    deaths = np.concatenate([np.empty(0), *(group.death for group in groups)])
    return int(_alight(births, deaths, births).max(initial=0))


def within_budget(groups: list[Emitters], budget: int) -> list[Emitters]:
    """Thin every body's flames alike, and enlarge those that stay."""
    share, kept = 1.0, groups
    while (peak := peak_count(kept)) > budget:
        share *= min(budget / peak, 0.99)
        # Each body starts its ranks elsewhere, or every one would keep its first flame.
        ranks = [(group.rank + index * 0.6180339887) % 1 for index, group in enumerate(groups)]
        kept = [
            group._replace(rank=rank / (share or 1), height=group.height * max(share, 0.15) ** -0.25).only(rank < share)
            for group, rank in zip(groups, ranks, strict=True)
        ]
    return kept
