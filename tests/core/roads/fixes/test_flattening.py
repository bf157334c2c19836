import numpy as np
import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.roads.fixes.flattening import Flattening
from pathlens.core.roads.network import RoadNetwork


@pytest.mark.parametrize("lon", [-8.6, 179.9])
@pytest.mark.parametrize("lat", [-89.8, -33.9, 0, 41.2, 78.2])
def test_fixes_near_and_far_land_where_the_projection_puts_them(lon, lat):
    lines = Ragged.of([[(lon, lat), (lon + 0.01, lat)]], float)
    network = RoadNetwork.build(lines, np.array([0]), np.array([1]))
    spread = np.repeat([0.01, 0.5, 5], 300)[:, None]
    lonlat = (lon, lat) + spread * np.random.default_rng(0).uniform(-1, 1, (900, 2))
    lonlat[:, 0], lonlat[0] = (lonlat[:, 0] + 180) % 360 - 180, np.nan
    expected = pytest.approx(network.to_metres(lonlat), abs=0.01, nan_ok=True)
    assert Flattening.of(network)(lonlat) == expected
