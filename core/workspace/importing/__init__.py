"""Files in, datasets out."""

import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from PIL.Image import Image

from ... import limits
from ...errors import InputError, PathlensError
from ...io import storage
from ...io.atomic import replacing
from ...io.networks import NetworkFile, read_network
from ...io.options import ReadOptions, Understood
from ...io.tracks import TrackFile, labels_for, looks_like_tracks, read_tracks
from ...io.video import in_frames_of, load_image, read_frames
from ...progress import report
from ...records import digest_of_content, now
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips, nothing_set_aside
from ...routes.suitability import ebd_suitability
from ..store.datasets import Dataset, ImportBatch, checked_name, count_reasons
from ..workspace import Workspace
from .appending import column_notes, new_trips
from .drafts import Kind
from .file_kinds import kind_by_suffix
from .trip_reading import ImportCounts, read_in_batches

OSM_CREDIT = "Roads © OpenStreetMap contributors (ODbL)."

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class TrackExtras:
    """The files that may come with camera tracks."""

    background: Path | None = None
    video: Path | None = None
    labels: Path | None = None

    def picture(self) -> Image | None:
        """The video is opened even if there is a background, so that a bad one is refused."""
        first_frame = read_frames(self.video, [0])[0] if self.video else None
        return load_image(self.background) if self.background else first_frame


def import_files(
    workspace: Workspace,
    files: Sequence[Path],
    *,
    network: Sequence[Path] = (),
    background: Path | None = None,
    video: Path | None = None,
    labels: Path | None = None,
    name: str | None = None,
    options: ReadOptions = _DEFAULTS,
    credit: str = "",
) -> Dataset:
    """Trips if there is a `network`, camera tracks if not. Nothing is kept unless all goes well."""
    name = checked_name(name or files[0].name.split(".")[0][:100] or "data")
    if network and (background or video or labels):
        raise InputError("A picture, a video and labels go with camera tracks, not with a network.")
    if network:
        roads = read_network(network, options)
        return import_trip_files(workspace, files, roads, name, options, credit)
    background, video = background or _one_of(files, "picture"), video or _one_of(files, "video")
    if not (background or video or looks_like_tracks(files, options)):
        raise InputError(
            f"{files[0].name} does not look like camera tracks. If it holds GPS trips, "
            "give their road network with --network."
        )
    extras = TrackExtras(background, video, labels)
    return import_track_files(workspace, files, extras, name, options, credit)


def import_trip_files(
    workspace: Workspace,
    files: Sequence[Path],
    roads: NetworkFile,
    name: str,
    options: ReadOptions = _DEFAULTS,
    credit: str = "",
) -> Dataset:
    counts, credit = ImportCounts(), credit or credit_of(roads)
    batches = read_in_batches(files, roads.network, options, counts, workspace.scheduler)
    draft = Dataset("", name, "trips", (), credit, network_understood=roads.understood)
    with workspace.datasets.staging() as folder:
        batch = _saved_trips(folder, roads.network, batches, counts, files)
        return workspace.datasets.add(_with_roads(draft, folder, roads.network, batch), folder)


def import_track_files(
    workspace: Workspace,
    files: Sequence[Path],
    extras: TrackExtras,
    name: str,
    options: ReadOptions = _DEFAULTS,
    credit: str = "",
) -> Dataset:
    report("Reading tracks")
    found = read_tracks(files, options)
    if extras.video:
        found = replace(found, tracks=in_frames_of(extras.video, found.tracks))
    found = _with_labels(found, extras.labels, options)
    with workspace.datasets.staging() as folder:
        draft = _with_scene(Dataset("", name, "tracks", (), credit), folder, extras)
        dataset = workspace.datasets.add(_with_tracks(draft, folder, found, files), folder)
    if found.labels:
        try:
            workspace.tracks.import_labels(dataset.id, found.labels)
        except PathlensError:
            workspace.datasets.delete(dataset.id)
            raise
    return dataset


def credit_of(roads: NetworkFile) -> str:
    return OSM_CREDIT if roads.understood.format == "OpenStreetMap" else ""


def import_trips(
    workspace: Workspace, network: RoadNetwork, trips: MatchedTrips, name: str
) -> Dataset:
    """Keep trips that are already in memory."""
    counts = ImportCounts()
    counts.add(trips)
    draft = Dataset("", name, "trips", ())
    with workspace.datasets.staging() as folder:
        batch = _saved_trips(folder, network, [trips], counts, [])
        return workspace.datasets.add(_with_roads(draft, folder, network, batch), folder)


def append_trips(
    workspace: Workspace, dataset: str, files: Sequence[Path], options: ReadOptions = _DEFAULTS
) -> Dataset:
    """Add the trips that the dataset lacks, as a new revision, if they pass every check."""
    found, network = workspace.datasets.get(dataset), workspace.routes.network(dataset)
    options = replace(options, time_zone=options.time_zone or found.time_zone)
    stored = [workspace.datasets.path(found.id, f) for b in found.batches_at() for f in b.files]
    counts = ImportCounts()
    batches = read_in_batches(files, network, options, counts, workspace.scheduler)
    with workspace.datasets.staging() as folder:
        batch = _saved_trips(folder, network, new_trips(batches, stored, found.name), counts, files)
        notes = column_notes(stored, [folder / file for file in batch.files])
        batch = replace(batch, understood=_noting(batch.understood, *notes))

        def extended(current: Dataset) -> Dataset:
            if current.batches != found.batches:
                raise InputError(f"{current.name} changed while these trips were read. Try again.")
            for file in folder.iterdir():
                file.replace(workspace.datasets.path(current.id, file.name))
            return replace(current, batches=(*current.batches, batch))

        return workspace.datasets.change(found.id, extended)


