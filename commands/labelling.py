"""Commands that label, review and count camera tracks."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError, MissingTimingError
from . import options
from .chosen_camera import (
    choose_camera,
    choosing_camera,
    inputs_of,
    learning,
    rate_and_start,
    timing,
)
from .options import PATH, check_outputs
from .terminal import notice, print_table, showing_progress

if TYPE_CHECKING:
    import polars as pl

    from ..core.tracks.counts import Counts
    from ..core.tracks.labelling.labels import TrackLabels

_HOW_TO_GIVE = {
    "rate": "Give it with --fps, or give the --video.",
    "start": "Append each recording to one dataset with its --start, or use `pathlens recordings`.",
}


@click.command()
@click.option("-o", "--output", type=PATH, help="A CSV of track_id, label and doubtful.")
@click.option("--details", is_flag=True, help="Add each label's source and confidence.")
@learning
@choosing_camera
def label(output: Path | None, details: bool, **given: Any) -> None:
    """Label camera tracks like others that are labelled, or by gates."""
    check_outputs(inputs_of(given), tables=[output])
    with showing_progress():
        labels, _ = choose_camera(given).labels()
    if not any(labels.labels):
        raise InputError("No track has a label to go by. Give --like, --gates or --labels.")
    extra = ["source", "confidence"] if details else []
    _write(labels.table().select("track_id", "label", "doubtful", *extra), output)
    _tell_labels(labels)


@click.command()
@click.option("-o", "--output", type=PATH, help="A CSV of track_id, reason and other_track_id.")
@click.option("--mend", is_flag=True, help="In the dataset, join, drop and split as is listed.")
@choosing_camera
def review(output: Path | None, mend: bool, **given: Any) -> None:
    """List broken, duplicate, jumping, unusual and wrongly labelled tracks."""
    from collections import Counter

    from ..core.tracks.review.findings import findings_table

    check_outputs(inputs_of(given), tables=[output])
    if mend and not given["dataset"]:
        raise InputError("--mend goes with --dataset. For files, use `pathlens count --mend`.")
    with showing_progress():
        camera = choose_camera(given)
        found = camera.findings()
    _write(findings_table(found), output)
    reasons = Counter(finding.reason for finding in found).most_common()
    notice(
        "To review: " + (", ".join(f"{n:,} {reason}" for reason, n in reasons) or "nothing") + "."
    )
    if mend and (faults := [finding for finding in found if finding.mend]):
        camera.workspace.labelling.mend(given["dataset"], faults, "")
        notice(f"Mends made: {len(faults):,}. Undo in the dashboard takes them back.")


@click.command()
@click.option("-o", "--output", type=PATH, help="A CSV of start, label, class and count, or .xlsx.")
@click.option("--every", default="15min", show_default=True, help="The length of an interval.")
@click.option("--class", "classes", multiple=True, metavar="NAME", help="Count only this class.")
@click.option("--from", "since", metavar="TIME", help="Count only tracks first seen from then on.")
@click.option("--until", metavar="TIME", help="Count only tracks first seen before then.")
@click.option("--mend", is_flag=True, help="Join, drop and split what `review` lists, first.")
@click.option("--od", type=PATH, help="Also a CSV of origins by destinations.")
@click.option("--per-track", type=PATH, help="Also a CSV with a row for each track.")
@learning
@timing
@choosing_camera
def count(output: Path | None, od: Path | None, per_track: Path | None, **given: Any) -> None:
    """Count camera tracks by label, class and interval."""
    from ..core.io.exports.counts import origin_destination_table, write_counts
    from ..core.io.tables.spreadsheets import write_csv
    from ..core.tracks import counts

    is_workbook = output is not None and output.suffix.lower() == ".xlsx"
    tables, others = ([], [output]) if is_workbook else ([output], [])
    check_outputs(inputs_of(given), tables=[*tables, od, per_track], others=others)
    every = counts.interval_seconds(given["every"])
    with showing_progress():
        camera = choose_camera(given)
        tracks, zone = camera.tracks, camera.zone
        try:
            timeline = counts.Timeline.of(tracks)
        except MissingTimingError as error:
            raise InputError(f"{error} {_HOW_TO_GIVE[error.what]}") from error
        only = counts.TrackFilter(
            given["classes"], *timeline.window(given["since"], given["until"], zone)
        )
        kept = only.keeps(tracks)
        labels, is_same_scene = camera.labels()
    if not is_same_scene:
        raise InputError("Nothing was counted. Label these tracks as a camera of their own.")
    found = counts.count_tracks(tracks, labels.labels, every, zone, only)
    rows = counts.track_rows(tracks, labels, zone).filter(kept) if per_track else None
    if output:
        write_counts(output, found, rows)
    else:
        _write(found.table, None)
    if od:
        write_csv(origin_destination_table(found), od)
    if per_track and rows is not None:
        write_csv(rows, per_track)
    _tell_labels(labels)
    _tell_counts(found, zone)


@click.command()
@click.option("-o", "--output", type=PATH, help="The gates as GeoJSON, to edit and to use again.")
@click.option("--set", "chosen", type=PATH, help="Make the gates in this file the dataset's.")
@choosing_camera
def gates(output: Path | None, chosen: Path | None, **given: Any) -> None:
    """Show a dataset's gates, or suggest zones where tracks begin and end."""
    from ..core.io.tracks.gates import read_gates, write_gates
    from ..core.tracks.labelling.zones import suggested_gates

    check_outputs([*inputs_of(given), *filter(None, [chosen])], tables=[], others=[output])
    if chosen and not given["dataset"]:
        raise InputError("--set goes with --dataset. Import first.")
    with showing_progress():
        camera = choose_camera(given | {"gates": chosen})
        found = read_gates(chosen) if chosen else camera.gates or suggested_gates(camera.tracks)
    if not found:
        raise InputError("These tracks begin and end in no particular places. Draw the gates.")
    if chosen:
        camera.workspace.tracks.labels(given["dataset"]).set_gates(found, "")
    if output:
        write_gates(output, found)
    middles = (
        [f"{sum(axis) / len(axis):.4g}" for axis in zip(*gate.points, strict=True)]
        for gate in found
    )
    print_table(["Gate", ">x", ">y"], [(g.name, *xy) for g, xy in zip(found, middles, strict=True)])


