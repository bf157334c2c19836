"""Bus lines in the planner's words and as shapes to draw, for the screen and the report alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Longs
from ..roads.network import RoadNetwork
from ..routes.lines.demand import Demand
from ..routes.lines.figures import LineFigures, PlanFigures
from ..routes.lines.riders import DETOUR
from ..routes.lines.settings import LineSettings
from ..routes.solution import Route
from .captions import counted

EXISTING_COLOUR = "#98a1b0"
START_COLOUR, END_COLOUR = "#0072b2", "#d55e00"

_CELL_M = 150
_MOST_PLACES = 1_500


@dataclass(frozen=True, eq=False)
class EndCounts:
    """The busiest places first. Trip ends within a small square make one place."""

    lonlat: Floats
    trips: Longs


@dataclass(frozen=True, eq=False)
class LeftOut:
    """The trips that are too long to walk and that no line carries."""

    trips: int
    starts: EndCounts
    ends: EndCounts


def left_out_places(network: RoadNetwork, trips: Demand) -> LeftOut:
    def counts(places: Floats) -> EndCounts:
        column, row = np.floor(places / _CELL_M).astype(np.int64).T
        _, cell, sizes = np.unique(column * 2**32 + row, return_inverse=True, return_counts=True)
        centres = np.column_stack(
            [np.bincount(cell, axis, len(sizes)) / sizes for axis in places.T]
        )
        busiest = np.argsort(-sizes, kind="stable")[:_MOST_PLACES]
        return EndCounts(network.to_lonlat(centres[busiest]), sizes[busiest])

    return LeftOut(len(trips), counts(trips.origins), counts(trips.destinations))


def as_routes(lines: Sequence[LineFigures]) -> list[Route]:
    """A route for each direction, with its line's key, to draw as corridors are drawn."""
    return [
        Route(
            key=line.number - 1,
            edges=direction.edges,
            length_m=direction.length_m,
            trips=line.riders,
            travel_m=0,
            covered_m=0,
        )
        for line in lines
        for direction in line.directions
    ]


def headline(plan: PlanFigures) -> str:
    share, count = f"{plan.share:.0%} of trips", len(plan.lines)
    if not count:
        return f"Today’s lines could carry {share}" if plan.riders else "No line carries any trip"
    if plan.existing_riders:
        return f"With {counted(count, 'new line')}, {share} could ride"
    return f"{counted(count, 'line')} could carry {share}"


def riders_line(plan: PlanFigures) -> str:
    among = f"{plan.riders:,} of the {counted(plan.trips, 'trip')} too long to walk could ride"
    if not (plan.existing_riders and plan.lines):
        return f"{among}."
    today, added = plan.existing_riders / plan.trips, plan.riders - plan.existing_riders
    return f"{among}: {plan.existing_riders:,} today ({today:.0%}), and {added:,} more."


def expected_line(share: float | None) -> str:
    if share is None:
        return "The trips are too few to tell what to expect on others."
    return f"Expect about {share:.0%} on other trips."


def shortfall_line(plan: PlanFigures, k: int) -> str | None:
    """For a plan with no edits."""
    if len(plan.lines) >= k:
        return None
    return f"No further line would carry anyone, so there are {len(plan.lines)} and not {k}."


def definition_line(walk_m: float) -> str:
    return (
        f"A trip could ride if one direction of a line passes within {walk_m:,.0f} m of its start "
        f"and then of its end, and the ride is at most {DETOUR:g} times as long as the trip. "
        f"Nobody changes lines. Trips whose ends lie under {2 * walk_m:,.0f} m apart do not count."
    )


def length_warning(line: LineFigures, settings: LineSettings) -> str | None:
    """Only a pinned or edited line can be outside the range."""
    if line.length_m > settings.max_length_m:
        return f"Longer than the limit of {settings.max_length_m / 1000:g} km."
    if min(direction.length_m for direction in line.directions) < settings.min_length_m:
        return f"Shorter than the least length of {settings.min_length_m / 1000:g} km."
    return None
