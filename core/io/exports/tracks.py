"""Labelled tracks as CSV, MOTChallenge text or CVAT XML, each with a manifest beside it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from ...arrays import Ints
from ...errors import InputError
from ...tracks.tracks import Tracks
from ..atomic import replacing
from ..columns import numbers
from ..sources import list_sources
from ..spreadsheets import write_csv
from ..tracks.manifest import KEY, SUFFIX, Export, checksum
from ..tracks.sheet import free_name
from ..tracks.table import EXPORT_ENDS
from .cvat import write_cvat
from .video_frames import Labelled, frame_shift, numbered, own_points, with_boxes

_MOT_FIRST_FRAME, _CVAT_FIRST_FRAME = 1, 0
_NO_CLASS = -1
_PACKED = (".gz", ".bz2", ".xz", ".zip", ".tar", ".tgz")


def _write_csv(path: Path, data: Labelled, export: Export) -> Export:
    rows = data.tracks.rows
    taken = (*rows.columns, *EXPORT_ENDS)
    rows = rows.rename({name: free_name(name, taken) for name in EXPORT_ENDS if name in rows})
    owners = data.tracks.points.owners
    added = zip(EXPORT_ENDS, (data.groups[owners], data.labels[owners]), strict=True)
    write_csv(rows.hstack([column.alias(name) for name, column in added]), path)
    return export


def _write_mot(path: Path, data: Labelled, export: Export) -> Export:
    """Ground truth's nine columns. The class is the label's number; the manifest has its name."""
    tracks, owners = data.tracks, data.tracks.points.owners
    shift = frame_shift(tracks, _MOT_FIRST_FRAME, "MOT")
    ids = numbered(tracks.ids)
    names = data.labels.drop_nulls().unique().sort()
    classes = data.labels.rank("dense").cast(pl.Int64)
    rows = tracks.rows
    seen = numbers(rows["visibility"], small=True) if "visibility" in rows else None
    lines = with_boxes(tracks, "MOT").select(
        rows["frame"] + shift,
        ids[owners],
        pl.all(),
        considered=1,
        label=classes.fill_null(_NO_CLASS)[owners],
        visibility=pl.lit(seen).fill_null(1),
    )
    lines.write_csv(path, include_header=False)
    points = own_points(tracks)
    return replace(
        export,
        frame_shift=shift,
        ids=None if ids.equals(tracks.ids) else dict(zip(ids, tracks.ids, strict=True)),
        labels={str(number): label for number, label in enumerate(names, 1)},
        points=None if points is None else points.rows(),
    )


def _write_cvat(path: Path, data: Labelled, export: Export) -> Export:
    shift = frame_shift(data.tracks, _CVAT_FIRST_FRAME, "CVAT")
    write_cvat(path, data, shift)
    return replace(export, frame_shift=shift)


@dataclass(frozen=True)
class _Format:
    endings: tuple[str, ...]
    write: Callable[[Path, Labelled, Export], Export]


_FORMATS = {
    "csv": _Format((".csv", ".csv.gz"), _write_csv),
    "mot": _Format((".txt",), _write_mot),
    "cvat": _Format((".xml",), _write_cvat),
}
EXTENSIONS = {name: known.endings[0] for name, known in _FORMATS.items()}


def write_tracks(
    path: str | Path,
    tracks: Tracks,
    *,
    groups: Ints,
    labels: Mapping[str, str],
    manifest: Mapping[str, object],
    format: str | None = None,
) -> list[Path]:
    """Write the tracks, with a group for each and labels by id, and return the two files.

    `manifest` holds the parameters to record. With no `format`, the extension picks one.
    """
    path = Path(path)
    name = _format_for(path, format)
    if not len(tracks):
        raise InputError("There are no tracks to export. Select or label some first.")
    if len(groups) != len(tracks):
        raise InputError(f"There are {len(tracks):,} tracks, but {len(groups):,} have a group.")
    named = pl.Series([labels.get(track) or None for track in tracks.ids], dtype=pl.String)
    data = Labelled(tracks, pl.Series(np.asarray(groups)), named)
    export = Export(name, "", tracks.y_down, tracks.first_frame, tracks.frame_size)
    manifest_path = path.with_name(path.name + SUFFIX)
    with replacing(path) as new_file, replacing(manifest_path) as new_manifest:
        export = _FORMATS[name].write(new_file, data, export)
        export = replace(export, sha256=checksum(list_sources(new_file)[0]))
        counts = {"tracks": len(tracks), "labelled_tracks": named.count()}
        facts = {field: value for field, value in vars(export).items() if value is not None}
        content = json.dumps(
            {**manifest, **counts, KEY: facts}, indent=2, ensure_ascii=False, default=_plain
        )
        new_manifest.write_text(content + "\n", encoding="utf-8")
    return [path, manifest_path]


def _format_for(path: Path, wanted: str | None) -> str:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Export to a file.")
    fitting = [
        name for name, known in _FORMATS.items() if path.name.lower().endswith(known.endings)
    ]
    name = wanted or next(iter(fitting), None)
    if name not in _FORMATS:
        choices = ", ".join(f"{name} ({ending})" for name, ending in EXTENSIONS.items())
        raise InputError(f"Tracks cannot be exported as {wanted or path.name}. Choose {choices}.")
    if name not in fitting and path.suffix.lower() in _PACKED:
        raise InputError(f"{path.name} would not be packed. End its name in {EXTENSIONS[name]}.")
    return name


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
