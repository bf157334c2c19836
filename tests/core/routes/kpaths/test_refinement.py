import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.routes.assignment.ebd_index import IndexAssigner
from pathlens.core.routes.kpaths.cpep import LengthRange, PathSearch
from pathlens.core.routes.kpaths.pool import RoutePool
from pathlens.core.routes.kpaths.refinement import RouteChooser
from pathlens.core.routes.sampling.fingerprints import Fingerprinter
from pathlens.core.routes.sampling.sample import Sample
from pathlens.core.routes.settings import RouteSettings
from support import plain_ebd as plain
from support.towns import grid_town, random_trips

TOWN = grid_town(4)
CM = TOWN.length_cm


def sample_of(trips):
    return Sample.of(TOWN, trips, Fingerprinter.of(TOWN, 0)(trips), ())


def chosen(trips, **settings):
    sample = sample_of(trips)
    chooser = RouteChooser(TOWN, sample, RouteSettings(**settings))
    return chooser.choose(sample.path(0), sample.whole, np.arange(len(trips)))


def cost(trips, route):
    return plain.objective(CM, trips, [route])


def simple_paths(path):
    yield path
    for edge in TOWN.out_edges[TOWN.head[path[-1]]]:
        if TOWN.head[edge] not in TOWN.tail[path]:
            yield from simple_paths([*path, edge])


@given(st.integers(0, 1000), st.integers(1, 25))
def test_the_scan_finds_the_best_member_and_cpep_is_no_worse(seed, count):
    trips = plain.wandering_trips(TOWN, count, seed)
    best_member = min(cost(trips, trip) for trip in trips)
    assert cost(trips, chosen(trips, refine="scan")) == best_member
    route = chosen(trips)
    assert cost(trips, route) <= best_member
    assert TOWN.is_path(np.array(route))


def test_the_upper_bounds_never_hide_the_best_member():
    trips = random_trips(TOWN, 200).paths
    assert cost(trips, chosen(trips, refine="scan")) == min(cost(trips, trip) for trip in trips)


def test_cpep_is_close_to_brute_force():
    everything = [path for edge in range(len(TOWN)) for path in simple_paths([edge])]
    uses = np.zeros((len(everything), len(TOWN)))
    for row, path in enumerate(everything):
        uses[row, path] = CM[path]
    ratios = []
    for seed in range(20):
        trips = random_trips(TOWN, 40, seed).paths
        lengths = np.array([plain.length(CM, trip) for trip in trips])
        shared = uses @ np.bincount(trips.values, minlength=len(TOWN))
        least = (np.maximum(uses.sum(axis=1)[:, None], lengths).sum(axis=1) - shared).min()
        ratios.append(cost(trips, chosen(trips)) / least)
    assert 1 <= min(ratios) <= max(ratios) < 1.03
    assert np.mean(ratios) < 1.005


def test_cpep_finds_routes_that_beat_every_member():
    clusters = [random_trips(TOWN, 15, seed).paths for seed in range(10)]
    gains = [cost(t, chosen(t, refine="scan")) - cost(t, chosen(t)) for t in clusters]
    assert np.count_nonzero(gains) >= 3


@given(st.integers(0, 1000), st.integers(0, 4), st.integers(0, 6))
def test_a_fitted_path_is_as_cheap_as_any_allowed_stretch_of_it(seed, least, spread):
    trips = random_trips(TOWN, 12, seed).paths
    sample, path = sample_of(trips), max(trips, key=len)
    lengths = LengthRange(least * int(CM.mean()), (least + spread) * int(CM.mean()))
    stretches = [path[first:last] for last in range(len(path) + 1) for first in range(last)]
    allowed = [cost(trips, part) for part in stretches if lengths.holds(plain.length(CM, part))]
    fitted = PathSearch(TOWN, sample.uses, lengths).fit(path, sample.whole)
    if allowed:
        assert lengths.holds(plain.length(CM, fitted))
        assert cost(trips, fitted) <= min(allowed)


@given(st.integers(0, 1000))
def test_the_pool_brings_back_routes_until_no_swap_pays(seed):
    trips = random_trips(TOWN, 30, seed).paths
    sample = sample_of(trips)
    pinned, *seen = (sample.path(row) for row in sample.distinct_rows[:11])
    pool = RoutePool(sample, 7, pinned=1)
    index = IndexAssigner(sample.uses, sample.index)
    first, later = [pinned, *seen[:3]], [pinned, *seen[3:]]
    pool.add(first, index.overlaps(first))
    pool.improve(first)
    pool.add(later, index.overlaps(later))  # the first three make way
    routes = pool.improve([pinned, *seen[-2:]])
    assert routes[0] == pinned
    assert set(routes[1:]) <= set(seen[3:])
    best = min(plain.objective(CM, trips, [*routes[:2], other]) for other in seen[3:])
    assert plain.objective(CM, trips, routes) <= best * 1.001  # the table rounds
