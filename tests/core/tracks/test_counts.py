from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from pathlens.core.errors import InputError, LimitError, MissingTimingError
from pathlens.core.tracks.classes import classes_of
from pathlens.core.tracks.counts import Timeline, TrackFilter, count_tracks, interval_seconds
from pathlens.core.tracks.recordings import joined, prefixed
from pathlens.core.tracks.tracks import Timing
from support.scenes import tracks_of


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def seen_at(minutes, timing):
    """Tracks of three points, the first of each so many minutes in."""
    frames = [np.arange(3) + round(minute * 60 * (timing.rate or 1)) for minute in minutes]
    return replace(tracks_of([np.eye(3, 2)] * len(minutes), frames), timing=timing)


def test_an_empty_interval_is_zero_while_the_camera_records():
    tracks = seen_at([16, 29.99, 45], Timing(rate=25, start=at("2024-05-01 08:00")))
    counts = count_tracks(tracks, ["a to b", "a to b", None], 900)
    assert counts.table.columns == ["start", "label", "class", "count"]
    assert counts.table.filter(label="a to b").select("start", "count").rows() == [
        ("2024-05-01T08:00:00", 0),
        ("2024-05-01T08:15:00", 2),
        ("2024-05-01T08:30:00", 0),
        ("2024-05-01T08:45:00", 0),
    ]
    assert counts.table.filter(label="(no label)")["count"].to_list() == [0, 0, 0, 1]
    assert counts.intervals["recorded_seconds"].to_list() == [900, 900, 900, 0.12]
    assert counts.origins_and_destinations().rows() == [("a", "b", 2)]


def test_the_night_between_two_recordings_has_no_rows():
    monday = seen_at([1, 20], Timing(rate=25, start=at("2024-05-01 08:07")))
    tuesday = seen_at([2], Timing(rate=10, start=at("2024-05-02 09:00")))
    counts = count_tracks(joined([monday, prefixed(tuesday, "tuesday")]), ["a"] * 3, 900)
    starts = ["2024-05-01T08:00:00", "2024-05-01T08:15:00", "2024-05-02T09:00:00"]
    assert counts.table.select("start", "count").rows() == [(start, 1) for start in starts]
    assert counts.intervals["recorded_seconds"][0] == 8 * 60


def test_a_table_of_times_is_not_taken_to_record_through_a_long_silence():
    minutes = at("2024-05-01 08:00") / 60 + np.array([0, 40, 600])
    counts = count_tracks(seen_at(minutes, Timing(True, 1, 0)), ["a"] * 3, 900)
    assert counts.table["count"].to_list() == [1, 0, 1, 1]


def test_with_no_start_the_intervals_count_from_the_first_frame():
    counts = count_tracks(seen_at([1, 1500], Timing(rate=9)), ["a", "a"], 43200, "Asia/Kolkata")
    assert counts.table["start"].to_list() == ["00:00:00", "12:00:00", "24:00:00"]


def test_hours_follow_the_local_clock_even_when_it_goes_back():
    tracks = seen_at([10, 70, 130, 190], Timing(rate=1, start=at("2024-10-26 23:00")))
    counts = count_tracks(tracks, ["a"] * 4, 3600, "Europe/Berlin")
    hours = ["01:00:00", "02:00:00+02:00", "02:00:00+01:00", "03:00:00"]
    assert counts.table.select("start", "count").rows() == [(f"2024-10-27T{h}", 1) for h in hours]
    assert (
        count_tracks(tracks, ["a"] * 4, 3600, "Asia/Kolkata").table["start"][0].endswith("04:00:00")
    )


def test_a_track_has_its_commonest_class_and_can_be_filtered_by_it_and_by_time():
    tracks = seen_at([1, 20, 40], Timing(rate=1))
    names = ["car", "bus", "car", "bus", "bus", None, "car", "car", "car"]
    tracks = tracks.with_rows(tracks.rows.with_columns(class_id=2, class_name=pl.Series(names)))
    assert classes_of(tracks) == ["car", "bus", "car"]
    counts = count_tracks(tracks, ["a"] * 3, 900, only=TrackFilter(("car",), since=900))
    assert counts.table.rows() == [("00:15:00", "a", "car", 0), ("00:30:00", "a", "car", 1)]
    with pytest.raises(InputError, match="There are: bus, car"):
        TrackFilter(("tram",)).keeps(tracks)


@pytest.mark.parametrize("column", ["class_name", "Class", "label"])
def test_each_recording_has_its_own_column_of_classes(column):
    day = seen_at([1], Timing())
    monday = day.with_rows(day.rows.with_columns(pl.lit("car").alias("class")))
    tuesday = day.with_rows(day.rows.with_columns(pl.lit("bus").alias(column)))
    days = joined([monday, prefixed(tuesday, "tuesday"), prefixed(day, "wednesday")])
    assert classes_of(days) == ["car", "bus", "all"]


def test_what_the_file_does_not_say_is_asked_for():
    with pytest.raises(MissingTimingError, match="frame rate"):
        count_tracks(seen_at([1], Timing()), ["a"], 900)
    day = seen_at([1], Timing(rate=25))
    with pytest.raises(MissingTimingError, match="start"):
        count_tracks(joined([day, prefixed(day, "tuesday")]), ["a", "a"], 900)


def test_too_many_intervals_are_refused():
    with pytest.raises(LimitError, match="longer intervals"):
        count_tracks(seen_at([1e6], Timing(rate=1)), ["a"], 1)


def test_intervals_are_read_as_people_write_them():
    texts = ["15min", "15 minutes", "15m", "0.25h", "900s"]
    assert {interval_seconds(text) for text in texts} == {900}
    for text in ("15", "0min", "soon", "3d", "5ms"):
        with pytest.raises(InputError, match="like 15min"):
            interval_seconds(text)


@pytest.mark.parametrize(
    ("since", "day"),
    [(None, "05-01"), ("08:00", "05-01"), ("2024-04-01", "05-01"), ("2024-05-02 08:00", "05-02")],
)
def test_an_end_with_no_date_is_on_the_day_that_counting_begins(since, day):
    timeline = Timeline.of(seen_at([1, 1500], Timing(rate=1, start=at("2024-05-01 08:00"))))
    assert timeline.window(since, "09:00", "UTC")[1] == at(f"2024-{day} 09:00")
