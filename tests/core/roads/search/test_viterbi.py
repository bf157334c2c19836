import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.arrays import Ragged
from pathlens.core.roads.fixes.uncertainty import describe_fixes
from pathlens.core.roads.graph import FORK, TURN_M, RoadGraph
from pathlens.core.roads.search import viterbi
from support.towns import grid_town, random_trips

NETWORK = grid_town()
GRAPH = RoadGraph.of(NETWORK)
MIDDLES = (NETWORK.flat_lines.firsts + NETWORK.flat_lines.lasts) / 2


def cost_of_going_on(edge, onto, detour_m):
    """The model's cost from the middle of one straight edge to the middle of the next."""
    one, other = (np.diff(NETWORK.flat_lines[e], axis=0)[0] for e in (edge, onto))
    lengths = np.linalg.norm([one, other], axis=1)
    angle = np.linalg.norm(one / lengths[0] - other / lengths[1])
    forks = len(NETWORK.out_edges[NETWORK.head[edge]]) > 2
    return (lengths.mean() + TURN_M * angle) / detour_m + FORK * forks


def decode(points):
    """The links through exact fixes that each have one road near them."""
    count = len(points)
    fixes = describe_fixes(Ragged.of([points], float), np.full(count, 5.0), np.full(count, np.nan))
    fixes.values[["detour", "trust", "border", "u_turn"]] = (40, 1e3, 1e3, 1e3)
    candidates = GRAPH.grid.near(points, np.full(count, 1.0), 1)
    return viterbi.likeliest_paths(
        GRAPH, GRAPH.plain_costs, fixes, np.zeros(1, int), candidates, 6
    ).links


@given(st.integers(0, len(NETWORK) // 2 - 1), st.integers(0, len(NETWORK) // 2 - 1))
def test_the_search_finds_the_way_that_plain_dijkstra_does(start, end):
    turns = nx.DiGraph()
    for edge in range(len(NETWORK)):
        for onto in NETWORK.out_edges[NETWORK.head[edge]]:
            if NETWORK.head[onto] != NETWORK.tail[edge]:
                turns.add_edge(edge, onto, weight=cost_of_going_on(edge, onto, 40))
    starts, ends = ({edge, edge + len(NETWORK) // 2} for edge in (start, end))
    least = nx.multi_source_dijkstra_path_length(turns, starts)

    links = decode(MIDDLES[[start, end]])
    path = links["edge"][links["kind"] != viterbi.SAME_EDGE].tolist()
    assert path[0] in starts
    assert path[-1] in ends
    assert nx.path_weight(turns, path, "weight") == pytest.approx(
        min(map(least.get, ends)), abs=1e-3
    )


def test_the_turns_that_a_search_may_skip_together_are_those_that_cost_much():
    edges, turns = GRAPH.edges[GRAPH.turns.owners], GRAPH.turns.values
    is_rare = np.arange(len(turns)) >= edges["first_rare_turn"]
    is_barred = turns["barrier"] >= GRAPH.plain_costs.least_barrier
    assert is_rare.any()
    assert is_rare.tolist() == ((turns["onto"] == edges["reverse"]) | is_barred).tolist()


def test_a_path_longer_than_the_room_first_made_is_found_all_the_same(monkeypatch):
    points = MIDDLES[[0, 55] * 10]
    roomy = decode(points)
    monkeypatch.setattr(viterbi, "_LINKS_PER_FIX", 1)
    assert len(roomy) > len(points) + 4 * viterbi.MOST_CANDIDATES
    assert decode(points)["edge"].tolist() == roomy["edge"].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_around_wild_fixes_finds_what_one_throughout_does(seed):
    rng = np.random.default_rng(seed)
    walks = [path for path in random_trips(NETWORK, 60, seed, longest=40).paths if len(path) > 14]
    points = Ragged.of([MIDDLES[walk] for walk in walks], float)
    wild = points.starts[:-1] + rng.integers(2, points.sizes - 2)
    points.values[wild] = MIDDLES[rng.integers(len(NETWORK), size=len(wild))]
    count = len(points.values)
    fixes = describe_fixes(points, np.full(count, 5.0), np.full(count, np.nan))
    fixes.values["trust"] = 1
    candidates = GRAPH.grid.near(points.values, np.full(count, 50.0), 12)

    def edges(beam, around):
        tables = np.zeros(len(fixes), int)
        return viterbi.likeliest_paths(
            GRAPH, GRAPH.plain_costs, fixes, tables, candidates, beam, around
        ).links["edge"]

    assert edges(4.5, 4).tolist() == edges(4.5, np.inf).tolist()
