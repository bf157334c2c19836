"""What an import says of its match, and keeps for checking it."""

import numpy as np
import polars as pl
import pytest

from pathlens.core import KPaths, match, read_network, read_trips
from pathlens.core.io.on_roads import KEPT_ROADS_NOTE, WALKS_NOTE
from pathlens.core.io.options import ReadOptions
from pathlens.core.io.trips.fixes import assembly
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.importing.import_report import remarks_on, review_of
from support.drives import Streets, chessboard, drive, lonlat, wait
from support.files import write_network
from support.towns import MIDNIGHT

ONE_WAY = [(800, 600), (600, 600)]
TOWN = Streets([street for street in chessboard() if street != ONE_WAY[::-1]], [ONE_WAY])


def fixes(name, points, interval=5, start=0, **columns):
    lon, lat = lonlat(points).T
    times = MIDNIGHT + start + interval * np.arange(len(points))
    table = pl.DataFrame({"trip_id": name, "time": times, "lon": lon, "lat": lat})
    return table.with_columns(**{key: pl.lit(value) for key, value in columns.items()})


def east(y, seed=0):
    return drive((50, y), (1350, y), every=40, noise=4, seed=seed)


@pytest.fixture
def imported(workspace, tmp_path):
    def run(tables, **options):
        pl.concat(tables).write_csv(tmp_path / "gps.csv")
        roads = write_network(tmp_path / "roads.csv", TOWN.network)
        files, reading = [tmp_path / "gps.csv"], ReadOptions(**options)
        return import_files(workspace, files, network=[roads], name="town", options=reading)

    return run


def test_the_report_and_the_review_tell_of_a_wrong_one_way_rule(workspace, imported):
    against = [fixes(f"against{n}", east(600, n)) for n in range(3)]
    dataset = imported([*against, *(fixes(f"legal{n}", east(0, n)) for n in range(5))])
    (batch,) = dataset.batches
    assert (batch.bridged, batch.wrong_way, batch.cut) == (3, 3, 0)
    assert batch.match_error == pytest.approx(3 * 800 / (3 * 1800 + 5 * 1400), abs=0.04)
    assert "of the paths' length is wrong" in " ".join(remarks_on(batch))
    assert "--mode" not in " ".join(remarks_on(batch))

    review = review_of(workspace, "town")
    assert sorted(review.trips.table["trip_id"][:3]) == ["against0", "against1", "against2"]
    row = review.trips.table["trip_id"].to_list().index("against1")
    assert review.trips.fixes[row] == pytest.approx(lonlat(east(600, 1)), abs=1e-9)
    assert [(place.trips, place.is_one_way) for place in review.places] == [(3, True)]


def test_trips_that_mostly_ignore_one_way_rules_are_told_of_the_modes(imported):
    dataset = imported([fixes(str(n), east(600, n)) for n in range(4)])
    assert "--mode foot" in remarks_on(dataset.batches[0])[-1]


@pytest.mark.parametrize(
    ("interval", "mode", "are_walks"), [(30, None, True), (30, "car", False), (10, None, False)]
)
def test_trips_at_walking_pace_are_matched_on_foot_unless_a_mode_is_given(
    imported, interval, mode, are_walks
):
    dataset = imported([fixes(str(n), east(600, n), interval) for n in range(12)], mode=mode)
    assert (WALKS_NOTE in dataset.network_understood.notes) == are_walks
    assert dataset.batches[0].wrong_way == (0 if are_walks else 12)


@pytest.mark.parametrize("first_interval", [10, 30])
def test_appended_walks_keep_the_datasets_rules_and_say_so_if_those_are_a_cars(
    workspace, imported, tmp_path, first_interval
):
    imported([fixes(str(n), east(0, n), first_interval) for n in range(12)])
    pl.concat(fixes(f"new{n}", east(600, n), 30) for n in range(12)).write_csv(tmp_path / "new.csv")
    added = append_trips(workspace, "town", [tmp_path / "new.csv"]).batches[-1]
    by_car = first_interval == 10
    assert (KEPT_ROADS_NOTE in added.understood.notes, added.wrong_way) == (by_car, 12 * by_car)


