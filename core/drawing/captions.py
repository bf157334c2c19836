"""A result in the analyst's words, for the screen and the report alike."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass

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
        chosen.starts_in and "starting in an area",
        chosen.ends_in and "ending in an area",
        chosen.passes and "passing through an area",
    ]
    return [str(phrase) for phrase in phrases if phrase]
