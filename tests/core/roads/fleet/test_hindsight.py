import numpy as np
import pytest

from pathlens.core.roads.fixes.chunks import Chunk
from pathlens.core.roads.fleet.costs import first_costs
from pathlens.core.roads.fleet.evidence import PASSAGE
from pathlens.core.roads.fleet.hindsight import correction, every_other_fix
from pathlens.core.roads.graph import RoadGraph
from pathlens.core.roads.search.decoding import read_chunk
from support.drives import Streets, chessboard, logged, wander

GRAPH = RoadGraph.of(Streets(chessboard()).network)


@pytest.mark.parametrize("parity", [0, 1])
def test_half_of_the_fixes_keep_the_ends_and_the_clock(parity):
    journeys = read_chunk(GRAPH, Chunk.of(logged(*wander(50), interval=60))).journeys.fixes
    for whole, half in zip(journeys, every_other_fix(journeys, parity), strict=True):
        kept = sorted({0, *range(parity, len(whole), 2), len(whole) - 1})
        assert np.array_equal(half[["x", "y"]], whole[["x", "y"]][kept])
        assert half["wait"].cumsum() == pytest.approx(whole["wait"].cumsum()[kept])


def test_a_road_that_hidden_fixes_disprove_costs_more_in_the_other_folds():
    seen, guessed = np.zeros((2, 30), PASSAGE)
    seen["edge"], guessed["edge"] = 1, 2
    own, other = correction(first_costs(GRAPH, 2), seen, guessed)
    assert not own.any()
    assert other[1] < 0 < other[2]
    assert np.count_nonzero(other) == 2
