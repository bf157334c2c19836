"""The import's figures, an analysis's counts and the exports all speak of the file's own trips."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
import shapely

from pathlens.core.analysis.routes.trip_groups import road_trips
from pathlens.core.arrays import Ragged
from pathlens.core.drawing.captions import matching_line
from pathlens.core.io import storage
from pathlens.core.io.exports.report import write_report
from pathlens.core.roads.matching import match_trips
from pathlens.core.roads.trips import MatchedTrips
from pathlens.core.routes.filters import TripCounts, TripFilter
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.route_query import RouteQuery
from support import REAL_DATA, needs_real_data
from support.drives import Streets, chessboard, drive, listed, logged, lonlat, wander
from support.files import write_network
from support.towns import MIDNIGHT

TOWN = Streets(chessboard())
PORTO = REAL_DATA / "road" / "porto"
MORNINGS = TripFilter(hours=(7, 10), weekdays=(0, 1, 2, 3, 4))


@pytest.fixture
def fleet(workspace, tmp_path):
    """A bus that drives on three mornings, a van that leaves the map, and a car never on it."""
    across = drive((50, 600), (1350, 600))
    drives = [
        *(("bus", 8 + 24 * day, across) for day in range(3)),
        ("van", 8, drive((400, 550), (400, -150), (1000, -150), (1000, 600), (5000, 600))),
        ("car", 8, drive((9000, 9000), (9900, 9000))),
        ("cab", 15, drive((9000, 9000), (9900, 9000))),
    ]
    fixes = [
        (name, MIDNIGHT + 3600 * hour + 10 * step, *place)
        for name, hour, points in drives
        for step, place in enumerate(lonlat(points).tolist())
    ]
    table = pl.DataFrame(fixes, ["vehicle_id", "time", "lon", "lat"], orient="row")
    table.write_csv(tmp_path / "fleet.csv")
    roads = write_network(tmp_path / "roads.csv", TOWN.network)
    return import_files(workspace, [tmp_path / "fleet.csv"], network=[roads])


def test_the_figures_of_an_import_add_up(fleet):
    (batch,) = fleet.batches
    assert (batch.read, batch.split, batch.extra) == (4, 1, 2)
    assert (batch.size, batch.lost, batch.cut) == (4, 2, 1)


def test_a_filter_counts_the_trips_that_were_not_matched(workspace, fleet):
    counts = workspace.routes.analysis(RouteQuery(fleet.id, filter=MORNINGS)).counts()
    assert counts == TripCounts(matched=4, unmatched=1, off_map=1)
    assert matching_line(counts, is_filtered=True) == (
        "Of the 5 trips that pass the filter, 4 were matched to roads. "
        "1 trip runs partly off the map."
    )


def test_a_road_tells_where_its_trips_truly_end(workspace, fleet):
    edges = TOWN.path((400, 400), (400, 200))
    group = road_trips(workspace.routes.analysis(RouteQuery(fleet.id)), edges)
    assert (group.count, group.off_map, group.crossings.sum(), len(group.sample)) == (1, 1, 3, 2)
    np.testing.assert_allclose(group.ends.lonlat, lonlat([(5000, 600)]), rtol=0, atol=1e-4)


def test_stored_trips_come_back_the_same(workspace):
    trips = match_trips(TOWN.network, logged(*wander(80)))
    data = workspace.routes.data(import_trips(workspace, TOWN.network, trips, "walks").id)
    (stored,) = data.load_parts()
    assert trips.piece_counts.max() > 1
    assert listed(stored)[0] == listed(trips)[0]
    assert listed(data.unmatched()) == listed(trips.unmatched)


def test_trips_stored_without_fixes_end_where_their_paths_do(tmp_path):
    path = TOWN.path((0, 0), (200, 0), (400, 0))
    plain = MatchedTrips(pl.DataFrame({"trip_id": ["a"]}), Ragged.of([path]), np.zeros(1))
    driven = match_trips(TOWN.network, logged(drive((100, 0), (700, 0))))
    files, _ = storage.save_trips(tmp_path, TOWN.network, [plain, driven])
    trips = storage.load_trips(files)
    np.testing.assert_allclose(trips.destinations(TOWN.network), lonlat([(400, 0), (700, 0)]))
    assert trips.driven_m(TOWN.network).tolist() == pytest.approx([400, 600], abs=1)


@needs_real_data
def test_the_weekday_mornings_of_porto(workspace, tmp_path):
    file = pl.read_csv(PORTO / "trips_1500.csv.gz", infer_schema=False)
    clocks = [datetime.fromtimestamp(int(t), ZoneInfo("Europe/Lisbon")) for t in file["TIMESTAMP"]]
    file = file.filter([7 <= clock.hour < 10 and clock.weekday() < 5 for clock in clocks])
    roads = [PORTO / "edges.csv.gz", PORTO / "nodes.csv.gz"]
    dataset = import_files(workspace, [PORTO / "trips_1500.csv.gz"], network=roads)
    assert dataset.batches[0].read == dataset.size + dataset.batches[0].lost == 1500

    query = RouteQuery(dataset.id, 3, filter=MORNINGS)
    export = workspace.routes.export(query)
    assigned = pl.concat(export.assignments())["trip_id"]
    assert (len(file), export.solution.trips, assigned.n_unique()) == (698, 684, 684)
    write_report(tmp_path / "report.html", export, workspace.routes.report_facts(query))
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "Of the 698 trips that pass the filter, 684 were matched" in report

    centre = shapely.box(-8.63, 41.14, -8.60, 41.155)
    lines = file.filter(pl.col("TRIP_ID").is_in(assigned.implode()))["POLYLINE"]
    inside = sum(shapely.intersects_xy(centre, *json.loads(line)[0]) for line in lines)
    central = TripFilter(MORNINGS.hours, MORNINGS.weekdays, starts_in=centre.wkt)
    assert (
        workspace.routes.analysis(RouteQuery(dataset.id, filter=central)).counts().matched == inside
    )
    assert inside == 174
