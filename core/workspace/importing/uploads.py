"""Files on their way from a browser to a dataset. They wait in the workspace."""

import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Self

import msgspec

from ... import limits
from ...analysis.cache import Recent
from ...errors import InputError, WorkspaceError
from ...io import arriving
from ...io.atomic import replacing
from ...io.parsed_files import Memory, remembering_in
from ...io.work_folders import is_ours, mark_as_ours
from ...records import to_json
from ..workspace import Workspace
from .drafts import Draft
from .sorting.entries import entries_of

# Longer than any import runs, and than a night's break in the middle of one.
ABANDONED_AFTER_S = 86_400
# An upload leaves this much of the disk, so that labels and runs can still be saved.
_SPARE_BYTES = 64 * 2**20
_FOLDER, _ID = "pathlens-uploads", "[0-9a-f]" * 16

_editing = threading.Lock()
_parsed = Recent[Memory](1)  # of the upload that was used last


class Upload:
    """The files of one import and, once each has begun to arrive, its `Draft`."""

    def __init__(self, workspace: Workspace, upload_id: str) -> None:
        self.id = upload_id
        self.folder = workspace.inside(_FOLDER) / upload_id
        if not re.fullmatch(_ID, upload_id) or not self.folder.is_dir():
            raise InputError("These files are no longer here: they were imported or discarded.")

    @classmethod
    def begin(cls, workspace: Workspace, size: int = 0) -> Self:
        """An empty upload, if the disk has room for `size` bytes."""
        workspace.database.check_writable()
        room = max(shutil.disk_usage(workspace.path).free - _SPARE_BYTES, 0)
        if size > room:
            raise WorkspaceError(
                f"The workspace's disk is too full: the files take {size / 1e6:,.0f} MB and "
                f"{room / 1e6:,.0f} MB can be used. Make room, and try again."
            )
        folder = workspace.inside(_FOLDER) / secrets.token_hex(8)
        with _storing("the files"):
            (folder / "files").mkdir(parents=True)
            mark_as_ours(folder)
        return cls(workspace, folder.name)

    def path(self, name: str) -> Path:
        """Where the file that a browser calls `name` lies. No name leads out of the upload."""
        parts = re.split(r"[/\\]", re.sub(r"[\x00-\x1f:]", "_", name))
        files = self.folder / "files"
        path = files.joinpath(*(part for part in parts if part.strip(". "))).resolve()
        if files not in path.parents:
            raise InputError(f"{name!r} cannot be the name of a file. Rename it.")
        return path

    def receive(self, name: str, offset: int, piece: IO[bytes], size: int = 0) -> None:
        """Add a piece to the end of a file, which must be `offset` bytes long so far.

        If its first piece gives its full `size`, the file can be read while the rest arrives.
        """
        with _storing(name):
            path = self.path(name)
            if (path.stat().st_size if path.exists() else 0) != offset:
                raise InputError(f"{name} arrived twice, or a part of it is lost. Try again.")
            if offset:
                for mark in arriving.marks_in(self.folder):  # also of files that wait their turn
                    os.utime(mark)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                if size:
                    arriving.announce(path, size)
            with path.open("r+b" if offset else "wb") as file:
                file.seek(offset)
                shutil.copyfileobj(piece, file, 2**20)
                limits.FILE_BYTES.check(max(file.tell(), size), name)

    def take(self, arrived: "Upload") -> None:
        """Move another upload's files here. A file replaces an older one of its name."""
        names = arrived.names()
        if busy := next((name for name in names if arriving.is_arriving(self.path(name))), None):
            raise InputError(f"{busy} is still being uploaded. Wait for that, or cancel it.")
        with _storing("the files"):
            for name in names:
                self._delete(name)
            for name in names:
                self.path(name).parent.mkdir(parents=True, exist_ok=True)
                arrived.path(name).replace(self.path(name))
        arrived.discard()

    def remove(self, names: Iterable[str]) -> None:
        """Delete these files, and the upload if it then has none."""
        with _storing("the files"):
            for name in names:
                self._delete(name)
        with suppress(InputError):
            self.sort()

    def _delete(self, name: str) -> None:
        path = self.path(name)
        shutil.rmtree(path, ignore_errors=True)  # an archive, since unpacked
        path.unlink(missing_ok=True)
        with suppress(OSError):
            arriving.mark_of(path).unlink()

    def names(self) -> list[str]:
        files = self.folder / "files"
        found = (path.relative_to(files) for path in files.rglob("*") if path.is_file())
        return sorted(path.as_posix() for path in found)

    @property
    def draft(self) -> Draft:
        try:
            return msgspec.json.decode((self.folder / "draft.json").read_bytes(), type=Draft)
        except (OSError, msgspec.DecodeError):
            return Draft()

    def sort(self) -> None:
        """Guess the kind of each new file. Those that were here before keep theirs."""
        with _storing("the files"), self.parsing_once():
            entries = entries_of(self.names(), self.path, self.draft.entries)
        if not entries:
            self.discard()
            raise InputError("There are no data files among these, only hidden ones.")
        self._edit(lambda draft: replace(draft, entries=entries))

    def correct(self, choices: Mapping[str, str | None]) -> Draft:
        """Keep the user's choices; None takes one back."""
        return self._edit(lambda draft: draft.corrected(choices))

    def _edit(self, change: Callable[[Draft], Draft]) -> Draft:
        with _editing:
            if (draft := change(self.draft)) != self.draft:
                with replacing(self.folder / "draft.json") as temporary:
                    temporary.write_bytes(to_json(draft))
        return draft

    def parsing_once(self) -> AbstractContextManager[None]:
        """Sorting, each preview and the import then share one parse of a JSON or XML file."""
        return remembering_in(_parsed.get(self.folder, dict))

    def renew(self) -> None:
        """Mark the upload as used now, so that it is not removed as abandoned."""
        with _storing("the files"):
            self.folder.touch()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        (_parsed.known(self.folder) or {}).clear()


def waiting_uploads(workspace: Workspace) -> list[Upload]:
    """The imports that were begun and not finished. Abandoned ones are removed on the way."""
    waiting = []
    for folder in sorted(workspace.inside(_FOLDER).glob(_ID)):
        with suppress(OSError, InputError):  # it was imported just now
            upload = Upload(workspace, folder.name)
            if is_ours(folder) and time.time() - folder.stat().st_mtime > ABANDONED_AFTER_S:
                upload.discard()
            elif upload.draft.entries:
                waiting.append(upload)
    return waiting


@contextmanager
def _storing(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkspaceError(f"Cannot store {name} in the workspace: {error.strerror}.") from error
