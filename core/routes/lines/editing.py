"""Drawing a line and changing it by hand. Points are (lon, lat), and snap to the roads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from ...arrays import Array, Bools, Floats, Ints
from ...errors import InputError
from ...roads.network import RoadNetwork
from .bus_roads import NO_STATE, UNREACHED, BusRoads
from .settings import BusLine, Path

Point = tuple[float, float]

FARTHEST_SNAP_M = 500
# A line may miss a via point by this much, and so take the right carriageway or one-way street.
VIA_RADIUS_M = 250
MISS_COST = 4  # per metre by which it misses
MOST_VIA_POINTS = 12  # that a drawn line is given to be edited by
_DRAWING_TOLERANCE_M = 25
_MOST_CORNERS = 300
_SAME_POINT_M = 0.2  # a file rounds its coordinates


def draw_line(roads: BusRoads, points: Sequence[Point] | Floats) -> BusLine:
    """The line through these points and back, or a loop if the last point is the first."""
    if len(points) < 2:
        raise InputError("A line needs at least two points.")
    drawn = shapely.LineString(_flat(roads, points))
    corners = shapely.get_coordinates(drawn.simplify(_DRAWING_TOLERANCE_M))
    if len(corners) > _MOST_CORNERS:
        raise InputError(f"The line has over {_MOST_CORNERS} bends. Draw a simpler one.")
    first, last = (_terminus(roads, place) for place in corners[[0, -1]])
    if first == last and len(corners) < 3:
        raise InputError("The two ends of the line are at the same junction. Move them apart.")
    inner = list(corners[1:-1])
    out, via = _route(roads, _Stretch(first, inner, last))
    handles = _thinned(roads, (first, *via, last))
    if first == last:
        return BusLine((out,), handles)
    return BusLine((out, _route(roads, _Stretch(last, inner[::-1], first))[0]), handles)


def lines_along(
    network: RoadNetwork, shapes: Sequence[tuple[str, Floats]]
) -> list[tuple[str, BusLine]]:
    """A line along each named shape. One that returns from the end of the last is its way back."""
    # With equal traffic on all roads, a line keeps to its shape in back streets too.
    roads = BusRoads.of(network, np.ones(len(network), np.int64))
    names, lines, ends_of_way_back = [], list[BusLine](), None
    for name, shape in shapes:
        line = _exactly_along(roads, shape) or draw_line(roads, shape)
        if (line.via[0], line.via[-1]) == ends_of_way_back:
            lines[-1] = BusLine((lines[-1].directions[0], line.directions[0]), lines[-1].via)
            ends_of_way_back = None
        else:
            names.append(name)
            lines.append(line)
            ends_of_way_back = None if line.via[0] == line.via[-1] else (line.via[-1], line.via[0])
    return [(name, _with_way_back(roads, line)) for name, line in zip(names, lines, strict=True)]


def move_point(roads: BusRoads, line: BusLine, index: int, point: Point) -> BusLine:
    """Move a terminus or via point. Beyond the points on either side, the line stays as it is."""
    _check_index(line, index)
    last = len(line.via) - 1
    place = _flat(roads, [point])[0]
    if 0 < index < last:
        return _rerouted(roads, line, index - 1, index + 1, [place])
    return _with_terminus(roads, line, index, 1, _terminus(roads, place))


def add_point(roads: BusRoads, line: BusLine, point: Point) -> BusLine:
    """Lead the nearest stretch of the line through a new via point."""
    place, out = _flat(roads, [point])[0], line.directions[0]
    nearest = np.argmin(_distances(roads.network.flat_nodes[_nodes(roads, out)], place))
    after = int(np.searchsorted(_cuts(roads, out, line.via), nearest).clip(1, len(line.via) - 1))
    return _rerouted(roads, line, after - 1, after, [place])


def remove_point(roads: BusRoads, line: BusLine, index: int) -> BusLine:
    """Without a terminus, the line ends at the next via point."""
    _check_index(line, index)
    last = len(line.via) - 1
    if last < 2 + line.is_loop:
        raise InputError("The line needs the points that it has left. Remove the line instead.")
    if 0 < index < last:
        return _rerouted(roads, line, index - 1, index + 1, [])
    neighbour = roads.network.flat_nodes[line.via[1 if index == 0 or line.is_loop else -2]]
    if line.is_loop:
        places = roads.network.flat_nodes[[*line.via[1:-1], line.via[1]]]
        return draw_line(roads, roads.network.to_lonlat(places))
    return _with_terminus(roads, line, index, 2, _terminus(roads, neighbour))


def lies_on(network: RoadNetwork, line: BusLine) -> bool:
    """Whether it is a line of this network, which one from a link or a command may not be."""
    paths = line.directions
    if not (len(paths) in (1, 2) and len(line.via) > 1):
        return False
    if not all(path and min(path) >= 0 and max(path) < len(network) for path in paths):
        return False
    round_trip = np.array([edge for path in paths for edge in path] + [paths[0][0]])
    nodes = [network.tail[paths[0][0]], *network.head[list(paths[0])]]
    has_ends = (line.via[0], line.via[-1]) == (nodes[0], nodes[-1])
    return network.is_path(round_trip) and has_ends and set(line.via) <= set(nodes)


@dataclass(frozen=True)
class _Stretch:
    """A part of a direction to be found, between the parts that stay."""

    start: int  # a node
    places: Sequence[Floats]
    end: int
    before: Path = ()
    after: Path = ()


def _exactly_along(roads: BusRoads, shape: Floats) -> BusLine | None:
    """One direction on the very edges that a shape is made of, as an exported line is."""
    places = _flat(roads, shape)
    out = _edges_of(roads, places, _terminus(roads, places[0]), _terminus(roads, places[-1]))
    if not out:
        return None
    nodes = _nodes(roads, out)
    line = shapely.LineString(roads.network.flat_nodes[nodes]).simplify(_DRAWING_TOLERANCE_M)
    via = [_nearest(roads, nodes, corner) for corner in shapely.get_coordinates(line)[1:-1]]
    return BusLine((out,), _thinned(roads, [int(nodes[0]), *via, int(nodes[-1])]))


def _with_way_back(roads: BusRoads, line: BusLine) -> BusLine:
    if len(line.directions) == 2 or line.via[0] == line.via[-1]:
        return line
    out = line.directions[0]
    drawn = draw_line(roads, roads.network.line_of(np.array(out)))
    return BusLine((out, drawn.directions[1]), line.via)


def _edges_of(roads: BusRoads, places: Floats, start: int, end: int) -> Path | None:
    """The path between two nodes that has just these points, if a bus may drive one."""
    arrivals: list[dict[int, Path]] = [{} for _ in places]  # at each point, by state
    for at, paths in enumerate(arrivals):
        ways = [(roads.onward[state], path) for state, path in paths.items()]
        for states, path in ways if at else [(roads.network.out_edges[start], ())]:
            for state, edge in zip(states.tolist(), roads.edge_of[states].tolist(), strict=True):
                points = roads.network.flat_lines[edge]
                drawn = places[at : at + len(points)]
                if len(drawn) == len(points) and _distances(drawn, points).max() < _SAME_POINT_M:
                    arrivals[at + len(points) - 1].setdefault(state, (*path, edge))
    return next((path for state, path in arrivals[-1].items() if roads.head_of[state] == end), None)


def _with_terminus(roads: BusRoads, line: BusLine, index: int, dropped: int, node: int) -> BusLine:
    """The line with `node` in place of the `dropped` points at the end where `index` is."""
    if index == 0 or line.is_loop:
        line = _rerouted(roads, line, 0, dropped, [], start=node)
    if index > 0 or line.is_loop:
        last = len(line.via) - 1
        line = _rerouted(roads, line, last - dropped, last, [], end=node)
    if not line.is_loop and line.via[0] == line.via[-1]:
        raise InputError("The two ends of the line are at the same junction. Move them apart.")
    return line


def _rerouted(
    roads: BusRoads,
    line: BusLine,
    first: int,
    last: int,
    places: Sequence[Floats],
    *,
    start: int | None = None,
    end: int | None = None,
) -> BusLine:
    """The line with new roads between two of its points, either of which may be a new terminus."""
    count = len(line.via)
    termini = line.via[0] if start is None else start, line.via[-1] if end is None else end

    def direction(
        path: Path, via: Sequence[int], span: tuple[int, int], step: int
    ) -> tuple[Path, list[int]]:
        cuts = _cuts(roads, path, via)
        source, target = termini[::step]
        before, after = path[: cuts[span[0]]], path[cuts[span[1]] :]
        return _route(roads, _Stretch(source, places[::step], target, before, after))

    out, passed = direction(line.directions[0], line.via, (first, last), 1)
    inner = (*line.via[1 : first + 1], *passed, *line.via[last:-1])
    nodes = _nodes(roads, out)
    via = tuple(nodes[_cuts(roads, out, (termini[0], *inner, termini[1]))].tolist())
    if line.is_loop:
        return BusLine((out,), via)
    span = count - 1 - last, count - 1 - first
    return BusLine((out, direction(line.directions[1], line.via[::-1], span, -1)[0]), via)


def _route(roads: BusRoads, stretch: _Stretch) -> tuple[Path, list[int]]:
    """The cheapest whole direction, and the node at which it passes each place.

    The bus may leave the part before, and join the part after, wherever that is cheapest near the
    cut. A fixed cut would send it round the block when the new way lies behind it.
    """
    kept = _states(roads, stretch.before)
    slack = _within_radius(roads, stretch.before[::-1])
    costs = roads.leaving(stretch.start) if len(kept) <= slack else _unreached(roads)
    for n in range(max(len(kept) - slack - 1, 0), len(kept)):
        costs[kept[n]] = roads.edge_cost[list(stretch.before[: n + 1])].sum()
    trees = []
    for place in stretch.places:
        miss = _misses(roads, place)
        goals = miss <= miss.min() + VIA_RADIUS_M
        trees.append(_reach(roads, costs, goals))
        goals &= costs < UNREACHED
        costs = np.where(goals, costs + MISS_COST * miss, UNREACHED).astype(np.int32)
    still_to_go, edges_left = _ways_in(roads, stretch)
    trees.append(_reach(roads, costs, still_to_go < UNREACHED))
    state = int(np.argmin(costs.astype(np.int64) + still_to_go))
    ending = stretch.after[len(stretch.after) - edges_left[state] :]
    states, passed = [], []
    for before in reversed(trees):
        while before[state] != NO_STATE:
            states.append(state)
            state = int(before[state])
        passed.append(roads.edge_of[state])
    beginning = stretch.before[: kept.index(state)] if state in kept else ()
    path = (*beginning, *roads.edge_of[[state, *states[::-1]]].tolist(), *ending)
    passing = zip(passed[-2::-1], stretch.places, strict=True)
    return path, [_nearest(roads, _nodes(roads, (edge,)), place) for edge, place in passing]


def _misses(roads: BusRoads, place: Floats) -> Floats:
    """How far from the place each state's edge passes."""
    lines = roads.network.flat_lines
    starts, steps = lines.values - place, np.diff(lines.values, axis=0, append=0)
    steps[lines.starts[1:] - 1] = 0
    share = -(starts * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-9)
    away = np.hypot(*(starts + share.clip(0, 1)[:, None] * steps).T)
    misses = np.where(roads.is_open, np.minimum.reduceat(away, lines.starts[:-1]), UNREACHED)
    _check_near(misses.min())
    return misses[roads.edge_of]


