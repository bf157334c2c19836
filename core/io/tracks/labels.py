"""Labels that are already known, and the tracks that they are for."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from ...errors import InputError
from ...tracks.classes import commonest, names_objects
from ...tracks.tracks import Tracks
from ..options import ReadOptions
from ..sources import Paths, SourceFile, list_sources
from ..tables.columns import find_columns, known_names, require, text, trimmed
from ..tables.dialect import plain_name
from ..tables.table import Frame, Table, is_frame, open_table
from .boxes import geometry_roles
from .detection import DEFAULTS, may_hold_tracks, recognise
from .parsed_file import free_name, gather
from .reader import TrackFile, labels_by_track, read_tracks
from .same_tracks import same_tracks
from .table import LABEL_SOURCE, ROLES, not_given, track_columns

_ROLES = {
    "id": ROLES["id"],
    "label": ("label", "labels", "movement", "route", "class", "category", "group", "cluster"),
}
_NO_TRACK = "Labels for no track"
_ELSEWHERE = "Labels for other tracks, whose positions differ"
_AT_ODDS = "Labels that disagree on parts of one track"


@dataclass(frozen=True)
class FittingLabels:
    labels: dict[str, str]  # by track id
    accepted: frozenset[str]  # the tracks whose label no person gave
    note: str  # on how many fit, and why not all


def read_labels(source: "Paths | Frame", options: ReadOptions = DEFAULTS) -> dict[str, str]:
    """Read labels by track id, from a table or a pathlens export. Empty labels are left out."""
    if is_frame(source):
        return _from_table(cast("Frame", source), options)[0]
    paths = cast("Paths", source)
    table = _table_among(paths)
    return _from_table(table, options)[0] if table else _labelled_export(paths).labels


def labels_in(file: TrackFile) -> dict[str, str]:
    """An export's labels, or those in a table's `label` column unless it names kinds of object."""
    rows = file.tracks.rows
    column = next((name for name in rows.columns if plain_name(name) == "label"), None)
    if file.labels or column is None or names_objects(rows[column]):
        return file.labels
    labels = commonest(file.tracks.with_rows(rows.with_columns(text(rows[column]))), column)
    return {track: label for track, label in zip(file.tracks.ids, labels, strict=True) if label}


def fitting_labels(tracks: Tracks, file: Path, options: ReadOptions = DEFAULTS) -> FittingLabels:
    """The file's labels that are for these tracks.

    Labels that come with positions go to the tracks in those positions, and any others by id.
    `options` are those that the tracks were read with.
    """
    given, accepted, theirs = _labels_and_tracks(file, options)
    if not given:
        raise InputError(f"{file.name} holds no labels.")
    if theirs is None:
        pairs = [(track, track) for track in tracks.ids if track in given]
    else:
        ours, others = same_tracks(tracks, theirs).T
        named = zip(tracks.ids.gather(ours), theirs.ids.gather(others), strict=True)
        pairs = [(track, other) for track, other in named if other in given]
    if not pairs:
        raise _none_fits(tracks, file, by_position=theirs is not None)
    offered = defaultdict(set)
    for track, other in pairs:
        offered[track].add(given[other])
    fitting = {track: given[other] for track, other in pairs if len(offered[track]) == 1}

    left_out = dict.fromkeys(given, _NO_TRACK if theirs is None else _ELSEWHERE)
    left_out |= {other: _AT_ODDS for _, other in pairs}
    used = {other for track, other in pairs if track in fitting}
    notes = [f"{file.name} labels {len(fitting):,} of the {len(tracks):,} tracks."]
    if renumbered := fitting.keys() - {track for track, other in pairs if track == other}:
        notes.append(f"Found by their positions under another id: {len(renumbered):,}.")
    notes += _tally({other: why for other, why in left_out.items() if other not in used})
    by_person = {track for track, other in pairs if other not in accepted}
    return FittingLabels(fitting, frozenset(fitting.keys() - by_person), " ".join(notes))


def _tally(reasons: dict[str, str]) -> list[str]:
    examples = {reason: track for track, reason in reversed(reasons.items())}
    return [
        f"{reason}, such as that for {examples[reason]!r}, left out: {count:,}."
        for reason, count in Counter(reasons.values()).items()
    ]


def _none_fits(tracks: Tracks, file: Path, by_position: bool) -> InputError:
    if by_position:
        return InputError(
            f"{file.name} holds other tracks: none of those that it labels has the positions of "
            "one of these. If its ids do name these tracks, give a table of only id and label."
        )
    return InputError(
        f"None of the labels in {file.name} has the id of one of these tracks, such as "
        f"{tracks.ids[0]!r}. Check that the labels are for these tracks."
    )


def _labels_and_tracks(
    file: Path, options: ReadOptions
) -> tuple[dict[str, str], frozenset[str], Tracks | None]:
    if (source := _table_among(file)) is None:
        export = _labelled_export(file)
        return export.labels, export.accepted, export.tracks
    table = open_table(source, known_names(ROLES | _ROLES, options.columns))
    # Columns that were named for the tracks mean the same here, if the table has them.
    shared = {role: name for role, name in options.columns.items() if name in table.columns}
    of_id = ReadOptions(columns={"id": shared["id"]} if "id" in shared else {})
    theirs = replace(options, format="table", columns=shared)
    return *_from_table(source, of_id), _tracks_in(file, table, theirs)


def _tracks_in(file: Path, table: Table, options: ReadOptions) -> Tracks | None:
    columns = track_columns(table, options)
    if not geometry_roles(columns):
        return None
    if columns.keys() & {"frame", "time"}:
        return read_tracks(file, options).tracks
    order = free_name("frame", table.columns)
    cells = gather(table.batches(), columns["id"], table.name).with_row_index(order)
    return read_tracks(cells, replace(options, columns=columns | {"frame": order})).tracks


def _table_among(paths: Paths) -> SourceFile | None:
    """The one file, if it is a table with named columns."""
    files = list(filter(may_hold_tracks, list_sources(paths)))
    if len(files) != 1:
        raise InputError(f"Labels come in one table or export, and {len(files)} were given.")
    return files[0] if recognise(files[0]).format == "table" else None


def _labelled_export(paths: Paths) -> TrackFile:
    if (found := read_tracks(paths)).labels:
        return found
    raise InputError(
        f"{list_sources(paths)[0].name} holds tracks but no labels. Give a table with the columns "
        "track_id and label, or a pathlens export with its manifest."
    )


def _from_table(
    source: "SourceFile | Frame", options: ReadOptions
) -> tuple[dict[str, str], frozenset[str]]:
    """The labels, and the ids of those that no person gave, if the table names their sources."""
    table = open_table(source, known_names(_ROLES, options.columns))
    columns = find_columns(table, _ROLES, options.columns)
    if len(table.columns) == 2:
        others = [name for name in table.columns if name not in columns.values()]
        columns |= dict(zip([role for role in _ROLES if role not in columns], others, strict=False))
    require(table, columns, _ROLES)
    cells = gather(table.batches(), columns["id"], table.name)
    ids, labels = (trimmed(cells[columns[role]]) for role in _ROLES)
    source_column = LABEL_SOURCE if LABEL_SOURCE in cells else "source"
    return labels_by_track(ids, labels, table.name), not_given(cells, columns["id"], source_column)
