"""Track queries answered from a workspace's datasets, with the analyst's labels and edits."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL.Image import Image

from ..analysis.cache import Recent
from ..analysis.tracks.analysis import TrackAnalysis
from ..analysis.tracks.regrouping import regrouped
from ..arrays import Array, Ints
from ..drawing.tracks import Sketch, key_frames, key_moments, to_jpeg
from ..errors import InputError
from ..io import storage
from ..io.video import load_image, read_frames
from ..records import digest_of
from ..tracks.grouping.grid import ALPHAS, Cell
from ..tracks.labelling.labels import TrackLabels
from ..tracks.labelling.mended_graph import mends_per_graph
from ..tracks.labelling.movements import movements
from ..tracks.recordings import joined, timed
from ..tracks.review.mends import mended
from ..tracks.tracks import Tracks
from .service import DATASETS_IN_MEMORY, DatasetService
from .store.labels import Labels
from .store.runs import Run, command_line
from .track_query import TrackQuery

_ANALYSES_IN_MEMORY = 16


@dataclass(frozen=True, eq=False)
class TrackVersion:
    """A dataset's tracks as they are now. Each mend, append and undoing of one makes another."""

    tracks: Tracks
    digest: str
    earlier: "TrackVersion | None" = None  # before the latest mends, if results build on that


@dataclass(frozen=True, eq=False)
class EditedCell(Cell):
    """A cell after any splitting, merging and moving by hand."""

    colour_keys: Ints  # of each group; an edit leaves those of the other groups as they were
    query: TrackQuery  # with nothing left for the data to choose
    unedited: Ints  # the groups before any edit
    hand_made: dict[str, str]  # the edits: for some tracks, by id, the name of a new group

    @property
    def scope(self) -> str:
        return _scope_of(self.query)


@dataclass(frozen=True)
class SavedCell:
    """What a run keeps of its cell."""

    alpha: float
    groups: list[int]  # before any edit
    hand_made: dict[str, str]
    ids: list[str] | None = None  # of the tracks; None for those that were first imported


@dataclass(frozen=True)
class ImportedLabels:
    taken: int
    differing: int  # tracks that had another label before


