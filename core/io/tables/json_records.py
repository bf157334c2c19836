"""JSON and JSON Lines as a table: a row for each record, however deep the records lie.

polars's readers are not used: they force one type on every list, such as [lon, lat, "08:30"], and
make a column of each key where the keys are ids.
"""

import codecs
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import Any

import msgspec
import numpy as np
import polars as pl

from ... import limits
from ...arrays import Longs
from ...errors import InputError
from ...progress import report
from ..geo.features import column_of
from ..parsed_files import parsed_once
from ..sources import SourceFile, decode
from .stacking import stack
from .table import Table, frame_table

Record = dict[str, Any]

_RECORDS_AT_A_TIME = 50_000
_TEXT_AT_A_TIME = 2**20
_PARSED_AT_ONCE = 32 * 2**20  # bytes, which take about half a second
_SAMPLE = 200
_ENCODED_POINT = 4  # characters, in a town
_NEXT_VALUE = re.compile(r"[^\s,\x1e]")
_AXIS = re.compile(r"(?:.*[._])?(?:lat(?:itude)?(?:_?e\d)?|y)", re.I)
_LINE = re.compile(r".*polyline|geometry(?:\.coordinates)?|coordinates", re.I)
_POINT = re.compile(r"(?:.*[._])?(?:lat_?l(?:on|ng)|point|position|location)", re.I)
_ID = re.compile(r"(?i:^id|[._ ]id|uuid)$|I[dD]$")
_TIME = re.compile(r"time|^(?:ts?|utc|epoch)$", re.I)


@parsed_once
def open_json(source: SourceFile, known: Collection[str]) -> Table:
    """A long file of JSON Lines is read as it is needed, and has its first records' columns."""
    is_whole = source.suffix == ".json" or source.size <= _PARSED_AT_ONCE
    if is_whole:
        limits.WHOLE_FILE_BYTES.check(source.size, source.name)
    if not (parts := list(islice(_parts(source), None if is_whole else 1))):
        raise InputError(
            f'{source.name} is JSON but holds no records, such as {{"lat": 41.15, "lon": -8.61}}.'
        )
    if is_whole:
        return frame_table(source.name, stack(parts))
    (first,) = parts

    def load(_: int) -> Iterator[pl.DataFrame]:
        yield first
        for part in islice(_parts(source), 1, None):
            yield part.with_columns(
                one.clear(len(part)) for one in first if one.name not in part.columns
            )

    return Table(source.name, tuple(first.columns), True, load)


def _parts(source: SourceFile) -> Iterator[pl.DataFrame]:
    values = _values(source)
    try:
        for number, batch in enumerate(iter(lambda: list(islice(values, _RECORDS_AT_A_TIME)), [])):
            report("Reading records")
            if (part := _table(_records(batch), number * _RECORDS_AT_A_TIME)[0]).width:
                yield part
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid JSON ({str(error)[:200]}).") from error


def _values(source: SourceFile) -> Iterator[Any]:
    """The file's one value, or its values one after another. A list gives its members."""
    for value in _decoded(source):
        if isinstance(value, list):
            yield from value
        else:
            yield value


def _decoded(source: SourceFile) -> Iterator[Any]:
    """msgspec is quick, but takes only whole lines of strict JSON. `json` reads on from there."""
    done = 0
    with suppress(msgspec.DecodeError, UnicodeError):
        for lines in _whole_lines(source):
            strict = lines if done else lines.removeprefix(codecs.BOM_UTF8)
            yield from msgspec.json.Decoder().decode_lines(strict)
            done += len(lines)
        return
    content = source.read()
    text, end = decode(content, source.name), len(decode(content[:done], source.name))
    decode_next = json.JSONDecoder().raw_decode
    while start := _NEXT_VALUE.search(text, end):
        value, end = decode_next(text, start.start())
        yield value


def _whole_lines(source: SourceFile) -> Iterator[bytearray]:
    """Some lines at a time. One line may be the whole file."""
    rest = bytearray()
    for block in source.blocks(_TEXT_AT_A_TIME):
        lines, newline, unfinished = block.rpartition(b"\n")
        if newline:
            yield rest + lines + newline
            rest.clear()
        rest += unfinished
        limits.WHOLE_FILE_BYTES.check(len(rest), source.name)
    yield rest


def _records(values: list[Any]) -> list[Record]:
    """The values as records. A list of records, which may be a trip, becomes a record too."""
    records = [
        one if type(one) is dict else {"records": one}
        for one in values
        if type(one) in (dict, list)
    ]
    if records and any(
        isinstance(cell, list) and _AXIS.fullmatch(key) for key, cell in records[0].items()
    ):
        return [{"records": _rows(one)} for one in records]
    return _unkeyed(records[0]) if len(records) == 1 else records


