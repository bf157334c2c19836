"""How two results of one dataset differ: member by member, and road by road."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Bools, Ints
from ...quality.agreement import Flows, adjusted_rand, flows
from ...roads.network import CM_PER_M, RoadNetwork
from ...routes.solution import Route

ABSENT = -1
GREY = "#8b93a1"


@dataclass(frozen=True)
class NamedCluster:
    key: int | None  # what picks it; None for one that only stands for many
    title: str
    colour: str
    name: str = ""


@dataclass(frozen=True, eq=False)
class Clustering:
    clusters: Sequence[NamedCluster]
    cluster_of: Ints  # for each trip or track of the dataset; ABSENT if a filter leaves it out

    @property
    def present(self) -> Bools:
        return np.greater(self.cluster_of, ABSENT)

    def members(self, cluster: NamedCluster) -> Bools:
        return np.equal(self.cluster_of, self.clusters.index(cluster))

    def sizes(self, among: Bools) -> Array:
        return np.bincount(self.cluster_of[among & self.present], minlength=len(self.clusters))

    def spread(self, members: Bools) -> list[tuple[NamedCluster, int]]:
        """The clusters that hold any of these members, and how many; the most first."""
        sizes = self.sizes(members)
        order = np.argsort(-sizes, kind="stable")
        return [(self.clusters[index], int(sizes[index])) for index in order if sizes[index]]


@dataclass(frozen=True)
class Agreement:
    shared: int  # members of both
    is_everyone: bool  # neither has any others
    adjusted_rand: float | None  # on the shared members, if there are two or more


def agreement(a: Clustering, b: Clustering) -> Agreement:
    both = a.present & b.present
    shared = int(both.sum())
    index = adjusted_rand(a.cluster_of[both], b.cluster_of[both]) if shared > 1 else None
    return Agreement(shared, np.array_equal(a.present, b.present), index)


def shared_flows(a: Clustering, b: Clustering) -> Flows:
    """Where the members of both go, by the indices of their clusters."""
    both = a.present & b.present
    return flows(a.cluster_of[both], b.cluster_of[both])


@dataclass(frozen=True)
class Ribbon:
    source: NamedCluster
    target: NamedCluster
    count: int
    is_lit: bool


def ribbons(a: Clustering, b: Clustering, lit: Bools, most: int) -> list[Ribbon]:
    """Where the shared members go, with at most `most` clusters a side.

    The left keeps the largest clusters, and the right keeps those that they go to. The clusters
    of the `lit` members take the place of others, unless one that is kept anyway holds them all.
    """
    both = a.present & b.present
    left, right = _sides(a, b, most, [])
    if not any(_holds_in_one(side, both & lit) for side in (left, right)):
        left, right = _sides(a, b, most, [lit])
    found = []
    for is_lit, among in ((True, both & lit), (False, both & ~lit)):
        links = flows(left.cluster_of[among], right.cluster_of[among])
        found += [
            Ribbon(left.clusters[source], right.clusters[target], int(count), is_lit)
            for source, target, count in zip(links.source, links.target, links.count, strict=True)
        ]
    return found


def _sides(
    a: Clustering, b: Clustering, most: int, favoured: list[Bools]
) -> tuple[Clustering, Clustering]:
    both = a.present & b.present
    left = _folded(a, both, most, favoured)
    is_named = np.array([cluster.key is not None for cluster in left.clusters])[left.cluster_of]
    return left, _folded(b, both, most, [is_named, *favoured])


def _holds_in_one(side: Clustering, members: Bools) -> bool:
    spread = side.spread(members)
    return len(spread) == 1 and spread[0][0].key is not None


def _folded(whole: Clustering, among: Bools, most: int, favoured: list[Bools]) -> Clustering:
    """Merge all but the clusters with the most `favoured` members. The last mask counts first."""
    sizes = whole.sizes(among)
    if (used := np.count_nonzero(sizes)) <= most:
        return whole
    kept = np.lexsort([-sizes, *(-whole.sizes(among & some) for some in favoured)])[: most - 1]
    place = np.full(len(sizes), len(kept), np.int32)
    place[kept] = np.arange(len(kept))
    rest = NamedCluster(None, f"{used - len(kept):,} others", GREY)
    clusters = [*(whole.clusters[index] for index in kept), rest]
    return Clustering(clusters, np.where(among, place[whole.cluster_of], ABSENT))


@dataclass(frozen=True, eq=False)
class RoadEdges:
    edges: Array
    length_m: float


@dataclass(frozen=True)
class RoadDifference:
    """The road under two sets of routes. The two directions of a street count apart."""

    both: RoadEdges
    only_first: RoadEdges
    only_second: RoadEdges

    @property
    def shared(self) -> float:
        """The share of all this road that both have."""
        whole = self.both.length_m + self.only_first.length_m + self.only_second.length_m
        return self.both.length_m / whole if whole else 1.0


def road_difference(
    network: RoadNetwork, first: Sequence[Route], second: Sequence[Route]
) -> RoadDifference:
    a, b = ([edge for route in routes for edge in route.edges] for routes in (first, second))
    parts = np.intersect1d(a, b), np.setdiff1d(a, b), np.setdiff1d(b, a)
    return RoadDifference(
        *(RoadEdges(edges, float(network.length_cm[edges].sum()) / CM_PER_M) for edges in parts)
    )
