"""Detect the coordinate system and axis order of points, and convert them to WGS 84."""

import re
from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats
from ...errors import AmbiguousInputError, InputError
from ...roads.network import RoadNetwork

WGS84 = "EPSG:4326"
# Trips leave a network and come back, but most of their fixes stay this near it.
_NEAR_DEGREES = 0.5
_SAMPLE = 2_000
# PROJ opens the files and addresses that such parameters name.
_LINKING_CRS = re.compile(
    r"(?:init|grids|file|model)\s*=\s*\S*[/\\]|PARAMETERFILE\[[^]]*[/\\]", re.I
)


@dataclass(frozen=True)
class Axes:
    crs: str = WGS84
    swapped: bool = False

    def to_lonlat(self, points: Floats) -> Floats:
        """NaN where a point is nowhere on Earth. Longitudes of 180 to 360 become negative."""
        lonlat = to_lonlat(
            np.array(points[:, ::-1] if self.swapped else points, order="C"), self.crs
        )
        lon, lat = lonlat.T
        lonlat[~((lon >= -180) & (lon <= 360) & (np.abs(lat) <= 90))] = np.nan
        lon[lon > 180] -= 360
        return lonlat


def to_lonlat(points: Floats, crs: str) -> Floats:
    if crs == WGS84:
        return points
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    if _LINKING_CRS.search(crs):
        raise InputError("The coordinate system refers to another file. Use an EPSG code instead.")
    try:
        transformer = Transformer.from_crs(crs, WGS84, always_xy=True)
    except ProjError as error:
        raise InputError(
            f"Unknown coordinate system {crs[:60]!r}. Give one such as --crs EPSG:32629."
        ) from error
    return np.column_stack(transformer.transform(points[:, 0], points[:, 1]))


def is_position(points: Floats) -> Bools:
    """Whether each point is finite and not 0,0, which receivers write when they have no fix."""
    x, y = points.T
    return np.asarray(np.isfinite(x) & np.isfinite(y) & ((x != 0) | (y != 0)))


def find_axes(points: Floats, crs: str | None, network: RoadNetwork | None) -> Axes:
    """Choose the axes that put most `points` near the network, or else on Earth."""
    sample = points[:: len(points) // _SAMPLE + 1]
    x, y = np.median(np.abs(sample), axis=0)
    degrees = [Axes(), Axes(swapped=True)] if max(x, y) <= 360 else []
    given = [Axes(crs), Axes(crs, swapped=True)] if crs and crs != WGS84 else []
    if not degrees and not given:
        raise AmbiguousInputError(
            f"Coordinates such as {sample[0, 0]:.10g}, {sample[0, 1]:.10g} are not degrees. "
            "Say which system they are in with --crs, such as --crs EPSG:32629 for UTM zone 29N. "
            "Degrees scaled to whole numbers are read once the road network is given.",
            "crs",
        )
    # One --crs serves the network too, so trips in degrees may come with a projected system.
    readings = degrees + given if given and _is_projected(given[0]) else given + degrees

    def merit(axes: Axes) -> tuple[bool, float, bool]:
        lonlat = axes.to_lonlat(sample)
        near = 0.0 if network is None else share_near(lonlat, network)
        return near > 0, round(near, 1), bool(np.isfinite(lonlat[:, 0]).mean() > 0.5)

    return max(readings, key=merit)


def zone_at(lonlat: Floats) -> str:
    from tzfpy import get_tz

    lonlat = lonlat[np.isfinite(lonlat[:, 0])]
    if not len(lonlat):
        return "UTC"
    lon, lat = lonlat[np.argsort(lonlat[:, 0])[len(lonlat) // 2]]
    return get_tz(lon, lat) or "UTC"


def _is_projected(axes: Axes) -> bool:
    probe = np.array([[10.0, 10.0]])
    return not np.allclose(axes.to_lonlat(probe), probe, atol=0.1)


def share_near(lonlat: Floats, network: RoadNetwork) -> float:
    """The share of the points that lie in or around the network."""

    def from_centre(points: Floats) -> Floats:
        return np.abs((points - network.centre + 180) % 360 - 180)

    reach = from_centre(network.lines.values).max(axis=0) + _NEAR_DEGREES
    is_near = (from_centre(lonlat) <= reach) & (np.abs(lonlat) <= 360)
    return float(is_near.all(axis=1).mean())
