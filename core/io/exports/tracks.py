"""Labelled tracks as CSV, MOTChallenge text or CVAT XML, each with a manifest."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from ...arrays import Ints
from ...errors import InputError
from ...tracks.recordings import without_idle_recordings
from ...tracks.tracks import Tracks
from ..atomic import replacing
from ..sources import list_sources
from ..tables.spreadsheets import write_csv
from ..tracks.formats.mot_folder import TRUTH
from ..tracks.manifest import KEY, SUFFIX, ExportManifest, checksum
from ..tracks.parsed_file import free_name
from ..tracks.table import EXPORT_ENDS, LABEL_SOURCE
from .cvat import write_cvat
from .mot import write_mot, write_mot_with_classes
from .video_frames import LabelledTracks, frame_shift

_CVAT_FIRST_FRAME = 0
_ARCHIVE = "mot-zip"
_PACKED = (".gz", ".bz2", ".xz", ".zip", ".tar", ".tgz")


def _write_csv(path: Path, data: LabelledTracks, export: ExportManifest) -> ExportManifest:
    rows = data.tracks.rows
    added = dict(zip(EXPORT_ENDS, (data.groups, data.labels), strict=True))
    if (data.sources != "given").any():
        added = {LABEL_SOURCE: data.sources} | added
    taken = (*rows.columns, *added)
    rows = rows.rename({name: free_name(name, taken) for name in added if name in rows})
    owners = data.tracks.points.owners
    write_csv(rows.hstack([column[owners].alias(name) for name, column in added.items()]), path)
    return export


def _write_cvat(path: Path, data: LabelledTracks, export: ExportManifest) -> ExportManifest:
    shift = frame_shift(data.tracks, _CVAT_FIRST_FRAME, "CVAT")
    write_cvat(path, data, shift)
    return replace(export, frame_shift=shift)


@dataclass(frozen=True)
class _Format:
    endings: tuple[str, ...]
    write: Callable[[Path, LabelledTracks, ExportManifest], ExportManifest]


_FORMATS = {
    "csv": _Format((".csv", ".csv.gz"), _write_csv),
    "mot": _Format((".txt",), write_mot),
    _ARCHIVE: _Format((".zip",), write_mot_with_classes),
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
    sources: Mapping[str, str] | None = None,
) -> list[Path]:
    """Write the tracks, with a group for each and labels by id, and return the files written.

    `manifest` holds the parameters to record. With no `format`, the extension picks one.
    `sources` says, by id, where labels came from that were not given.
    """
    path = Path(path)
    name = _format_for(path, format)
    if not len(tracks):
        raise InputError("There are no tracks to export. Select or label some first.")
    if len(groups) != len(tracks):
        raise InputError(f"There are {len(tracks):,} tracks, but {len(groups):,} have a group.")
    named = pl.Series([labels.get(track) or None for track in tracks.ids], dtype=pl.String)
    origins = tracks.ids.replace_strict(sources or {}, default="given", return_dtype=pl.String)
    tracks = without_idle_recordings(tracks)
    data = LabelledTracks(
        tracks, pl.Series(np.asarray(groups)), named, origins.set(named.is_null(), None)
    )
    if name == _ARCHIVE:
        with replacing(path) as new_archive:
            _write_archive(new_archive, data, manifest)
        return [path]
    manifest_path = path.with_name(path.name + SUFFIX)
    with replacing(path) as new_file, replacing(manifest_path) as new_manifest:
        _write_with_manifest(new_file, new_manifest, name, data, manifest)
    return [path, manifest_path]


def _write_with_manifest(
    path: Path,
    manifest_path: Path,
    format: str,
    data: LabelledTracks,
    parameters: Mapping[str, object],
) -> None:
    tracks = data.tracks
    export = ExportManifest(
        format,
        "",
        tracks.y_down,
        tracks.first_frame,
        tracks.frame_size,
        timing=asdict(tracks.timing),
        recordings=[asdict(replace(one, video=None)) for one in tracks.recordings] or None,
    )
    export = _FORMATS[format].write(path, data, export)
    export = replace(export, sha256=checksum(list_sources(path)[0]))
    counts: dict[str, object] = {"tracks": len(tracks), "labelled_tracks": data.labels.count()}
    for source in sorted(set(data.sources.drop_nulls()) - {"given"}):
        counts[f"{source}_labels"] = tracks.ids.filter(data.sources == source).to_list()
    facts = {field: value for field, value in vars(export).items() if value is not None}
    content = json.dumps(
        {**parameters, **counts, KEY: facts}, indent=2, ensure_ascii=False, default=_plain
    )
    manifest_path.write_text(content + "\n", encoding="utf-8")


def _write_archive(path: Path, data: LabelledTracks, parameters: Mapping[str, object]) -> None:
    """Write the MOT zip that CVAT uploads, with the manifest inside. CVAT ignores that file."""
    with tempfile.TemporaryDirectory(prefix="pathlens-") as folder:
        truth = Path(folder, TRUTH)
        truth.parent.mkdir()
        _write_with_manifest(truth, Path(folder, TRUTH + SUFFIX), _ARCHIVE, data, parameters)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in sorted(truth.parent.iterdir()):
                archive.write(file, file.relative_to(folder))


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
