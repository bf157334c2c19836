"""Raw fixes made ready to match: logs split into journeys, and jitter merged."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints, Longs, Ragged
from ...compiled import bare_kernel, kernel
from ..search.candidates import SegmentGrid
from ..trips import LONGEST_PAUSE_S
from .legs import Legs
from .smoothing import smoothed
from .uncertainty import describe_fixes, estimate_noise, typical

# A vehicle that stays this near one place, or is silent, for this long has ended its journey.
STOP_RADIUS_M = 60.0
STOP_S = 600.0
SILENT_INTERVALS = 4  # a slow logger is silent only after this many of its usual intervals
JITTER_NOISES = 2.0  # fixes this close together say nothing about direction


@dataclass(frozen=True, eq=False)
class Journeys:
    """Stretches that are matched one by one. A leg has several if its fixes fall silent."""

    fixes: Ragged  # a row of `FIX` per journey
    trip: Ints  # of each fix
    source: Longs  # of each fix: the first of the raw fixes that were merged into it
    interval: Floats  # of each fix: the usual seconds between those of its trip, or NaN
    legs: Legs  # of the raw fixes


def split_into_journeys(
    grid: SegmentGrid, points: Ragged, times: Floats, occupied: Bools | None, are_logs: bool
) -> Journeys:
    """Split at silences, stops and changes of `occupied`. `points` has a row per trip or log."""
    ending_pause_s = STOP_S if are_logs else LONGEST_PAUSE_S
    trip = points.owners
    waits, usual_waits = np.empty(len(trip)), np.empty(len(points))
    opens, silences = np.zeros((2, len(trip)), bool)
    _time(points.starts, times, waits, usual_waits, opens, silences)
    interval = np.repeat(usual_waits, points.sizes)
    if occupied is not None:
        opens[1:] |= occupied[1:] != occupied[:-1]
    opens_leg = opens | (silences & (waits >= ending_pause_s))
    opens |= silences

    points = Ragged(points.starts, smoothed(points.values, opens))
    visits, centres = _merge_runs(points.values, opens, np.full(len(trip), STOP_RADIUS_M))
    arriving, leaving = visits[:-1], visits[1:] - 1
    arrivals = Ragged(
        np.searchsorted(arriving, points.starts), points.values.take(arriving, axis=0)
    )
    noise = np.repeat(estimate_noise(grid, arrivals), points.sizes)
    stays, sizes = times[leaving] - times[arriving], np.diff(visits)
    stops, endings = stays >= STOP_S, stays >= ending_pause_s
    opens[leaving[endings]] = opens_leg[leaving[endings]] = True
    parked = np.repeat(endings, sizes)
    parked[arriving] = False
    places = points.values
    if stops.any():
        places = places.copy()
        places[np.repeat(stops, sizes)] = np.repeat(centres[stops], sizes[stops], axis=0)

    apart = opens | np.roll(opens, 1) | np.roll(opens, -1)  # a journey's ends stay where they are
    runs, centres = _merge_runs(places, apart, JITTER_NOISES * noise)
    source = runs[:-1]
    merged = Ragged(np.append(np.flatnonzero(opens[source]), len(source)), centres)
    # Coarse clocks give several fixes one time, so no wait counts as shorter than the usual one.
    fixes = describe_fixes(merged, noise[source], np.maximum(waits, interval)[source])
    middles = (times[source] + times[runs[1:] - 1]) / 2
    gaps = np.diff(middles, prepend=np.nan)
    gaps[merged.starts[:-1]] = gaps[np.isnan(gaps)] = 0
    fixes.values["wait"] = gaps
    legs = Legs.of(points.values, opens_leg, parked)
    return Journeys(fixes, trip[source], source, interval[source], legs)


@kernel
def _time(
    starts: Longs, times: Floats, waits: Floats, usual: Floats, opens: Bools, silences: Bools
) -> None:
    """Fill in the seconds before each fix, and each trip's usual ones, leaving out its silences."""
    for index in range(len(times)):
        waits[index] = times[index] - times[index - 1] if index else np.nan
    for trip in range(len(usual)):
        start, stop = starts[trip], starts[trip + 1]
        within = waits[start + 1 : stop]
        usual[trip] = typical(within, np.inf)
        silent_s = max(STOP_S, SILENT_INTERVALS * usual[trip])
        has_silence = False
        for index in range(start, stop):
            opens[index], silences[index] = index == start, waits[index] >= silent_s
            has_silence |= silences[index]
        if has_silence:
            usual[trip] = typical(within, silent_s)


def _merge_runs(points: Floats, opens: Bools, radius: Floats) -> tuple[Longs, Floats]:
    """Merge runs of points that stay within `radius` of their mean. Returns starts and means."""
    starts, centres = np.empty(len(points) + 1, np.int64), np.empty_like(points)
    count = _find_runs(points, opens, radius, starts, centres)
    starts[count] = len(points)
    return starts[: count + 1], centres[:count]


@bare_kernel
def _find_runs(points: Floats, opens: Bools, radius: Floats, starts: Longs, centres: Floats) -> int:
    count, members, x, y = 0, 0, 0.0, 0.0
    for index in range(len(points)):
        dx, dy, limit = points[index, 0] - x, points[index, 1] - y, radius[index] ** 2
        if opens[index] or dx * dx + dy * dy > limit:
            after = index + 1
            goes_on = not opens[index] and after < len(points) and not opens[after]
            if goes_on and (points[after, 0] - x) ** 2 + (points[after, 1] - y) ** 2 <= limit:
                continue  # one stray point does not end a run
            starts[count] = index
            count, members, x, y = count + 1, 1, points[index, 0], points[index, 1]
        else:
            members += 1
            x, y = x + dx / members, y + dy / members
        centres[count - 1, 0], centres[count - 1, 1] = x, y
    return count
