"""The distances between two paths that the paper compares (its Table 3), behind one table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from ...arrays import Array, Floats, Ragged
from ...parallel.threads import map_chunks
from ...roads.network import CM_PER_M, RoadNetwork
from . import ebd_lors, points

# Some milliseconds of the dearest measure: worth a thread, and soon cancelled.
_PAIRS_PER_CHUNK = 16_384


@dataclass(frozen=True)
class Measure:
    title: str
    unit: str
    metric: bool  # obeys the triangle inequality, which bounds and the pivot table rest on
    fill: Callable[..., None]
    edge_data: Callable[[RoadNetwork], Array]  # what `fill` needs to know of each edge
    quadratic: bool = False  # in the number of edges
    per_unit: int = 1  # EBD and LORS count whole centimetres, so that their ties are exact

    def table(
        self, network: RoadNetwork, paths: Ragged, others: Ragged, rows: Array | None = None
    ) -> Floats:
        """The distance from each of `paths`, or of its `rows`, to each of `others`, in `unit`."""
        return self.raw_table(network, paths, others, rows) / self.per_unit

    def raw_table(
        self, network: RoadNetwork, paths: Ragged, others: Ragged, rows: Array | None = None
    ) -> Floats:
        """`table`, times `per_unit`."""
        picked = np.arange(len(paths)) if rows is None else rows.astype(np.int64)
        order = np.arange(len(picked))
        if self.quadratic:  # paths that share lanes should be of one size
            order = np.argsort(paths.starts[picked + 1] - paths.starts[picked])
        in_order, out = picked[order], np.empty((len(picked), len(others)))
        fill = partial(self.fill, self.edge_data(network), paths.starts, paths.values)

        def fill_chunk(start: int, stop: int) -> None:
            chunk = np.empty((stop - start, len(others)))
            fill(in_order[start:stop], others.starts, others.values, chunk)
            out[order[start:stop]] = chunk

        lane_sets = max(_PAIRS_PER_CHUNK // (points.LANES * max(len(others), 1)), 1)
        map_chunks(fill_chunk, len(picked), lane_sets * points.LANES)
        return out


def lengths_cm(network: RoadNetwork, paths: Ragged) -> Array:
    return np.bincount(paths.owners, network.length_cm[paths.values], len(paths))


def _edge_lengths(network: RoadNetwork) -> Array:
    return network.length_cm


@lru_cache(maxsize=2)
def edge_ends(network: RoadNetwork) -> Floats:
    """(x, y) of each edge's tail and head, in metres from the centre, which is ERP's gap point."""
    return np.hstack([network.flat_lines.firsts, network.flat_lines.lasts])


def _on_points(title: str, rule: int, *, metric: bool, unit: str = "m") -> Measure:
    return Measure(
        title, unit, metric, partial(points.point_table, rule), edge_ends, quadratic=True
    )


MEASURES = {
    "ebd": Measure("EBD", "m", True, ebd_lors.ebd_table, _edge_lengths, per_unit=CM_PER_M),
    "lors": Measure("LORS", "m", True, ebd_lors.lors_table, _edge_lengths, per_unit=CM_PER_M),
    "edr": _on_points("EDR", points.EDR, metric=False, unit="edits"),
    "dtw": _on_points("DTW", points.DTW, metric=False),
    "frechet": _on_points("Fréchet", points.FRECHET, metric=True),
    "hausdorff": _on_points("Hausdorff", points.HAUSDORFF, metric=True),
    "erp": _on_points("ERP", points.ERP, metric=True),
}
