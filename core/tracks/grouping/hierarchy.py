"""The tree of groups for one block size. Alpha only chooses where to cut it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Floats, Ints
from ...errors import InputError
from ...progress import report
from ..hmm.sequences import displacements
from .misfit import misfit
from .presets import PRESET_STEPS
from .sample import TrackSample

# Tracks that cross this share of the scene have a direction. Two are opposite below this cosine.
_MOVING, _OPPOSITE = 0.05, -0.5


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The tree of merges for one block size, as plain arrays that can be stored.

    Equal tracks share a leaf. In a large set, a track outside the sample shares the leaf of the
    nearest one inside.
    """

    leaves: Ints  # the leaf of each track
    merges: Ints  # row i joins two nodes into node `leaf_count + i`
    alphas: Floats  # the least alpha at which each merge is made; never falls
    profiles: Array  # a short description of each track's route and speed

    @property
    def leaf_count(self) -> int:
        """The most groups that a cut can give."""
        return len(self.merges) + 1

    def cut(self, alpha: float) -> Ints:
        """The group of each track, numbered from 0 with the largest first."""
        if not alpha >= 0:
            raise InputError(f"Alpha must be a number of 0 or more, not {alpha}.")
        return self._groups_after(int(np.searchsorted(self.alphas, alpha, side="right")))

    def cut_into(self, count: int) -> Ints:
        """Exactly `count` groups, numbered as by `cut`."""
        if not 1 <= count <= self.leaf_count:
            raise InputError(
                f"These {len(self.leaves):,} tracks cannot make {count:,} groups: the tree holds "
                f"{self.leaf_count:,} different tracks. Ask for 1 to {self.leaf_count:,} groups."
            )
        return self._groups_after(self.leaf_count - count)

    def split(self, members: ArrayLike) -> Ints:
        """0 or 1 for each of the tracks with these indices; part 0 is not the smaller.

        The parts are the two that the tree joins last. Tracks of one leaf are parted by profile.
        """
        tracks = np.asarray(members, np.intp)
        if len(tracks) < 2:
            raise InputError("A group needs at least two tracks to be split.")
        leaves = self.leaves[tracks]
        holds = np.zeros(2 * self.leaf_count - 1, bool)
        holds[leaves] = True
        last = None
        for step, (left, right) in enumerate(self.merges.tolist()):
            holds[self.leaf_count + step] = holds[left] or holds[right]
            if holds[left] and holds[right]:
                last = step
        parts = _halves(self.profiles[tracks]) if last is None else self._roots(last)[leaves]
        return _largest_first(parts)

    def misfit(self, groups: ArrayLike) -> Floats:
        """How badly each track fits its group, from 0 to 1. Any grouping of the tracks will do."""
        return misfit(self.profiles, np.asarray(groups))

    def least_mixed_alpha(self, up_to: float) -> float:
        """The alpha of the first merge that joins tracks of opposite directions, or more than
        `up_to` if none up to there does."""
        firsts = np.unique(self.leaves, return_index=True)[1]
        moves = displacements(self.profiles[firsts])
        lengths = np.linalg.norm(moves, axis=1, keepdims=True)
        headings = list((moves / np.maximum(lengths, _MOVING) * (lengths > _MOVING))[:, None])
        for (left, right), alpha in zip(
            self.merges, self.alphas[self.alphas <= up_to], strict=False
        ):
            if (headings[left] @ headings[right].T).min() < _OPPOSITE:
                return float(alpha)
            headings.append(np.vstack([headings[left], headings[right]]))
        return up_to + 1

    def _groups_after(self, steps: int) -> Ints:
        return _largest_first(self._roots(steps)[self.leaves])

    def _roots(self, steps: int) -> Array:
        """The top node above each leaf when the first `steps` merges are made."""
        above = np.arange(self.leaf_count + steps)
        above[self.merges[:steps]] = above[self.leaf_count :, None]
        for _ in range(len(above).bit_length()):
            above = above[above]
        return above[: self.leaf_count]


def grow(sample: TrackSample, w: float) -> Hierarchy:
    """Link the sample, and give every other track the leaf of the nearest sampled one."""
    metric = sample.metric(w)
    report("Linking tracks")
    tree = PRESET_STEPS[sample.settings.preset].link(metric.square())
    return Hierarchy(sample.leaves(metric), tree.merges, tree.alphas, sample.profiles[sample.which])


def _largest_first(names: Array) -> Ints:
    _, which, sizes = np.unique(names, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int32)[which]


def _halves(profiles: Array) -> Array:
    """Split at the mean along the widest direction. Equal profiles are split evenly."""
    centred = profiles - profiles.mean(axis=0, dtype=np.float64)
    beyond = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1] > 0
    return beyond if beyond.any() != beyond.all() else np.arange(len(beyond)) % 2