def set_aside_rows(workspace: Workspace, dataset: str, revision: int | None = None) -> pl.DataFrame:
    """Every row and trip left out, with its reason: of the whole dataset, or of a revision."""
    found = workspace.datasets.get(dataset)
    batches = found.batches_at() if revision is None else found.batches[revision - 1 : revision]
    files = [batch.set_aside_file for batch in batches if batch.set_aside_file]
    tables = [storage.load_table(workspace.datasets.path(found.id, file)) for file in files]
    return pl.concat([nothing_set_aside(), *tables], how="diagonal_relaxed")


def _one_of(files: Sequence[Path], kind: Kind) -> Path | None:
    return next((file for file in files if kind_by_suffix(file.suffix.lower()) == kind), None)


def _saved_trips(
    folder: Path,
    network: RoadNetwork,
    batches: Iterable[MatchedTrips],
    counts: ImportCounts,
    sources: Sequence[Path],
) -> ImportBatch:
    """Write trips to the folder. Any that `counts` counts and `batches` lack were held already."""
    lost = [nothing_set_aside()]

    def checked() -> Iterator[MatchedTrips]:
        for trips in batches:
            _check_lengths(network, trips)
            lost.append(trips.set_aside)
            yield trips

    files, digest = storage.save_trips(folder, network, checked())
    size = sum(map(storage.count_trips, files))
    suits = ebd_suitability(network, storage.load_paths(files[0]))
    batch = ImportBatch(
        sources=_names(sources),
        added=now(),
        files=_names(files),
        digest=digest,
        size=size,
        read=counts.read,
        understood=counts.understood,
        lost=counts.lost,
        left_out=count_reasons(pl.concat(lost)),
        cut=counts.cut,
        split=counts.split,
        extra=counts.added,
        repeated=counts.matched - size,
        lors_agreement=suits.lors_agreement,
        successive_probability=suits.successive_probability,
        advice=suits.advice,
    )
    return _with_set_aside(batch, folder, counts.left_out)


def _check_lengths(network: RoadNetwork, trips: MatchedTrips) -> None:
    """One trip that is too long would bar the whole dataset from having routes."""
    limit, lengths = limits.TRIP_METRES, network.length_m
    for row in np.flatnonzero(trips.paths.sizes * lengths.max() > limit.most).tolist():
        limit.check(lengths[trips.paths[row]].sum(), f"Trip {trips.table['trip_id'][row]}")


def _with_roads(draft: Dataset, folder: Path, network: RoadNetwork, batch: ImportBatch) -> Dataset:
    storage.save_network(folder / storage.NETWORK_FILE, network)
    zone = batch.understood.time_zone or network.time_zone
    return replace(draft, batches=(batch,), time_zone=zone)


def _with_labels(found: TrackFile, file: Path | None, options: ReadOptions) -> TrackFile:
    if file is None:
        return found
    fitting, note = labels_for(found.tracks, file, options)
    return replace(found, understood=_noting(found.understood, note), labels=found.labels | fitting)


def _noting(understood: Understood, *notes: str) -> Understood:
    return replace(understood, notes=(*understood.notes, *notes))


def _with_tracks(draft: Dataset, folder: Path, found: TrackFile, files: Sequence[Path]) -> Dataset:
    report("Storing tracks")
    storage.save_tracks(folder / storage.TRACKS_FILE, found.tracks)
    batch = ImportBatch(
        sources=_names(files),
        added=now(),
        files=(storage.TRACKS_FILE,),
        digest=digest_of_content(found.tracks),
        size=len(found.tracks),
        read=len(found.tracks) + sum(found.left_out.values()),
        understood=found.understood,
        left_out=found.left_out,
    )
    return replace(draft, batches=(_with_set_aside(batch, folder, found.rejected),))


def _with_scene(draft: Dataset, folder: Path, extras: TrackExtras) -> Dataset:
    """The picture is saved anew, so what the dashboard serves is always a plain JPEG."""
    if picture := extras.picture():
        with replacing(folder / "background.jpg") as temporary:
            picture.save(temporary, quality=90)
        draft = replace(draft, background="background.jpg")
    if video := extras.video:
        report("Copying the video")
        with replacing(folder / f"video{video.suffix.lower()}") as temporary:
            shutil.copyfile(video, temporary)
        draft = replace(draft, video=temporary.name)
    return draft


def _with_set_aside(batch: ImportBatch, folder: Path, rows: pl.DataFrame) -> ImportBatch:
    if rows.is_empty():
        return batch
    storage.save_table(path := folder / f"set-aside-{secrets.token_hex(6)}.parquet", rows)
    return replace(batch, set_aside=count_reasons(rows), set_aside_file=path.name)


def _names(sources: Sequence[Path]) -> tuple[str, ...]:
    return tuple(source.name for source in sources)
