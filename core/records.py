"""Frozen dataclasses as JSON, and the digests that name content."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime

import msgspec
import numpy as np
import polars as pl

from .parallel.threads import map_chunks

_BLOCK_BYTES = 2**24  # larger content is hashed on several threads
# NumPy's scalars are the only values in a record that JSON does not know.
_encoder = msgspec.json.Encoder(enc_hook=lambda scalar: scalar.item(), order="deterministic")


def to_json(record: object) -> bytes:
    return _encoder.encode(record)


def digest_of(*records: object) -> str:
    return hashlib.sha256(to_json(records)).hexdigest()[:32]


def digest_of_content(*parts: object) -> str:
    """Of arrays, tables and the dataclasses that hold them: of what was read, not of its file."""
    hasher = hashlib.sha256()
    for part in parts:
        for piece in _pieces(part):
            hasher.update(len(piece).to_bytes(8))
            hasher.update(piece if len(piece) <= _BLOCK_BYTES else _digests_of_blocks(piece))
    return hasher.hexdigest()[:32]


def _digests_of_blocks(content: bytes | memoryview) -> bytes:
    def digest(start: int, stop: int) -> bytes:
        return hashlib.sha256(content[start:stop]).digest()

    return b"".join(map_chunks(digest, len(content), _BLOCK_BYTES))


def _pieces(part: object) -> Iterator[bytes | memoryview]:
    if isinstance(part, np.ndarray):
        yield np.ascontiguousarray(part).reshape(-1).view(np.uint8).data
    elif isinstance(part, pl.DataFrame | pl.Series):
        table = pl.DataFrame(part)
        yield from (repr(table.schema).encode(), table.hash_rows().to_numpy().tobytes())
    elif is_dataclass(part):
        for field in fields(part):
            yield from _pieces(getattr(part, field.name))
    else:
        yield part if isinstance(part, bytes) else to_json(part)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
