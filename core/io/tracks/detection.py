"""Detect which files hold tracks, and in which format, from their content."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import cast

from ... import limits
from ...errors import InputError
from ..formats import SCENE_FILES, TRACK_FILES, TRACK_FOLDERS, TRACK_TABLES, by_name, format_of
from ..options import ReadOptions
from ..sources import Paths, SourceFile, list_sources
from ..tables.columns import known_names
from ..tables.table import Frame, Table, is_frame, open_table
from .box_cells import with_box_columns
from .boxes import geometry_roles
from .formats.mot_folder import is_companion, with_companions
from .manifest import ExportManifest, find_export, is_manifest, restored
from .parsed_file import ParsedFile
from .table import ROLES, is_from_camera, read_table, track_columns

_POSITIONAL, _DOCUMENTS = by_name(TRACK_TABLES), by_name(TRACK_FILES)
_FOLDERS = by_name(TRACK_FOLDERS)
FORMATS = ("table", *_POSITIONAL, *_DOCUMENTS, *_FOLDERS)
DEFAULTS = ReadOptions()

_FILES_LOOKED_AT = 5
_FRAME_FILE = re.compile(r"(?P<video>.*?)[/_-]?\d{1,9}\.txt", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class DetectedFile:
    format: str
    source: SourceFile | None  # None for a DataFrame
    table: Table | None = None  # None for a format that is no table
    export: ExportManifest | None = None
    companions: Sequence[SourceFile] = ()  # files that may say more about MOT ground truth
    frames: Sequence[SourceFile] = ()  # of a format that has a file for each frame

    def has_positions(self, options: ReadOptions) -> bool:
        if self.format != "table" or not self.table:
            return True
        return bool(geometry_roles(track_columns(self.table, options)))

    def read(self, options: ReadOptions, max_rows: int | None, one_of_many: bool) -> ParsedFile:
        if options.columns and self.format != "table":
            raise InputError(f"The {self.format} format has fixed columns. Leave out --column.")
        parsed: ParsedFile
        if self.frames:
            parsed = _FOLDERS[self.format].read(self.frames, max_rows)
        elif not self.table:
            parsed = _DOCUMENTS[self.format].read(self.source, max_rows)
        elif self.format in _POSITIONAL:
            parsed = _POSITIONAL[self.format].read(self.table, max_rows)
        else:
            only_id = self.source.stem if self.source and one_of_many else None
            parsed = read_table(self.table, options, max_rows, only_id)
        if self.export:
            return restored(parsed, self.export)
        if self.format == "mot" and self.source:
            return with_companions(parsed, self.source, self.companions)
        return parsed


def looks_like_tracks(paths: Paths, options: ReadOptions = DEFAULTS) -> bool:
    """Whether the files hold camera tracks and not GPS trips, judged by their first rows."""
    if options.format and options.format != "table":
        return options.format in FORMATS
    if _frame_by_frame(sources := list_sources(paths), options):
        return True
    for source in list(filter(may_hold_tracks, sources))[:_FILES_LOOKED_AT]:
        try:
            file = recognise(source, options)
            if file.format != "table" or (file.table and is_from_camera(file.table, options)):
                return True
        except InputError:
            continue  # whichever reader gets the file will say what is wrong with it
    return False


def track_files(
    given: "Paths | Frame", options: ReadOptions
) -> tuple[list[DetectedFile], list[str]]:
    """The files to read, and a note on any others, such as the labels in a data set's folder."""
    if is_frame(given):
        return [recognise(cast("Frame", given), options)], []
    sources = list_sources(cast("Paths", given))
    if videos := _frame_by_frame(sources, options):
        return videos, []
    manifests = list(filter(is_manifest, sources))
    companions = list(filter(is_companion, sources))
    files: list[DetectedFile] = []
    skipped: list[DetectedFile] = []
    for source in filter(may_hold_tracks, sources):
        export = find_export(source, manifests)
        told = replace(options, format="mot") if export and export.format == "mot" else options
        file = replace(recognise(source, told), export=export, companions=companions)
        (files if file.has_positions(options) else skipped).append(file)
        limits.TRACKS.check(len(files), "The input")
    if not files and not skipped:
        raise InputError("There is no file of tracks here, only pictures, videos or manifests.")
    if len(formats := sorted({file.format for file in files})) > 1:
        raise InputError(
            f"The files are of different formats ({', '.join(formats)}). Import them one by one."
        )
    names = ", ".join(file.source.name for file in skipped if file.source)
    # With no file to read, reading the first says which columns it lacks.
    return files or skipped[:1], [f"No tracks were found in {names[:400]}."] if skipped else []


def recognise(item: "SourceFile | Frame", options: ReadOptions = DEFAULTS) -> DetectedFile:
    wanted = options.format
    if wanted and wanted not in FORMATS:
        raise InputError(f'--format: "{wanted}" is not one of {", ".join(FORMATS)}.')
    if wanted in _FOLDERS:
        raise InputError(f"The {wanted} format is a folder with a .txt file for each frame.")
    source = item if isinstance(item, SourceFile) else None
    if source:
        head = source.head()
        for name, format in _DOCUMENTS.items():
            if name == wanted or (not wanted and format.accepts(head)):
                return DetectedFile(name, source)
    elif wanted in _DOCUMENTS:
        raise InputError(f"A DataFrame cannot be read as {wanted}. Give the file.")
    table = with_box_columns(open_table(item, known_names(ROLES, options.columns)))
    if not wanted and not options.columns:
        wanted = next((name for name, one in _POSITIONAL.items() if one.accepts(table)), None)
    return DetectedFile(wanted or "table", source, table)


def _frame_by_frame(sources: Sequence[SourceFile], options: ReadOptions) -> list[DetectedFile]:
    """One for each video, if files such as cam_1.txt, cam_2.txt, … hold a frame each."""
    videos = defaultdict(list)
    for source in sources:
        if found := _FRAME_FILE.fullmatch(source.name):
            videos[found["video"]].append(source)
    for name, format in _FOLDERS.items():
        if options.format in (None, name) and format.accepts([*chain(*videos.values())]):
            return [
                DetectedFile(name, replace(files[0], name=f"{video}.txt"), frames=files)
                for video, files in videos.items()
            ]
    return []


def may_hold_tracks(source: SourceFile) -> bool:
    return not (format_of(source, SCENE_FILES) or is_manifest(source) or is_companion(source))
