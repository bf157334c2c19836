"""List and open input files: plain, compressed, or inside an archive or folder.

An archive's member names never reach the file system, so none can escape.
"""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from .. import limits
from ..errors import InputError
from .arriving import full_size, open_arriving
from .work_folders import work_folder

PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]

# The copies of a larger block go back to the system, and each block then pays for fresh pages.
BLOCK_BYTES = 8 * 2**20
# Small files may pack very well and do no harm.
_HARMLESS_BYTES = 64 * 2**20
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_TAR_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_PAPERWORK = {"readme", "license", "licence", "copying", "copyright", "thumbs", "desktop"}
# zipfile raises RuntimeError for a password and for an unknown compression method.
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class SourceFile:
    """One file, wherever it lies. It can be read any number of times."""

    name: str  # for messages, such as "tracks.zip/trips/trip_1.txt"
    size: int  # as stored, before any .gz is undone
    opener: Callable[[], IO[bytes]]
    path: Path | None = None  # set when the file lies on disk as it is read

    @property
    def file_name(self) -> str:
        """The name without folders or a compression suffix."""
        path = PurePosixPath(self.name)
        return path.stem if self.is_compressed else path.name

    @property
    def stem(self) -> str:
        return PurePosixPath(self.file_name).stem

    @property
    def suffix(self) -> str:
        """In lower case: ".csv" for "Trips.CSV.gz"."""
        return PurePosixPath(self.file_name).suffix.lower()

    @property
    def is_compressed(self) -> bool:
        return _packing(self.name) in _DECOMPRESSORS

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """The content, decompressed and within the limits, `size` bytes at a time."""
        with _reading(self.name), ExitStack() as stack:
            file = stack.enter_context(self.opener())
            if self.is_compressed:
                file = stack.enter_context(_DECOMPRESSORS[_packing(self.name)](file))
            total = 0
            while block := file.read(size):
                total += len(block)
                check_unpacked(total, self.size, self.name)
                yield block

    def head(self, size: int = 4096) -> bytes:
        return next(self.blocks(size), b"")

    def read(self) -> bytes:
        """The whole content, for formats that cannot be read block by block."""
        limits.WHOLE_FILE_BYTES.check(self.size, self.name)
        blocks, total = [], 0
        for block in self.blocks():
            total += len(block)
            limits.WHOLE_FILE_BYTES.check(total, self.name)
            blocks.append(block)
        return b"".join(blocks)

    def text(self) -> str:
        return decode(self.read(), self.name)

    def copy_to(self, target: Path) -> None:
        with _reading(self.name), target.open("wb") as file:
            file.writelines(self.blocks())

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A plain file with this content and suffix, for libraries that need a path."""
        if self.path:
            yield self.path
            return
        with work_folder() as folder:
            target = folder / f"content{self.suffix if self.suffix[1:].isalnum() else ''}"
            self.copy_to(target)
            yield target


def list_sources(paths: Paths) -> list[SourceFile]:
    """The files at these paths; those of a folder or archive by name, without its paperwork.

    A path may lead on into an archive, as in maps.zip/north.
    """
    is_one = isinstance(paths, str | io.IOBase) or not isinstance(paths, Iterable)
    given: list[Any] = [paths] if is_one else list(cast("Iterable[Any]", paths))
    if not all(isinstance(one, str | os.PathLike) for one in given):
        raise InputError(f"Give paths or a DataFrame, not this {type(paths).__name__}.")
    if not given:
        raise InputError("No file was given.")
    sources = []
    for path in map(Path, given):
        with _reading(str(path)):
            found = _at(path)
        if not found:
            raise InputError(f"{path} holds no data files.")
        sources += found
    return sources


def zip_members(source: SourceFile) -> list[SourceFile]:
    """The files inside one that is a zip by another name, such as a KMZ."""
    content = source.read()
    with _reading(source.name):
        return _in_zip(zipfile.ZipFile(io.BytesIO(content)), source.name, len(content))


def stored_in(path: Path) -> Path:
    """The archive that the path leads into, or else the path itself."""
    return next((above for above in path.parents if above.is_file()), path)


def decode(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8(name) from error


def not_utf8(name: str) -> InputError:
    return InputError(f'{name} is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").')


def check_unpacked(unpacked: int, packed: int, name: str) -> None:
    limits.UNPACKED_BYTES.check(unpacked, name)
    if unpacked > _HARMLESS_BYTES:
        limits.PACKING_RATIO.check(unpacked / max(packed, 1), name)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = str(error).partition(":\n")[0]
        reason = getattr(error, "strerror", None) or f"it is damaged or locked ({cause})"
        raise InputError(f"Cannot read {name}: {reason}.") from error


def _packing(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_data(member: str) -> bool:
    path = PurePosixPath(member)
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
    return not hidden and path.stem.lower() not in _PAPERWORK and path.suffix.lower() != ".md"


def _at(path: Path) -> list[SourceFile]:
    archive = stored_in(path)
    if archive == path:
        return _in_folder(path) if path.is_dir() else _in_file(path, path.name)
    wanted, members = path.relative_to(archive.parent), _in_file(archive, archive.name)
    return [member for member in members if Path(member.name).is_relative_to(wanted)]


def _in_folder(folder: Path) -> list[SourceFile]:
    sources = []
    for path in folder.rglob("*"):
        member = path.relative_to(folder).as_posix()
        if _is_data(member) and path.is_file():
            sources += _in_file(path, f"{folder.name or '.'}/{member}")
            limits.FILES.check(len(sources), str(folder))
    return sorted(sources, key=lambda source: source.name)


def _in_file(path: Path, name: str) -> list[SourceFile]:
    size = full_size(path)
    if not path.is_file():
        raise InputError(f"{path} is a pipe or a device. Save its content to a file first.")
    limits.FILE_BYTES.check(size, name)
    if name.lower().endswith(_TAR_ENDINGS):
        return _in_tar(path, name, size)
    if _packing(name) == ".zip":
        return _in_zip(zipfile.ZipFile(path), name, size)
    if path.stat().st_size < size:
        return [SourceFile(name, size, partial(open_arriving, path, size))]
    plain = None if _packing(name) in _DECOMPRESSORS else path
    return [SourceFile(name, size, lambda: path.open("rb"), plain)]


def _in_zip(archive: zipfile.ZipFile, name: str, size: int) -> list[SourceFile]:
    members = archive.infolist()
    limits.FILES.check(len(members), name)
    check_unpacked(sum(member.file_size for member in members), size, name)
    return [
        SourceFile(f"{name}/{member.filename}", member.file_size, partial(archive.open, member))
        for member in sorted(members, key=lambda member: member.filename)
        if member.filename and not member.is_dir() and _is_data(member.filename)
    ]


def _in_tar(path: Path, name: str, size: int) -> list[SourceFile]:
    """A packed tar can only be read from its start, so it is extracted, under numbers for names."""

    def open_member(number: int) -> IO[bytes]:
        return Path(folder, str(number)).open("rb")

    held, sources, total = ExitStack(), [], 0
    folder = held.enter_context(work_folder())
    weakref.finalize(open_member, held.close)
    with tarfile.open(path) as tar:
        tar.extraction_filter = lambda member, _: member  # only plain files get this far
        for number, member in enumerate(tar, 1):
            limits.FILES.check(number, name)
            check_unpacked(total := total + member.size, size, name)
            if member.isfile() and _is_data(member.name):
                opener = partial(open_member, number)
                sources.append(SourceFile(f"{name}/{member.name}", member.size, opener))
                member.name = str(number)
                tar.extract(member, folder, set_attrs=False)
    return sorted(sources, key=lambda source: source.name)
