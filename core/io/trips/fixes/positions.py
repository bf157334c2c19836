"""The position of each fix: from two columns or one, with its hemispheres, in any usual unit."""

from collections.abc import Callable

import numpy as np
import polars as pl

from ....arrays import Floats
from ...geo.coordinates import WGS84, is_position, share_near
from ...tables.dialect import plain_name
from ..context import ReadContext
from ..degrees import signed_degrees, split_pairs
from ..inputs import RowBatch
from ..shapes import holds_shapes, points_of, without_geojson

_NMEA = "degrees and minutes (ddmm.mmmm)"
_LARGEST_NMEA = 18_000


def _from_nmea(points: Floats) -> Floats:
    degrees = np.trunc(points / 100)
    minutes = points - 100 * degrees
    return np.where(np.abs(minutes) < 60, degrees + minutes / 60, np.nan)


# Each unit's conversion to degrees. Hundred-thousandths are left out: UTM metres can pass for them.
_UNITS: dict[str, Callable[[Floats], Floats]] = {
    "ten-millionths of a degree": lambda points: points / 1e7,
    "millionths of a degree": lambda points: points / 1e6,
    "semicircles": lambda points: points * (180 / 2**31),
    "thousandths of a second of arc": lambda points: points / 3.6e6,
    _NMEA: _from_nmea,
}
_UNITS_BY_NAME = {
    "e7": "ten-millionths of a degree",
    "e6": "millionths of a degree",
    "semicircles": "semicircles",
    "positionlat": "semicircles",  # the field of a FIT file
}


def positions_of(batch: RowBatch, context: ReadContext) -> Floats:
    """(x, y) in degrees or in the file's coordinate system; NaN where a row has none."""
    if "line" not in batch.cells:
        axes = batch.cells["x"], batch.cells["y"]
    elif holds_shapes(batch.cells["line"]):
        return points_of(batch.cells["line"])
    else:
        axes = split_pairs(without_geojson(batch.cells["line"]).alias(batch.position_column))
    has_crs = not {context.options.crs, batch.crs} <= {None, WGS84}
    (x, x_letters), (y, y_letters) = (
        _signed(cells, batch.cells.get_column(f"{axis} hemisphere", default=None), not has_crs)
        for axis, cells in zip("xy", axes, strict=True)
    )
    is_swapped = x_letters.is_in(["N", "S"]).any() and y_letters.is_in(["E", "W"]).any()
    points = np.column_stack([axis.to_numpy() for axis in ((y, x) if is_swapped else (x, y))])
    if has_crs or not (unit := _unit(points, batch, context, bool(y_letters.count()))):
        return points
    context.unit = unit
    context.note(f"Coordinates were read as {unit}.")
    return _UNITS[unit](points)


def _signed(
    cells: pl.Series, hemispheres: pl.Series | None, small: bool
) -> tuple[pl.Series, pl.Series]:
    values, letters = signed_degrees(cells, small=small)
    if hemispheres is None:
        return values, letters
    return (-values.abs()).zip_with(
        hemispheres.is_in(["S", "W"]).fill_null(False), values
    ), hemispheres


def _unit(points: Floats, batch: RowBatch, context: ReadContext, lettered: bool) -> str | None:
    """The unit of numbers too large for degrees, where the file or the network tells it."""
    sample = points[:: len(points) // 2000 + 1]
    sample = sample[is_position(sample)]
    if not len(sample) or (size := np.median(np.abs(sample), axis=0).max()) <= 360:
        return None
    if context.network is not None:
        for unit, to_degrees in _UNITS.items():
            if any(
                share_near(to_degrees(one), context.network) for one in (sample, sample[:, ::-1])
            ):
                return unit
    name = plain_name(batch.position_column.replace("(", " ").replace("[", " "))
    named = next((unit for end, unit in _UNITS_BY_NAME.items() if name.endswith(end)), None)
    return named or (_NMEA if lettered and size <= _LARGEST_NMEA else context.unit)
