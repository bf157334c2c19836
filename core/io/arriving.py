"""A file that is read while it is still being uploaded.

A hidden file beside it gives its full size, so a part is never taken for the whole, even after a
crash. The sender keeps that file's time fresh.
"""

import io
import time
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from ..progress import report

STALLED_AFTER_S = 60.0
_POLL_S = 0.02
_MARK = ".{}.arriving"


def mark_of(path: Path) -> Path:
    return path.with_name(_MARK.format(path.name))


def marks_in(folder: Path) -> list[Path]:
    return list(folder.rglob(_MARK.format("*")))


def announce(path: Path, size: int) -> None:
    mark_of(path).write_text(str(size))


def full_size(path: Path) -> int:
    """The size that the file has, or will have."""
    size = path.stat().st_size
    try:
        return max(size, int(mark_of(path).read_bytes()))
    except (OSError, ValueError):
        return size


def is_arriving(path: Path) -> bool:
    """Whether more of it is still being sent."""
    try:
        is_fresh = time.time() - mark_of(path).stat().st_mtime < STALLED_AFTER_S
        return is_fresh and path.stat().st_size < full_size(path)
    except OSError:
        return False


def open_arriving(path: Path, size: int) -> IO[bytes]:
    """Reads wait for their bytes, and raise an `InputError` if the upload stops."""
    return io.BufferedReader(_Arriving(path, size))


class _Arriving(io.RawIOBase):
    def __init__(self, path: Path, size: int) -> None:
        self._path, self._size, self._file = path, size, io.FileIO(path)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            may_grow = is_arriving(self._path)  # asked first, as the last piece may come between
            if (count := self._file.readinto(buffer)) or self._file.tell() >= self._size:
                return count or 0
            if not may_grow:
                raise InputError(
                    f"The upload of {self._path.name} stopped before its end. Add the file again."
                )
            report("Reading rows as they arrive", self._file.tell(), self._size)
            time.sleep(_POLL_S)

    def close(self) -> None:
        self._file.close()
        super().close()
