"""Routes from a sample while an import runs."""

import time

import polars as pl
import pytest

from pathlens.core.io.networks import NetworkFile
from pathlens.core.io.options import Understood
from pathlens.core.io.tables import table
from pathlens.core.io.trips import inputs, read_trip_batches, read_trips, row_sample
from pathlens.core.io.trips.reader import read_sample
from pathlens.core.io.trips.row_sample import RowSample
from pathlens.core.records import digest_of_content
from pathlens.core.workspace.importing import provisional
from pathlens.core.workspace.importing.provisional import (
    finding_provisional_routes,
    provisional_routes,
)
from support.files import gps_table
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 120)
FIXES = gps_table(TOWN, TRIPS)
_BY_TRIP = FIXES.group_by("trip_id", maintain_order=True)
FORMS = {
    "grouped": FIXES,
    "in time order": FIXES.sort(pl.int_range(pl.len()).over("trip_id"), "trip_id"),
    "shuffled": FIXES.sample(fraction=1, shuffle=True, seed=0),
    "lines": _BY_TRIP.agg(polyline=pl.concat_list("lon", "lat")),
    "ends": _BY_TRIP.agg(
        origin_lon=pl.first("lon"),
        origin_lat=pl.first("lat"),
        destination_lon=pl.last("lon"),
        destination_lat=pl.last("lat"),
    ),
    "matched": pl.DataFrame(
        {"edges": [" ".join(TOWN.edge_ids.gather(path)) for path in TRIPS.paths]}
    ),
}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(table, "BATCH_ROWS", 100)
    monkeypatch.setattr(inputs, "_JOINED_ROWS", 1)


def fixes_by_id(gps):
    return {name: gps.fixes[n].tolist() for n, name in enumerate(gps.table["trip_id"])}


def sampled(rows):
    list(read_trip_batches(rows, TOWN, sample=(sample := RowSample())))
    return sample.latest


def test_the_sample_holds_the_same_whole_trips_in_any_order_of_rows(monkeypatch):
    monkeypatch.setattr(row_sample, "MOST_TRIPS", 20)
    samples = [sampled(FORMS[order]) for order in ("grouped", "in time order", "shuffled")]
    first, *others = (fixes_by_id(read_sample(one, 20, TOWN).trips) for one in samples)
    whole = fixes_by_id(read_trips(FIXES, TOWN).trips)
    assert 10 < len(first) <= 20 and others == [first, first]
    assert first == {name: whole[name] for name in first}
    assert max(first) > "0060"  # not just the start of the file
    assert sum(len(part.keys) for part in samples[0].parts) < len(FIXES) / 2


def test_long_logs_are_sampled_in_stretches_of_many_vehicles(monkeypatch):
    monkeypatch.setattr(table, "BATCH_ROWS", 10**6)
    monkeypatch.setattr(row_sample, "_STRETCH", 20)
    logs = FIXES.with_columns(taxi_id=pl.col("trip_id").str.tail(1), time=pl.int_range(pl.len()))
    gps = read_sample(sampled(logs.drop("trip_id")), 15, TOWN).trips
    assert len(gps) > 5 and len(gps.times) <= 15 * 20


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gets_routes_and_is_read_as_without_them(form, monkeypatch):
    monkeypatch.setattr(provisional, "FIRST_AFTER_S", 0)
    monkeypatch.setattr(provisional, "_PAUSE", 0)
    with finding_provisional_routes("key", NetworkFile(TOWN, Understood("")), 0) as sample:
        (file,) = read_trip_batches(FORMS[form], TOWN, sample=sample)
        deadline = time.monotonic() + 300
        while not ((found := provisional_routes("key")) and found.is_of_all_rows):
            assert time.monotonic() < deadline
            time.sleep(0.02)
    assert provisional_routes("key") is None
    assert found.rows_read == len(FORMS[form])
    assert len(found.solution.routes) == 10 and 100 < found.solution.trips <= 120
    (plain,) = read_trip_batches(FORMS[form], TOWN)
    assert digest_of_content(file) == digest_of_content(plain)


def test_a_quick_import_looks_for_no_routes(monkeypatch):
    looked = []
    monkeypatch.setattr(provisional, "FIRST_AFTER_S", 600)
    monkeypatch.setattr(provisional, "read_sample_on_roads", lambda *given: looked.append(given))
    with finding_provisional_routes("key", NetworkFile(TOWN, Understood("")), 0) as sample:
        list(read_trip_batches(FIXES, TOWN, sample=sample))
    assert not looked
