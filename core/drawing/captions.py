"""A result in the analyst's words, for the screen and the report alike."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from ..routes.filters import TripCounts, TripFilter
from ..routes.lines.ridership import CorridorRiders
from ..routes.solution import Route, Solution
from .palette import colour_of

LEFTOVER_NOTE = (
    "A route marked “leftover trips” is no corridor. It is short, so it is the nearest route for "
    "trips that fit no other, and it covers little of their distance."
)


@dataclass(frozen=True)
class RouteRow:
    key: int
    number: int
    colour: str
    name: str
    trips: int
    share: float  # of all trips
    length_km: float
    covers: float  # the share of its trips' distance that lies on it
    pinned: bool
    is_leftover: bool


def number_of(route: Route) -> int:
    """Return the number shown for a route, which stays with it as k changes."""
    return route.key + 1


def route_rows(solution: Solution, names: Sequence[str]) -> list[RouteRow]:
    return [
        RouteRow(
            key=route.key,
            number=number_of(route),
            colour=colour_of(route.key),
            name=name,
            trips=route.trips,
            share=route.trips / solution.trips,
            length_km=route.length_m / 1000,
            covers=route.covered_m / route.travel_m if route.travel_m else 0,
            pinned=route.pinned,
            is_leftover=route.is_leftover,
        )
        for route, name in zip(solution.routes, names, strict=True)
    ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def coverage_line(solution: Solution) -> str:
    count = len(solution.routes)
    verb = "covers" if count == 1 else "cover"
    return f"{counted(count, 'route')} {verb} {solution.coverage:.0%} of all travel"


def service_line(solution: Solution) -> str:
    trips = counted(solution.trips, "trip")
    if not solution.unserved:
        return f"Every one of {trips} shares road with its route."
    share = solution.unserved / solution.trips
    return f"{solution.unserved:,} of {trips} ({share:.0%}) share no road with their nearest route."


def door_to_door_line(found: CorridorRiders) -> str:
    if not found.trips:
        return "Every trip is short enough to walk."
    return (
        f"{found.riders:,} of the {counted(found.trips, 'trip')} too long to walk "
        f"({found.share:.0%}) could ride a route from door to door, within {found.walk_m:,.0f} m."
    )


def halves_line(shared: float) -> str:
    return (
        f"By chance alone, two random halves of the same trips share {shared:.0%} of their roads."
    )


def matching_line(counts: TripCounts, is_filtered: bool) -> str | None:
    """Say how many trips do not lie whole on the map, if any."""
    sentences = []
    if counts.unmatched:
        trips = f"{counts.matched + counts.unmatched:,} trips"
        among = f"the {trips} that pass the filter" if is_filtered else trips
        verb = "was" if counts.matched == 1 else "were"
        sentences.append(f"Of {among}, {counts.matched:,} {verb} matched to roads.")
    if counts.off_map:
        verb = "runs" if counts.off_map == 1 else "run"
        sentences.append(f"{counted(counts.off_map, 'trip')} {verb} partly off the map.")
    if counts.untraced:
        which = "The trips" if counts.untraced == counts.matched else f"{counts.untraced:,} of them"
        sentences.append(f"{which} have only a start and an end, and take the shortest path.")
    return " ".join(sentences) or None


def sample_line(solution: Solution) -> str | None:
    if solution.sample_size is None or solution.sample_size >= solution.trips:
        return None
    return f"Found on a sample of {counted(solution.sample_size, 'trip')}."


def suitability_line(lors_agreement: float, successive_probability: float) -> str:
    return (
        f"In a sample, {lors_agreement:.0%} of overlapping trips take their shared roads in the "
        "same order (EBD equals LORS). Two roads come in their usual order "
        f"{successive_probability:.0%} of the time (the successive probability)."
    )


def filter_phrases(chosen: TripFilter) -> list[str]:
    (first, last), (shortest, longest) = chosen.dates, chosen.length_m
    phrases = [
        chosen.hours and "{:02}:00–{:02}:00".format(*chosen.hours),
        ", ".join(calendar.day_abbr[day] for day in chosen.weekdays),
        first and f"from {first}",
        last and f"until {last}",
        shortest and f"at least {shortest / 1000:g} km",
        longest is not None and f"at most {longest / 1000:g} km",
        *(f"{column} = {value}" for column, value in chosen.where),
        *(f"{condition} an area" for condition in areas_of(chosen)),
    ]
    return [str(phrase) for phrase in phrases if phrase]


def areas_of(chosen: TripFilter) -> dict[str, str]:
    """The filter's areas as WKT, each under what it asks of a trip."""
    areas = {
        "starting in": chosen.starts_in,
        "ending in": chosen.ends_in,
        "passing through": chosen.passes,
    }
    return {condition: wkt for condition, wkt in areas.items() if wkt}


def period_line(started: pl.Series, zone: str) -> str:
    """Say on which dates and in which hours trips start, given their local times."""
    known = started.drop_nulls()
    if known.is_empty():
        return "The trips have no dates or times."
    days = known.dt.date().unique().sort()
    first, last = (f"{day:%A} {day.day} {day:%B %Y}" for day in (days[0], days[-1]))
    dates = first if len(days) == 1 else f"{len(days):,} days from {first} to {last}"
    untimed = f" No time is known for {counted(started.null_count(), 'trip')}."
    hours = _hours_phrase(set(known.dt.hour().unique()))
    return f"The trips start on {dates}, {hours} ({zone} time).{untimed * started.has_nulls()}"


def _hours_phrase(hours: set[int]) -> str:
    spans = []
    for first in sorted(hour for hour in hours if (hour - 1) % 24 not in hours):
        end = next(hour for hour in range(first, first + 24) if hour % 24 not in hours)
        spans.append(f"{first:02}:00–{(end - 1) % 24 + 1:02}:00")
    return f"in the hours {', '.join(spans)}" if spans else "at all hours"
