import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.arrays import Ragged
from pathlens.core.compiled import kernel
from pathlens.core.roads.search.candidates import SegmentGrid, squared_distance
from pathlens.core.roads.search.segments import cut_into_segments


@kernel
def distance_to_roads(grid, x, y, radius):
    return squared_distance(grid, np.float32(x), np.float32(y), radius) ** 0.5


@given(st.integers(0, 10_000), st.floats(5, 60) | st.floats(60, 300), st.integers(1, 12))
def test_the_grid_finds_the_nearest_roads_that_shapely_does(seed, radius, most):
    rng = np.random.default_rng(seed)
    towns = rng.uniform(-20_000, 20_000, (3, 2))  # far enough apart for the grid to wrap
    lines = [towns[n % 3] + rng.normal(0, 200, (rng.integers(2, 5), 2)) for n in range(60)]
    lines += [towns[n % 3] + rng.normal(0, 25, (n + 2, 2)).cumsum(axis=0) for n in range(15)]
    lines += [rng.normal(towns[[n % 3, n // 3]], 300) for n in range(9)]  # from town to town
    points = towns[np.arange(20) % 3] + rng.normal(0, 200, (20, 2))
    grid = SegmentGrid.of(cut_into_segments(Ragged.of(lines, float)))
    shapes = np.array([shapely.LineString(line) for line in lines])

    for point, found in zip(points, grid.near(points, np.full(20, radius), most), strict=True):
        distances = shapely.distance(shapes, shapely.Point(point))
        nearest = np.sort(distances[distances <= radius])[:most]
        assert np.sort(np.sqrt(found["squared"])) == pytest.approx(nearest, abs=0.01)
        least = distance_to_roads(grid, *point, radius)
        assert min(least, radius) == pytest.approx(min(distances.min(), radius), abs=0.01)
        places = shapely.line_interpolate_point(shapes[found["edge"]], abs(found["offset"]))
        expected = np.c_[found["x"], found["y"]]
        assert shapely.get_coordinates(places) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("length", [30, 1_024, 1_025, 32_768, 60_000, 550_000])
def test_a_straight_road_of_any_length_is_in_few_cells_and_is_found_all_along(length):
    grid = SegmentGrid.of(cut_into_segments(Ragged.of([[(0, 0), (length, 0)]], float)))
    along = np.linspace(0, length, 500)
    found = grid.near(np.c_[along, np.full(500, 9)], np.full(500, 10.0), 1)
    assert not grid.near(np.c_[along, 0 * along], np.full(500, -1.0), 1).sizes.any()
    assert len(grid.listed) < 300  # two lists for a band of cells, 36 long and 5 wide
    assert found.values["offset"] == pytest.approx(along, abs=0.1)
