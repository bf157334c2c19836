"""The k-paths that pathlens is timed against: what a careful SciPy user would write.

It starts from random trips, works out EBD as one sparse product, and takes each cluster's best
member for its route. Trips must not use an edge twice.
"""

import numpy as np
from scipy.sparse import csr_array

from pathlens.core.arrays import Array, Ragged
from pathlens.core.roads.network import RoadNetwork

MAX_ITERATIONS = 50


class ScipyKPaths:
    def __init__(self, network: RoadNetwork, trips: Ragged) -> None:
        self._metres = network.length_m.astype(np.float32)
        ones, starts = np.ones(len(trips.values), np.float32), trips.starts.astype(np.int32)
        self._uses = csr_array((ones, trips.values, starts), (len(trips), len(network)))

    def objective_m(self, k: int, seed: int) -> float:
        """Run Lloyd's loop from one random start until no route changes."""
        chosen = np.random.default_rng(seed).choice(self._uses.shape[0], k, replace=False)
        routes = self._uses[chosen].toarray()
        for _ in range(MAX_ITERATIONS):
            distances = self._distances(routes)
            nearest, previous = distances.argmin(axis=1), routes.copy()
            for cluster in np.unique(nearest):
                routes[cluster] = self._best_member(self._uses[np.flatnonzero(nearest == cluster)])
            if np.array_equal(routes, previous):
                break
        return float(distances.min(axis=1).sum(dtype=np.float64))

    def _distances(self, routes: Array) -> Array:
        route_metres = routes * self._metres
        longer = np.maximum(
            np.asarray(self._uses @ self._metres)[:, None], route_metres.sum(axis=1)
        )
        return np.asarray(longer - self._uses @ route_metres.T)

    def _best_member(self, members: csr_array) -> Array:
        """The member with the least ALH[|μ|] − Σ EH(e) (Eq. 12)."""
        lengths = (members @ self._metres).astype(np.float64)
        ascending = np.sort(lengths)
        shorter = ascending.searchsorted(lengths)
        excess = shorter * lengths - np.r_[0, ascending.cumsum()][shorter]
        weights = members @ (members.sum(axis=0) * self._metres)
        return members[[int(np.argmin(excess - weights))]].toarray().ravel()
