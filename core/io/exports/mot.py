"""MOTChallenge ground truth, in the two forms that TrackEval and CVAT read."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from ...errors import InputError
from ..tables.columns import numbers
from ..tracks.formats.cvat import NO_LABEL
from ..tracks.formats.mot_folder import LABELS
from ..tracks.manifest import ExportManifest
from .video_frames import LabelledTracks, frame_shift, numbered, own_points, with_boxes

_FIRST_FRAME = 1
# "Pedestrian". TrackEval drops the boxes of every other class, or refuses the file.
_SCORED_CLASS = 1
# TrackEval makes an array as long as the largest id.
_LARGEST_ID = 9_999_999


def write_mot(path: Path, data: LabelledTracks, export: ExportManifest) -> ExportManifest:
    """Write every box in the one class that TrackEval scores. The manifest holds the labels."""
    ids = numbered(data.tracks.ids, most=_LARGEST_ID)
    classes = pl.repeat(_SCORED_CLASS, len(ids), eager=True)
    labels = {id: label for id, label in zip(ids, data.labels, strict=True) if label}
    return replace(_write_lines(path, data, ids, classes, export), track_labels=labels)


def write_mot_with_classes(
    path: Path, data: LabelledTracks, export: ExportManifest
) -> ExportManifest:
    """Write the boxes and labels.txt. A box's class is the line number of its label there."""
    labels = data.labels.fill_null(NO_LABEL)
    names = labels.unique().sort()
    if len(unfit := names.filter(names.str.contains(r"[\r\n]"))):
        raise InputError(f"labels.txt cannot hold the line break in {unfit[0]!r}. Export as CSV.")
    path.with_name(Path(LABELS).name).write_text("\n".join(names) + "\n", "utf-8", newline="")
    ids = numbered(data.tracks.ids, least=1)  # to CVAT, a box with id 0 belongs to no track
    by_class = {str(number): name for number, name in enumerate(names, 1) if name != NO_LABEL}
    return replace(_write_lines(path, data, ids, labels.rank("dense"), export), labels=by_class)


def _write_lines(
    path: Path, data: LabelledTracks, ids: pl.Series, classes: pl.Series, export: ExportManifest
) -> ExportManifest:
    """Ground truth's nine columns, given an id and a class for each track."""
    tracks, rows, owners = data.tracks, data.tracks.rows, data.tracks.points.owners
    shift = frame_shift(tracks, _FIRST_FRAME, "MOT")
    seen = numbers(rows["visibility"], small=True) if "visibility" in rows else None
    lines = with_boxes(tracks, "MOT").select(
        rows["frame"] + shift,
        ids[owners],
        pl.all(),
        considered=1,
        kind=classes[owners],
        visibility=pl.lit(seen).fill_null(1),
    )
    lines.write_csv(path, include_header=False)
    points = own_points(tracks)
    return replace(
        export,
        format="mot",
        frame_shift=shift,
        ids=None if ids.equals(tracks.ids) else dict(zip(ids, tracks.ids, strict=True)),
        points=None if points is None else points.rows(),
    )
