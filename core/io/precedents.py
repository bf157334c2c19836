"""Reading more trips as the earlier files of their dataset were read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import AmbiguousInputError, InputError
from ..roads.network import RoadNetwork
from .geo.coordinates import WGS84
from .options import ReadOptions, Understood
from .sources import list_sources
from .tables.columns import known_names
from .trips.inputs import open_rows
from .trips.reader import read_trips
from .trips.roles import ROLES

_TRIED_ROWS = 200


def following(
    earlier: Sequence[Understood], files: Sequence[Path], network: RoadNetwork, said: ReadOptions
) -> ReadOptions:
    """What the user `said`, completed from the `earlier` readings, of which the first count most.

    A file with the columns of an earlier one is read as that was. Any file takes their date order
    and coordinate system where its own content leaves these in doubt.
    """
    options, columns = said, _columns_of(files, earlier, said)
    if like := next((one for one in earlier if _fits(one, columns)), None):
        options = _read_like(like, columns, said)
    date_order = next((one.date_order for one in earlier if one.date_order), None)
    crs = next((one.crs for one in earlier if one.crs not in (None, WGS84)), None)
    # In the order in which the reader meets these doubts.
    if date_order and not options.date_order and _doubt(files, network, options) == "date_order":
        options = replace(options, date_order=date_order)
    if crs and not options.crs and _doubt(files, network, options) == "crs":
        options = replace(options, crs=crs)
    return options


def _columns_of(
    files: Sequence[Path], earlier: Sequence[Understood], said: ReadOptions
) -> set[str]:
    """The columns of the first file that can be opened."""
    used = (name for one in earlier for name in one.columns.values() if not name.isdecimal())
    sources, known = list_sources(files), [*used, *known_names(ROLES, said.columns)]
    for source in sources:
        with suppress(InputError):
            return set(open_rows(source, sources, said, known)[0].columns)
    return set()


def _fits(earlier: Understood, columns: set[str]) -> bool:
    """Whether the columns that were used are all there. Numbered ones must also be as many."""
    used = set(earlier.columns.values())
    if all(name.isdecimal() for name in earlier.available_columns):
        return bool(used) and columns == set(earlier.available_columns)
    return bool(used) and used <= columns


def _read_like(earlier: Understood, columns: set[str], said: ReadOptions) -> ReadOptions:
    # A role that had no column stays empty, unless a new column might fill it.
    empty = dict.fromkeys(ROLES, "") if columns <= set(earlier.available_columns) else {}
    taken = said.columns.values()
    filled = {role: name for role, name in earlier.columns.items() if name not in taken}
    return replace(
        said,
        columns=empty | filled | said.columns,
        crs=said.crs or (None if earlier.crs == WGS84 else earlier.crs),
        interval=earlier.interval if said.interval is None else said.interval,
    )


def _doubt(files: Sequence[Path], network: RoadNetwork, options: ReadOptions) -> str | None:
    """The option that the reader would ask for."""
    try:
        read_trips(files, network, options, max_rows=_TRIED_ROWS)
    except InputError as error:  # the reading itself reports any other fault
        return error.option if isinstance(error, AmbiguousInputError) else None
    return None
