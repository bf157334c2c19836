import numpy as np
import pytest

from pathlens.components.compare import sankey
from pathlens.components.compare.view import Arrangement
from pathlens.core.analysis.compare.clusterings import Clustering, NamedCluster, ribbons

PANES = [[("dataset", "d"), ("k", str(k))] for k in range(4)]


@pytest.mark.parametrize(
    ("removed", "pair", "pick"),
    [(0, "AC", "C12"), (1, "AC", "C12"), (2, "BC", "C12"), (3, "AB", None)],
)
def test_the_pair_and_the_pick_follow_their_panes(removed, pair, pick):
    left = Arrangement(PANES, "BD", "D12").removing(removed)
    assert (left.pair, left.pick) == (pair, pick)
    assert PANES[removed] not in left.panes


@pytest.mark.parametrize("count", [6, 30])
def test_picking_a_cluster_in_the_chart_moves_no_bar(count):
    clusters = [NamedCluster(key, f"Route {key}", "#000000") for key in range(count)]
    a, b = (
        Clustering(clusters, of) for of in np.random.default_rng(0).integers(count, size=(2, 900))
    )

    def bars(lit):
        trace = sankey.layout(ribbons(a, b, lit, sankey.MOST_CLUSTERS), "AB", "trip").figure["data"]
        return dict(zip(trace[0]["meta"], trace[0]["node"]["y"], strict=True))

    unpicked = bars(np.zeros(900, bool))
    for pick in filter(None, unpicked):
        assert bars({"A": a, "B": b}[pick[0]].cluster_of == int(pick[1:])) == unpicked
