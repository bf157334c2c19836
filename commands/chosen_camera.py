"""The tracks and labels that a command's options name, from files or from a dataset."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError
from ..core.io.options import ReadOptions
from . import options
from .options import PATH
from .terminal import notice, tell_losses

if TYPE_CHECKING:
    from ..core.analysis.tracks.labelling import LabelAnalysis
    from ..core.io.tracks import TrackFile
    from ..core.tracks.labelling.gates import Gate
    from ..core.tracks.labelling.labels import TrackLabels
    from ..core.tracks.review.findings import Finding
    from ..core.tracks.tracks import Tracks
    from ..core.workspace import Workspace

choosing_camera = options.together(
    click.argument("files", nargs=-1, type=PATH, metavar="[FILE]..."),
    click.option("--dataset", metavar="NAME", help="Use an imported dataset, not files."),
    click.option("--labels", type=PATH, help="Labels that these tracks have already."),
    options.reading_files,
    options.in_workspace,
)
learning = options.together(
    click.option("--like", metavar="LABELLED", help="A dataset, or a file of labelled tracks."),
    click.option("--gates", type=PATH, help='Zones or lines that label tracks "A to B".'),
)
rate_and_start = options.together(
    click.option("--fps", type=float, help="The frame rate [default: the file's or the video's]."),
    click.option("--start", metavar="TIME", help="Of the first frame, such as 2024-05-01T08:00."),
)
timing = options.together(
    rate_and_start, click.option("--video", type=PATH, help="To take both from, and its length.")
)


@dataclass(frozen=True)
class ChosenCamera:
    workspace: "Workspace"
    analysis: "LabelAnalysis"
    known: "TrackLabels"
    gates: list["Gate"]
    zone: str
    given: dict[str, Any]

    @property
    def tracks(self) -> "Tracks":
        return self.analysis.tracks

    def labels(self) -> tuple["TrackLabels", bool]:
        """With suggestions; and False if --like names tracks of another scene."""
        from ..core.tracks.labelling.transfer import label_like

        if not self.given.get("like"):
            return self.analysis.complete(self.known), True
        tracks, labels, gates = _labelled(self.workspace, self.given)
        found, view = label_like(self.tracks, tracks, labels, gates, self.known)
        if view.message:
            notice(view.message)
        return found, view.verdict != "other"

    def findings(self) -> list["Finding"]:
        dataset = self.given["dataset"]
        dismissed = self.workspace.tracks.labels(dataset).dismissed() if dataset else set()
        return self.analysis.review(self.known, dismissed)


def inputs_of(given: dict[str, Any]) -> list[Path]:
    others = (given.get(name) for name in ("labels", "like", "gates", "video"))
    return [*given["files"], *map(Path, filter(None, others))]


def choose_camera(given: dict[str, Any]) -> ChosenCamera:
    from ..core.analysis.tracks.labelling import LabelAnalysis
    from ..core.io.tracks import fitting_labels, labels_in
    from ..core.io.tracks.gates import read_gates
    from ..core.records import digest_of_content
    from ..core.tracks.labelling.labels import TrackLabels
    from ..core.tracks.labelling.movements import movements
    from ..core.tracks.review.findings import tracking_faults
    from ..core.tracks.review.mends import mended

    options.check_one_source(given["files"], given)
    if given.get("like") and given.get("gates"):
        raise InputError("Give --like or --gates, not both.")
    workspace, dataset, reading = (
        options.open_workspace(),
        given["dataset"],
        options.read_options(given),
    )
    gates = read_gates(given["gates"]) if given.get("gates") else []
    if dataset:
        options.refuse(given, ["video"], "goes with files. A dataset keeps its own.")
        marks, zone = workspace.tracks.labels(dataset), workspace.datasets.get(dataset).time_zone
        tracks, labels, accepted = workspace.tracks.tracks(dataset), marks.all(), marks.accepted()
        gates = gates or marks.gates()
    else:
        file, zone = read_track_files(given["files"], reading), reading.time_zone or "UTC"
        tracks, labels = file.tracks, {} if given.get("like") else labels_in(file)
        accepted = {track: labels.pop(track) for track in file.accepted & labels.keys()}
    if given["labels"]:
        found = fitting_labels(tracks, given["labels"], reading)
        accepted |= {track: found.labels[track] for track in found.accepted}
        labels = {t: name for t, name in (labels | found.labels).items() if t not in found.accepted}
        notice(found.note)
    tracks = _timed(tracks, given, zone)
    if dataset and not given.get("fps"):
        analysis = workspace.labelling.analysis(dataset).timed_as(tracks)
    else:
        analysis = LabelAnalysis(tracks, digest_of_content(tracks), workspace.cache)
    if given.get("mend"):
        mends = [fault.mend for fault in tracking_faults(tracks) if fault.mend]
        tracks = mended(tracks, mends)
        analysis = analysis.after_mends(tracks, digest_of_content(tracks))
        notice(f"Mends made for this command: {len(mends):,}.")
    by_gates = movements(tracks, gates)
    if given.get("gates") and not any(by_gates):
        raise InputError(
            f"No track goes from one gate of {given['gates'].name} to another. Check that the "
            "gates are for this camera, and in the tracks' units."
        )
    known = TrackLabels.known(tracks.ids.to_list(), labels, by_gates, accepted)
    return ChosenCamera(workspace, analysis, known, gates, zone, given)


def read_track_files(files: tuple[Path, ...], reading: ReadOptions) -> "TrackFile":
    """Read tracks, and tell the user how they were understood and what was set aside."""
    from ..core.io.tracks import read_tracks
    from ..core.workspace.store.datasets import count_reasons

    file = read_tracks(files, reading)
    for note in file.understood.notes:
        notice(note)
    tell_losses(0, count_reasons(file.rejected))
    return file


def _timed(tracks: "Tracks", given: dict[str, Any], zone: str) -> "Tracks":
    from ..core.tracks.counts import with_timing

    if given.get("video"):
        from ..core.io.video import with_video

        tracks = with_video(given["video"], tracks)
    return with_timing(tracks, given.get("fps"), given.get("start"), zone)


def _labelled(
    workspace: "Workspace", given: dict[str, Any]
) -> tuple["Tracks", list[str | None], list["Gate"]]:
    """The tracks, labels and gates that --like names."""
    from ..core.io.tracks import labels_in, read_tracks

    like, service = given["like"], workspace.tracks
    is_dataset = any(like in (one.name, one.id) for one in workspace.datasets.all())
    if is_dataset and not Path(like).is_file():
        return service.tracks(like), service.label_of_each(like), service.labels(like).gates()
    if not Path(like).exists():
        raise InputError(f"--like: there is no file or dataset {like!r}.")
    reading = replace(options.read_options(given), format=None)
    try:
        file = read_tracks(like, reading)
    except InputError:
        # The columns that were named for the new tracks are not those of an export.
        file = read_tracks(like, replace(reading, columns={}))
    if not (labels := labels_in(file)):
        raise InputError(
            f"{Path(like).name} holds no labels. Give a dataset, a pathlens export, or a table of "
            "tracks with a label column."
        )
    return file.tracks, [labels.get(track) for track in file.tracks.ids], []
