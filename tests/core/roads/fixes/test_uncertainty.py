import numpy as np
import pytest
from scipy.stats import gmean

from pathlens.core.arrays import Ragged
from pathlens.core.roads.fixes.uncertainty import NOISE_BIAS, estimate_noise, typical
from pathlens.core.roads.graph import RoadGraph
from support.drives import Streets, drive, lonlat


@pytest.mark.parametrize("noise", [6, 10, 20])
def test_noise_is_estimated_despite_fixes_off_the_network(noise):
    network = Streets([[(0, 0), (40_000, 0)]]).network
    points = np.r_[drive((0, 0), (40_000, 0), noise=noise), drive((0, 500), (20_000, 500))]
    trips = Ragged.of([network.to_metres(lonlat(points))], float)
    estimate = estimate_noise(RoadGraph.of(network).grid, trips)
    assert estimate[0] == pytest.approx(NOISE_BIAS * noise, rel=0.2)


@pytest.mark.parametrize("scale", [1e-3, 15, 1e6])
def test_the_typical_value_of_a_long_trip_is_the_geometric_mean_of_those_counted(scale):
    values = scale * np.random.default_rng(0).lognormal(0, 1, 5000)
    uncounted = [0, -1, np.nan, 1000 * scale]
    assert typical(np.r_[uncounted, values], 1000 * scale) == pytest.approx(gmean(values))
