from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from pathlens.core import limits
from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError, LimitError
from pathlens.core.workspace.importing.appending import NothingNewError, append_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.importing.import_report import account_of_taking_back
from pathlens.core.workspace.route_query import RouteQuery
from support.files import gps_table, write_matched, write_network
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 5)
FIRST, LAST = TRIPS.take(np.arange(3)), TRIPS.take(np.arange(3, 5))


@pytest.fixture
def grow(workspace, tmp_path):
    """Imports the first table as a Parquet file, and appends each of the others."""

    def grown(*tables):
        files = [tmp_path / f"day{n}.parquet" for n in range(len(tables))]
        for table, file in zip(tables, files, strict=True):
            table.write_parquet(file)
        roads = write_network(tmp_path / "roads.csv", TOWN)
        dataset = import_files(workspace, files[:1], network=[roads])
        for file in files[1:]:
            dataset = append_trips(workspace, dataset.id, [file])
        return dataset

    return grown


def fixes(trips, **columns):
    return gps_table(TOWN, trips).with_columns(**{k: pl.lit(v) for k, v in columns.items()})


def untimed(trips, **columns):
    edges = pl.Series([" ".join(map(str, path)) for path in trips.paths])
    return trips.table.with_columns(edges=edges, **{k: pl.lit(v) for k, v in columns.items()})


@pytest.mark.parametrize("form", [fixes, untimed])
def test_trips_that_the_dataset_holds_are_not_added_again(grow, form):
    dataset = grow(form(FIRST), form(TRIPS))
    assert dataset.size == 5
    assert dataset.batches[-1].outcomes == {"kept": 2, "set aside": 0, "already held": 3}


def test_the_same_trips_in_another_format_append_nothing(grow, workspace, tmp_path):
    dataset = grow(fixes(FIRST, seats=1))
    fixes(FIRST, seats=1).write_csv(tmp_path / "again.csv")
    with pytest.raises(NothingNewError, match=r"already holds these trips \(3\)"):
        append_trips(workspace, dataset.id, [tmp_path / "again.csv"])
    assert workspace.datasets.get(dataset.id) == dataset


def test_a_trip_stored_without_fixes_is_known_though_it_was_matched_otherwise(grow):
    shorter = replace(FIRST, paths=Ragged.of([path[1:] for path in FIRST.paths], np.int32))
    starts = fixes(FIRST).group_by("trip_id", maintain_order=True).first()["time"]
    assert grow(untimed(shorter).with_columns(starts), fixes(TRIPS)).size == 5


def test_trips_that_reuse_ids_stay_separate(grow):
    assert grow(fixes(FIRST), fixes(replace(FIRST, started=FIRST.started + 86_400))).size == 6
    assert grow(untimed(FIRST, day="Mon"), untimed(FIRST, day="Tue")).size == 6
    one_alike = replace(FIRST, paths=TRIPS.paths.take(np.array([0, 3, 4])))
    assert grow(untimed(FIRST), untimed(one_alike)).size == 6


def test_a_trip_with_no_path_is_not_counted_twice_either(grow, workspace):
    lone = fixes(FIRST).head(1).with_columns(trip_id=pl.lit("lone"))
    dataset = grow(fixes(FIRST).vstack(lone), fixes(TRIPS).vstack(lone))
    assert len(list(workspace.datasets.path(dataset.id).glob("*.unmatched.parquet"))) == 1


@pytest.mark.parametrize(
    ("old", "new", "where"),
    [
        ({"Call_Type": "A"}, {"call_type": "A"}, "call_type=A"),
        ({"seats": 1}, {"seats": 1.0}, "seats=1"),
        ({"seats": "1"}, {"seats": 1.0}, "seats=1"),
    ],
)
def test_a_column_is_one_column_however_files_spell_or_type_it(grow, workspace, old, new, where):
    dataset = grow(fixes(FIRST, **old), fixes(LAST, **new))
    query = RouteQuery.from_params([("dataset", dataset.id), ("k", "1"), ("where", where)])
    assert workspace.routes.solve(query).trips == 5


@pytest.mark.parametrize(
    ("old", "new"), [(datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)), ("a", ["a", "b"])]
)
def test_a_column_of_two_types_becomes_text_and_the_report_says_so(grow, workspace, old, new):
    dataset = grow(fixes(FIRST, booked=old), fixes(LAST, booked=new))
    assert any("'booked'" in note for note in dataset.batches[-1].understood.notes)
    (trips,) = workspace.routes.data(dataset.id).load_parts()
    assert (trips.table["booked"].dtype, trips.table["booked"].count()) == (pl.String, 5)


def test_a_trip_past_the_length_limit_is_refused(workspace, town, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TRIP_METRES", replace(limits.TRIP_METRES, most=10))
    files = set(workspace.path.rglob("*.parquet"))
    with pytest.raises(LimitError, match="Trip 0000 is past the limit"):
        append_trips(
            workspace, "town", [write_matched(tmp_path / "a.csv", random_trips(TOWN, 3, 1))]
        )
    assert (workspace.datasets.get("town"), set(workspace.path.rglob("*.parquet"))) == (town, files)


def test_taking_back_names_a_later_file_that_overlapped(grow, workspace):
    dataset = grow(fixes(FIRST), fixes(TRIPS.take(np.arange(4))), fixes(TRIPS))
    told = account_of_taking_back(workspace.datasets.take_back(dataset.id, 2))
    assert "1 trip of day1.parquet. Some may also be in day2.parquet" in told


def test_any_append_can_be_taken_back_and_saved_runs_keep_their_trips(workspace, town, tmp_path):
    files = [write_matched(tmp_path / f"{n}.csv", random_trips(TOWN, n, seed=n)) for n in (10, 20)]
    for file in files:
        append_trips(workspace, "town", [file])
    run = workspace.routes.save_run("all", RouteQuery("town", 2))
    assert workspace.datasets.take_back("town", 2).size == 320
    assert workspace.routes.solve(RouteQuery("town", 2)).trips == 320
    assert workspace.datasets.take_back("town").size == 300
    with pytest.raises(InputError, match="no append to take back"):
        workspace.datasets.take_back("town")

    assert append_trips(workspace, "town", files[:1]).size == 310
    assert workspace.routes.solve(RouteQuery("town", 2, updated_from=5)).trips == 310
    saved = RouteQuery.from_params(run.params)
    assert workspace.routes.known(saved).trips == len(workspace.routes.analysis(saved).rows) == 330
    for revision in (0, 1, 2, 4, 7):
        with pytest.raises(InputError, match="These are: 6"):
            workspace.datasets.take_back("town", revision)