def test_python_matches_walks_on_foot_unless_the_roads_are_read_already(tmp_path):
    walks = pl.concat(fixes(str(n), east(600, n), 30) for n in range(12))
    roads = write_network(tmp_path / "roads.csv", TOWN.network)
    on_foot = match(walks, roads, mode="foot")
    with pytest.warns(UserWarning, match="read for travel on foot") as warned:
        found = [match(source, roads) for source in (walks, read_trips(walks))]
        found.append(KPaths(1, network=roads).fit(walks).trips_)
    assert len(warned) == 3 and warned[0].filename == __file__
    assert all(np.array_equal(one.paths.values, on_foot.paths.values) for one in found)
    assert len(KPaths(1, network=roads).fit(on_foot).network_) == len(TOWN.network) + 1
    with pytest.warns(UserWarning, match='mode="foot"'):
        assert match(walks, read_network(roads)).recorded["bridges"].all()
    assert match(walks, roads, mode="car").recorded["bridges"].all()


def test_cars_that_mostly_stand_are_not_taken_for_walkers(imported):
    days = [np.r_[wait((50, 600), 3000, noise=40, seed=n), east(600, n)] for n in range(12)]
    dataset = imported([fixes(str(n), day) for n, day in enumerate(days)])
    assert WALKS_NOTE not in dataset.network_understood.notes


@pytest.mark.parametrize("are_walks", [True, False])
def test_lists_of_edges_that_connect_only_on_foot_are_walks(workspace, tmp_path, are_walks):
    before, after = TOWN.path((400, 600), (600, 600)), TOWN.path((800, 600), (1000, 600))
    path = [*before, *(TOWN.path(*ONE_WAY) if are_walks else []), *after]
    (tmp_path / "paths.csv").write_text(f"trip_id,edges\n1,{' '.join(map(str, path))}\n")
    roads = write_network(tmp_path / "roads.csv", TOWN.network)
    dataset = import_files(workspace, [tmp_path / "paths.csv"], network=[roads])
    assert (WALKS_NOTE in dataset.network_understood.notes) == are_walks
    assert dataset.batches[0].cut == (not are_walks)


@pytest.mark.parametrize("columns", [["trip_id", "time", "lon", "lat"], ["trip_id", "lon", "lat"]])
def test_a_sparse_trip_is_held_though_other_company_changes_its_path(
    workspace, imported, tmp_path, columns
):
    def company(name, corner):
        ways = [drive((0, 0), corner, (400, 400), every=40, noise=3, seed=n) for n in range(20)]
        trips = [fixes(f"{name}{n}", way) for n, way in enumerate(ways)]
        return [t[columns] for t in (fixes("sparse", [(0, 0), (400, 400)], 90), *trips)]

    imported(company("a", (400, 0)))
    pl.concat(company("b", (0, 400))).write_csv(tmp_path / "more.csv")
    batch = append_trips(workspace, "town", [tmp_path / "more.csv"]).batches[-1]
    assert (batch.size, batch.repeated) == (20, 1)


@pytest.mark.parametrize("interval", [5, 60])
@pytest.mark.parametrize("fixes_per_batch", [20, 10**6])
def test_each_trip_of_a_log_has_the_columns_of_its_own_first_fix(
    workspace, imported, monkeypatch, interval, fixes_per_batch
):
    monkeypatch.setattr(assembly, "FIXES_PER_BATCH", fixes_per_batch)
    shifts = [("van", "Ana"), ("van", "Bo"), ("van", "Ana"), ("bus", "Cy"), ("bus", None)]
    tables = [
        fixes(vehicle, east(200 * (n % 3)), interval, 20_000 * n, driver=driver, shift=n)
        for n, (vehicle, driver) in enumerate(shifts)
    ]
    rows = pl.concat(tables, how="vertical_relaxed").rename({"trip_id": "vehicle_id"})
    imported([rows.sample(fraction=1, shuffle=True, seed=0)], columns={"id": "vehicle_id"})
    found = pl.concat([part.table for part in workspace.routes.data("town").load_parts()])
    assert found.sort("shift")["driver"].to_list() == [driver for _, driver in shifts]


@pytest.mark.parametrize("corner", [(400, 0), (0, 400)])
def test_an_appended_sparse_trip_takes_the_way_of_the_trips_already_held(
    workspace, imported, tmp_path, corner
):
    ways = [drive((0, 0), corner, (400, 400), every=40, noise=3, seed=n) for n in range(20)]
    imported([fixes(str(n), way) for n, way in enumerate(ways)])
    fixes("sparse", [(0, 0), (400, 400)], 90).write_csv(tmp_path / "more.csv")
    append_trips(workspace, "town", [tmp_path / "more.csv"])
    paths = [path for part in workspace.routes.data("town").load_parts() for path in part.paths]
    assert len(paths) == 21
    assert paths[-1].tolist() == paths[0].tolist()