def _ways_in(roads: BusRoads, stretch: _Stretch) -> tuple[Ints, Ints]:
    """For the states from which the bus can finish: the cost and the number of edges left."""
    after, costs = stretch.after, _unreached(roads)
    edges_left = np.zeros(len(costs), np.int32)
    slack = _within_radius(roads, after)
    if slack == len(after):
        costs[roads.head_of == stretch.end] = 0
    for n in range(min(slack + 1, len(after))):
        for state in np.flatnonzero(roads.edge_of == after[n]).tolist():
            if roads.follow(state, after[n + 1 :]) is not None:
                costs[state] = roads.edge_cost[list(after[n + 1 :])].sum()
                edges_left[state] = len(after) - n - 1
    return costs, edges_left


def _reach(roads: BusRoads, costs: Ints, goals: Bools) -> Ints:
    before = roads.spread(costs, goals=goals, beyond=2 * MISS_COST * VIA_RADIUS_M)
    if (costs[goals] == UNREACHED).all():
        raise InputError(
            "No bus can get there and back, because of one-way streets, banned turns or an area "
            "to keep out of. Try a point nearby."
        )
    return before


def _states(roads: BusRoads, path: Path) -> list[int]:
    states = roads.follow(path[0], path[1:]) if path else []
    if states is None:
        raise InputError("This line takes a road or turn that is now shut to buses. Draw it again.")
    return states


