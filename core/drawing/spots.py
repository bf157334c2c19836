"""Places on the map: where many trips start or end, and where a click was aimed."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Longs
from ..roads.network import RoadNetwork

SPOT_M = 500  # the radius: a few minutes' walk
MOST_SPOTS = 20
_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")


@dataclass(frozen=True, eq=False)
class Spots:
    """The busiest first. Each is named after the busiest road in it that has a name."""

    lonlat: Floats
    trips: Longs
    streets: list[str | None]


def hot_spots(network: RoadNetwork, places: Floats, trips_by_edge: Longs) -> Spots:
    """`places` has a (lon, lat) for each edge, such as its start."""
    left = np.argsort(-trips_by_edge, kind="stable")[: np.count_nonzero(trips_by_edge)]
    metres = network.to_metres(places)
    spots: list[Longs] = []
    while len(left) and len(spots) < MOST_SPOTS:
        is_near = np.linalg.norm(metres[left] - metres[left[0]], axis=1) <= SPOT_M
        spots.append(left[is_near])
        left = left[~is_near]
    spots.sort(key=lambda edges: -trips_by_edge[edges].sum())
    return Spots(
        places[[edges[0] for edges in spots]],
        np.array([trips_by_edge[edges].sum() for edges in spots]),
        [next(iter(network.names.gather(edges).drop_nulls()), None) for edges in spots],
    )


def spot_names(network: RoadNetwork, spots: Spots, seen_from: Floats) -> list[str]:
    """By its street or, where no road has a name, by where it lies from a (lon, lat)."""
    offsets = network.to_metres(spots.lonlat) - network.to_metres(seen_from[None])
    names = []
    for street, (east, north) in zip(spots.streets, offsets, strict=True):
        way = _COMPASS[round(math.atan2(east, north) / (math.pi / 4)) % len(_COMPASS)]
        metres = math.hypot(east, north)
        place = f"{metres / 1000:.1f} km {way}" if metres > SPOT_M else "near here"
        names.append(f"near {street}" if street else place)
    return names


def aimed_at(
    network: RoadNetwork, trips_by_edge: Longs, lon: float, lat: float, within_m: float
) -> tuple[float, float]:
    """The place that a click means: a dark road in reach rather than a nearer, faint one."""
    lines, edge = network.flat_lines, network.lines.owners
    start = lines.values[:-1] - network.to_metres(np.array([[lon, lat]]))
    step = np.diff(lines.values, axis=0)
    along = np.clip(-(start * step).sum(axis=1) / ((step**2).sum(axis=1) + 1e-9), 0, 1)
    away = np.linalg.norm(start + along[:, None] * step, axis=1)
    near = np.flatnonzero((away <= within_m) & (edge[:-1] == edge[1:]))
    if not len(near):
        return lon, lat
    best = near[np.argmax(np.sqrt(1 + trips_by_edge[edge[near]]) / (away[near] + within_m / 4))]
    lon, lat = network.lines.values[best : best + 2].mean(axis=0)
    return lon, lat
