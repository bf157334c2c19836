"""The order in which fixes were logged, whatever the order of the rows."""

import numpy as np
import polars as pl

from ....arrays import Array, Bools, Floats, Longs
from ....errors import AmbiguousInputError


def travel_order(
    trip: Longs, when: Floats, lonlat: Floats, dated: Bools, files: Array
) -> tuple[Longs, int]:
    """The fixes by trip and time, each duplicate once, and how many trips have a coarse clock.

    `trip` is sorted already.
    """
    order, coarse = np.arange(len(trip)), np.zeros(0, bool)
    same_trip = trip[1:] == trip[:-1]
    if (same_trip & (when[1:] < when[:-1])).any():
        keys = pl.DataFrame({"trip": trip, "when": when}).with_row_index()
        order = keys.sort("trip", "when", maintain_order=True)["index"].cast(pl.Int64).to_numpy()
    times = when[order]
    tied = np.r_[False, same_trip & (times[1:] == times[:-1])]
    if tied.any():
        order = order[_break_ties(trip, tied, lonlat.take(order, axis=0))]
        coarse = _has_coarse_clock(trip[order], when[order])
    if coarse.any() and (follows_file := coarse & ~_is_shuffled(trip, when)).any():
        rows = np.flatnonzero(follows_file[trip])
        logged = rows[_logged_order(trip[rows], when[rows], lonlat[rows], files[rows])]
        order = np.r_[order[~follows_file[trip[order]]], logged]
        order = order[np.argsort(trip[order], kind="stable")]
    if not dated.all():  # with no times, a duplicate is a fix that repeats the one before
        again = _repeats(np.c_[trip[order], lonlat[order]])
        order = order[dated[order] | ~again]
    return order, int(coarse.sum())


def _has_coarse_clock(trip: Longs, when: Floats) -> Bools:
    """For each trip, whether most of its distinct fixes share a time, or some do and all times are
    whole minutes, as when a spreadsheet has dropped the seconds."""
    sizes = np.bincount(trip)
    ties = np.bincount(trip, _repeats(np.c_[trip, when]))
    has_seconds = np.bincount(trip, when % 60) > 0
    return np.asarray((2 * ties > sizes) | ((ties > 0) & ~has_seconds))


def _is_shuffled(trip: Longs, when: Floats) -> Bools:
    """For each trip, whether its rows often go both forward and back in time."""
    steps = np.r_[0, np.diff(when) * (trip[1:] == trip[:-1])]
    forward, back = np.bincount(trip, steps > 0), np.bincount(trip, steps < 0)
    return np.asarray(np.minimum(forward, back) > np.maximum(1, (forward + back) / 4))


def _logged_order(trip: Longs, when: Floats, lonlat: Floats, files: Array) -> Array:
    """For coarse clocks: fixes of one time follow the file, backwards if the newest is first."""
    opens = np.r_[True, (trip[1:] != trip[:-1]) | (files[1:] != files[:-1])]
    part = np.cumsum(opens) - 1  # a trip's rows in one file
    is_newest_first = np.bincount(part, np.sign(np.diff(when, prepend=0)) * ~opens) < 0
    began = np.minimum.reduceat(when, np.flatnonzero(opens))
    rows = np.flatnonzero(~_copies(np.c_[trip, when, lonlat], part))
    part = part[rows]
    # Where a minute runs on into the next file, the file that began first comes first.
    place = np.where(is_newest_first[part], -rows, rows)
    return rows[np.lexsort((place, part, began[part], when[rows], trip[rows]))]


def _copies(fixes: Floats, part: Longs) -> Bools:
    """Under a coarse clock, equal rows are the fixes of a vehicle that stands. They are copies only
    if another part has them too, or if every row of their part is repeated."""
    rows = pl.DataFrame({"fix": pl.DataFrame(fixes).hash_rows(), "part": part}).with_row_index()
    again = rows.filter(pl.col("fix").is_duplicated()).with_columns(
        equals=pl.len().over("fix", "part"), nth=pl.int_range(pl.len()).over("fix", "part")
    )
    is_repeated = pl.len().over("part") == pl.Series(np.bincount(part)[again["part"]])
    times = pl.when(is_repeated).then(pl.col("equals").min().over("part")).otherwise(1)
    own = again.filter(pl.col("nth") * times < pl.col("equals"))
    own = own.filter(pl.struct("fix", "nth").is_first_distinct())
    copy = np.zeros(len(part), bool)
    copy[again["index"]], copy[own["index"]] = True, False
    return copy


