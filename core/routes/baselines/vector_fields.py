"""Vector-field k-means (Ferreira, Klosowski, Scheidegger and Silva 2013).

A cluster's centre is a smooth field X of directions on a grid, and a trip's distance to it is
∫ (|X − direction of travel|² + roughness of X) along the trip. Matched trips keep no speeds, so
all travel at unit speed, and the integral is a sum over edges that many trips share.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Floats, Ragged
from ...progress import report
from ...roads.network import RoadNetwork
from ..lloyd import Assignment, lloyd
from ..measures import MEASURES, edge_ends
from ..measures.medoids import distinct_rows, path_of
from ..settings import RouteSettings
from ..solution import Path
from .found import Arrows, BaselineRoutes
from .samples import head_with_distinct

_SAMPLE_EDGES = 400_000  # 10,000 trips of 40 edges
_GRID_SIDE = 10  # coarse, so that a field follows a flow across town and not one street
_NODES = _GRID_SIDE**2
_BANDS = 2 * _GRID_SIDE + 1  # the squared Laplacian ties a node to those two rows away
_SMOOTHNESS = 0.05  # the weight of roughness against misfit
_MAX_ITERATIONS = 20  # a few trips go on moving long after the fields have settled
_TYPICAL_TRIES = 32
_ARROW_GRID_SIDE = 24
_ARROWS = 40
_STAGE = "Fitting vector fields"


@dataclass(frozen=True, eq=False)
class _Field:
    flow: Floats  # (east, north) at each edge in use
    errors: Floats  # each trip's distance to the field
    members: Array  # the trips that it was fitted to


class _Fields:
    """Fits fields to trips by least squares, on only the edges that the trips use."""

    def __init__(self, network: RoadNetwork, trips: Ragged) -> None:
        from scipy.sparse import csr_array

        self.edges, columns = np.unique(trips.values, return_inverse=True)
        tails, heads = np.hsplit(edge_ends(network)[self.edges], 2)
        self._direction = (heads - tails) / network.length_m[self.edges, None]
        self.travel = csr_array((network.length_m[trips.values], columns, trips.starts))
        middles = (tails + heads) / 2
        self.places = (middles - middles.min(axis=0)) / (np.ptp(middles, axis=0).max() + 1)
        corners, weights = _bilinear(self.places)
        rows = np.arange(len(self.edges) + 1)
        self._basis = csr_array((weights.ravel(), corners.ravel(), 4 * rows), (rows[-1], _NODES))
        self._pull = self._basis.T.tocsr()
        # Row e holds its part of BᵀB, in LAPACK's lower band form, so that BᵀWB is one product.
        low, high = np.triu_indices(4)
        cells = (corners[:, high] - corners[:, low]) * _NODES + corners[:, low]
        self._outer = csr_array(
            ((weights[:, low] * weights[:, high]).ravel(), cells.ravel(), len(low) * rows),
            (rows[-1], _BANDS * _NODES),
        ).T
        laplacian = _grid_laplacian()
        self._roughness = _SMOOTHNESS * laplacian.T @ laplacian / _NODES
        self._roughness_bands = np.array(
            [np.pad(self._roughness.diagonal(band), (0, band)) for band in range(_BANDS)]
        )

    def travel_of(self, members: Array) -> Floats:
        """The metres that these trips drive on each edge."""
        return np.asarray(self.travel[members].sum(axis=0))

    def fit(self, members: Array) -> _Field:
        from scipy.linalg import solveh_banded

        travel = self.travel_of(members)
        normal = (self._outer @ travel).reshape(_BANDS, _NODES)
        normal += travel.sum() * self._roughness_bands
        field = solveh_banded(normal, self._pull @ (travel[:, None] * self._direction), lower=True)
        flow = self._basis @ field
        east, north = (flow - self._direction).T
        errors = self.travel @ (east**2 + north**2 + np.sum(field * (self._roughness @ field)))
        return _Field(flow, errors, members)

    def refine(self, fields: Sequence[_Field], groups: Assignment) -> list[_Field]:
        refined = list(fields)
        for cluster in np.unique(groups.nearest):
            members = np.flatnonzero(groups.nearest == cluster)
            if not np.array_equal(members, fields[cluster].members):
                refined[cluster] = self.fit(members)
        return refined


def _bilinear(places: Floats) -> tuple[Array, Floats]:
    """The four grid nodes around each place in the unit square, and their weights."""
    cell, within = np.divmod(places * (_GRID_SIDE - 1), 1)
    steps = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    corners = (cell.astype(int)[:, None] + steps) @ [_GRID_SIDE, 1]
    return corners, np.where(steps, within[:, None], 1 - within[:, None]).prod(axis=2)


def _grid_laplacian() -> Floats:
    steps = np.diff(np.eye(_GRID_SIDE), axis=0)
    line, same = steps.T @ steps, np.eye(_GRID_SIDE)
    return np.kron(line, same) + np.kron(same, line)


def _assign(fields: Sequence[_Field]) -> Assignment:
    errors = np.array([field.errors for field in fields])
    return Assignment(errors.argmin(axis=0).astype(np.int32), errors.min(axis=0))


def vector_field_k_means(
    network: RoadNetwork, trips: Ragged, k: int, settings: RouteSettings
) -> BaselineRoutes:
    sample = head_with_distinct(trips, int(_SAMPLE_EDGES / trips.sizes.mean()), k)
    fitter = _Fields(network, sample)
    outcome = lloyd(
        _seeds(fitter, k), _assign, fitter.refine, max_iterations=_MAX_ITERATIONS, stage=_STAGE
    )
    paths: list[Path] = []
    for field in outcome.routes:
        paths.append(_typical_trip(network, sample, field, paths))
    arrows = tuple(_arrows(network, fitter, field) for field in outcome.routes)
    return BaselineRoutes(tuple(paths), outcome.history, len(sample), arrows)


def _seeds(fitter: _Fields, k: int) -> list[_Field]:
    """Fit a field to the first trip, then to whichever trip the fields so far fit worst."""
    fields = [fitter.fit(np.array([0]))]
    misfit = np.full(len(fields[0].errors), np.inf)
    while len(fields) < k:
        report(_STAGE)
        misfit = np.minimum(misfit, fields[-1].errors)
        misfit[fields[-1].members] = -1
        fields.append(fitter.fit(misfit.argmax(keepdims=True)))
    return fields


def _typical_trip(network: RoadNetwork, trips: Ragged, field: _Field, taken: list[Path]) -> Path:
    """Choose the member with the least EBD to the others that is not a route already."""
    tried = distinct_rows(trips, field.members, _TYPICAL_TRIES)
    costs = MEASURES["ebd"].raw_table(network, trips, trips.take(tried), field.members).sum(axis=0)
    ranked = np.r_[tried[costs.argsort(kind="stable")], field.errors.argsort(kind="stable")]
    return next(path for row in ranked if (path := path_of(trips, row)) not in taken)


def _arrows(network: RoadNetwork, fitter: _Fields, field: _Field) -> Arrows:
    """The flow at the cluster's busiest edges, no two in one cell of a finer grid."""
    travel = fitter.travel_of(field.members)
    busiest = np.argsort(-travel, kind="stable")[: np.count_nonzero(travel)]
    cells = (fitter.places[busiest] * _ARROW_GRID_SIDE).astype(int) @ [_ARROW_GRID_SIDE, 1]
    shown = busiest[np.sort(np.unique(cells, return_index=True)[1])[:_ARROWS]]
    lines = network.lines.take(fitter.edges[shown])
    places = lines.values[(lines.starts[:-1] + lines.starts[1:]) // 2]
    return tuple(map(tuple, np.hstack([places, field.flow[shown]]).round(6).tolist()))
