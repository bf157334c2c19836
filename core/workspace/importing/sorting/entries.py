"""Group uploaded files into entries, such as the parts of a Shapefile or a folder of trips."""

import re
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ....errors import InputError
from ....io.arriving import full_size
from ....io.formats import SHAPEFILE_EXTRAS, SHAPEFILE_PARTS
from ....io.geo.gtfs import is_feed
from ....io.networks.files import candidates
from ....io.sources import SourceFile, list_sources
from ..drafts import Entry, Kind
from .file_kinds import guess_kind, kind_by_name

# Up to this many like files are listed one by one. More are one thing, such as a file per trip.
_LISTED = 6
_HIDDEN = re.compile(r"(^|/)(\.(?!\.?/)|__MACOSX|~\$|Thumbs\.db|desktop\.ini)")
_PART_ENDINGS = "|".join(map(re.escape, SHAPEFILE_PARTS + SHAPEFILE_EXTRAS))
_SHAPEFILE_PART = re.compile(f"({_PART_ENDINGS})$", re.I)
_COMPANION = re.compile(r"(\.manifest\.json|(?<=\.gpkg)-(wal|shm))$", re.I)


def entries_of(
    names: Sequence[str],
    path_of: Callable[[str], Path],
    known: Sequence[Entry],
    *,
    unpacks: bool = True,
) -> tuple[Entry, ...]:
    """An archive of several kinds of file, or of several networks, is unpacked for a choice."""
    before = {(entry.files, entry.written): entry for entry in known}
    entries = []
    for name, files in _grouped(names).items():
        paths = [path_of(file) for file in files]
        size, written = sum(map(full_size, paths)), max(map(_written, paths))
        if entry := before.get((files, written)):
            entries.append(entry)
            continue
        kinds = _kinds_in(paths[0])
        is_mixed = len(kinds) > 1 or (kinds == {"network"} and _holds_networks(paths[0]))
        # An archive inside an archive stays packed, so that the limits on unpacking hold.
        if is_mixed and len(files) == 1 and unpacks and (members := _unpack(name, path_of)):
            entries += entries_of(members, path_of, (), unpacks=False)
        else:
            entries.append(Entry(name, files, size, written, max(kinds, default="unused")))
    return tuple(entries)


def _written(path: Path) -> int:
    return path.stat().st_mtime_ns


def _grouped(names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Each entry's files by its name, the main file first."""
    by_case = {name.lower(): name for name in names if not _HIDDEN.search(name)}
    parts: dict[str, list[str]] = defaultdict(list)
    for name in filter(lambda name: not _HIDDEN.search(name), names):
        main = _COMPANION.sub("", _SHAPEFILE_PART.sub(".shp", name))
        parts[name if main == name else by_case.get(main.lower(), name)].append(name)
    families = defaultdict(list)
    for main in parts:
        path = PurePosixPath(main)
        families[path.parts[:-1][:1], path.suffix, kind_by_name(path.name)].append(main)
    groups = {}
    for mains in families.values():
        for some in [mains] if len(mains) > _LISTED else [[main] for main in mains]:
            files = [*some, *(part for main in some for part in parts[main] if part != main)]
            groups[some[0]] = tuple(files)
    return groups


def _kinds_in(path: Path) -> set[Kind]:
    try:
        sources = {source.name: source for source in list_sources(path)}
    except InputError:  # its reader will say what is wrong
        return {kind_by_name(path.name) or "trips"}
    if is_feed(beside := list(sources.values())):
        return {"lines"}
    return {guess_kind(sources[name], beside) for name in _grouped(list(sources))} - {"unused"}


def _holds_networks(path: Path) -> bool:
    """Whether this is an archive in which more than one file could be the network."""
    with suppress(InputError):
        return len(candidates([source.name for source in list_sources(path)])) > 1
    return False


def _unpack(name: str, path_of: Callable[[str], Path]) -> list[str]:
    """Turn an archive into a folder of its name, and give the names of the files in it.

    An archive that cannot be unpacked stays, for its reader to say what is wrong.
    """
    archive, unpacking = path_of(name), f".unpacking-{secrets.token_hex(4)}"
    try:
        members = [_copied(source, unpacking, path_of) for source in list_sources(archive)]
    except InputError:
        shutil.rmtree(path_of(unpacking), ignore_errors=True)
        return []
    archive.unlink()
    path_of(unpacking).rename(archive)
    return sorted({f"{name}/{member}" for member in members})


def _copied(source: SourceFile, folder: str, path_of: Callable[[str], Path]) -> str:
    """`path_of` keeps the member inside the folder, whatever the archive calls it."""
    inside = PurePosixPath(source.name.partition("/")[2]).with_name(source.file_name)
    target = path_of(f"{folder}/{inside}")
    target.parent.mkdir(parents=True, exist_ok=True)
    source.copy_to(target)
    return target.relative_to(path_of(folder)).as_posix()
