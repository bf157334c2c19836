"""What a route is called."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

import numpy as np

from ..roads.network import RoadNetwork
from .solution import Path, Route

# A route that shifts by a street or two as k changes is still the one the analyst named.
_SAME_ROUTE_SHARE = 0.8
_NO_LINES: Mapping[Path, str] = MappingProxyType({})


def route_names(
    network: RoadNetwork,
    routes: Sequence[Route],
    given: Mapping[Path, str],
    lines: Mapping[Path, str] = _NO_LINES,
) -> list[str]:
    """The name the analyst gave to each route, or else its main streets. No two are the same.

    `lines` are the names that pinned lines had in their files.
    """
    sources = _named_paths(network, routes, given, lines)
    names, uses = [], Counter[str]()
    for index, route in enumerate(routes):
        name = given[sources[index]] if index in sources else lines.get(route.edges)
        name = name or _street_name(network, route)
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def paths_to_rename(
    network: RoadNetwork,
    routes: Sequence[Route],
    route: Route,
    given: Mapping[Path, str],
    lines: Mapping[Path, str],
) -> list[Path]:
    """The paths under which this one of the routes is named, at this k or any other."""
    if route.edges in lines:
        return [route.edges]
    sources = _named_paths(network, routes, given, lines)
    taken = {*lines, *(path for index, path in sources.items() if routes[index] != route)}
    alike = (p for p in given if shared_share(network, route.edges, p) >= _SAME_ROUTE_SHARE)
    return [path for path in alike if path not in taken] or [route.edges]


def _named_paths(
    network: RoadNetwork, routes: Sequence[Route], given: Collection[Path], lines: Collection[Path]
) -> dict[int, Path]:
    """By index, the path from which a route has its name. A pinned line takes no other's name."""
    paths = [() if route.edges in lines else route.edges for route in routes]
    named = [path for path in given if path not in lines]
    pairs = pair_up(network, paths, named, _SAME_ROUTE_SHARE)
    own = {i: r.edges for i, r in enumerate(routes) if r.edges in lines and r.edges in given}
    return {index: named[other] for index, other in pairs.items()} | own


def given_names(
    network: RoadNetwork, paths: Sequence[Path], given: Mapping[Path, str]
) -> dict[int, str]:
    """By index, the names of those paths that are much like one that the analyst named."""
    named = list(given)
    pairs = pair_up(network, paths, named, _SAME_ROUTE_SHARE)
    return {index: given[named[other]] for index, other in pairs.items()}


def pair_up(
    network: RoadNetwork, these: Sequence[Path], those: Sequence[Path], least_share: float
) -> dict[int, int]:
    """Pair paths one to one, most alike first, where they share enough of the longer one."""
    shares = [
        (shared_share(network, this, that), i, j)
        for i, this in enumerate(these)
        for j, that in enumerate(those)
    ]
    pairs: dict[int, int] = {}
    for share, i, j in sorted(shares, key=lambda found: -found[0]):
        if share >= least_share and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def shared_share(network: RoadNetwork, this: Path, that: Path) -> float:
    """Return the share of the longer path's length that both paths drive."""
    if not (shared := set(this) & set(that)):
        return 0.0
    common, *whole = (network.length_m[list(edges)].sum() for edges in (shared, {*this}, {*that}))
    return float(common / max(whole))


def _street_name(network: RoadNetwork, route: Route) -> str:
    """Name a route after the two streets on which it runs furthest, in travel order."""
    edges = np.array(route.edges)
    metres: dict[str, float] = {}
    for street, length in zip(network.names.gather(edges), network.length_m[edges], strict=True):
        if street:
            metres[street] = metres.get(street, 0) + length
    main = sorted(metres, key=lambda street: -metres[street])[:2]
    return " → ".join(street for street in metres if street in main) or f"Route {route.key + 1}"
