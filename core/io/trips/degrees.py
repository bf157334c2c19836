"""Parse coordinates as loggers and people write them: 8.62W, 41°08'52.8"N, or two in one cell."""

import re

import polars as pl

from ..tables.columns import numbers, text
from ..tables.dialect import plain_name

_DECIMALS = r"(?:[.,]\d+)?"
_SIXTIETHS = rf"[0-5]?\d{_DECIMALS}"
_ANGLE = (
    rf"(?<sign>[-+−])?(?<degrees>\d+{_DECIMALS})"
    rf"(?:(?:\s*(?:[°º˚:]|DEG)\s*|\s+)(?<minutes>{_SIXTIETHS})"
    rf"(?:(?:\s*['\u2032’:]\s*|\s+)(?<seconds>{_SIXTIETHS}))?)?"
    r"""\s*[°º˚'\u2032’"″”]{0,2}"""
)
_COORDINATE = rf"^\s*(?<before>[NSEW])?\s*{_ANGLE}\s*(?<after>[NSEW])?\s*$"
_ANY_ANGLE = re.sub(r"\?<\w+>", "?:", _ANGLE)
_EITHER = rf"([NSEW]\s*{_ANY_ANGLE}|{_ANY_ANGLE}(?:\s*[NSEW])?)"
_PAIR = rf"^(?:GEO:)?[\s(\[]*{_EITHER}\s*[,;/|\s]\s*{_EITHER}(?:\s*,\s*-?[\d.]+)*[\s)\]]*$"
# Without this, 41,15 would be a pair too.
_TWO_ANGLES = r"[.°º˚NSEW].*[.°º˚NSEW]|,\d.*,\d"


def signed_degrees(cells: pl.Series, *, small: bool = True) -> tuple[pl.Series, pl.Series]:
    """Each cell's number, negative in the south and west, and its hemisphere's letter if any."""
    values = numbers(cells, small=small)
    if values.null_count() == cells.null_count():
        return values, pl.Series(dtype=pl.String).clear(len(cells))

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)

    size = number("degrees") + number("minutes").fill_null(0) / 60
    size += number("seconds").fill_null(0) / 3600
    letter = pl.coalesce("before", "after")
    is_negative = pl.col("sign").is_in(["-", "−"]) | letter.is_in(["S", "W"])
    spelled = text(cells).set(values.is_not_null(), None).str.to_uppercase()
    parts = spelled.str.extract_groups(_COORDINATE).struct.unnest()
    parsed, letters = parts.select(pl.when(is_negative).then(-size).otherwise(size), letter)
    return values.fill_null(parsed), letters


def split_pairs(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The x and y of cells that hold both. Latitude leads, except in [x, y] or `lon_lat`."""
    spelled = text(cells).str.to_uppercase()
    first, second = spelled.str.extract_groups(_PAIR).struct.unnest()
    if named := re.search("lat|lon|lng", plain_name(cells.name).replace("location", "")):
        x_leads = named[0] != "lat"
    else:
        x_leads = bool(spelled.str.starts_with("[").any())
    return (first, second) if x_leads else (second, first)


def are_pairs(cells: pl.Series) -> pl.Series:
    spelled = text(cells).str.to_uppercase()
    return spelled.str.contains(_PAIR) & spelled.str.contains(_TWO_ANGLES)
