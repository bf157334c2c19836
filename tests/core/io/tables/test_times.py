from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.errors import AmbiguousInputError, InputError
from pathlens.core.io.tables.times import TimeParser
from pathlens.core.zones import check_zone

MOMENT = datetime(2024, 7, 14, 14, 30, 15, tzinfo=UTC).timestamp()  # 15:30:15 in Lisbon


def seconds(cells, date_order=None, zone="Europe/Lisbon"):
    return TimeParser(date_order).read(pl.Series(cells), lambda: zone).seconds


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-07-14 15:30:15", "2024-07-14T15:30:15.000", "2024/7/14 15:30:15"),
        *("Sun Jul 14 15:30:15 2024", "2024年7月14日 15:30:15", "2024년 07월 14일 15:30:15"),
        *("2024-07-14T14:30:15Z", "2024-07-14 14:30:15 UTC", "2024-07-14 15:30:15+01"),
        *("2024-07-14T20:00:15+05:30", "2024-07-14 09:30:15 -0500", " 2024-07-14 15:30:15,0 "),
        *("14/07/2024 15:30:15", "7/14/2024 3:30:15 PM", "14.07.24 15:30:15"),
        *("14 Jul 2024 15:30:15", "July 14, 2024 3:30:15 pm", "Sun, 14 Jul 2024 14:30:15 GMT"),
        *("20240714153015", "20240714T143015Z", 20240714153015),
        *("1720967415", "1720967415,0", 1720967415000, 1720967415 * 10**6, 1720967415 * 10**9),
        45487.646006944444,
        datetime(2024, 7, 14, 15, 30, 15),
        datetime(2024, 7, 14, 10, 30, 15, tzinfo=ZoneInfo("America/New_York")),
    ],
)
def test_every_spelling_is_the_same_instant(cell):
    assert seconds([cell, None]) == pytest.approx([MOMENT, np.nan], abs=0.01, nan_ok=True)


def test_spellings_may_be_mixed_and_nonsense_is_no_time():
    cells = ["2024-07-14 15:30:15", "2024-07-14T14:30:15Z", "soon", "2024-02-30 10:00", "Total"]
    np.testing.assert_array_equal(seconds(cells), [MOMENT, MOMENT, np.nan, np.nan, np.nan])


def test_seconds_of_the_day_are_not_taken_for_spreadsheet_days():
    assert seconds(["45000.125", "45000.126", "45001.5"]).tolist() == [
        45000.125,
        45000.126,
        45001.5,
    ]


def test_day_or_month_first_is_asked_only_when_both_fit():
    with pytest.raises(AmbiguousInputError, match=r"01/02/2024.*--date-order") as raised:
        seconds(["01/02/2024 10:00"])
    assert raised.value.option == "date_order"
    assert seconds(["01/02/2024"], "month-first") == seconds(["2024-01-02"])
    assert seconds(["01/02/2024", "13/02/2024"])[0] == seconds(["2024-02-01"])
    assert seconds(["02/02/2024"]) == seconds(["2024-02-02"])


def test_a_later_part_can_settle_the_date_order():
    clock = TimeParser()
    clock.settle_date_order([pl.Series(["01/02/2024"]), pl.Series(["01/13/2024"])])
    assert clock.date_order == "month-first"


def test_a_skipped_time_is_from_a_clock_not_yet_changed():
    assert np.diff(seconds(["2024-03-31 00:59:50", "2024-03-31 01:00:05"])) == 15


@given(
    st.integers(0, 3 * 365 * 86_400),
    st.sampled_from(["Europe/Lisbon", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kolkata"]),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %I:%M:%S %p", "%b %d %Y %H:%M:%S%z"]),
)
def test_local_times_agree_with_the_standard_library(offset, zone, spelling):
    moment = (datetime(2021, 1, 1, tzinfo=UTC) + timedelta(seconds=offset)).astimezone(
        ZoneInfo(zone)
    )
    read = TimeParser("day-first").read(pl.Series([moment.strftime(spelling)]), lambda: zone)
    assert read.seconds + moment.fold * read.repeats_after == moment.timestamp()


@pytest.mark.parametrize("zone", ["Lisbon", "../passwd", "Europe"])
def test_an_unknown_zone_names_the_option(zone):
    with pytest.raises(InputError, match="--time-zone"):
        check_zone(zone)


@pytest.mark.parametrize("end, shift", [("", 0), ("Z", 3600)])
def test_a_fraction_among_whole_seconds_is_kept(end, shift):
    cells = [f"2024-07-14T15:30:{second}{end}" for second in ("15", "15.25", "16")]
    assert (seconds(cells) - MOMENT - shift).tolist() == [0, 0.25, 1]
