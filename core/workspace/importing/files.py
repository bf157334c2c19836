"""Making a dataset from files of trips or of camera tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL.Image import Image

from ...errors import InputError, PathlensError
from ...io import storage
from ...io.atomic import replacing
from ...io.networks import NetworkFile, read_network
from ...io.on_roads import read_batches_on_roads
from ...io.options import ReadOptions
from ...io.tracks import TrackFile, fitting_labels, labels_in, looks_like_tracks, read_tracks
from ...io.trips.row_sample import RowSample
from ...io.video import load_image, read_frames, with_video
from ...progress import report
from ...tracks.counts import with_timing
from ...tracks.recordings import in_pixels
from ...tracks.tracks import SHARES
from ...zones import check_zone
from ..store.datasets import Dataset, checked_name
from ..workspace import Workspace
from .drafts import Kind
from .saving import save_roads, save_tracks, save_trips, save_video, with_notes
from .sorting.file_kinds import kind_by_suffix
from .trip_reading import ImportCounts, match_in_batches

OSM_CREDIT = "Roads © OpenStreetMap contributors (ODbL)."

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class TrackExtras:
    """What may come with camera tracks."""

    background: Path | None = None
    video: Path | None = None
    labels: Path | None = None
    rate: float | None = None  # frames a second
    start: str | None = None  # the time of the first frame

    def picture(self) -> Image | None:
        """The background, or the video's first frame. A bad video is refused in either case."""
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
    fps: float | None = None,
    start: str | None = None,
    name: str | None = None,
    options: ReadOptions = _DEFAULTS,
    credit: str = "",
) -> Dataset:
    """Import trips if there is a `network`, else camera tracks. On a failure nothing is kept."""
    name = checked_name(name or files[0].name.split(".")[0][:100] or "data")
    if network and (background or video or labels or fps or start):
        raise InputError(
            "A picture, a video, labels and timing go with camera tracks, not with a network."
        )
    if network:
        roads = read_network(network, options)
        return import_trip_files(workspace, files, roads, name, options, credit)
    background, video = background or _one_of(files, "picture"), video or _one_of(files, "video")
    if not (background or video or looks_like_tracks(files, options)):
        raise InputError(
            f"{files[0].name} does not look like camera tracks. If it holds GPS trips, "
            "give their road network with --network."
        )
    extras = TrackExtras(background, video, labels, fps, start)
    return import_track_files(workspace, files, extras, name, options, credit)


def import_trip_files(
    workspace: Workspace,
    files: Sequence[Path],
    roads: NetworkFile,
    name: str,
    options: ReadOptions = _DEFAULTS,
    credit: str = "",
    sample: RowSample | None = None,
) -> Dataset:
    counts, credit = ImportCounts(), credit or credit_of(roads)
    roads, unread = read_batches_on_roads(files, roads, options, sample)
    batches = match_in_batches(unread, roads.network, counts, workspace.scheduler)
    draft = Dataset("", name, "trips", (), credit, network_understood=roads.understood)
    with workspace.datasets.staging() as folder:
        batch = save_trips(folder, roads.network, batches, counts, files)
        return workspace.datasets.add(save_roads(draft, folder, roads.network, batch), folder)


def import_track_files(
    workspace: Workspace,
    files: Sequence[Path],
    extras: TrackExtras,
    name: str,
    options: ReadOptions = _DEFAULTS,
    credit: str = "",
) -> Dataset:
    found = read_with_extras(files, extras, options)
    draft = Dataset("", name, "tracks", (), credit, options.time_zone or "UTC")
    with workspace.datasets.staging() as folder:
        draft = _with_scene(draft, folder, extras)
        batch = save_tracks(folder / storage.TRACKS_FILE, found, files)
        dataset = workspace.datasets.add(replace(draft, batches=(batch,)), folder)
    if found.labels:
        try:
            workspace.tracks.import_labels(dataset.id, found.labels, accepted=found.accepted)
        except PathlensError:
            workspace.datasets.delete(dataset.id)
            raise
    return dataset


def read_with_extras(files: Sequence[Path], extras: TrackExtras, options: ReadOptions) -> TrackFile:
    """The tracks with their labels, and with the pixels and the timing that the extras give."""
    report("Reading tracks")
    found = _with_labels(read_tracks(files, options), extras.labels, options)
    tracks = with_video(extras.video, found.tracks) if extras.video else found.tracks
    if extras.background and tracks.frame_size == SHARES:
        tracks = in_pixels(tracks, load_image(extras.background).size)
    zone = check_zone(options.time_zone or "UTC")
    return replace(found, tracks=with_timing(tracks, extras.rate, extras.start, zone))


def credit_of(roads: NetworkFile) -> str:
    return OSM_CREDIT if roads.understood.format == "OpenStreetMap" else ""


def _one_of(files: Sequence[Path], kind: Kind) -> Path | None:
    return next((file for file in files if kind_by_suffix(file.suffix.lower()) == kind), None)


def _with_labels(found: TrackFile, file: Path | None, options: ReadOptions) -> TrackFile:
    if file is None:
        if found.labels or not (labels := labels_in(found)):
            return found
        note = f"Tracks labelled by the table's label column: {len(labels):,}."
        return replace(found, understood=with_notes(found.understood, note), labels=labels)
    fitting = fitting_labels(found.tracks, file, options)
    return replace(
        found,
        understood=with_notes(found.understood, fitting.note),
        labels=found.labels | fitting.labels,
        accepted=found.accepted.difference(fitting.labels) | fitting.accepted,
    )


def _with_scene(draft: Dataset, folder: Path, extras: TrackExtras) -> Dataset:
    """Store the video and the picture, which is saved anew so that it is a plain JPEG."""
    if picture := extras.picture():
        with replacing(folder / "background.jpg") as temporary:
            picture.save(temporary, quality=90)
        draft = replace(draft, background="background.jpg")
    if extras.video:
        draft = replace(draft, video=save_video(folder, extras.video, "video"))
    return draft
