"""With a scheduler, workers answer each question from their own files, exactly as one machine."""

from dataclasses import astuple, replace

import numpy as np
import polars as pl
import pytest

from pathlens.core.analysis.routes import trip_groups
from pathlens.core.errors import InputError
from pathlens.core.io import storage
from pathlens.core.io.exports.routes import TRIP_FORMATS, write_export
from pathlens.core.parallel import dask as cluster
from pathlens.core.routes.filters import TripFilter
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.route_query import RouteQuery
from support.files import write_matched
from support.towns import grid_town, random_trips

pytest.importorskip("distributed")

TOWN = grid_town()
PER_FILE = 100
FILTERS = [
    TripFilter(),
    TripFilter(hours=(6, 20), length_m=(500, None)),
    TripFilter(where=(("fleet", "new"),)),  # a column that only the last file has
]


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    """For one machine and for the cluster. Each has a workspace, so no cache is shared."""
    folder, more = tmp_path_factory.mktemp("workers"), random_trips(TOWN, 60, seed=1)
    more = replace(more, table=more.table.with_columns(fleet=pl.lit("new")))
    with pytest.MonkeyPatch.context() as patch, cluster.connect("local") as client:
        patch.setattr(storage, "TRIPS_PER_FILE", PER_FILE)
        workspaces = [
            Workspace(folder / "here"),
            Workspace(folder / "there", scheduler=client.scheduler.address),
        ]
        for workspace in workspaces:
            import_trips(workspace, TOWN, random_trips(TOWN, 350), "town")
            append_trips(workspace, "town", [write_matched(folder / "more.csv", more)])
        yield [workspace.routes for workspace in workspaces]
        for workspace in workspaces:
            workspace.close()  # or its client outlives the cluster, and logs errors later


def answers(service, query):
    analysis, solution = service.analysis(query), service.solve(query)
    on_route = trip_groups.route_trips(analysis, solution, [0, 2])
    on_road = trip_groups.road_trips(analysis, solution.routes[0].edges[:1])
    return [
        repr(solution),
        repr(analysis.preview(3)),
        repr(analysis.validity([solution])),
        repr(service.filter_choices("town")),
        analysis.density(),
        *astuple(analysis.membership(solution)),
        *astuple(on_route),
        *astuple(on_road),
    ]


@pytest.mark.parametrize("chosen", FILTERS)
def test_every_answer_is_that_of_one_machine_and_this_process_loads_no_trip(
    services, monkeypatch, chosen
):
    here, there = services
    query = RouteQuery("town", 4, filter=chosen)
    expected = answers(here, query)
    there.network("town")
    monkeypatch.setattr(storage, "_ragged", None)  # the workers' own copies are untouched
    np.testing.assert_equal(answers(there, query), expected)


@pytest.mark.parametrize("chosen", FILTERS[:2])
def test_an_update_is_that_of_one_machine(services, chosen):
    query = RouteQuery("town", 4, filter=chosen, updated_from=1)
    here, there = (service.solve(query) for service in services)
    assert here == there


@pytest.mark.parametrize("suffix", [".csv", ".geojson", ".parquet"])
def test_trips_are_written_a_file_at_a_time(services, tmp_path, suffix):
    paths = [tmp_path / f"{name}{suffix}" for name in ("here", "there")]
    here, there = (service.export(RouteQuery("town", 4), [1, 3]) for service in services)
    for path, export in zip(paths, (here, there), strict=True):
        write_export(path, export, TRIP_FORMATS)
    assert max(map(len, there.trips())) == PER_FILE
    assert pl.concat(there.assignments()).equals(pl.concat(here.assignments()))
    if suffix == ".parquet":
        assert pl.read_parquet(paths[0]).equals(pl.read_parquet(paths[1]))
    else:
        assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        (TripFilter(length_m=(1e6, None)), "No trip passes"),
        (TripFilter(where=(("a", "b"),)), "'a'"),
    ],
)
def test_a_filter_that_fails_on_the_workers_says_why(services, chosen, message):
    with pytest.raises(InputError, match=message):
        services[1].solve(RouteQuery("town", 2, filter=chosen))
