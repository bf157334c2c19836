"""The road network: a directed graph whose edges have a shape and a length in metres."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from pyproj import Geod, Proj

from ..arrays import Array, Bools, Floats, Ints, Ragged, starts_of

CM_PER_M = 100
MOTORWAY_CLASSES = ("motorway", "motorway_link")


@dataclass(frozen=True, eq=False)
class RoadNetwork:
    """One entry per directed edge. Parallel edges and loops are ordinary.

    Inside pathlens an edge is its position in these arrays. `edge_ids` is what the user's file
    calls it; both directions of a two-way row carry that row's id.
    """

    edge_ids: pl.Series
    names: pl.Series
    tail: Ints
    head: Ints
    lines: Ragged  # WGS 84 (lon, lat) points, from tail to head
    length_cm: Ints  # whole numbers add up exactly, in any order
    classes: pl.Series  # OpenStreetMap's `highway` values, such as "primary"; null where unknown
    banned_turns: Ragged  # runs of two or more edges that a bus may not drive in a row

    @classmethod
    def build(
        cls,
        lines: Ragged,
        tail: Array,
        head: Array,
        *,
        edge_ids: pl.Series | None = None,
        names: pl.Series | None = None,
        classes: pl.Series | None = None,
    ) -> Self:
        """Measure directed `lines` along their geometry. Nodes are numbered from 0."""
        rows = pl.int_range(len(lines), eager=True)
        names = rows.clear(len(lines)) if names is None else names
        classes = rows.clear(len(lines)) if classes is None else classes
        steps = np.r_[Geod(ellps="WGS84").line_lengths(*lines.values.T), 0.0]
        steps[lines.starts[1:] - 1] = 0  # the jump from one line's end to the next one's start
        metres = np.add.reduceat(steps, lines.starts[:-1])
        return cls(
            edge_ids=(rows if edge_ids is None else edge_ids).cast(pl.String).alias("edge_id"),
            names=names.cast(pl.String).alias("name"),
            tail=tail.astype(np.int32),
            head=head.astype(np.int32),
            lines=lines,
            length_cm=np.maximum(np.rint(metres * CM_PER_M), 1).astype(np.int32),
            classes=classes.cast(pl.String).alias("class"),
            banned_turns=Ragged.of([]),
        )

    def __len__(self) -> int:
        return len(self.tail)

    @cached_property
    def node_count(self) -> int:
        return int(max(self.tail.max(), self.head.max())) + 1

    @cached_property
    def junctions(self) -> Floats:
        """(lon, lat) of each node."""
        lonlat = np.zeros((self.node_count, 2))
        lonlat[self.head], lonlat[self.tail] = self.lines.lasts, self.lines.firsts
        return lonlat

    @cached_property
    def length_m(self) -> Floats:
        return self.length_cm / CM_PER_M

    @cached_property
    def is_motorway(self) -> Bools:
        """False wherever the class is unknown."""
        return self.classes.is_in(MOTORWAY_CLASSES).fill_null(False).to_numpy(writable=True)

    @cached_property
    def out_edges(self) -> Ragged:
        """A row per node: the edges that leave it."""
        return self._edges_by(self.tail)

    @cached_property
    def in_edges(self) -> Ragged:
        """A row per node: the edges that arrive at it."""
        return self._edges_by(self.head)

    def _edges_by(self, node: Ints) -> Ragged:
        sizes = np.bincount(node, minlength=self.node_count)
        return Ragged(starts_of(sizes), np.argsort(node, kind="stable").astype(np.int32))

    @cached_property
    def centre(self) -> tuple[float, float]:
        """(lon, lat). Longitudes are averaged as angles, for cities on the 180th meridian."""
        lon, lat = self.lines.values.T
        return float(np.angle(np.exp(1j * np.radians(lon)).mean(), deg=True)), float(lat.mean())

    @cached_property
    def time_zone(self) -> str:
        from tzfpy import get_tz

        return get_tz(*self.centre) or "UTC"

    def to_metres(self, lonlat: Floats) -> Floats:
        """Points in a flat frame around the centre: metres east and north."""
        return np.column_stack(self._projection(lonlat[:, 0], lonlat[:, 1]))

    def to_lonlat(self, metres: Floats) -> Floats:
        """The inverse of `to_metres`."""
        return np.column_stack(self._projection(metres[:, 0], metres[:, 1], inverse=True))

    @cached_property
    def _projection(self) -> Proj:
        lon, lat = self.centre
        return Proj(proj="sterea", lon_0=lon, lat_0=lat, ellps="WGS84")

    @cached_property
    def flat_nodes(self) -> Floats:
        """`junctions` in the frame of `to_metres`."""
        return self.to_metres(self.junctions)

    @cached_property
    def flat_lines(self) -> Ragged:
        """`lines` in the frame of `to_metres`."""
        return Ragged(self.lines.starts, self.to_metres(self.lines.values))

    def is_path(self, edges: Array) -> bool:
        return bool(np.all(self.head[edges[:-1]] == self.tail[edges[1:]]))

    def connected_pieces(self, paths: Ragged) -> Ragged:
        """The paths, cut wherever an edge does not lead to the next."""
        begins = np.ones(len(paths.values) + 1, bool)
        begins[1:-1] = self.head.take(paths.values[:-1]) != self.tail.take(paths.values[1:])
        begins[paths.starts] = True
        return Ragged(np.flatnonzero(begins), paths.values)

    def line_of(self, edges: Array) -> Floats:
        """The (lon, lat) points of a path, with each junction once."""
        lines = self.lines.take(edges)
        return np.delete(lines.values, lines.starts[1:-1], axis=0)
