"""Write a file atomically, so that a crash or a full disk leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import PathlensError
from .work_folders import work_folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, which takes the place of `path` once written.

    A file that is replaced keeps its permissions.
    """
    try:
        if path.exists() and not path.is_file():
            yield path  # a device or a pipe, such as /dev/stdout, cannot be replaced
            return
        target = path.resolve()
        with work_folder(target.parent) as folder:
            temporary = folder / path.name
            yield temporary
            flush(temporary)
            if target.exists():
                _copy_permissions(target, temporary)
            temporary.replace(target)
    except OSError as error:
        raise PathlensError(f"Cannot write {path}: {error.strerror or error}.") from error


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _copy_permissions(old: Path, new: Path) -> None:
    """As far as the user may, and the disk can: a memory stick has no permissions."""
    if os.name == "posix":
        status = old.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    with suppress(OSError):
        shutil.copymode(old, new)
