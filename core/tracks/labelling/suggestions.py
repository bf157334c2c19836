"""A suggested label and a confidence for every track, and the track to ask about next.

Labels spread along the graph's links as in Zhu, Ghahramani and Lafferty's harmonic function: a
label's vote at a track is the chance that a random walk from that track meets the label first. The
walk may also give up, so the votes at a track that is unlike any labelled one are all near 0.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Array, Bools, Floats
from .graph import TrackGraph
from .labels import SURE

if TYPE_CHECKING:
    from scipy.sparse.linalg import SuperLU

# The walk's chance of giving up at each step is at least this, divided by the number of nodes, so
# that one answer never speaks for a whole scene.
_LEAST_GIVING_UP = 3.0
# The more tracks are labelled, the sooner an ordinary one meets a label. The chance is then this,
# times the square of their share.
_GIVING_UP = 0.3
# Among labelled neighbours, a label's nearest few count too, or rare labels would be outvoted.
_NEAREST, _NEAREST_WEIGHT = 5, 20.0
# Labels may name where tracks start and end, however they go between. With this weight the ends
# decide, if that clearly suits the labelled tracks better and gets at most this share wrong.
_ENDS_WEIGHT, _MOST_MISTAKES = 40.0, 0.1
_NODES_TRIED = 1000
# Confidence falls as a track's gap to its nearest neighbour passes that neighbour's own reach,
# which is taken to be at least `_LEAST_REACH`.
_LEAST_REACH = 1.0
# Tracks may have a label of their own if a gap parts them from every labelled one, and is this
# share of the usual distance between two labels. They then keep less than half their confidence.
_GAP, _BEYOND_GAP = 0.65, 0.9 * SURE
# Ends this close, as a share of the scene, may be one door or one lane however near the next is.
_SAME_END = 0.1
# Random draws that estimate how loosely each node is tied to the answers.
_DRAWS = 48
# With more right-hand sides than this at once, BLAS hands SuperLU's tiny products to its threads.
# On busy cores, waiting for those makes an answer ten times slower.
_COLUMNS_AT_ONCE = 4
# An answer is worth giving while it settles this many tracks, and this share of them all.
_WORTH_TRACKS, _WORTH_SHARE = 1.5, 0.001
# With fewer answers than this for each label, new labels are still turning up.
_ANSWERS_PER_LABEL = 2


@dataclass(frozen=True, eq=False)
class Question:
    track: int  # the index of the track whose label would teach the most
    alike: Array  # the unlabelled tracks that would follow its answer, itself among them
    settles: float  # about how many tracks' worth of doubt the answer would remove
    is_worthwhile: bool  # False once it is time to stop, and to review the doubtful tracks


class Suggestions:
    """What follows from the known labels: `known` has a label or None for each track."""

    def __init__(self, graph: TrackGraph, known: Sequence[str | None]) -> None:
        self.names = sorted({label for label in known if label is not None})
        numbers = {name: number for number, name in enumerate(self.names)}
        self._known = np.array([-1 if label is None else numbers[label] for label in known], int)
        self._graph, self._seeds = graph, _node_labels(graph, self._known, len(self.names))
        self._is_fixed = np.asarray(self._seeds.any(axis=1))
        self._free = np.flatnonzero(~self._is_fixed)
        self._giving_up = max(
            _LEAST_GIVING_UP / len(graph), _GIVING_UP * float(self._is_fixed.mean()) ** 2
        )

    @property
    def is_known(self) -> Bools:
        return np.asarray(self._known >= 0)

    @cached_property
    def labels(self) -> list[str | None]:
        """The known or likeliest label of each track. All are None until one is known."""
        if not self.names:
            return [None] * len(self._known)
        labels: list[str | None] = np.array(self.names, object)[self._choices].tolist()
        return labels

    @cached_property
    def confidence(self) -> Floats:
        """From 0 to 1: the lead of each track's label over the next. 1 if the label is known."""
        lead = _lead(self._graph.to_tracks(self._votes), self._choices)
        nodes, gaps = self._graph.nearest()
        reach = np.maximum(self._graph.distances[nodes, -1], _LEAST_REACH)
        lead[self._cut_off_groups >= 0] *= _BEYOND_GAP
        lead *= np.clip(2 - gaps / reach, 0, 1) ** 2
        return np.where(self.is_known, 1, np.minimum(lead, self._most_confidence_by_ends()))

    @property
    def is_doubtful(self) -> Bools:
        return np.asarray(self.confidence < SURE)

    def alternatives(self, track: int) -> list[str]:
        """Every label, the likeliest for this track first."""
        return [self.names[number] for number in np.argsort(-self._scores[track], kind="stable")]

    def question(self, skipped: Sequence[int] = ()) -> Question | None:
        """None if every track is labelled or skipped.

        With covariance C between the nodes' votes and doubt u, it is the node with the greatest
        u·(C·u) / √C[i, i]: Ma, Garnett and Schneider's Σ-optimality, weighted by doubt.
        """
        graph, is_open = self._graph, ~self.is_known
        is_open[list(skipped)] = False
        can_ask = is_open[graph.tracks[self._free]]
        if not can_ask.any():
            if not is_open.any():
                return None
            track = int(np.where(is_open, self.confidence, np.inf).argmin())
            return Question(track, np.array([track]), 1 - float(self.confidence[track]), False)
        votes = self._votes[self._free]
        doubt = 1 - _lead(votes, votes.argmax(axis=1))
        for track in skipped:  # or the next question would be the skipped track's twin
            if not self._is_fixed[graph.nodes[track]]:
                doubt *= 1 - self._influence(int(np.searchsorted(self._free, graph.nodes[track])))
        stakes = doubt * graph.sizes[self._free]
        worth = doubt * self._solver.solve(stakes) / self._deviations
        best = int(np.where(can_ask, worth, -np.inf).argmax())
        influence, follows = self._influence(best), np.zeros(len(graph), bool)
        follows[self._free] = influence >= SURE
        settles = float(influence @ stakes)
        enough = max(_WORTH_TRACKS, _WORTH_SHARE * len(is_open))
        alike = np.flatnonzero(follows[graph.nodes] & is_open)
        track = int(graph.tracks[self._free[best]])
        is_early = self.is_known.sum() < _ANSWERS_PER_LABEL * max(len(self.names), 1)
        if settles >= enough or is_early:
            return Question(track, alike, settles, True)
        if len(group := self._largest_cut_off_group(skipped)) >= enough:
            nodes = graph.nodes[group]
            middle = graph.square[np.ix_(nodes, nodes[:_NODES_TRIED])].sum(axis=1).argmin()
            return Question(int(group[middle]), group, len(group), True)
        return Question(track, alike, settles, False)

    def _most_confidence_by_ends(self) -> Floats:
        """Below `SURE` for a track that starts or ends far from all that have its label.

        It may share most of their path, and yet make a movement that has no label so far. Far is
        about half the way to another label's ends, and less while new labels keep turning up.
        """
        graph, apart = self._graph, np.zeros(len(self._known))
        between_labels = self._usual_distance_between_labels(graph.between_further_ends)
        if between_labels is None:
            return np.ones(len(apart))
        for label, is_member in enumerate(self._seeds.T > 0):
            is_chosen = ~self.is_known & (self._choices == label)
            nodes, places = np.unique(graph.nodes[is_chosen], return_inverse=True)
            to_members = graph.between_further_ends(nodes, np.flatnonzero(is_member))
            apart[is_chosen] = to_members.min(axis=1, initial=np.inf)[places]
        # Good and Turing's estimate of the chance that the next answer is a new label.
        unseen = np.sum(np.bincount(self._known[self.is_known]) == 1) / self.is_known.sum()
        far = max(between_labels / 2, _SAME_END) * (1.5 - unseen)
        return np.asarray(SURE * far / np.maximum(apart, SURE * far))

    def _usual_distance_between_labels(
        self, distances: Callable[[Array, Array], Array]
    ) -> float | None:
        """The median from a labelled node to the nearest with another label, if there is one."""
        fixed = np.flatnonzero(self._is_fixed)
        tried, labels = fixed[:: len(fixed) // _NODES_TRIED + 1], self._seeds.argmax(axis=1)
        differ = labels[tried, None] != labels[fixed]
        if not differ.any():
            return None
        return float(np.median(np.where(differ, distances(tried, fixed), np.inf).min(axis=1)))

    @cached_property
    def _cut_off_groups(self) -> Array:
        """For each track, the number of its group if gaps part that from all labelled, or -1.

        In a small set, the links of a rare path reach the path beside it, and bring it the votes.
        """
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        graph, fixed = self._graph, np.flatnonzero(self._is_fixed)
        usual = self._usual_distance_between_labels(lambda a, b: graph.square[np.ix_(a, b)])
        if usual is None:
            return np.full(len(self._known), -1)
        gap = _GAP * usual
        if gap < np.median(graph.distances[:, 0]):  # labels touch, so gaps say nothing of them
            return np.full(len(self._known), -1)
        rows, ranks = np.nonzero(graph.distances <= gap)
        near = csr_array(
            (np.ones(len(rows)), (rows, graph.neighbours[rows, ranks])), graph.square.shape
        )
        groups = connected_components(near, directed=False)[1]
        return np.asarray(np.where(np.isin(groups, groups[fixed]), -1, groups)[graph.nodes])

    def _largest_cut_off_group(self, skipped: Sequence[int]) -> Array:
        groups = self._cut_off_groups
        is_open = (groups >= 0) & ~np.isin(groups, groups[list(skipped)])
        largest = np.bincount(groups[is_open], minlength=1).argmax()
        return np.flatnonzero(is_open & (groups == largest))

    @cached_property
    def _solver(self) -> "SuperLU":
        """Of the graph's Laplacian among the nodes with no label. Its inverse is C."""
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import splu

        links = self._graph.links[self._free]
        laplacian = diags_array(links.sum(axis=1) + self._giving_up) - links[:, self._free]
        options = {"SymmetricMode": True}
        return splu(laplacian.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)

    def _solve_each(self, columns: Floats) -> Floats:
        cuts = range(_COLUMNS_AT_ONCE, columns.shape[1], _COLUMNS_AT_ONCE)
        return np.hstack([self._solver.solve(some) for some in np.split(columns, cuts, axis=1)])

    @cached_property
    def _votes(self) -> Floats:
        """A row for each node and a column for each label."""
        votes = self._seeds.copy()
        if len(self._free):
            votes[self._free] = self._solve_each(self._graph.links[self._free] @ self._seeds)
        return votes

    @cached_property
    def _scores(self) -> Floats:
        """A row for each track: the votes, and how near each label's nearest tracks are."""
        graph, free, scores = self._graph, self._free, self._votes.copy()
        labelled_share = self._is_fixed[graph.neighbours[free]].mean(axis=1)
        reach = graph.distances[free, -1:] + 1e-3
        for label in range(len(self.names)):
            if len(members := np.flatnonzero(self._seeds[:, label])):
                apart = np.sort(graph.square[members][:, free].T, axis=1)[:, :_NEAREST] + 1e-3
                nearness = -np.log(np.minimum(apart / reach, 1).mean(axis=1))
                # Where no walk arrives, the last term leaves the choice to the nearest track.
                scores[free, label] += _NEAREST_WEIGHT * labelled_share * nearness
                scores[free, label] += 1e-6 / (1 + apart[:, 0])
        if self._goes_by_ends:
            fixed = np.flatnonzero(self._is_fixed)
            apart = graph.square[np.ix_(free, fixed)] + _ENDS_WEIGHT * graph.between_ends(
                free, fixed
            )
            scores[free] += 2 * scores.max() * self._seeds[fixed[apart.argmin(axis=1)]]
        spread = graph.to_tracks(scores)
        return np.asarray(spread + 1e-6 * scores[graph.nodes])

    @property
    def _goes_by_ends(self) -> bool:
        """Leave each labelled node out, and see whether its nearest has its label."""
        graph, fixed = self._graph, np.flatnonzero(self._is_fixed)
        if len(fixed) < 2:
            return False
        tried, labels = fixed[:: len(fixed) // _NODES_TRIED + 1], self._seeds.argmax(axis=1)
        plain = np.where(tried[:, None] == fixed, np.inf, graph.square[np.ix_(tried, fixed)])
        without, with_ends = (
            np.count_nonzero(labels[fixed[apart.argmin(axis=1)]] != labels[tried])
            for apart in (plain, plain + _ENDS_WEIGHT * graph.between_ends(tried, fixed))
        )
        is_clear = without - with_ends > 2 * np.sqrt(without)  # beyond chance
        return bool(is_clear and with_ends <= _MOST_MISTAKES * len(tried))

    @cached_property
    def _choices(self) -> Array:
        return np.where(self.is_known, self._known, self._scores.argmax(axis=1))

    @cached_property
    def _deviations(self) -> Floats:
        """About √C[i, i], from random vectors whose covariance is C."""
        from scipy.sparse import csr_array, triu

        links, rng = triu(self._graph.links, 1).tocoo(), np.random.default_rng(0)
        roots, numbers = np.sqrt(links.data), np.arange(links.nnz)
        ends = np.r_[links.row, links.col], np.r_[numbers, numbers]
        incidence = csr_array((np.r_[roots, -roots], ends), (len(self._graph), links.nnz))
        along, at = (
            rng.integers(2, size=(n, _DRAWS), dtype=np.int8) * 2 - 1 for n in incidence.shape[::-1]
        )
        forces = incidence @ along + np.sqrt(self._giving_up) * at
        return np.asarray(
            np.sqrt(np.mean(self._solve_each(forces[self._free]) ** 2, axis=1)) + 1e-9
        )

    def _influence(self, place: int) -> Floats:
        """From 0 to 1: how far each free node's votes would follow an answer for one of them."""
        column = self._solver.solve(np.eye(1, len(self._free), place)[0])
        return np.asarray(column / column[place])


def _node_labels(graph: TrackGraph, known: Array, count: int) -> Floats:
    """Each label's share of a node's labelled tracks. A node's own label overrules the others."""
    is_outside = np.zeros(len(known), bool)
    is_outside[graph.outside] = True
    counted = (known >= 0) & ~(is_outside & (known[graph.tracks] >= 0)[graph.nodes])
    tally = np.zeros((len(graph), max(count, 1)))
    np.add.at(tally, (graph.nodes[counted], known[counted]), 1)
    return np.asarray(tally / np.maximum(tally.sum(axis=1, keepdims=True), 1))


def _lead(votes: Floats, choices: Array) -> Floats:
    """By how much each row's choice leads the best of the others, or 0."""
    rows, others = np.arange(len(votes)), votes.copy()
    others[rows, choices] = 0
    return np.asarray(np.clip(votes[rows, choices] - others.max(axis=1), 0, 1))
