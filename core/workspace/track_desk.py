"""Track queries answered from a workspace's datasets, with the analyst's labels and edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array, Ints
from ..drawing.tracks import Sketch, key_frames, key_moments, to_jpeg
from ..errors import InputError
from ..io.video import load_image, read_frames
from ..tracks.grid import ALPHAS, Cell
from ..tracks.tracks import Tracks
from . import storage
from .cache import Recent
from .desk import DATASETS_IN_MEMORY, Desk
from .labels import Labels
from .records import digest_of
from .regrouping import regrouped
from .runs import Run, command_line
from .track_query import TrackQuery
from .track_study import TrackStudy

if TYPE_CHECKING:
    from .workspace import Workspace

_STUDIES_IN_MEMORY = 16


@dataclass(frozen=True, eq=False)
class EditedCell(Cell):
    """A cell after any splitting, merging and moving by hand."""

    colour_keys: Ints  # of each group; an edit leaves those of the other groups as they were
    sheet: str  # where its edits are kept
    query: TrackQuery  # with nothing left for the data to choose
    unedited: Ints  # the groups before any edit


@dataclass(frozen=True)
class ImportedLabels:
    matched: int
    strangers: int  # labels whose id is that of no track
    replaced: int  # tracks that had another label before


class TrackDesk(Desk):
    kind = "tracks"

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._tracks = Recent[Tracks](DATASETS_IN_MEMORY)
        self._sketches = Recent[Sketch](DATASETS_IN_MEMORY)
        self._studies = Recent[TrackStudy](_STUDIES_IN_MEMORY)

    def tracks(self, dataset: str) -> Tracks:
        path = self._datasets.path(self._dataset(dataset).id, storage.TRACKS_FILE)
        return self._tracks.get(path, lambda: storage.load_tracks(path))

    def sketch(self, dataset: str) -> Sketch:
        found = self._dataset(dataset)

        def draw() -> Sketch:
            path = found.background and self._datasets.path(found.id, found.background)
            return Sketch.of(self.tracks(found.id), load_image(path) if path else None)

        return self._sketches.get(found.id, draw)

    def has_video(self, dataset: str) -> bool:
        """Whether there is one in which these tracks can be found."""
        counts_frames = self.tracks(dataset).rows["frame"].dtype.is_integer()
        is_attached = self._dataset(dataset).video is not None
        return is_attached and counts_frames and self.sketch(dataset).is_on_picture

    def key_frames(self, dataset: str, track: int) -> bytes | None:
        """A JPEG of close-ups, unless the track lies past the video's end or in a damaged part."""
        found, tracks = self._dataset(dataset), self.tracks(dataset)
        video, rows = self._datasets.path(found.id, found.video or ""), key_moments(tracks, track)

        def cut() -> bytes:
            frames = read_frames(video, (tracks.frames[rows] - tracks.first_frame).tolist())
            return to_jpeg(key_frames(tracks, rows, frames))

        try:
            return self._cache.blob(("key frames", found.id, track), cut)
        except InputError:
            return None

    def study(self, query: TrackQuery) -> TrackStudy:
        found = self._dataset(query.dataset)
        tracks, digest = self.tracks(found.id), found.batches[0].digest
        return self._studies.get(
            (found.id, query.settings),
            lambda: TrackStudy(tracks, digest, query.settings, self._cache, self._scheduler),
        )

    def cell(self, query: TrackQuery) -> EditedCell:
        cell, fixed = self._unedited(query)
        sheet, ids = digest_of(fixed.to_params()), self.tracks(query.dataset).ids
        groups, keys = regrouped(cell.groups, ids, self.labels(query.dataset).hand_made(sheet))
        return EditedCell(cell.w, cell.alpha, groups, keys, sheet, fixed, cell.groups)

    def finished_cells(self, query: TrackQuery) -> list[EditedCell]:
        """The cells of the query's grid that take no more work, row by row."""
        study = self.study(query)
        ws = [w for w in study.block_sizes if study.known(w)]
        places = [(w, alpha) for alpha in ALPHAS for w in ws]
        return [self.cell(replace(query, w=w, alpha=alpha, clusters=None)) for w, alpha in places]

    def labels(self, dataset: str) -> Labels:
        return Labels(self._database, self._dataset(dataset).id)

    def label_of_each(self, dataset: str) -> list[str | None]:
        """In the order of the tracks."""
        labels = self.labels(dataset).all()
        return [labels.get(track) for track in self.tracks(dataset).ids.to_list()]

    def import_labels(
        self, dataset: str, labels: Mapping[str, str], author: str = ""
    ) -> ImportedLabels:
        known = {track: labels[track] for track in self.tracks(dataset).ids if track in labels}
        if not known:
            raise InputError("None of the labels has the id of one of these tracks.")
        before = self.labels(dataset).all()
        self.labels(dataset).label_each(known, author)
        replaced = sum(before.get(track, label) != label for track, label in known.items())
        return ImportedLabels(len(known), len(labels) - len(known), replaced)

    # Edits name tracks by index, never groups by number: another tab may have renumbered those.

    def split(self, query: TrackQuery, groups: Sequence[Sequence[int]], author: str) -> None:
        """Part each of these lists of tracks in two."""
        cell, parts = self.cell(query), []
        tree = self.study(query).hierarchy(cell.w)
        for members in [tracks for tracks in groups if len(tracks) > 1] or groups:
            side = tree.split(members)
            parts += [np.asarray(members)[side == part] for part in (0, 1)]
        self._regroup(cell, parts, "split", author)

    def merge(
        self, query: TrackQuery, tracks: Sequence[int], author: str, description: str = "merge"
    ) -> None:
        """Make one group of these tracks and no others. To move tracks, merge them with a group."""
        self._regroup(self.cell(query), [np.asarray(tracks, np.intp)], description, author)

    def export(
        self, path: Path, query: TrackQuery, tracks: Sequence[int] | None, format: str | None = None
    ) -> list[Path]:
        """Write the tracks with these indices, or with None all labelled tracks, and a manifest."""
        study, cell = self.study(query), self.cell(query)
        labels = self.labels(query.dataset).all()
        manifest = {
            "dataset": self._dataset(query.dataset).name,
            "command": command_line("tracks", cell.query.to_params()),
        }
        return study.export(path, cell, tracks, labels, manifest, format)

    def save_run(self, name: str, query: TrackQuery) -> Run:
        cell = self.cell(query)
        summary = f"{cell.group_count:,} groups of {len(cell.groups):,} tracks"
        result = (cell.alpha, cell.unedited.tolist())
        return self._runs.save(name, "tracks", cell.query.to_params(), summary, result)

    def _unedited(self, query: TrackQuery) -> tuple[Cell, TrackQuery]:
        """The cell, and the query with nothing left for the data to choose."""
        cell = self.study(query).cell(query.w, query.alpha, query.clusters)
        fixed = replace(
            query,
            dataset=self._dataset(query.dataset).id,
            w=cell.w,
            alpha=None if query.clusters else cell.alpha,
        )
        if saved := self._runs.result(fixed.to_params(), tuple[float, list[int]]):
            cell = Cell(cell.w, saved[0], np.array(saved[1], np.int32))
        return cell, fixed

    def _regroup(
        self, cell: EditedCell, groups: Sequence[Array], description: str, author: str
    ) -> None:
        dataset = cell.query.dataset
        members = [self.tracks(dataset).ids.gather(group) for group in groups]
        self.labels(dataset).regroup(cell.sheet, members, description, author)