@click.command()
@click.option("--dataset", metavar="NAME", required=True, help="Tracks imported with a --video.")
@click.option("-o", "--output", type=PATH, required=True, help="A new folder, or a .zip file.")
@click.option("--per-track", type=int, default=5, show_default=True, help="Pictures of each track.")
@options.in_workspace
def crops(dataset: str, output: Path, per_track: int) -> None:
    """Cut pictures of labelled tracks from their video, into a folder for each label."""
    with showing_progress():
        written = options.open_workspace().labelling.export_crops(output, dataset, per_track)
    notice(f"Crops written to {output}: {written:,}.")


@click.command()
@click.option("--dataset", metavar="NAME", required=True)
@click.option("--number", type=int, default=1, show_default=True, help="The recording to change.")
@rate_and_start
@options.in_workspace
def recordings(dataset: str, number: int, fps: float | None, start: str | None) -> None:
    """List a camera's recordings, or give one its frame rate or its start."""
    workspace = options.open_workspace()
    if fps is not None or start is not None:
        workspace.labelling.set_timing(dataset, "", number - 1, rate=fps, start=start)
    _write(workspace.labelling.recordings(dataset).with_row_index("number", 1), None)


def _write(table: "pl.DataFrame", output: Path | None) -> None:
    from ..core.io.tables.spreadsheets import write_csv

    if output:
        write_csv(table, output)
    else:
        print_table(
            table.columns, [["" if cell is None else cell for cell in row] for row in table.rows()]
        )


def _tell_labels(labels: "TrackLabels") -> None:
    words = {"gate": "by gates", "none": "with no label"}
    parts = (f"{n:,} {words.get(kind, kind)}" for kind, n in labels.tally().items() if n)
    notice(f"Labels: {', '.join(parts)}.")


def _tell_counts(found: "Counts", zone: str) -> None:
    clock = f"Times are in {zone}." if found.is_dated else "Times have no date: --start gives one."
    notice(f"Tracks counted: {found.total:,}. {clock}")
    if len(partial := found.partial_intervals()):
        start, seconds, recorded = partial.row(0)
        notice(
            f"Intervals that were recorded only in part: {len(partial):,}, such as {start} "
            f"({recorded:,.0f} of {seconds:,.0f} s)."
        )


COMMANDS = (label, review, count, gates, crops, recordings)
