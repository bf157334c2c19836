"""Entry and exit zones, suggested from where tracks begin and end."""

from collections import Counter

import numpy as np

from ...arrays import Array, Floats
from ..hmm.sequences import routes
from ..scene import Scene
from ..tracks import Tracks
from .gates import Gate

# As shares of the scene: how far the ends are blurred, and a cell of the grid that they are counted
# in. Doors closer together than about three blurs become one zone.
_BLUR, _CELL = 0.025, 1 / 200
_MARGIN = 0.03
# The grid reaches this many scenes from the middle.
_REACH = 0.8
# A zone holds at least this many ends, and this share of them all.
_LEAST_ENDS, _LEAST_SHARE = 3, 0.004
# Two peaks are one zone if the density between them stays above this share of the lower.
_SADDLE = 0.5
# Of the ends around a peak, those where the density is below this share of it are strays.
_FRINGE = 0.02
# At a door, most tracks that come by begin or end. In mid-scene, only broken ones do.
_ENDING = 0.25
_TRACKS_TRIED = 2000
_MOST_ZONES = 16
_SIDES = ("right", "top right", "top", "top left", "left", "bottom left", "bottom", "bottom right")


def suggested_gates(tracks: Tracks) -> list[Gate]:
    """A zone around each peak in the density of ends, named for its place; the busiest first."""
    import shapely

    scene, points = Scene.of(tracks), tracks.places
    ends = (np.vstack([points.firsts, points.lasts]) - scene.centre) / scene.size
    is_moving = np.hypot(*(ends[: len(tracks)] - ends[len(tracks) :]).T) > 2 * _BLUR
    ends = ends[np.tile(is_moving, 2) & (np.abs(ends) < _REACH).all(axis=1)]
    zones = _zones_of(ends)
    sizes = Counter(zones[zones >= 0].tolist())
    least = max(_LEAST_ENDS, _LEAST_SHARE * len(ends))
    taken, shapes = shapely.Polygon(), []
    some = tracks.take(np.unique(np.linspace(0, len(tracks) - 1, _TRACKS_TRIED).astype(int)))
    lines = shapely.linestrings(routes(scene.paths(some))[..., :2])
    for zone, size in sizes.most_common(_MOST_ZONES):
        hull = shapely.convex_hull(shapely.multipoints(ends[zones == zone]))
        shape = hull.buffer(_MARGIN, quad_segs=2).simplify(_MARGIN / 4).difference(taken)
        passing = shapely.intersects(shape, lines).mean() * len(tracks)
        if size >= max(least, _ENDING * passing) and not shape.is_empty:
            shapes.append(max(shapely.get_parts(shape), key=lambda part: part.area))
            taken = taken.union(shapes[-1])
    names = _names([shape.centroid.coords[0] for shape in shapes], tracks.y_down)
    corners = (np.array(shape.exterior.coords[:-1]) * scene.size + scene.centre for shape in shapes)
    return [Gate(name, tuple(map(tuple, xy))) for name, xy in zip(names, corners, strict=True)]


def _zones_of(ends: Floats) -> Array:
    """The zone of each end, or -1: cells join their densest neighbour's, from the densest down."""
    from scipy.cluster.hierarchy import DisjointSet
    from scipy.ndimage import gaussian_filter

    side = round(2 * _REACH / _CELL) + 3
    cells = tuple(((ends + _REACH) / _CELL).astype(int).T + 1)
    counts = np.zeros((side, side))
    np.add.at(counts, cells, 1)
    density = np.pad(gaussian_filter(counts, _BLUR / _CELL, truncate=2)[1:-1, 1:-1], 1).ravel()
    steps = (-side - 1, -side, -side + 1, -1, 1, side - 1, side, side + 1)
    peak_of: dict[int, int] = {}
    hills: DisjointSet[int] = DisjointSet()
    for cell in np.argsort(-density, kind="stable")[: np.count_nonzero(density)].tolist():
        around = sorted((cell + s for s in steps if cell + s in peak_of), key=lambda c: -density[c])
        peak_of[cell] = peak_of[around[0]] if around else cell
        hills.add(peak_of[cell])
        for other in {peak_of[c] for c in around} - {peak_of[cell]}:
            heights = (max(density[list(hills.subset(peak))]) for peak in (other, peak_of[cell]))
            if density[cell] > _SADDLE * min(heights):
                hills.merge(other, peak_of[cell])
    own = np.ravel_multi_index(cells, counts.shape)
    peaks = np.array([peak_of[cell] for cell in own.tolist()], int)
    zones = np.array([hills[peak] for peak in peaks.tolist()], int)
    return np.where(density[own] >= _FRINGE * density[peaks], zones, -1)


def _names(centres: list[tuple[float, ...]], y_down: bool) -> list[str]:
    names, used = [], Counter[str]()
    for x, y in centres:
        side = _SIDES[round(np.arctan2(-y if y_down else y, x) / (np.pi / 4)) % len(_SIDES)]
        used[side] += 1
        names.append(side if used[side] == 1 else f"{side} {used[side]}")
    return names