def _break_ties(trip: Longs, tied: Bools, lonlat: Floats) -> Longs:
    """Order fixes of one instant by distance from the fix before them, and drop equal ones."""
    rows = np.flatnonzero(tied | np.r_[tied[1:], False])
    instant = np.cumsum(~tied[rows]) - 1
    by_place = np.lexsort((*lonlat[rows].T, instant))
    copy = np.zeros(len(rows), bool)
    copy[by_place] = tied[rows] & _repeats(lonlat[rows[by_place]])

    distance = _distance_along(trip, rows, instant, lonlat, by_place)
    order = np.lexsort((*lonlat[rows].T, distance, instant))
    everything, keep = np.arange(len(trip)), np.ones(len(trip), bool)
    everything[rows], keep[rows] = rows[order], ~copy[order]
    return everything[keep]


def _distance_along(
    trip: Longs, rows: Longs, instant: Longs, lonlat: Floats, by_place: Longs
) -> Floats:
    """How far each tied fix is from the instant before, or how near to the one after."""
    # A neighbouring instant may be a tie too, and must not depend on the order of its rows.
    settled = lonlat.copy()
    settled[rows] = lonlat[rows[by_place]]
    before = rows[np.searchsorted(instant, instant)] - 1
    after = rows[np.searchsorted(instant, instant, "right") - 1] + 1
    owner = np.r_[trip, -1]  # serves for before the first fix and after the last
    has_before, has_after = owner[before] == trip[rows], owner[after] == trip[rows]
    after = np.minimum(after, len(trip) - 1)
    step = (lonlat[rows] - settled[np.where(has_before, before, after)] + 180) % 360 - 180
    distance = np.hypot(step[:, 0] * np.cos(np.radians(lonlat[rows, 1])), step[:, 1])
    return np.where(has_before, distance, np.where(has_after, -distance, 0))


def _repeats(points: Floats) -> Bools:
    return np.append(False, (points[1:] == points[:-1]).all(axis=1))


def place_repeated_times(trip: Longs, when: Floats, repeats_after: Floats, ids: pl.Series) -> None:
    """Move the times that belong to the second pass of a repeated hour (or day), in place."""
    starts = np.flatnonzero(np.r_[True, trip[1:] != trip[:-1]])
    shift = np.maximum.reduceat(repeats_after, starts)
    span = np.maximum.reduceat(when, starts) - np.minimum.reduceat(when, starts)
    ends = np.r_[starts[1:], len(trip)]
    for index in np.flatnonzero((shift > 0) & (span > shift / 2)):
        rows = slice(starts[index], ends[index])
        repeated = np.flatnonzero(repeats_after[rows])
        second = _second_pass(when[rows], repeated, shift[index])
        if second is None:
            raise AmbiguousInputError(
                f"Trip {ids[int(trip[starts[index]])]} runs through the hour that comes twice when "
                "clocks go back, and its rows are out of order. Give the times with their offset, "
                "or the rows in order; if the times are UTC, give --time-zone UTC.",
                "time_zone",
            )
        when[rows][repeated[second]] += shift[index]


def _second_pass(when: Floats, repeated: Longs, shift: float) -> Array | None:
    """Which of the `repeated` fixes of a trip came after the change, if that can be told."""
    times, others = when[repeated], np.delete(when, repeated)
    steps = np.diff(times)
    for direction in (1, -1):  # some files have the newest row first
        jumps = np.flatnonzero(direction * steps < 0)
        if len(jumps) == 1 and len(steps) > 3 and abs(steps[jumps[0]]) > shift / 2:
            return np.asarray((np.arange(len(times)) > jumps[0]) == (direction == 1))
    # Otherwise the change fell where it leaves the smallest gaps: the sum of their squares is
    # least. Cutting before `shown[n]` moves the times below it to the second pass.
    shown = np.unique(times)
    before = others[others < shown[0]].max(initial=-np.inf)
    after = others[others > shown[-1]].min(initial=np.inf)
    first, last = np.r_[shown, shown[0] + shift], np.r_[shown[-1], shown + shift]
    ends = np.nan_to_num([first - before, after - last], posinf=0)
    inner = np.r_[0, (shown[0] + shift - shown[-1]) ** 2 - np.diff(shown) ** 2, 0]
    cut = int(np.argmin(inner + (ends**2).sum(axis=0)))
    both_passes = np.isfinite([before, after]).all() and np.ptp(shown) > 0.9 * shift
    if both_passes and (steps < 0).any() and (steps > 0).any():
        return None
    return times < float(np.r_[shown, np.inf][cut])
