"""Web Mercator, on a world that is the unit square with y pointing down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats
from ..roads.network import RoadNetwork
from ..routes.solution import Route

EQUATOR_M = 40_075_017
# Far-flung roads that a first view may leave out on each side, so that the rest are drawn large.
OUTLYING_SHARE = 0.004


def project(lonlat: Floats, near_lon: float) -> Floats:
    """Project (lon, lat). Points stay on `near_lon`'s side of 180°, so x may leave [0, 1]."""
    lon = near_lon + (lonlat[:, 0] - near_lon + 180) % 360 - 180
    y = np.arcsinh(np.tan(np.radians(lonlat[:, 1])))
    return np.column_stack([0.5 + lon / 360, 0.5 - y / (2 * np.pi)])


def to_latlon(points: Floats) -> Floats:
    """The inverse of `project`, in the order that Leaflet takes."""
    lat = np.degrees(np.arctan(np.sinh((0.5 - points[:, 1]) * 2 * np.pi)))
    return np.column_stack([lat, (points[:, 0] - 0.5) * 360])


def on_map(network: RoadNetwork, lonlat: Floats) -> list[list[float]]:
    """Convert to Leaflet's (lat, lon), on the same side of 180° as the network."""
    points: list[list[float]] = to_latlon(project(lonlat, network.centre[0])).round(6).tolist()
    return points


def corners_of(network: RoadNetwork, routes: Sequence[Route] = ()) -> Floats:
    """Two opposite corners of the box around the routes, or else around nearly all roads."""
    edges = [edge for route in routes for edge in route.edges]
    arrows = np.reshape([arrow[:2] for route in routes for arrow in route.arrows], (-1, 2))
    lonlat = np.r_[network.lines.take(edges).values, arrows] if routes else network.lines.values
    left_out = 0 if routes else OUTLYING_SHARE
    return np.quantile(project(lonlat, network.centre[0]), [left_out, 1 - left_out], axis=0)


@dataclass(frozen=True)
class Window:
    """The part of the world that a picture shows."""

    left: float
    top: float
    scale: float  # pixels across the whole world
    width: int
    height: int

    @classmethod
    def around(cls, points: Floats, width: int, height: int, margin: float = 0.05) -> Self:
        low, high = points.min(axis=0), points.max(axis=0)
        size = np.array([width, height])
        extent = np.maximum(high - low, 100 / EQUATOR_M)
        scale = float((size * (1 - 2 * margin) / extent).min())
        left, top = (low + high - size / scale) / 2
        return cls(float(left), float(top), scale, width, height)

    def to_pixels(self, points: Floats) -> Floats:
        return (points - (self.left, self.top)) * self.scale

    @property
    def metres_per_pixel(self) -> float:
        return EQUATOR_M / self.scale / float(np.cosh((0.5 - self.top) * 2 * np.pi))
