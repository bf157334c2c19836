"""Which coordinate system a network is in, and its lines in WGS 84."""

import numpy as np
from pyproj import CRS
from pyproj.exceptions import ProjError

from ...arrays import Floats, Ragged
from ...errors import AmbiguousInputError
from ..geo.coordinates import WGS84, to_lonlat

_DEGREES = (360, 90)  # longitudes may run from 0 to 360
_LONGEST_USUAL_ROAD_DEGREES = 0.5
_LONGEST_STEP_DEGREES = 5  # twice the longest straight road there is


def choose_crs(lines: Ragged, stated: str | None, option: str | None, name: str) -> str:
    """Take the system that the file states, or else WGS 84 for degrees, or else --crs."""
    if stated:
        return stated
    if _fits_degrees(lines.values) or _fits_degrees(lines.values[:, ::-1]):
        usual_road = np.median(np.hypot(*(lines.firsts - lines.lasts).T))
        if not option or (usual_road < _LONGEST_USUAL_ROAD_DEGREES and _is_projected(option)):
            return WGS84
    if option:
        return option
    x, y = lines.values[np.abs(lines.values).max(axis=1).argmax()]
    raise AmbiguousInputError(
        f"{name} has coordinates such as {x:.10g}, {y:.10g}, which are not longitude and latitude. "
        "Say which system they are in, for example with --crs EPSG:32629.",
        "crs",
    )


def is_latitude_first(points: Floats, crs: str, *, order_is_guessed: bool) -> bool:
    """Whether x and y are swapped: y would be past a pole, or the roads would lie at sea."""
    if crs != WGS84 or not _fits_degrees(points[:, ::-1]):
        return False
    if not _fits_degrees(points):
        return True
    x, y = points[len(points) // 2]
    return order_is_guessed and _is_at_sea(x, y) and not _is_at_sea(y, x)


def in_degrees(lines: Ragged, crs: str, name: str) -> Ragged:
    lonlat = np.array(to_lonlat(lines.values, crs), order="C")
    if not _fits_degrees(lonlat):
        raise AmbiguousInputError(
            f"{name} does not lie on the Earth in {crs[:60]}. Check its coordinate system.", "crs"
        )
    beyond = np.abs(lonlat[:, 0]) > 180
    lonlat[beyond, 0] = (lonlat[beyond, 0] + 180) % 360 - 180
    steps = np.abs((np.diff(lonlat, axis=0) + 180) % 360 - 180).max(axis=1)
    steps[lines.starts[1:-1] - 1] = 0
    if steps.max() > _LONGEST_STEP_DEGREES:
        lon, lat = lonlat[steps.argmax() + 1]
        raise AmbiguousInputError(
            f"A road of {name} jumps {steps.max():.0f} degrees to {lon:.6g}, {lat:.6g}. "
            "Mend it or, if the coordinates are not degrees, give their system with --crs.",
            "crs",
        )
    return Ragged(lines.starts, lonlat)


def _fits_degrees(points: Floats) -> bool:
    return bool((np.abs(points) <= _DEGREES).all())


def _is_projected(crs: str) -> bool:
    try:
        return CRS(crs).is_projected
    except ProjError:
        return False


def _is_at_sea(lon: float, lat: float) -> bool:
    from tzfpy import get_tz

    return get_tz(lon, lat).startswith("Etc/")
