"""The areas of a filter, which mean the same on both sides of the 180th meridian."""

import numpy as np
import shapely

from ..arrays import Bools, Floats
from ..errors import InputError
from ..roads.network import RoadNetwork

_TURN = np.array([360.0, 0.0])


class Area:
    """A WKT polygon of (lon, lat). Its longitudes may run past 180, or jump there to -180."""

    def __init__(self, wkt: str, network: RoadNetwork) -> None:
        self._network = network
        drawn = shapely.from_wkt(wkt, on_invalid="ignore")
        if not isinstance(drawn, shapely.Polygon | shapely.MultiPolygon):
            raise InputError("An area must be a polygon of longitudes and latitudes.")
        parts = shapely.multipolygons([self._in_one_piece(p) for p in shapely.get_parts(drawn)])
        valid = shapely.make_valid(parts)  # an outline drawn by hand often crosses itself
        copies = [shapely.transform(valid, turn.__add__) for turn in (-_TURN, 0 * _TURN, _TURN)]
        centre = network.centre[0]
        self._copies = [
            c for c in copies if c.bounds[0] < centre + 180 and c.bounds[2] > centre - 180
        ]
        shapely.prepare(self._copies)

    def holds(self, lonlat: Floats) -> Bools:
        points, met = self._near_network(lonlat), np.zeros(len(lonlat), bool)
        for copy in self._copies:
            west, south, east, north = copy.bounds
            lon, lat = points.T
            near = np.flatnonzero((west <= lon) & (lon <= east) & (south <= lat) & (lat <= north))
            met[near] |= shapely.intersects_xy(copy, lon[near], lat[near])
        return met

    def outlines(self) -> list[Floats]:
        """The (lon, lat) points of each ring."""
        parts = shapely.get_parts(shapely.get_parts(self._copies))
        return [shapely.get_coordinates(ring) for ring in shapely.get_rings(parts)]

    def roads(self) -> Bools:
        """For each edge, whether it touches the area."""
        lines, met = self._network.lines, np.zeros(len(self._network), bool)
        roads = shapely.linestrings(self._near_network(lines.values), indices=lines.owners)
        for copy in self._copies:
            met |= shapely.intersects(copy, roads)
        return met

    def _near_network(self, lonlat: Floats) -> Floats:
        """Shift longitudes by whole turns to within 180° of the network's centre."""
        turns = np.rint((lonlat[:, :1] - self._network.centre[0]) / 360)
        return lonlat - turns * _TURN if turns.any() else lonlat

    def _in_one_piece(self, polygon: shapely.Polygon) -> shapely.Polygon:
        """Read a polygon from 179 to -179 as crossing 180°, if it then meets the network."""
        moved = shapely.transform(polygon, self._near_network)
        (west, _, east, _), drawn = moved.bounds, polygon.bounds
        if not 0 < east - west < drawn[2] - drawn[0] - 1e-6:
            return polygon
        lon = self._near_network(self._network.lines.values)[:, 0]
        return moved if west <= lon.max() and lon.min() <= east else polygon
