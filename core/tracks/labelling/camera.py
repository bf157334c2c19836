"""Whether new tracks come from the same view as known ones."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Floats
from ..hmm.sequences import routes
from ..scene import Scene
from ..tracks import Tracks

_POINTS = 8
_MOST_KNOWN, _MOST_NEW = 1500, 300
# Fewer tracks than this may all be odd by chance.
_LEAST_TRACKS, _LEAST_TO_SHIFT = 10, 20
_ROUNDS = 30
# The camera has moved if a shift by this share of the scene brings n tracks 1 + _GAIN / √n times
# nearer. A few tracks come nearer by chance.
_LEAST_SHIFT, _GAIN = 0.007, 1.3
# It is another scene if they lie this far off: as a share of the scene, and as a multiple of the
# known tracks' distance to each other.
_FAR, _TIMES_FURTHER = 0.04, 3.0
# A few known tracks are far from each other too. Then it is enough that the two sets hardly mix.
_LEAST_MIXING = 0.1
# A shift must leave the tracks about as near as the known ones are to each other.
_TIMES_USUAL = 2.0


@dataclass(frozen=True)
class View:
    verdict: Literal["same", "moved", "other"]
    shift: tuple[float, float] = (0.0, 0.0)  # where the new picture shows the known one's origin

    @property
    def message(self) -> str | None:
        if self.verdict == "moved":
            x, y = (f"{value:.3g}" for value in self.shift)
            return (
                f"The camera seems to have moved: the tracks lie {x} in x and {y} in y from the "
                "earlier ones. They are labelled as if it had not."
            )
        if self.verdict == "other":
            return (
                "These tracks do not follow the paths of the earlier ones. They seem to come from "
                "another scene, from a camera that was turned or zoomed, or to be in other units."
            )
        return None


def compare_views(known: Tracks, new: Tracks) -> View:
    """Iterative closest routes: shift the new ones by their mean gap to the nearest known ones."""
    if min(len(known), len(new)) < _LEAST_TRACKS:
        return View("same")
    scene = Scene.of(known)
    old, fresh = _outlines(scene, known, _MOST_KNOWN), _outlines(scene, new, _MOST_NEW)
    usual, before = float(np.median(_spacing(old))), _gaps(old, fresh)
    if len(fresh) >= _LEAST_TO_SHIFT:
        shift = _best_shift(old, fresh)
        after = _gaps(old, fresh - shift)
        enough = 1 + _GAIN / np.sqrt(len(fresh))
        helps = np.hypot(*shift) > _LEAST_SHIFT and before.mean() > enough * after.mean()
        fits = np.median(after) < np.clip(_TIMES_USUAL * usual, _LEAST_SHIFT, 2 * _FAR)
        # Tracks on one new path fit some known path after a shift, but leave the others bare.
        bare = np.quantile(_gaps(fresh - shift, old), 0.75)
        covers = bare < max(_TIMES_USUAL * np.quantile(_spacing(fresh), 0.75), _LEAST_SHIFT)
        if helps and fits and covers:
            x, y = shift * scene.size
            return View("moved", (float(x), float(y)))
    is_apart = _mixing(old, fresh) < _LEAST_MIXING
    far = _FAR if is_apart else np.clip(_TIMES_FURTHER * usual, _FAR, 4 * _FAR)
    return View("other" if np.quantile(before, 0.25) > far else "same")


def _mixing(old: Floats, fresh: Floats) -> float:
    """How often a track's nearest is in the other set: about 1 if both are draws from one scene."""
    across = _distances(old, fresh)
    mixed = np.count_nonzero(across.min(axis=1) < _spacing(old))
    mixed += np.count_nonzero(across.min(axis=0) < _spacing(fresh))
    return float(mixed * (len(old) + len(fresh) - 1) / (2 * across.size))


def _best_shift(old: Floats, fresh: Floats) -> Floats:
    # Parallel lanes trap a search that starts only from no shift at all.
    starts = np.zeros(2), fresh.mean(axis=(0, 1)) - old.mean(axis=(0, 1))
    shifts = (_align(old, fresh, start) for start in starts)
    return min(shifts, key=lambda shift: float(_gaps(old, fresh - shift).mean()))


def _spacing(outlines: Floats) -> Floats:
    """From each to the nearest of the others."""
    return np.partition(_distances(outlines, outlines), 1, axis=1)[:, 1]


def _outlines(scene: Scene, tracks: Tracks, most: int) -> Floats:
    some = tracks.take(np.unique(np.linspace(0, len(tracks) - 1, most).astype(int)))
    return routes(scene.paths(some), _POINTS)[..., :2]


def _distances(rows: Floats, columns: Floats) -> Floats:
    """The root mean square distance between corresponding points."""
    from scipy.spatial.distance import cdist

    a, b = (outlines.reshape(len(outlines), -1) for outlines in (rows, columns))
    return np.asarray(cdist(a, b) / np.sqrt(_POINTS))


def _gaps(old: Floats, fresh: Floats) -> Floats:
    return np.asarray(_distances(fresh, old).min(axis=1))


def _align(old: Floats, fresh: Floats, shift: Floats) -> Floats:
    for _ in range(_ROUNDS):
        nearest = old[_distances(fresh - shift, old).argmin(axis=1)]
        before, shift = shift, np.median((fresh - nearest).mean(axis=1), axis=0)
        if np.hypot(*(shift - before)) < _LEAST_SHIFT / 100:
            break
    return shift
