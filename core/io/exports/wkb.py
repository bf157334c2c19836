"""Paths as well-known binary, put together from the bytes of their edges' points.

With shapely's encoder, a GeoParquet or GeoPackage file of city trips takes over twice as long.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from ...arrays import Array, Longs, Ragged, starts_of
from ...roads.network import RoadNetwork

_HEADER = np.dtype([("little_endian", "u1"), ("kind", "<u4"), ("size", "<u4")])
_LINE_STRING, _MULTI_LINE_STRING, _POINT_BYTES = 2, 5, 16


def linestring_wkb(network: RoadNetwork, paths: Ragged) -> Any:
    """An Arrow array with a LineString for each path, which has each junction once."""
    lines, count = network.lines, len(paths)
    headers = np.empty(count, _HEADER)
    headers["little_endian"], headers["kind"] = 1, _LINE_STRING
    headers["size"] = 1 + np.diff(starts_of(lines.sizes[paths.values] - 1)[paths.starts])
    # Piece 2e is the first point of edge e, and piece 2e + 1 has its others. The headers follow.
    cuts = np.insert(lines.starts, np.arange(1, len(lines) + 1), lines.starts[:-1] + 1)
    points = _binaries(cuts * _POINT_BYTES, _buffer(lines.values.astype("<f8", copy=False)))
    pieces = [points, _binaries(np.arange(count + 1) * _HEADER.itemsize, _buffer(headers))]
    openings = np.column_stack([len(points) + np.arange(count), 2 * paths.firsts]).ravel()
    picks = np.insert(2 * paths.values.astype(np.int64) + 1, paths.starts[:-1].repeat(2), openings)
    indices = pa.Array.from_buffers(pa.int64(), len(picks), [None, _buffer(picks)])
    _, starts, content = pa.concat_arrays(pieces).take(indices).buffers()
    firsts = paths.starts + 2 * np.arange(count + 1)
    return _binaries(np.frombuffer(starts, np.int64, len(picks) + 1)[firsts], content)


def multilinestring_wkb(lines: Any, counts: Array) -> Any:
    """Group the LineStrings `lines` into MultiLineStrings, with `counts` of them in each."""
    headers = np.empty(len(counts), _HEADER)
    headers["little_endian"], headers["kind"], headers["size"] = 1, _MULTI_LINE_STRING, counts
    _, offsets, content = lines.buffers()
    starts = np.frombuffer(offsets, np.int64, len(lines) + 1)[starts_of(counts)]
    whole = np.insert(
        np.frombuffer(content, np.uint8, starts[-1]),
        starts[:-1].repeat(_HEADER.itemsize),
        headers.view(np.uint8),
    )
    return _binaries(starts + _HEADER.itemsize * np.arange(len(starts)), _buffer(whole))


def _binaries(starts: Longs, content: Any) -> Any:
    """Build an Arrow binary array from buffers. Arrow's other constructors import pandas."""
    buffers = [None, _buffer(starts.astype(np.int64)), content]
    return pa.Array.from_buffers(pa.large_binary(), len(starts) - 1, buffers)


def _buffer(values: Array) -> Any:
    return pa.py_buffer(np.ascontiguousarray(values).reshape(-1).view(np.uint8))
