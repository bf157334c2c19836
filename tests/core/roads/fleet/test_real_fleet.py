"""Real Porto taxi trips with a fix every two minutes, against the same with all their fixes."""

from dataclasses import replace

import numpy as np
import pytest

from pathlens.core import KPaths, match, read_network, read_trips
from pathlens.core.arrays import Ragged
from support import REAL_DATA, needs_real_data
from support.plain_ebd import objective

pytestmark = needs_real_data
EVERY = 8  # of fixes that are 15 s apart


def with_one_fix_in(every, gps, rows):
    starts = gps.fixes.starts
    kept = [np.r_[starts[row] : starts[row + 1] - 1 : every, starts[row + 1] - 1] for row in rows]
    kept = Ragged.of(kept)
    fixes = Ragged(kept.starts, gps.fixes.values[kept.values])
    return replace(
        gps, table=gps.table[rows], fixes=fixes, times=gps.times[kept.values], started=None
    )


@pytest.fixture(scope="module")
def porto():
    """The network, and the full and the sparse match of the trips that it holds whole."""
    network = read_network(REAL_DATA / "road/porto/edges.csv.gz")
    gps = read_trips(REAL_DATA / "road/porto/trips_1500.csv.gz", network)
    first = match(gps, network)
    whole = first.table["trip_id"].filter(~first.leaves_map)
    rows = np.flatnonzero(gps.table["trip_id"].is_in(whole.implode()))
    full, sparse = (match(with_one_fix_in(every, gps, rows), network) for every in (1, EVERY))
    return network, full, sparse


def metres(network, edges):
    return network.length_m[list(edges)].sum()


def test_paths_are_nearly_those_of_all_the_fixes_and_the_estimate_says_how_nearly(porto):
    network, full, sparse = porto
    truth = dict(zip(full.table["trip_id"], map(set, full.paths), strict=True))
    found = dict(zip(sparse.table["trip_id"], map(set, sparse.paths), strict=True))
    wrong = sum(metres(network, edges ^ found.get(trip, set())) for trip, edges in truth.items())
    error = wrong / sum(metres(network, edges) for edges in truth.values())
    estimate = sparse.recorded["wrong_m"].sum() / sparse.recorded["path_m"].sum()
    assert error < 0.08
    assert estimate == pytest.approx(error, rel=0.5)


def test_routes_serve_the_full_trips_nearly_as_well_as_their_own_do(porto):
    network, full, sparse = porto

    def objective_on_full_trips(trips):
        routes = KPaths(10, network=network).fit(trips).solution_.routes
        return objective(100 * network.length_m, full.paths, [route.edges for route in routes])

    assert objective_on_full_trips(sparse) < 1.02 * objective_on_full_trips(full)
