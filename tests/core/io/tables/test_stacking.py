from datetime import UTC, datetime

import polars as pl
import pytest

from pathlens.core.io.tables.stacking import conformed, stack

NOON = datetime(2024, 1, 1, 12)


def test_a_column_keeps_its_first_spelling():
    tables = [pl.DataFrame({name: ["A"]}) for name in ("Call Type", "call_type", "CALLTYPE")]
    assert stack(tables).to_dict(as_series=False) == {"Call Type": ["A"] * 3}


def test_names_that_mean_different_things_stay_apart():
    one, other = {"v (mph)": [1], "n": [1], "N": [2]}, {"v (km/h)": [3], "N": [4]}
    assert stack([pl.DataFrame(one), pl.DataFrame(other)]).rows() == [
        (1, 1, 2, None),
        (None, None, 4, 3),
    ]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (1, 2.0, [1, 2]),
        (1, 2.5, [1.0, 2.5]),
        (2**60 + 1, 0.5, [str(2**60 + 1), "0.5"]),
        ("01", 1.0, ["01", "1"]),
        ("a", ["a", "b"], ["a", '["a","b"]']),
        (None, ["a"], [None, ["a"]]),
        (NOON, NOON.replace(tzinfo=UTC),
         ["2024-01-01 12:00:00.000000", "2024-01-01 12:00:00.000000+00:00"]),
    ],
)  # fmt: skip
def test_types_that_differ_lose_no_value(one, other, expected):
    found = stack([pl.DataFrame({"a": [one]}), pl.DataFrame({"a": [other]})])["a"]
    assert (found.to_list(), found.dtype) == (expected, pl.Series(expected).dtype)


def test_one_table_takes_the_form_of_the_whole():
    one, other = pl.DataFrame({"Seats": ["4"], "a": [1]}), pl.DataFrame({"seats": [2.0]})
    whole = stack([one, other])
    assert conformed(other, whole).equals(whole[1:])


def test_times_of_two_zones_become_utc():
    utc = pl.DataFrame({"a": [NOON.replace(tzinfo=UTC)]})
    tokyo = utc.select(pl.col("a").dt.convert_time_zone("Asia/Tokyo"))
    assert stack([tokyo, utc]).equals(utc.vstack(utc))
