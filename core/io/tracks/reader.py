"""Put the rows of one or more files together as tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from ... import limits
from ...errors import InputError
from ...tracks.tracks import Recording, Timing, Tracks
from ..options import ReadOptions, Understood
from ..sources import Paths
from ..tables.table import Frame
from .boxes import has_boxes
from .detection import DEFAULTS, DetectedFile, track_files
from .observations import (
    FILE,
    LABEL,
    REASON,
    files_reuse_ids,
    in_order,
    observations,
    rejected_rows,
    split_at_silences,
    tracks_left_out,
    used_rows,
)
from .parsed_file import ParsedFile
from .recordings import from_one_first_frame, join_runs, shared_timing
from .table import ROLES

# A picture has few negative coordinates, at its edges. A ground plan's origin is anywhere.
_NEGATIVE_ON_A_PLAN = 0.1


@dataclass(frozen=True, eq=False)
class TrackFile:
    tracks: Tracks
    understood: Understood
    rejected: pl.DataFrame  # rows not used, as text, after `track_id` and `reason`
    labels: dict[str, str]  # by track id, if the file is a pathlens export
    left_out: dict[str, int]  # by reason, the file's tracks of which no row could be used
    accepted: frozenset[str] = frozenset()  # the tracks whose label no person gave


def read_tracks(
    source: "Paths | Frame", options: ReadOptions = DEFAULTS, *, max_rows: int | None = None
) -> TrackFile:
    """The tracks of files, folders, archives or a DataFrame, in order of id.

    `max_rows` reads only that many rows, for a preview.
    """
    files, notes = track_files(source, options)
    parsed_files: list[ParsedFile] = []
    count = 0
    for file in files:
        if max_rows is None or count < max_rows or not parsed_files:
            parsed_files.append(file.read(options, max_rows and max_rows - count, len(files) > 1))
            count += len(parsed_files[-1].cells)
            limits.TRACK_POINTS.check(count, "The input")
    return _assemble(files, parsed_files, options, notes)


def _assemble(
    files: Sequence[DetectedFile],
    parsed_files: Sequence[ParsedFile],
    options: ReadOptions,
    notes: list[str],
) -> TrackFile:
    name = files[0].source.name if len(files) == 1 and files[0].source else "The input"
    parsed_files, recordings = join_runs(parsed_files)
    if len(set(recordings)) < len(parsed_files):
        notes = [*notes, "Files of one tracking run were joined. Frames count on from the first."]
    parsed_files = from_one_first_frame(parsed_files)
    parts = [observations(parsed, number, options) for number, parsed in enumerate(parsed_files)]
    rows = pl.concat(parts, how="diagonal_relaxed")
    recording = pl.Series(FILE, recordings).gather(rows[FILE])
    # Any table may be one part of a recording. Files of other formats say so if they are.
    are_separate = files_reuse_ids if files[0].format == "table" else _share_ids
    separate = parsed_files[0].recordings if len(files) == 1 else ()
    prefixes = [""] * len(parsed_files)
    if len(set(recordings)) > 1 and are_separate(rows.with_columns(recording)):
        names = _file_names(files)
        rows = rows.with_columns(track_id=names[recording] + "/" + rows["track_id"])
        prefixes = [f"{names[n]}/" for n in recordings]
        separate = tuple(
            Recording(names[n], f"{names[n]}/", parsed_files[n].first_frame, parsed_files[n].timing)
            for n in sorted(set(recordings))
        )
        notes = [*notes, "The files use the same ids, so each id starts with its file's name."]
    rows, timing = in_order(rows), shared_timing(parsed_files)
    if timing.is_time and timing.rate and "label" not in parsed_files[0].columns:  # not an export
        rows, returns = split_at_silences(rows, timing.rate)
        if returns:
            notes = [*notes, f"New tracks whose id was last seen over an hour before: {returns:,}."]
    rejected = rejected_rows(rows, parsed_files)
    if len(rejected) == len(rows):
        why = rejected["reason"].mode().min() or "it has no rows"
        raise InputError(f"{name} holds no tracks ({why!s}). Check the file and its columns.")
    tracks = _tracks(used_rows(rows), parsed_files[0], timing)
    tracks = replace(tracks, recordings=separate)
    limits.TRACKS.check(len(tracks), name)
    labelled = rows.filter(pl.col(REASON).is_null() & pl.col(LABEL).is_not_null())
    labels = labels_by_track(labelled["track_id"], labelled[LABEL], name)
    understood = _understood(files[0], parsed_files[0], notes)
    accepted = frozenset(
        prefix + track
        for prefix, parsed in zip(prefixes, parsed_files, strict=True)
        for track in parsed.accepted
    )
    left_out = tracks_left_out(rejected, tracks.ids)
    return TrackFile(tracks, understood, rejected, labels, left_out, accepted)


def _tracks(rows: pl.DataFrame, parsed: ParsedFile, timing: Timing) -> Tracks:
    y_down = _seen_in_a_picture(rows) if parsed.y_down is None else parsed.y_down
    return Tracks(rows, y_down, parsed.first_frame, parsed.frame_size, timing)


def _understood(file: DetectedFile, parsed: ParsedFile, notes: Sequence[str]) -> Understood:
    """Only a table's columns can be chosen, so only those are listed."""
    available = file.table.columns if file.table and file.format == "table" else ()
    columns = {
        role: name for role, name in parsed.columns.items() if role in ROLES and name in available
    }
    return Understood(file.format, columns, available, notes=(*parsed.notes, *notes))


def labels_by_track(ids: pl.Series, labels: pl.Series, name: str) -> dict[str, str]:
    pairs = pl.DataFrame({"id": ids, "label": labels}).drop_nulls().unique(maintain_order=True)
    if len(twice := pairs.filter(pl.col("id").is_duplicated()).sort("id", "label")):
        raise InputError(
            f'{name} labels track {twice["id"][0]} both "{twice["label"][0]}" and '
            f'"{twice["label"][1]}". Give each track one label.'
        )
    return dict(pairs.iter_rows())


def _share_ids(rows: pl.DataFrame) -> bool:
    owners = rows.filter(pl.col(REASON).is_null()).select("track_id", FILE).unique()
    return bool(owners["track_id"].is_duplicated().any())


def _file_names(files: Sequence[DetectedFile]) -> pl.Series:
    """For ids such as "monday/12": the shortest kind of name that tells the files apart."""
    sources = [file.source for file in files if file.source]
    kinds = (
        [source.stem for source in sources],
        [source.name for source in sources],
        [f"{source.stem}-{number}" for number, source in enumerate(sources, 1)],
    )
    return pl.Series(next(kind for kind in kinds if len(set(kind)) == len(kind)))


def _seen_in_a_picture(rows: pl.DataFrame) -> bool:
    negative = (rows["x"] < 0) | (rows["y"] < 0)
    return has_boxes(rows) or negative.sum() <= _NEGATIVE_ON_A_PLAN * len(rows)
