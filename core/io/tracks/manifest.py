"""Read an export's manifest, and restore from it what the export's format could not hold."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import polars as pl
from polars.exceptions import PolarsError

from ...errors import InputError
from ...tracks.labelling.labels import SOURCES
from ...tracks.tracks import Recording, Timing
from ..sources import SourceFile, list_sources
from ..tables.columns import numbers, text
from .parsed_file import ParsedFile

SUFFIX = ".manifest.json"
KEY = "export"
_DAMAGE = (
    AttributeError,
    ValueError,
    LookupError,
    TypeError,
    OverflowError,
    RecursionError,
    PolarsError,
    msgspec.ValidationError,
)


@dataclass(frozen=True)
class ExportManifest:
    format: str
    sha256: str
    y_down: bool
    first_frame: int
    frame_size: Sequence[int] | None = None
    frame_shift: int = 0  # added to every frame, to number it as the format does
    timing: dict[str, object] | None = None  # the fields of `Timing`
    recordings: Sequence[dict[str, object]] | None = None  # the fields of each `Recording`
    # For MOT, which holds only numbers and boxes:
    ids: dict[str, str] | None = None  # by the number that stands in for each
    labels: dict[str, str] | None = None  # by class number, where classes stand for labels
    track_labels: dict[str, str] | None = None  # by the number of each track, where they do not
    points: Sequence[Sequence[float]] | None = None  # of each line, unless its box's centre
    accepted: frozenset[str] | None = None  # read from the manifest's lists of ids by source


def checksum(source: SourceFile) -> str:
    """Of the content without carriage returns, which Git and editors add unasked."""
    digest = hashlib.sha256()
    for block in source.blocks():
        digest.update(block.replace(b"\r", b""))
    return digest.hexdigest()


def is_manifest(source: SourceFile) -> bool:
    return source.file_name.endswith(SUFFIX)


def find_export(source: SourceFile, manifests: Sequence[SourceFile]) -> ExportManifest | None:
    """What the file's manifest says, if that is one of these or lies beside it."""
    if source.path and (beside := source.path.with_name(source.path.name + SUFFIX)).is_file():
        manifests = [replace(list_sources(beside)[0], name=source.name + SUFFIX), *manifests]
    own_name = source.name.removesuffix(".gz") + SUFFIX
    own = [other for other in manifests if other.name in (source.name + SUFFIX, own_name)]
    digest = checksum(source) if manifests else ""
    # A file that was renamed is still known by its checksum.
    for manifest in own or manifests:
        export = _parsed(manifest)
        if export.sha256 == digest:
            return export
        if own and export.format == "mot":
            raise InputError(
                f"{source.name} has changed since it was exported, so the ids and labels in "
                f"{manifest.name} may not fit it. Remove the manifest to read the file as it is."
            )
    return None


def restored(parsed: ParsedFile, export: ExportManifest) -> ParsedFile:
    """Restore the ids, labels, frames and timing that the tracks had before export."""
    try:
        return _restored(parsed, export)
    except _DAMAGE as error:
        raise InputError(
            "The manifest does not fit its file. Export again, or remove it."
        ) from error


def _parsed(manifest: SourceFile) -> ExportManifest:
    content = manifest.text()
    try:
        facts = json.loads(content)
        listed = (facts.get(f"{source}_labels", ()) for source in SOURCES[1:])
        return ExportManifest(**facts[KEY], accepted=frozenset().union(*listed))
    except _DAMAGE as error:
        raise InputError(f"{manifest.name} is damaged. Export again, or remove it.") from error


def _restored(parsed: ParsedFile, export: ExportManifest) -> ParsedFile:
    cells, columns = parsed.cells, dict(parsed.columns)
    if export.frame_shift:
        cells = cells.with_columns(numbers(parsed["frame"]) - int(export.frame_shift))
    if export.ids:
        cells = cells.with_columns(text(parsed["id"]).replace(export.ids))
    for column, names in (("class", export.labels), ("id", export.track_labels)):
        if names is not None:
            labels = parsed.cells[column].replace_strict(
                names, default=None, return_dtype=pl.String
            )
            cells, columns["label"] = cells.with_columns(labels.alias("class")), "class"
    if export.points:
        schema = {"x": pl.Float64, "y": pl.Float64}
        cells = cells.hstack(pl.DataFrame(export.points[: len(cells)], schema, orient="row"))
        columns |= {"x": "x", "y": "y"}
    size = export.frame_size
    return replace(
        parsed,
        cells=cells,
        columns=columns,
        y_down=bool(export.y_down),
        first_frame=int(export.first_frame),
        frame_size=(int(size[0]), int(size[1])) if size else None,
        timing=msgspec.convert(export.timing, Timing) if export.timing else parsed.timing,
        recordings=msgspec.convert(export.recordings or (), tuple[Recording, ...]),
        accepted=export.accepted or frozenset(),
    )
