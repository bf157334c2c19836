import numpy as np
import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.routes.sampling.fingerprints import Fingerprinter
from pathlens.core.routes.sampling.partitions import gather
from pathlens.core.routes.sampling.sample import Draw
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 4000).paths


def test_only_equal_paths_have_equal_fingerprints():
    trips = Ragged.join([TRIPS, Ragged.of([[0, 1, 2, 3], [0, 2, 1, 3]])])
    pairs = set(zip(map(tuple, trips), Fingerprinter.of(TOWN, 0)(trips).tolist(), strict=True))
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values()))


@pytest.mark.parametrize("size", [100, 400])
def test_the_first_of_a_sample_have_each_journeys_share_of_the_trips(size):
    is_east = TOWN.junctions[TOWN.tail, 0] > np.median(TOWN.junctions[:, 0])
    journey = 2 * is_east[TRIPS.firsts] + is_east[TRIPS.lasts]
    expected, errors = np.bincount(journey) * size / len(TRIPS), []
    for seed in range(10):
        fingerprints = Fingerprinter.of(TOWN, seed)(TRIPS)
        journey_of = dict(zip(fingerprints.tolist(), journey, strict=True))
        drawn = Draw.of(np.sort(fingerprints), 800, seed).fingerprints[:size]
        errors += [np.bincount([journey_of[one] for one in drawn.tolist()]) - expected]
    at_random = np.sqrt(size * 1 / 4 * 3 / 4)
    assert np.sqrt(np.mean(np.square(errors))) < at_random / 3


def test_gathering_is_joining_and_taking():
    parts = [TRIPS.slice(0, 5), Ragged.of([]), TRIPS.slice(5, 9)]
    found = gather(parts, np.array([2, 0, 2, 0]), np.array([3, 4, 3, 0]))
    assert list(map(list, found)) == list(map(list, TRIPS.take([8, 4, 8, 0])))
