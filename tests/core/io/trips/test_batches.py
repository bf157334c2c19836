"""Inputs too large to hold give, batch by batch, what they give whole."""

import errno
import tempfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathlens.core.errors import PathlensError
from pathlens.core.io.tables import table as tables
from pathlens.core.io.trips import inputs, read_trip_batches, read_trips
from pathlens.core.io.trips.fixes import assembly as fixes
from support.files import gps_table
from support.towns import grid_town, random_trips

TOWN = grid_town()
FIXES = gps_table(TOWN, random_trips(TOWN, 40))


@pytest.fixture(autouse=True, scope="module")
def small_batches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "BATCH_ROWS", 70)
        patch.setattr(inputs, "_JOINED_ROWS", 1)
        patch.setattr(fixes, "FIXES_PER_BATCH", 150)
        yield


@settings(max_examples=15)
@given(st.integers(0, 1000), st.booleans())
def test_fixes_in_any_order_come_back_as_whole_trips_in_order(seed, shuffled):
    rng = np.random.default_rng(seed)
    flags = pl.Series("occupied", rng.choice(["0", "1", ""], len(FIXES))).replace("", None)
    lost = pl.when(pl.Series(rng.random(len(FIXES)) > 0.05)).then("lon")
    rows = FIXES.with_columns(flags, lost)
    rows = pl.concat([rows, rows.head(30)]).sample(fraction=1, shuffle=shuffled, seed=seed)
    whole, batches = read_trips(rows, TOWN), list(read_trip_batches(rows, TOWN))
    parts = [batch.trips for batch in batches]
    assert len(parts) > 3
    assert pl.concat(part.table for part in parts).equals(whole.trips.table)
    for column in (
        lambda trips: trips.fixes.sizes,
        lambda trips: trips.fixes.values,
        lambda trips: trips.times,
        lambda trips: trips.occupied,
    ):
        assert np.array_equal(np.concatenate([*map(column, parts)]), column(whole.trips))
    assert pl.concat((batch.rejected for batch in batches), how="diagonal").equals(whole.rejected)
    assert batches[-1].understood == whole.understood


def test_an_empty_occupied_flag_is_filled_from_its_own_trip():
    flags = {"trip_id": [1, 1, 2, 2, 2], "occupied": [None, True, None, False, None]}
    rows = FIXES.head(5).select("time", "lon", "lat").hstack(pl.DataFrame(flags))
    assert read_trips(rows).trips.occupied.tolist() == [True, True, False, False, False]


@pytest.mark.parametrize(
    "cell", [{"edges": "0 1"}, {"polyline": "[[-8.6,41.15],[-8.599,41.15]]"}], ids=str
)
def test_a_duplicate_row_in_a_later_batch_is_read_once(cell):
    once = pl.DataFrame({"trip_id": range(9), **cell})
    batches = list(read_trip_batches(pl.concat([once, once]), TOWN, rows=4))
    assert sum(len(batch.trips) for batch in batches) == 9
    assert "Duplicate rows, read once: 9." in batches[-1].understood.notes


def test_batches_with_no_usable_trip_end_in_a_message():
    with pytest.raises(PathlensError, match=r"No trip in .* can be used"):
        list(read_trip_batches(pl.DataFrame({"trip_id": range(9), "edges": ""}), TOWN, rows=4))


def test_a_full_temporary_folder_is_named(monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(PathlensError, match=r"No space left.*TMPDIR"):
        list(read_trip_batches(FIXES, TOWN))
