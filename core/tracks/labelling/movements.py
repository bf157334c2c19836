"""The movement "A to B" that each track makes between gates."""

import math
from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Bools, Floats, Longs, Ragged
from ...compiled import kernel
from ...parallel.threads import map_chunks
from ..scene import Scene
from ..tracks import Tracks
from .gates import Gate, label_of

# A track that meets only one gate has turned back if it went this share of the scene beyond it.
_AWAY = 0.1
_TRACKS_PER_CHUNK = 4096


def movements(tracks: Tracks, gates: Sequence[Gate]) -> list[str | None]:
    """For each track, "A to B" by the first and the last gate that it meets; None if it misses one.

    "A to A" starts and ends inside a zone, or goes well away from a gate and comes back.
    """
    if not gates:
        return [None] * len(tracks)
    outlines = Ragged.of([g.points + g.points[:1] * g.is_zone for g in gates], np.float64)
    bounds = np.array([[*outline.min(axis=0), *outline.max(axis=0)] for outline in outlines])
    is_zone = np.array([gate.is_zone for gate in gates])
    names = np.unique([gate.name for gate in gates], return_inverse=True)[1].astype(np.int64)
    points, met = tracks.places, np.empty((len(tracks), 2), np.int64)
    away = _AWAY * Scene.of(tracks).size

    def work(start: int, stop: int) -> None:
        rows = points.starts[start : stop + 1]
        _first_and_last(
            rows,
            points.values,
            outlines.starts,
            outlines.values,
            bounds,
            is_zone,
            names,
            away,
            met[start:stop],
        )

    map_chunks(work, len(tracks), _TRACKS_PER_CHUNK)
    labels = [[label_of(a.name, b.name) for b in gates] for a in gates]
    return [labels[a][b] if a >= 0 else None for a, b in met.tolist()]


@kernel
def _meeting(ax: float, ay: float, bx: float, by: float, outline: Floats, is_zone: bool) -> float:
    """How far from a to b, from 0 to 1, a step first meets a gate; infinite if it does not."""
    first, is_inside = math.inf, False
    for corner in range(len(outline) - 1):
        px, py = outline[corner, 0], outline[corner, 1]
        ex, ey = outline[corner + 1, 0] - px, outline[corner + 1, 1] - py
        if (py > ay) != (outline[corner + 1, 1] > ay) and ax < px + ex * (ay - py) / ey:
            is_inside = not is_inside
        cross = (bx - ax) * ey - (by - ay) * ex
        if cross != 0:
            along_step = ((px - ax) * ey - (py - ay) * ex) / cross
            along_edge = ((px - ax) * (by - ay) - (py - ay) * (bx - ax)) / cross
            if 0 <= along_step <= 1 and 0 <= along_edge <= 1:
                first = min(first, along_step)
    return 0.0 if is_zone and is_inside else first


@kernel
def _first_met(
    path: Floats, corners: Longs, outlines: Floats, bounds: Floats, is_zone: Bools
) -> tuple[int, int, bool]:
    """The gate that a path meets first, or -1; in which step; and whether it starts in the gate."""
    for step in range(max(len(path) - 1, 1)):
        following = min(step + 1, len(path) - 1)
        ax, ay, bx, by = path[step, 0], path[step, 1], path[following, 0], path[following, 1]
        found, first = -1, math.inf
        for gate in range(len(bounds)):
            if max(ax, bx) < bounds[gate, 0] or min(ax, bx) > bounds[gate, 2]:
                continue
            if max(ay, by) < bounds[gate, 1] or min(ay, by) > bounds[gate, 3]:
                continue
            outline = outlines[corners[gate] : corners[gate + 1]]
            along = _meeting(ax, ay, bx, by, outline, is_zone[gate])
            if along < first:
                found, first = gate, along
        if found >= 0:
            return found, step, is_zone[found] and step == 0 and first == 0
    return -1, 0, False


@kernel
def _beyond(x: float, y: float, bounds: Floats) -> float:
    left, top, right, bottom = bounds
    return float(max(left - x, x - right, top - y, y - bottom))


@kernel
def _first_and_last(
    starts: Longs,
    points: Floats,
    corners: Longs,
    outlines: Floats,
    bounds: Floats,
    is_zone: Bools,
    names: Longs,
    away: float,
    met: Array,
) -> None:
    """Each track's first and last gate, or -1 twice if it makes no movement.

    Gates with one name have one number in `names`.
    """
    for track in range(len(starts) - 1):
        path = points[starts[track] : starts[track + 1]]
        first, since, starts_inside = _first_met(path, corners, outlines, bounds, is_zone)
        last, until, ends_inside = _first_met(path[::-1], corners, outlines, bounds, is_zone)
        moves = names[first] != names[last] or (starts_inside and ends_inside)
        if first >= 0 and not moves:
            for point in range(since + 1, len(path) - until - 1):
                x, y = path[point, 0], path[point, 1]
                beyond = min(_beyond(x, y, bounds[first]), _beyond(x, y, bounds[last]))
                moves = moves or beyond > away
        met[track, 0], met[track, 1] = (first, last) if moves else (-1, -1)