class TrackService(DatasetService):
    """Finds the `TrackAnalysis` for a query, and adds what is stored: runs, labels and edits."""

    kind = "tracks"

    def __post_init__(self) -> None:
        self._stored = Recent[Tracks](DATASETS_IN_MEMORY)
        self._timed = Recent[Tracks](DATASETS_IN_MEMORY)
        self._mended = Recent[Tracks](DATASETS_IN_MEMORY + 1)  # one is an `earlier` version
        self._sketches = Recent[Sketch](DATASETS_IN_MEMORY)
        self._movements = Recent[list[str | None]](DATASETS_IN_MEMORY)
        self._known = Recent[TrackLabels](DATASETS_IN_MEMORY)
        self._analyses = Recent[TrackAnalysis](_ANALYSES_IN_MEMORY)

    def version(self, dataset: str) -> TrackVersion:
        found = self._dataset(dataset)
        marks = self.labels(found.id)
        mends, timings = marks.mends(), marks.timings()
        batches = [(batch.digest, batch.files) for batch in found.batches_at()]
        key = (found.id, digest_of(batches, timings))
        whole = self._timed.get(key, lambda: timed(self.unmended(found.id), timings))

        def after(count: int) -> TrackVersion:
            made = mends[:count]
            tracks = self._mended.get((key, digest_of(made)), lambda: mended(whole, made))
            # A start changes no distance between tracks, so cached results stay as they are.
            return TrackVersion(
                tracks, digest_of(batches, made, [r.pace for r in whole.recordings])
            )

        latest = len(mends) % mends_per_graph(len(whole))
        return replace(after(len(mends)), earlier=after(len(mends) - latest) if latest else None)

    def tracks(self, dataset: str) -> Tracks:
        """Those of every recording, after the mends."""
        return self.version(dataset).tracks

    def unmended(self, dataset: str) -> Tracks:
        """Those of every recording, as their files had them."""
        found = self._dataset(dataset)
        paths = tuple(self._datasets.path(found.id, b.files[0]) for b in found.batches_at())

        def load() -> Tracks:
            first, *later = map(storage.load_tracks, paths)
            if len(first.all_recordings) == 1:
                name = first.all_recordings[0].name or found.batches[0].sources[0].split(".")[0]
                recording = replace(first.all_recordings[0], name=name, video=found.video)
                first = replace(first, recordings=(recording,))
            return joined([first, *later])

        return self._stored.get(paths, load)

    def sketch(self, dataset: str) -> Sketch:
        found, version = self._dataset(dataset), self.version(dataset)
        key = found.id, version.digest
        return self._sketches.get(key, lambda: Sketch.of(version.tracks, self.picture(dataset)))

    def picture(self, dataset: str) -> Image | None:
        found = self._dataset(dataset)
        path = found.background and self._datasets.path(found.id, found.background)
        return load_image(path) if path else None

    def videos(self, dataset: str) -> list[Path | None]:
        """The video of each recording, or None."""
        found, recordings = self._dataset(dataset), self.tracks(dataset).all_recordings
        return [self._datasets.path(found.id, r.video) if r.video else None for r in recordings]

    def has_video(self, dataset: str) -> bool:
        """Whether the dataset has a video whose frames and pixels are those of its tracks."""
        counts_frames = self.tracks(dataset).counts_frames
        return any(self.videos(dataset)) and counts_frames and self.sketch(dataset).is_on_picture

    def key_frames(self, dataset: str, track: int) -> bytes | None:
        """A JPEG of close-ups, unless the track lies in no video, or in a damaged part of one."""
        found, version = self._dataset(dataset), self.version(dataset)
        tracks, number = version.tracks, version.tracks.recording_of[track]
        if (video := self.videos(dataset)[number]) is None:
            return None
        rows, first = key_moments(tracks, track), tracks.all_recordings[number].first_frame

        def cut() -> bytes:
            frames = read_frames(video, (tracks.frames[rows] - first).tolist())
            return to_jpeg(key_frames(tracks, rows, frames, self.sketch(dataset).picture_size))

        try:
            return self._cache.blob(("key frames", found.id, version.digest, track), cut)
        except InputError:
            return None

    def analysis(self, query: TrackQuery) -> TrackAnalysis:
        version, settings = self.version(query.dataset), self.spelled_out(query).settings
        tracks, digest = version.tracks, version.digest
        return self._analyses.get(
            (tracks, settings),
            lambda: TrackAnalysis(tracks, digest, settings, self._cache, self._scheduler),
        )

    def spelled_out(self, query: TrackQuery) -> TrackQuery:
        """The whole query of the saved run that `query` names, or else `query` itself."""
        if query.run is None:
            return query
        run = self._runs.get(query.run)
        if run.kind != "tracks":
            raise InputError(f"The run {run.name!r} holds routes, not groups of tracks.")
        dataset = self._dataset(query.dataset or run.dataset).id
        for name, text in replace(query, dataset=dataset, run=run.id).to_params():
            if (name, text) not in run.params:
                raise InputError(
                    f"The run {run.name!r} was not saved with {name} {text}. Leave out one of them."
                )
        return TrackQuery.from_params(run.params)

    def cell(self, query: TrackQuery) -> EditedCell:
        if query.run is not None:
            return self._saved_cell(self.spelled_out(query))
        cell = self.analysis(query).cell(query.w, query.alpha, query.clusters)
        fixed = replace(
            query,
            dataset=self._dataset(query.dataset).id,
            w=cell.w,
            alpha=None if query.clusters else cell.alpha,
        )
        return self._edited(cell, fixed, self.labels(query.dataset).hand_made(_scope_of(fixed)))

    def finished_cells(self, query: TrackQuery) -> list[EditedCell]:
        """The cells of the query's grid that are computed already, row by row."""
        analysis = self.analysis(query)
        ws = [w for w in analysis.block_sizes if analysis.known(w)]
        return [self.cell(query.at(w, alpha)) for alpha in ALPHAS for w in ws]

    def labels(self, dataset: str) -> Labels:
        return Labels(self._database, self._dataset(dataset).id)

    def known_labels(self, dataset: str) -> TrackLabels:
        """Those that are given, from gates or accepted. The same object until one changes."""
        tracks, marks = self.tracks(dataset), self.labels(dataset)
        given, gates, accepted = marks.all(), tuple(marks.gates()), marks.accepted()

        def gather() -> TrackLabels:
            by_gates = self._movements.get((tracks, gates), lambda: movements(tracks, gates))
            return TrackLabels.known(tracks.ids.to_list(), given, by_gates, accepted)

        return self._known.get((tracks, gates, digest_of(given, accepted)), gather)

    def label_of_each(self, dataset: str) -> list[str | None]:
        """Each track's known label or None, in the order of the tracks."""
        return self.known_labels(dataset).labels

    def import_labels(
        self,
        dataset: str,
        labels: Mapping[str, str],
        author: str = "",
        *,
        replacing: bool = False,
        accepted: Container[str] = (),
    ) -> ImportedLabels:
        """Store labels, given by track id. Unless `replacing`, a labelled track keeps its own.

        Those of the `accepted` tracks are stored as accepted suggestions.
        """
        known = {track: labels[track] for track in self.tracks(dataset).ids if track in labels}
        if not known:
            raise InputError("None of the labels has the id of one of these tracks.")
        differing = len(self.labels(dataset).differing_from(known))
        self.labels(dataset).label_each(known, author, replacing, accepted)
        return ImportedLabels(len(known) - (0 if replacing else differing), differing)

    # Edits name tracks by index, never groups by number: another tab may have renumbered those.

    def split(self, query: TrackQuery, groups: Sequence[Sequence[int]], author: str) -> None:
        """Split each of these lists of tracks into two groups."""
        cell, parts = self.cell(query), []
        tree = self.analysis(query).hierarchy(cell.w)
        for members in [tracks for tracks in groups if len(tracks) > 1] or groups:
            half = tree.split(members)
            parts += [np.asarray(members)[half == part] for part in (0, 1)]
        self._regroup(cell, parts, "split", author)

    def merge(
        self, query: TrackQuery, tracks: Sequence[int], author: str, description: str = "merge"
    ) -> None:
        """Make one group of these tracks and no others. To move tracks, merge them with a group."""
        self._regroup(self.cell(query), [np.asarray(tracks, np.intp)], description, author)

    def restore(self, query: TrackQuery, author: str) -> TrackQuery:
        """Give a saved run's groups back to its cell, as one edit, and give that cell's query."""
        saved = self.cell(query)
        cell = self.cell(replace(saved.query, run=None))
        if not np.array_equal(cell.groups, saved.groups):
            groups = [np.flatnonzero(saved.groups == group) for group in range(saved.group_count)]
            self._regroup(cell, groups, "take a run's groups", author)
        return cell.query

    def export(
        self, path: Path, query: TrackQuery, tracks: Sequence[int] | None, format: str | None = None
    ) -> list[Path]:
        """Write the tracks with these indices, or with None all labelled tracks, and a manifest."""
        analysis, cell = self.analysis(query), self.cell(query)
        known = self.known_labels(query.dataset)
        manifest = {
            "dataset": self._dataset(query.dataset).name,
            "command": command_line("tracks", cell.query.to_params()),
        }
        return analysis.export(
            path, cell, tracks, known.by_id(), manifest, format, known.sources_by_id()
        )

    def save_run(self, name: str, query: TrackQuery) -> Run:
        """Keep the cell with its edits so far. Later ones leave the run as it is."""
        cell = self.cell(query)
        summary = f"{cell.group_count:,} groups of {len(cell.groups):,} tracks"
        params = replace(cell.query, run=None).to_params()
        ids = self.tracks(query.dataset).ids.to_list()
        result = SavedCell(cell.alpha, cell.unedited.tolist(), cell.hand_made, ids)
        return self._runs.save(name, "tracks", params, summary, result)

    def run_of(self, cell: EditedCell) -> Run | None:
        """A run that was saved from this cell, and has the groups that it has now."""
        if cell.query.run:
            return self._runs.get(cell.query.run)
        for run in self._runs.all():
            query = replace(cell.query, run=run.id)
            is_from_here = list(run.params) == query.to_params()
            if is_from_here and np.array_equal(self.cell(query).groups, cell.groups):
                return run
        return None

    def _saved_cell(self, query: TrackQuery) -> EditedCell:
        saved = self._runs.result(query.to_params(), SavedCell)
        if saved is None or query.w is None:
            raise InputError("This run is no longer saved.")
        then = saved.ids or self.unmended(query.dataset).ids.to_list()[: len(saved.groups)]
        # Tracks that were added since make a last group. Those that have gone may leave a gap.
        later = max(saved.groups) + 1
        groups = self.tracks(query.dataset).ids.replace_strict(then, saved.groups, default=later)
        cell = Cell(query.w, saved.alpha, (groups.rank("dense") - 1).to_numpy().astype(np.int32))
        return self._edited(cell, query, saved.hand_made)

    def _edited(self, cell: Cell, query: TrackQuery, hand_made: dict[str, str]) -> EditedCell:
        groups, keys = regrouped(cell.groups, self.tracks(query.dataset).ids, hand_made)
        return EditedCell(cell.w, cell.alpha, groups, keys, query, cell.groups, hand_made)

    def _regroup(
        self, cell: EditedCell, groups: Sequence[Array], description: str, author: str
    ) -> None:
        if cell.query.run:
            raise InputError("A saved run keeps its groups. Edit them in its cell.")
        dataset = cell.query.dataset
        members = [self.tracks(dataset).ids.gather(group) for group in groups]
        self.labels(dataset).regroup(cell.scope, members, description, author)


def _scope_of(query: TrackQuery) -> str:
    """The scope under which the edits of this cell are stored."""
    return digest_of(query.to_params())
