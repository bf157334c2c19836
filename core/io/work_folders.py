"""Create folders for work in progress, and remove those that a killed process left.

A name or an age proves nothing about a folder. One is taken as abandoned only if it holds the mark
that pathlens wrote there, and the lock that its process held is free.
"""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = ".partial-"
_MARK, _LOCK = "made-by-pathlens", "lock"


@contextmanager
def work_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder that lasts as long as the `with`, by default among temporary files."""
    parent = parent or Path(tempfile.gettempdir())
    _remove_abandoned(parent)
    outer = parent / f"{_PREFIX}{secrets.token_hex(6)}"
    with ExitStack() as ending:
        outer.mkdir(mode=0o700)
        ending.callback(shutil.rmtree, outer, ignore_errors=True)
        with suppress(OSError):  # on a disk that has no locks, the folder stays unmarked
            ending.enter_context(_lock_of(outer))
            mark_as_ours(outer)
        (folder := outer / "files").mkdir()
        yield folder


def mark_as_ours(folder: Path) -> None:
    (folder / _MARK).touch()


def is_ours(folder: Path) -> bool:
    return not folder.is_symlink() and (folder / _MARK).is_file()


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # it is in use, or another user's
            if is_ours(folder):
                with _lock_of(folder):
                    pass  # Windows cannot remove a file that is locked
                shutil.rmtree(folder)


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder / _LOCK, blocking=False, thread_local=False, fallback_to_soft=False)
