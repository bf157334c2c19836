from dataclasses import replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from pathlens.core.errors import InputError
from pathlens.core.roads.matching import match_trips
from pathlens.core.routes.filtering import filtered, passing
from pathlens.core.routes.filters import TripFilter
from pathlens.core.zones import zone_info
from support.drives import Streets, chessboard, drive, logged
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 400)
WEST = shapely.box(-8.61, 41.14, -8.595, 41.17)


def kept(trips=TRIPS, zone="UTC", **conditions):
    chosen = TripFilter(**conditions)
    rows = np.flatnonzero(passing(chosen, TOWN, trips, zone))
    assert filtered(chosen, TOWN, trips, zone).table.equals(trips.table[rows])
    return rows.tolist()


def where(test):
    return [row for row in range(len(TRIPS)) if test(row)]


@given(st.integers(0, 23), st.integers(0, 24), st.sampled_from(["UTC", "Asia/Kolkata"]))
def test_hours_are_local_and_may_run_past_midnight(start, stop, zone):
    assume(start != stop)
    hours = [datetime.fromtimestamp(time, ZoneInfo(zone)).hour for time in TRIPS.started]
    expected = where(lambda row: (hours[row] - start) % 24 < ((stop - start) % 24 or 24))
    assert kept(zone=zone, hours=(start, stop)) == expected


def test_weekdays_and_dates_follow_the_local_calendar():
    days = [datetime.fromtimestamp(time, ZoneInfo("Asia/Tokyo")) for time in TRIPS.started]
    assert kept(zone="Asia/Tokyo", weekdays=(5, 6)) == where(lambda row: days[row].weekday() > 4)
    last = date(2023, 11, 16)
    assert kept(zone="Asia/Tokyo", dates=(None, last)) == where(lambda r: days[r].date() <= last)


def test_summer_time_moves_the_hours():
    eight = [datetime(2024, month, 1, 8, tzinfo=UTC).timestamp() for month in (1, 7)]
    trips = replace(TRIPS.take(np.arange(2)), started=np.array(eight))
    assert kept(trips, "Europe/Lisbon", hours=(9, 10)) == [1]


def test_conditions_add_up():
    length = [TOWN.length_m[path].sum() for path in TRIPS.paths]
    expected = where(lambda row: TRIPS.table["kind"][row] == "app" and length[row] >= 900)
    assert kept(where=(("KIND", "app"),), length_m=(900, None)) == expected
    assert len(kept(where=(("kind", "app"), ("kind", "rank")))) == len(TRIPS)


def test_areas_look_at_starts_ends_or_the_whole_path():
    lines = [shapely.LineString(TOWN.line_of(path)) for path in TRIPS.paths]
    assert kept(starts_in=WEST.wkt) == where(lambda r: WEST.covers(shapely.get_point(lines[r], 0)))
    assert kept(ends_in=WEST.wkt) == where(lambda r: WEST.covers(shapely.get_point(lines[r], -1)))
    assert kept(passes=WEST.wkt) == where(lambda row: WEST.intersects(lines[row]))


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({"where": (("colour", "red"),)}, "no column 'colour'"),
        ({"where": (("kind", "boat"),)}, "No trip passes"),
        ({"passes": "POINT (1 1)"}, "must be a polygon"),
        ({"hours": (7, 25)}, "0 to 24"),
    ],
)
def test_a_filter_that_cannot_work_says_why(conditions, message):
    with pytest.raises(InputError, match=message):
        kept(**conditions)


def test_trips_without_times_cannot_be_filtered_by_time():
    with pytest.raises(InputError, match="no times"):
        kept(replace(TRIPS, started=np.full(len(TRIPS), np.nan)), hours=(7, 9))


@pytest.mark.parametrize("cells", [[1, 2, 10], [1.0, 1.5, 10.0], ["1.0", "1.05", "10"]])
@pytest.mark.parametrize("value", ["1", "1.0"])
def test_a_whole_number_matches_however_it_is_written(cells, value):
    trips = TRIPS.take(np.arange(3))
    trips = replace(trips, table=trips.table.with_columns(passengers=pl.Series(cells)))
    assert kept(trips, where=(("passengers", value),)) == [0]


def test_the_id_of_a_log_asks_for_all_its_trips():
    ids = ["bus@2024-03-01T09:00:00Z", "bus2", "bus~2"]
    trips = replace(TRIPS.take(np.arange(3)), table=pl.DataFrame({"trip_id": ids}))
    assert kept(trips, where=(("trip_id", "bus"),)) == [0, 2]


def test_hours_follow_the_newest_rules_of_a_zone():
    start = datetime(2026, 12, 15, 7, 30, tzinfo=zone_info("America/Vancouver")).timestamp()
    trips = replace(TRIPS.take(np.arange(1)), started=np.array([start]))
    assert kept(trips, "America/Vancouver", hours=(7, 8)) == [0]


def test_places_and_lengths_are_those_of_the_whole_trip():
    roads = Streets(chessboard()).network
    trips = match_trips(
        roads, logged(drive((-3000, 600), (1000, 600)), drive((50, 600), (900, 600)))
    )
    beyond, border = (
        shapely.box(*lon, 41.16).wkt for lon in [(-8.7, 41, -8.62), (-8.601, 41, -8.599)]
    )

    def passed(**conditions):
        return passing(TripFilter(**conditions), roads, trips, "UTC").tolist()

    assert passed(starts_in=beyond) == passed(passes=beyond) == [True, False]
    assert passed(starts_in=border) == [False, True]
    assert passed(length_m=(3000, None)) == [True, False]


@pytest.mark.parametrize("condition", ["starts_in", "ends_in", "passes"])
@pytest.mark.parametrize(
    ("west", "east", "expected"),
    [
        (0, 1, False),
        (-1, 1, False),
        (-180, 180, True),
        (179.9, 180.1, True),
        (-180.1, -179.9, True),
        (179.9, -179.9, True),
    ],
)
def test_areas_mean_the_same_across_the_180th_meridian(condition, west, east, expected):
    origin = (179.994, -16.8)
    roads = Streets(chessboard(), origin=origin).network
    there_and_back = drive((50, 600), (1350, 600)), drive((1350, 600), (50, 600))
    trips = match_trips(roads, logged(*there_and_back, origin=origin))
    area = TripFilter(**{condition: shapely.box(west, -17, east, -16).wkt})
    assert passing(area, roads, trips, "UTC").tolist() == [expected] * 2
