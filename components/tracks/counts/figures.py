"""The counts as a chart by interval, an origin-destination table and totals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from dash import html
from dash.development.base_component import Component

from ....core.arrays import Bools
from ....core.drawing.captions import counted
from ....core.drawing.tracks import COLOURS
from ....core.tracks.counts import NO_LABEL, Counts, read_time
from ....core.tracks.labelling.gates import label_of
from ....core.tracks.labelling.labels import TrackLabels
from ...widgets.charts import chart, figure, plain
from ...widgets.maps.scene import NO_GROUP, NO_GROUP_COLOUR
from ..parts import kinds_of

COLOURED_LABELS = 9
MOST_BARS = 2000
MOST_ROWS, MOST_PLACES = 100, 30
TICKS = 6
PARTLY_RECORDED = 0.45  # a bar's opacity


@dataclass(frozen=True)
class Counted:
    counts: Counts
    labels: TrackLabels
    kept: Bools  # by the filter
    zone: str

    @cached_property
    def kinds(self) -> list[str | None]:
        return list(compress(kinds_of(self.labels), self.kept))

    @cached_property
    def keys(self) -> dict[str | None, int]:
        """The colour keys of the commonest labels. A filter does not change them."""
        commonest = Counter(filter(None, self.labels.labels)).most_common(COLOURED_LABELS)
        return {label: key for key, (label, _) in enumerate(commonest)}

    @property
    def colour_keys(self) -> list[int]:
        return [self.keys.get(label, NO_GROUP) for label in self.labels.labels]

    @property
    def advice(self) -> str | None:
        if None in self.kinds:
            return "Label the tracks to count them by movement."
        if doubtful := self.kinds.count("doubtful"):
            return f"That includes {counted(doubtful, 'doubtful label')}. Review lists them."
        return None

    def colour(self, label: str | None) -> str:
        return COLOURS[self.keys[label]] if label in self.keys else NO_GROUP_COLOUR


def by_interval(found: Counted, interval: str) -> list[Component]:
    """Only intervals with some recording have a place. A dashed line stands for the others."""
    counts, title = found.counts, html.H3(f"Tracks per {interval.removeprefix('1 ')}")
    starts, seconds, _ = counts.intervals.get_columns()
    if len(starts) > MOST_BARS:
        text = f"{len(starts):,} intervals are too many to draw. The exports have them all."
        return [title, html.P(text, className="hint")]
    is_partial = starts.is_in(counts.partial_intervals()["start"].to_list()).to_numpy()
    times = np.array([read_time(start, found.zone) for start in starts])
    pauses = np.flatnonzero(np.diff(times) > seconds.to_numpy()[:-1])
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    dashes = {"color": NO_GROUP_COLOUR, "dash": "dash", "width": 1}
    shown = figure(
        _bars(found, np.where(is_partial, PARTLY_RECORDED, 1).tolist()),
        barmode="stack",
        bargap=0.15,
        shapes=[{**line, "x0": x, "x1": x, "line": dashes} for x in (pauses + 0.5).tolist()],
        xaxis={"type": "category", "tickangle": 0, "automargin": True, **_ticks(starts.to_list())},
    )
    notes = [
        None if counts.is_dated else "The date is not known: give a start under Recordings.",
        "Pale bars were recorded only in part." if is_partial.any() else None,
        "At a dashed line the camera was off." if len(pauses) else None,
    ]
    note = html.P(" ".join(filter(None, notes)), className="hint")
    return [title, chart(shown, "100%"), note]


def _ticks(starts: list[str]) -> dict[str, object]:
    """A few times of day, with the date wherever it is new."""
    places, texts, day_before = list(range(0, len(starts), -(-len(starts) // TICKS))), [], ""
    for place in places:
        day, _, time = starts[place].rpartition("T")
        texts.append(":".join(time.split(":")[:2]) + (f"<br>{day}" if day != day_before else ""))
        day_before = day
    return {"tickvals": places, "ticktext": texts}


def _bars(found: Counted, opacities: list[float]) -> list[dict[str, object]]:
    table, starts = found.counts.table, found.counts.intervals["start"]
    names = starts.str.replace("T", " ").to_list()
    is_coloured = pl.col("label").is_in(list(found.keys))
    rest = "Others" if found.keys else NO_LABEL
    bars: list[dict[str, object]] = []
    for label in [*found.keys, None]:
        rows = table.filter(pl.col("label") == label if label else ~is_coloured)
        heights = rows.group_by("start", maintain_order=True).agg(pl.sum("count"))["count"]
        bar: dict[str, object] = {
            "type": "bar",
            "x": names,
            "y": heights.to_list(),
            "marker": {"color": found.colour(label), "opacity": opacities},
            "hovertemplate": f"{plain(label or rest)}: %{{y:,}}<br>%{{x}}<extra></extra>",
        }
        bars += [bar] if len(heights) else []
    return bars


def tables(found: Counted) -> list[Component]:
    sections = {"Origins and destinations": _origins(found), "Movements": _by_label(found)}
    return [html.Section([html.H3(title), *parts]) for title, parts in sections.items()]


def _by_label(found: Counted) -> list[Component]:
    totals, table = found.counts.by_label().rows(), found.counts.table
    sums = table.group_by("label", "class").agg(pl.sum("count")).rows()
    by_class = {(label, name): count for label, name, count in sums}
    classes = sorted(set(table["class"])) if table["class"].n_unique() > 1 else []
    rows = [
        _row(
            [_swatch(found, label), label],
            [*(_cell(by_class.get((label, name), 0)) for name in classes), _cell(total)],
        )
        for label, total in totals[:MOST_ROWS]
    ]
    more = len(totals) - MOST_ROWS
    note = [html.P(f"The exports have {more:,} more.", className="hint")] if more > 0 else []
    return [_table(["Label", *classes, "Total"], rows), *note]


def _origins(found: Counted) -> list[Component]:
    counts = found.counts
    cells = {(a, b): count for a, b, count in counts.origins_and_destinations().rows()}
    origins, ends = (sorted({pair[side] for pair in cells}) for side in (0, 1))
    if not cells:
        text = "This table needs labels that read “A to B”. Gates give every track one."
        return [html.P(text, className="hint")]
    if max(len(origins), len(ends)) > MOST_PLACES:
        return [
            html.P("There are too many places to show. See the Excel export.", className="hint")
        ]
    grid = np.array([[cells.get((origin, end), 0) for end in ends] for origin in origins])

    def movement(origin: str, end: str) -> Component:
        count, label = cells.get((origin, end), 0), label_of(origin, end)
        swatch = _swatch(found, label) if label in found.keys else None
        return html.Td([swatch, f"{count:,}"], style={"--shade": f"{count / grid.max():.2f}"})

    rows = [
        _row(origin, [*(movement(origin, end) for end in ends), _cell(total)])
        for origin, total in zip(origins, grid.sum(axis=1), strict=True)
    ]
    rows.append(_row("Total", [*map(_cell, grid.sum(axis=0)), _cell(grid.sum())]))
    other = counts.total - int(grid.sum())
    text = f"Left out: {counted(other, 'track')} whose label does not read “A to B”."
    note = [html.P(text, className="hint")] if other else []
    return [_table(["From ↓ to →", *ends, "Total"], rows, "origins"), *note]


def _table(titles: Sequence[str], rows: list[Component], kind: str = "") -> Component:
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in titles]))
    return html.Table([head, html.Tbody(rows)], className=kind)


def _row(title: str | Sequence[Component | str], cells: Sequence[Component]) -> Component:
    return html.Tr([html.Th(title, scope="row"), *cells])


def _cell(count: int) -> Component:
    return html.Td(f"{count:,}")


def _swatch(found: Counted, label: str) -> Component:
    return html.I(style={"background": found.colour(label)})
