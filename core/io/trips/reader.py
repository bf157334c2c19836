"""Read trips from any source, and report how they were read and what was left out."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import polars as pl

from ...errors import InputError
from ...parallel.ahead import one_ahead
from ...progress import report
from ...roads.network import RoadNetwork
from ...roads.trips import GpsTrips, MatchedTrips, nothing_set_aside
from ..formats import TRIP_FILES, by_name
from ..options import ReadOptions, Understood
from .context import ReadContext
from .ends import read_ends
from .fixes.assembly import read_fix_batches, read_fixes
from .inputs import InputTable, RowBatch, batches_of, joined, open_inputs
from .lines import read_lines
from .matched import read_matched
from .row_sample import RowSample, SampledRows

_READERS: dict[str, Callable[[Iterable[RowBatch], ReadContext], GpsTrips | MatchedTrips]] = {
    "fixes": read_fixes,
    "lines": read_lines,
    "matched": read_matched,
    "ends": read_ends,
}
FORMATS = (*_READERS, *by_name(TRIP_FILES))
_DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class TripFile:
    trips: GpsTrips | MatchedTrips  # in the order of their ids
    understood: Understood
    rejected: pl.DataFrame  # the rows not used, as text, after `trip_id` and `reason`

    @property
    def is_empty(self) -> bool:
        found = self.trips.fixes if isinstance(self.trips, GpsTrips) else self.trips.paths
        return not len(found.values)


def read_trips(
    source: Any,
    network: RoadNetwork | None = None,
    options: ReadOptions = _DEFAULTS,
    *,
    max_rows: int | None = None,
) -> TripFile:
    """Read paths, a DataFrame, a GeoDataFrame or MovingPandas trajectories.

    The network gives edge ids their meaning, and tells the time zone and which coordinate is
    which. `max_rows` reads only the first rows, for a preview.
    """
    if isinstance(source, GpsTrips):  # read already
        return TripFile(source, Understood("fixes"), nothing_set_aside())
    (first, *_), context, batches = _open(source, network, options, max_rows)
    return _read_whole(batches, first, context)


def read_trip_batches(
    source: Any,
    network: RoadNetwork | None = None,
    options: ReadOptions = _DEFAULTS,
    *,
    rows: int = 500_000,
    sample: RowSample | None = None,
) -> Iterator[TripFile]:
    """For inputs too large to hold: about `rows` trips, or some million fixes, at a time.

    Only a table of fixes is put in order as a whole; the others are ordered batch by batch. The
    last batch's `understood` covers them all. A `sample` is filled as the rows come in.
    """
    (first, *_), context, batches = _open(source, network, options, None)
    if sample:
        batches = sample.through(batches, first, context.afresh(network))
    parts: Iterable[GpsTrips | MatchedTrips]
    if first.format == "fixes":
        parts = read_fix_batches(batches, context)
    else:
        parts = (_READERS[first.format](group, context) for group in _whole_trips(batches, rows))
    refusal, is_empty = None, True
    for trips in parts:
        file = _trip_file(trips, first, context)
        refusal, is_empty = refusal or _nothing_usable(first, file), is_empty and file.is_empty
        yield file
    if refusal and is_empty:
        raise refusal


def read_sample(sample: SampledRows, trips: int, network: RoadNetwork) -> TripFile:
    """Up to this many of the sample's trips."""
    batches = joined(sample.batches(trips), sample.table.format)
    return _read_whole(batches, sample.table, sample.context.afresh(network))


def _read_whole(batches: Iterable[RowBatch], first: InputTable, context: ReadContext) -> TripFile:
    file = _trip_file(_READERS[first.format](batches, context), first, context)
    if file.is_empty:
        raise _nothing_usable(first, file)
    return file


def _open(
    source: Any, network: RoadNetwork | None, options: ReadOptions, max_rows: int | None
) -> tuple[list[InputTable], ReadContext, Iterable[RowBatch]]:
    if options.format not in (None, *FORMATS):
        raise InputError(f"--format for trips is one of {', '.join(FORMATS)}.")
    if options.interval is not None and not 0 < options.interval < math.inf:
        raise InputError("--interval is the seconds between two fixes, and must be above 0.")
    context = ReadContext(network, options)
    inputs, skipped = open_inputs(source, options)
    if skipped:
        context.note(f"Files that hold no trips, such as {skipped[0]}: {{}}.", len(skipped))
    context.id_is_vehicle, context.are_logs = inputs[0].id_is_vehicle, inputs[0].holds_logs
    batches = _reported(one_ahead(batches_of(inputs, max_rows)))
    if (first := next(batches, None)) is None:
        raise InputError(f"{inputs[0].table.name} has no rows of trips.")
    context.time_column = next((one.roles["time"] for one in inputs if "time" in one.roles), "")
    if context.time_column and not options.date_order:
        # Only dates in doubt make the clock look past the first rows, even for a preview.
        ahead = chain([first], batches_of(inputs))
        context.clock.settle_date_order(one.cells["time"] for one in ahead if "time" in one.cells)
    return inputs, context, chain([first], batches)


def _reported(batches: Iterable[RowBatch]) -> Iterator[RowBatch]:
    for batch in batches:
        report("Reading rows")
        yield batch


def _trip_file(trips: GpsTrips | MatchedTrips, first: InputTable, context: ReadContext) -> TripFile:
    understood = Understood(
        format=first.format,
        columns=first.roles,
        available_columns=first.table.columns,
        crs=next((axes.crs for axes in context.axes.values()), None),
        time_zone=context.zone,
        notes=context.notes,
        date_order=context.clock.date_order,
        interval=context.options.interval,
    )
    return TripFile(trips, understood, context.take_rejected())


def _nothing_usable(first: InputTable, file: TripFile) -> InputError:
    return InputError(f"No trip in {first.table.name} can be used. {_first_fault(file)}")


def _first_fault(file: TripFile) -> str:
    if file.rejected.is_empty():
        return "All of them are empty."
    trip, reason, *cells = file.rejected.row(0)
    row = " | ".join(cell or "" for cell in (trip, *cells))[:200]
    return f"In the first row, {reason}: {row}. If a column is wrong, give --column ROLE=NAME."


def _whole_trips(batches: Iterable[RowBatch], rows: int) -> Iterator[list[RowBatch]]:
    """Groups of about `rows` rows that never part the neighbouring pieces of a trip."""
    group: list[RowBatch] = []
    room = rows
    for batch in batches:
        while len(batch):
            ids = batch.cells["id"]
            previous = ids.shift(fill_value=group[-1].cells["id"][-1] if group else ids[0])
            begins = ids.ne_missing(previous).arg_true()
            cut = next(iter(begins.filter(begins >= max(room, 0))), len(batch))
            group += [batch[:cut]] if cut else []
            batch, room = batch[cut:], room - cut
            if len(batch):
                yield group
                group, room = [], rows
    yield group
