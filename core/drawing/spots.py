"""Places on the map: where many trips start or end, and where a click was aimed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from ..arrays import Array, Floats, Longs
from ..roads.network import RoadNetwork

SPOT_M = 500  # the radius: a few minutes' walk
MOST_SPOTS = 20
OFF_MAP = -1
_PLACE_DECIMALS = 4  # of a degree: about ten metres
_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")


@dataclass(frozen=True, eq=False)
class Places:
    """Where trips start, or where they end."""

    lonlat: Floats
    edges: Longs  # the road at each place, or OFF_MAP
    trips: Longs

    @classmethod
    def of(cls, lonlat: Floats, edges: Array, trips: Longs | None = None) -> Self:
        """Build from a place for each trip, or for so many `trips`. Equal places are merged."""
        lon, lat = lonlat.round(_PLACE_DECIMALS).T
        counts = np.ones(len(edges), np.int64) if trips is None else trips
        table = pl.DataFrame({"lon": lon, "lat": lat, "edge": edges, "trips": counts})
        table = table.group_by("lon", "lat", "edge").sum().sort("lon", "lat", "edge")
        return cls(table["lon", "lat"].to_numpy(), *table["edge", "trips"].to_numpy().T)

    @classmethod
    def join(cls, parts: Sequence["Places"]) -> Self:
        return cls.of(
            np.vstack([np.empty((0, 2)), *(part.lonlat for part in parts)]),
            np.hstack([np.empty(0, np.int64), *(part.edges for part in parts)]),
            np.hstack([np.empty(0, np.int64), *(part.trips for part in parts)]),
        )


@dataclass(frozen=True, eq=False)
class Spots:
    """Hot spots, the busiest first. Each is named after its busiest road that has a name."""

    lonlat: Floats
    trips: Longs
    streets: list[str | None]
    are_off_map: list[bool]  # most of its trips are


def hot_spots(network: RoadNetwork, places: Places) -> Spots:
    """Find hot spots one by one, each around the busiest place that is not in one yet."""
    metres, trips = network.to_metres(places.lonlat), places.trips
    _, cell = np.unique(np.floor(metres / SPOT_M) @ [1, 1j], return_inverse=True)
    left = np.lexsort((-trips, -np.bincount(cell, trips)[cell]))
    spots: list[Longs] = []
    while len(left) and len(spots) < MOST_SPOTS:
        is_near = np.linalg.norm(metres[left] - metres[left[0]], axis=1) <= SPOT_M
        is_near[0] = True  # even on the far side of the Earth, which the flat frame lacks
        spots.append(left[is_near])
        left = left[~is_near]
    spots.sort(key=lambda spot: -trips[spot].sum())
    return Spots(
        places.lonlat[[spot[0] for spot in spots]],
        np.array([trips[spot].sum() for spot in spots]),
        [_street(network, places.edges[spot], trips[spot]) for spot in spots],
        [np.average(places.edges[spot] == OFF_MAP, weights=trips[spot]) > 0.5 for spot in spots],
    )


def _street(network: RoadNetwork, edges: Longs, trips: Longs) -> str | None:
    on_edge = np.bincount(edges[edges != OFF_MAP], trips[edges != OFF_MAP])
    busiest = np.argsort(-on_edge, kind="stable")[: np.count_nonzero(on_edge)]
    return next(iter(network.names.gather(busiest).drop_nulls()), None)


def spot_names(network: RoadNetwork, spots: Spots, seen_from: Floats) -> list[str]:
    """Name each spot by its street or, with none, by where it lies from a (lon, lat)."""
    offsets = network.to_metres(spots.lonlat) - network.to_metres(seen_from[None])
    names: list[str] = []
    for street, is_off, (east, north) in zip(
        spots.streets, spots.are_off_map, offsets, strict=True
    ):
        way = _COMPASS[round(math.atan2(east, north) / (math.pi / 4)) % len(_COMPASS)]
        metres = math.hypot(east, north)
        place = f"{metres / 1000:.1f} km {way}" if metres > SPOT_M else "near here"
        near = f"elsewhere near {street}" if f"near {street}" in names else f"near {street}"
        names.append(f"{place}, off the map" if is_off else near if street else place)
    return names


def aimed_at(
    network: RoadNetwork, trips_by_edge: Longs, lon: float, lat: float, within_m: float
) -> tuple[float, float]:
    """Find the place that a click means: a busy road in reach before a nearer, quiet one."""
    lines, edge = network.flat_lines, network.lines.owners
    start = lines.values[:-1] - network.to_metres(np.array([[lon, lat]]))
    step = np.diff(lines.values, axis=0)
    along = np.clip(-(start * step).sum(axis=1) / ((step**2).sum(axis=1) + 1e-9), 0, 1)
    away = np.linalg.norm(start + along[:, None] * step, axis=1)
    near = np.flatnonzero((away <= within_m) & (edge[:-1] == edge[1:]))
    if not len(near):
        return lon, lat
    best = near[np.argmax(np.sqrt(1 + trips_by_edge[edge[near]]) / (away[near] + within_m / 4))]
    (lon, lat), (next_lon, next_lat) = network.lines.values[best : best + 2]
    next_lon += 360 * round((lon - next_lon) / 360)
    return (lon + next_lon) / 2, (lat + next_lat) / 2
