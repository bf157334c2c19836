import numpy as np
import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.roads.fixes.uncertainty import NOISE_BIAS, estimate_noise
from pathlens.core.roads.graph import RoadGraph
from support.drives import Streets, drive, lonlat


@pytest.mark.parametrize("noise", [6, 10, 20])
def test_noise_is_estimated_despite_fixes_off_the_network(noise):
    network = Streets([[(0, 0), (40_000, 0)]]).network
    points = np.r_[drive((0, 0), (40_000, 0), noise=noise), drive((0, 500), (20_000, 500))]
    trips = Ragged.of([network.to_metres(lonlat(points))], float)
    estimate = estimate_noise(RoadGraph.of(network).grid, trips)
    assert estimate[0] == pytest.approx(NOISE_BIAS * noise, rel=0.2)
