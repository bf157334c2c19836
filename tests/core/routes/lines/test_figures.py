from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError
from pathlens.core.routes.lines.editing import draw_line
from pathlens.core.routes.lines.existing import ExistingNetwork
from pathlens.core.routes.lines.figures import PlanScorer
from pathlens.core.routes.lines.periods import hours_of_week, period_table
from pathlens.core.routes.lines.ridership import Ridership
from support.bus_lines import (
    WALK_M,
    demand_among,
    node,
    plain_riders,
    roads_of,
    street,
    town,
    with_motorway,
)
from support.towns import MIDNIGHT

TOWN = town()
DEMAND = demand_among(TOWN, street(9), 400)
WHOLE, WEST = (draw_line(roads_of(TOWN), TOWN.junctions[street(9)[:n]]) for n in (14, 7))
HOURS = hours_of_week(DEMAND.started, "UTC")


def figures_of(lines, network=TOWN, existing=None, pace=None):
    existing = existing or ExistingNetwork()
    ridership = Ridership(network, DEMAND, WALK_M, existing.courses(network))
    return PlanScorer(ridership, existing, pace, HOURS).score(dict(enumerate(lines, 1)))


def riding(line):
    courses = Ridership(TOWN, DEMAND, WALK_M).courses(line)
    return np.any([plain_riders(course, DEMAND, WALK_M) for course in courses], axis=0)


def test_a_card_tells_riders_from_those_that_only_its_line_carries():
    plan = figures_of([WHOLE, WEST])
    whole, west = plan.lines
    assert (whole.riders, west.riders) == (riding(WHOLE).sum(), riding(WEST).sum())
    assert (whole.only_riders, west.only_riders) == (whole.riders - west.riders, 0)
    assert plan.riders == plan.trips == whole.riders
    hours = (DEMAND.started[riding(WEST)] // 3600 % 24).astype(int)
    assert west.riders_by_hour == tuple(np.bincount(hours, minlength=24))


def test_load_is_highest_in_the_middle_and_everyone_gets_off():
    for direction in figures_of([WHOLE]).lines[0].directions:
        assert sum(stop.boardings for stop in direction.stops) == direction.riders
        assert direction.load[-1] == direction.stops[-1].alightings
        assert 0 < np.argmax(direction.load) < len(direction.load) - 1


def test_running_time_is_driving_at_the_trips_pace_and_waiting_at_stops():
    out = figures_of([WHOLE], pace=np.full(len(TOWN), 0.1)).lines[0].directions[0]
    assert out.running_s == pytest.approx(out.length_m / 10 + 20 * (len(out.stops) - 2), abs=1)
    assert figures_of([WHOLE]).lines[0].directions[0].running_s is None


def test_stops_are_evenly_spaced_named_after_streets_and_face_each_other():
    (line,) = figures_of([WHOLE]).lines
    out, back = (direction.stops for direction in line.directions)
    gaps = np.diff([stop.along_m for stop in out])
    assert 200 <= gaps.min() <= gaps.max() <= 600
    assert (out[0].name, out[-1].name) == ("Street 9 / Avenue 0", "Street 9 / Avenue 13")
    assert [stop.name for stop in out] == [stop.name for stop in back[::-1]]
    assert line.name == "Street 9 / Avenue 0 – Street 9 / Avenue 13"


def test_stops_take_the_names_of_todays_stops_or_else_a_number():
    nameless = replace(TOWN, names=pl.Series([None] * len(TOWN), dtype=pl.String))
    other_line = Ragged.of([TOWN.junctions[street(2)]], np.float64)
    existing = ExistingNetwork(("7",), other_line, ("Market",), TOWN.junctions[[node(0, 9)]] + 1e-4)
    (line,) = figures_of([WHOLE], nameless, existing).lines
    assert [stop.name for stop in line.directions[0].stops[:3]] == [
        "Market",
        "Stop 1.1",
        "Stop 1.2",
    ]
    assert line.name == "Line 1"


def test_no_stop_lies_on_a_motorway():
    network = with_motorway(TOWN, street(9, range(3, 11)))
    first, last = TOWN.junctions[[node(3, 9), node(10, 9)], 0]
    for direction in figures_of([WHOLE], network).lines[0].directions:
        assert not any(first < stop.lon < last for stop in direction.stops)


def test_periods_divide_the_week_in_local_time():
    ridership = Ridership(TOWN, DEMAND, WALK_M)
    table = period_table(ridership, {4: WEST}, hours_of_week(DEMAND.started, "Asia/Tokyo"))
    assert (table["trips"].sum(), table["line_4"].sum()) == (ridership.trips, riding(WEST).sum())
    day, hour = np.divmod((DEMAND.started - MIDNIGHT) // 3600 + 9 + 2 * 24, 24)
    in_peak = (day % 7 < 5) & (hour >= 7) & (hour < 10)
    assert table["riders"][0] == (riding(WEST) & in_peak).sum()


def test_trips_without_times_have_no_periods():
    hours = hours_of_week(np.full(len(DEMAND), np.nan), "UTC")
    with pytest.raises(InputError, match="no times"):
        period_table(Ridership(TOWN, DEMAND, WALK_M), {1: WEST}, hours)
