"""Whatever can be computed again. A cache that is lost, corrupt or full costs only time."""

import io
import sqlite3
import threading
import zlib
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import cachetools
import diskcache
import msgspec
import numpy as np

from ..arrays import Array
from ..records import digest_of, digest_of_content, to_json

Value = TypeVar("Value")

_SIZE_LIMIT = 4 * 2**30
_LARGEST_VALUE = 2**29  # well inside what SQLite holds in one row
_CHECKSUM_BYTES = 4
# diskcache's defaults, a write-ahead log and a mapped file, are unsafe on a network disk. Nothing
# waits for the disk: what a power cut damages fails its checksum.
_SQLITE = {"sqlite_journal_mode": "delete", "sqlite_mmap_size": 0, "sqlite_synchronous": 0}
_FILES = [diskcache.core.DBNAME + ending for ending in ("", "-journal", "-wal", "-shm")]


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """Stores plain bytes only. diskcache would unpickle a row, or open a file that it names."""

    def store(self, value: bytes, read: bool, key: object = None) -> tuple[int, int, None, bytes]:
        return 0, diskcache.core.MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> object:
        return value

    def get(self, key: object, raw: bool) -> object:
        return key

    def remove(self, file_path: str) -> None:
        """Do nothing, since no value is kept in a file of its own."""


class Cache:
    """Values on disk, under a key made of content digests, parameters and the code's version.

    With no folder, nothing is kept.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._store: diskcache.Cache | None = None

    def read(self, key: object) -> bytes | None:
        name = digest_of(_code_version(), key)
        sealed = self._use(lambda store: store.get(name))
        if not isinstance(sealed, bytes):
            return None
        value = sealed[_CHECKSUM_BYTES:]
        return value if sealed[:_CHECKSUM_BYTES] == _checksum(name, value) else None

    def write(self, key: object, value: bytes) -> None:
        name = digest_of(_code_version(), key)
        if len(value) <= _LARGEST_VALUE:
            self._use(lambda store: store.set(name, _checksum(name, value) + value))

    def blob(self, key: object, compute: Callable[[], bytes]) -> bytes:
        if (value := self.read(key)) is None:
            self.write(key, value := compute())
        return value

    def known(self, key: object, kind: type[Value]) -> Value | None:
        value = self.read(key)
        return None if value is None else msgspec.json.decode(value, type=kind)

    def record(self, key: object, kind: type[Value], compute: Callable[[], Value]) -> Value:
        return msgspec.json.decode(self.blob(key, lambda: to_json(compute())), type=kind)

    def arrays(self, key: object, compute: Callable[[], Mapping[str, Array]]) -> dict[str, Array]:
        return from_npz(self.blob(key, lambda: to_npz(compute())))

    def release(self) -> None:
        """Close this thread's connection. A thread that ends without this leaves files open."""
        if self._store is not None:
            self._store.close()

    def _use(self, action: Callable[[diskcache.Cache], object]) -> object:
        if self._folder is None:
            return None
        try:
            if (store := self._store) is None:
                store = self._store = diskcache.Cache(
                    self._folder, timeout=5, disk=_BytesOnly, size_limit=_SIZE_LIMIT, **_SQLITE
                )
            return action(store)
        except diskcache.Timeout:
            return None
        except Exception as error:  # damaged settings make diskcache raise almost anything
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                self._store = None
                for name in _FILES:
                    with suppress(OSError):
                        (self._folder / name).unlink()
            return None


class Recent(Generic[Value]):
    """The values used last, in memory. Threads that ask for one key get one value."""

    def __init__(self, size: int) -> None:
        self._values = cachetools.LRUCache[Hashable, Value](size)
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        return cachetools.cached(self._values, lambda: key, self._lock)(make)()

    def known(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def keep(self, key: Hashable, made: Value) -> Value:
        """Returns the key's value, which is another thread's if that was quicker."""
        return self.get(key, lambda: made)


def to_npz(arrays: Mapping[str, Any]) -> bytes:
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    return buffer.getvalue()


def from_npz(value: bytes) -> dict[str, Array]:
    return dict(np.load(io.BytesIO(value), allow_pickle=False))


def _checksum(name: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(name.encode())).to_bytes(_CHECKSUM_BYTES)


@cache
def _code_version() -> str:
    """A digest of core's source, so that any change to the code retires cached results."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return digest_of_content(*(source.read_bytes() for source in sources))
