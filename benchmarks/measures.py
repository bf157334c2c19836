"""Time per pair of each distance measure, beside every installed library that has it.

    python -m benchmarks.measures [--size 400]

Half the trips are measured against the other half, in CPU time on one thread.
A library is given its input ready-made, and its all-pairs call if it has one.

The `benchmarks` extra has all the libraries but aeon, which would hold back Numba and scikit-learn,
and is never the fastest. To add it: pip install --no-deps aeon Deprecated wrapt
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from pathlens.core.arrays import Ragged
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.routes.measures import MEASURES, edge_ends
from pathlens.core.routes.measures.points import EDR_TOLERANCE_M

from .common import print_table
from .inputs.paper import inputs, read_arguments
from .measuring import cpu_timed

REPEATS = 3
SLOW_PEER_TRIPS = 32  # a side, for libraries that are over twenty times slower

Rows = list[Any]


@dataclass(frozen=True)
class Peer:
    measure: str
    module: str
    table: Callable[[Any, Rows, Rows], Any]  # from the module and two lists of trips
    form: str = "points"
    differs: str = ""  # how its definition departs from ours, if it does
    slow: bool = False


def _each(measure: str, module: str, distance: Callable[[Any, Any, Any], float]) -> Peer:
    def table(library: Any, a: Rows, b: Rows) -> Any:
        return [[distance(library, x, y) for y in b] for x in a]

    return Peer(measure, module, table, slow=True)


def _rust(measure: str, metric: str, *args: Any, differs: str = "") -> Peer:
    def table(library: Any, a: Rows, b: Rows) -> Any:
        return library.cdist(a, b, getattr(library.Metric, metric)(*args), parallel=False)

    return Peer(measure, "traj_dist_rs", table, differs=differs)


def _aeon(measure: str, differs: str, **options: Any) -> Peer:
    def table(library: Any, a: Rows, b: Rows) -> Any:
        return getattr(library, f"{measure}_pairwise_distance")(a, b, **options)

    return Peer(measure, "aeon.distances", table, "channels", differs)


def _dtaidistance(library: Any, a: Rows, b: Rows) -> Any:
    block = (0, len(a)), (len(a), len(a) + len(b))
    return library.distance_matrix(a + b, use_c=True, block=block, compact=True)


def _geos(measure: str, differs: str = "") -> Peer:
    def table(library: Any, a: Rows, b: Rows) -> Any:
        return getattr(library, f"{measure}_distance")(np.array(a)[:, None], np.array(b))

    return Peer(measure, "shapely", table, "lines", differs, slow=True)


def _rapidfuzz(library: Any, a: Rows, b: Rows) -> Any:
    return library.process.cdist(a, b, scorer=library.distance.LCSseq.distance)


def _standard_erp(library: Any, a: Any, b: Any) -> float:
    """Only with the full matrix does this library follow the published definition."""
    return float(library.erp_standard(a, b, "euclidean", [0.0, 0.0], use_full_matrix=True).distance)


PEERS = (
    Peer("lors", "rapidfuzz", _rapidfuzz, "text", "counts edges, not metres"),
    _rust("edr", "edr", EDR_TOLERANCE_M, differs="scaled to 0–1"),
    _aeon("edr", "scaled to 0–1", epsilon=EDR_TOLERANCE_M),
    _rust("dtw", "dtw"),
    Peer("dtw", "dtaidistance.dtw_ndim", _dtaidistance, differs="sums squares"),
    _aeon("dtw", "sums squares"),
    _each("dtw", "similaritymeasures", lambda library, a, b: library.dtw(a, b)[0]),
    _rust("frechet", "discret_frechet"),
    _geos("frechet"),
    _each("frechet", "similaritymeasures", lambda library, a, b: library.frechet_dist(a, b)),
    _rust("hausdorff", "hausdorff", differs="points to segments"),
    _geos("hausdorff", "points to segments"),
    _each(
        "hausdorff",
        "scipy.spatial.distance",
        lambda library, a, b: max(
            library.directed_hausdorff(a, b)[0], library.directed_hausdorff(b, a)[0]
        ),
    ),
    _rust("erp", "erp", [0.0, 0.0], differs="another first row"),
    _each("erp", "traj_dist_rs", _standard_erp),
    _aeon("erp", "another first row"),
)


def cpu_seconds(work: Callable[[], object]) -> float:
    """The best of a few runs, which leaves out compiling."""
    return min(cpu_timed(work)[1] for _ in range(REPEATS))


def microseconds_per_pair(name: str, network: RoadNetwork, a: Ragged, b: Ragged) -> float:
    return 1e6 * cpu_seconds(lambda: MEASURES[name].table(network, a, b)) / (len(a) * len(b))


def _in_form(form: str, network: RoadNetwork, trips: Ragged) -> Rows:
    import shapely

    if form == "text":
        return ["".join(chr(0x10000 + edge) for edge in trip) for trip in trips]
    ends = edge_ends(network)
    points = [np.vstack([ends[trip, :2], ends[trip[-1], 2:]]) for trip in trips]
    convert = {"points": np.asarray, "channels": np.transpose, "lines": shapely.linestrings}[form]
    return [convert(line) if form == "lines" else convert(line).copy() for line in points]


def _race(peer: Peer, network: RoadNetwork, a: Ragged, b: Ragged) -> list[str]:
    if peer.slow:
        a, b = (side.slice(0, min(len(side), SLOW_PEER_TRIPS)) for side in (a, b))
    library = import_module(peer.module)
    given = [_in_form(peer.form, network, side) for side in (a, b)]
    theirs = 1e6 * cpu_seconds(lambda: peer.table(library, *given)) / (len(a) * len(b))
    ours = microseconds_per_pair(peer.measure, network, a, b)
    same = peer.differs or np.isclose(
        peer.table(library, *given), MEASURES[peer.measure].table(network, a, b)
    )
    agreement = same if isinstance(same, str) else f"{same.mean():.0%} equal"
    return [f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}×", agreement]


def _rows(network: RoadNetwork, a: Ragged, b: Ragged) -> Iterator[list[str]]:
    ebd = microseconds_per_pair("ebd", network, a, b)
    yield ["EBD", "none has it", f"{ebd:.3f}", "", "", ""]
    for peer in PEERS:
        package = peer.module.partition(".")[0]
        found = _race(peer, network, a, b) if find_spec(package) else ["", "not installed", "", ""]
        yield [MEASURES[peer.measure].title, package, *found]


def main() -> None:
    os.environ["PATHLENS_THREADS"] = "1"
    network, trips = inputs(read_arguments(__doc__, size=400))
    a, b = trips.slice(0, len(trips) // 2), trips.slice(len(trips) // 2, len(trips))
    header = ["Measure", "Library", "pathlens (µs)", "Library (µs)", "Speed-up", "Values"]
    print_table(header, _rows(network, a, b))


if __name__ == "__main__":
    main()