def _unreached(roads: BusRoads) -> Ints:
    return np.full(len(roads.edge_of), UNREACHED, np.int32)


def _within_radius(roads: BusRoads, edges: Path) -> int:
    """How many of the first edges lie within `VIA_RADIUS_M` along."""
    return int(np.searchsorted(np.cumsum(roads.network.length_m[list(edges)]), VIA_RADIUS_M))


def _nodes(roads: BusRoads, path: Path) -> Ints:
    return np.append(roads.network.tail[path[0]], roads.network.head[list(path)])


def _cuts(roads: BusRoads, path: Path, via: Sequence[int]) -> list[int]:
    """How many edges of a direction come before each via point."""
    places = roads.network.flat_nodes
    corners, cuts = places[_nodes(roads, path)], [0]
    for node in via[1:-1]:
        cuts.append(cuts[-1] + int(np.argmin(_distances(corners[cuts[-1] :], places[node]))))
    return [*cuts, len(path)]


def _thinned(roads: BusRoads, via: Sequence[int]) -> tuple[int, ...]:
    """The ends, and the via points at the greatest bends."""
    kept = [via[0], *(node for earlier, node in pairwise(via) if node != earlier)]
    while len(kept) > MOST_VIA_POINTS:
        places = roads.network.flat_nodes[kept]
        steps = np.hypot(*np.diff(places, axis=0).T)
        detours = steps[:-1] + steps[1:] - np.hypot(*(places[2:] - places[:-2]).T)
        del kept[1 + int(np.argmin(detours))]
    return tuple(kept)


def _terminus(roads: BusRoads, place: Floats) -> int:
    _misses(roads, place)  # refuses a place far from the roads
    return _nearest(roads, roads.stopping_nodes, place)


def _nearest(roads: BusRoads, nodes: Array, place: Floats) -> int:
    return int(nodes[np.argmin(_distances(roads.network.flat_nodes[nodes], place))])


def _flat(roads: BusRoads, points: Sequence[Point] | Floats) -> Floats:
    places = roads.network.to_metres(np.array(points, np.float64))
    _check_near(0 if np.isfinite(places).all() else np.inf)
    return places


def _distances(places: Floats, place: Floats) -> Floats:
    return np.asarray(np.hypot(*(places - place).T))


def _check_near(metres: float) -> None:
    if metres > FARTHEST_SNAP_M:
        raise InputError(
            f"A point of the line is over {FARTHEST_SNAP_M} m from any road that a bus can "
            "use. Put it on the roads."
        )


def _check_index(line: BusLine, index: int) -> None:
    if not 0 <= index < len(line.via):
        raise InputError(f"The line has no point {index}. Choose from 0 to {len(line.via) - 1}.")