def _rows(columns: Record) -> list[Record]:
    """The records of an object of columns. A member of another length is repeated in each."""
    lists = {
        key: list(cells.values()) if isinstance(cells, dict) else cells
        for key, cells in columns.items()
        if isinstance(cells, dict | list)
    }
    count = max((len(cells) for key, cells in lists.items() if _AXIS.fullmatch(key)), default=0)
    lists = {key: cells for key, cells in lists.items() if len(cells) == count}
    return [
        columns | dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)
    ]


def _unkeyed(record: Record) -> list[Record]:
    """The records in an object of columns, or in one whose keys are ids. Others stay whole."""
    members = list(record.values())
    if len(members) < 2 or not all(isinstance(one, dict | list) and one for one in members):
        return [record]
    if any(map(_AXIS.fullmatch, record)):
        return _rows(record)
    firsts = [one[0] if isinstance(one, list) else one for one in members]
    if not all(isinstance(one, dict) and one.keys() & firsts[0] for one in firsts):
        return [record]
    if not all(_has_positions([one]) for one in firsts):
        return [record]
    return [
        {"id": key, "records": one} if isinstance(one, list) else {"key": key} | one
        for key, one in record.items()
    ]


def _table(records: list[Record], before: int = 0) -> tuple[pl.DataFrame, Longs]:
    """A row for each record, or for each position that it lists, and the record of each row."""
    columns = dict(_columns(records))
    if (name := _inner_list(columns)) is None:
        return pl.DataFrame([column_of(*column) for column in columns.items()]), np.arange(
            len(records)
        )
    lists = [_members(cell) for cell in columns.pop(name)]
    inner, members = _table(list(chain.from_iterable(lists)))
    if before + len(records) > 1 and not any(map(_ID.search, [*columns, *inner.columns])):
        columns["id"] = list(range(before + 1, before + len(records) + 1))
    if "id" in columns:
        inner = inner.rename({"id": f"{name}.id"}, strict=False)
    # The outer record's times must not be taken for those of its positions.
    outer = pl.DataFrame(
        column_of(f"outer.{key}" if key in inner or _TIME.search(key) else key, cells)
        for key, cells in columns.items()
        if not any(map(_members, cells))
    )
    owners = np.repeat(np.arange(len(lists)), [len(one) for one in lists])[members]
    return outer[owners].with_columns(inner) if outer.width else inner, owners


def _columns(records: list[Record], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The name and cells of each column. Nested objects give names such as `position.lat`."""
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.COLUMNS.check(len(keys), "A JSON record")
    for key in keys:
        cells = list(map(dict.get, records, repeat(key)))
        if dict in set(map(type, cells)):
            inner = [cell if isinstance(cell, dict) else {} for cell in cells]
            if len(inner) == 1 and len(unkeyed := _unkeyed(inner[0])) > 1:
                yield prefix + key, [unkeyed]
            else:
                yield from _columns(inner, f"{prefix}{key}.")
        else:
            yield prefix + key, cells


def _inner_list(columns: dict[str, list[Any]]) -> str | None:
    """The column with the most positions, or the longest list of a lone record."""
    lists = {
        name: list(chain.from_iterable(map(_members, cells)))
        for name, cells in columns.items()
        if list in set(map(type, cells))
    }
    lists = {name: members for name, members in lists.items() if members}
    if any(map(_LINE.fullmatch, columns.keys() - lists.keys())):
        return None  # a trip with a line of its own may list its stops too
    names = [name for name, members in lists.items() if _has_positions(members)]
    if not names and not any(map(_AXIS.fullmatch, columns)):
        names = [name for name in lists if len(columns[name]) == 1]
    return max(
        names, key=lambda name: len(lists[name]) * _count_points(lists[name][0]), default=None
    )


def _count_points(record: Record) -> int:
    """About how many points the record's line has, or 1: a route outweighs its waypoints."""
    for key, cell in record.items():
        if not _LINE.fullmatch(key):
            continue
        if isinstance(cell, dict):
            return _count_points(cell)
        if isinstance(cell, str):
            return max(len(cell) // _ENCODED_POINT, 1)
        if isinstance(cell, list) and cell and isinstance(cell[0], list):
            return len(cell)
    return 1


def _members(cell: Any) -> list[Record]:
    return [one for one in cell if isinstance(one, dict)] if isinstance(cell, list) else []


def _has_positions(records: list[Record]) -> bool:
    return any(
        any(pattern.fullmatch(key) for pattern in (_AXIS, _LINE, _POINT))
        or _has_positions([cell] if isinstance(cell, dict) else _members(cell))
        for record in records[:: len(records) // _SAMPLE + 1]
        for key, cell in record.items()
    )
