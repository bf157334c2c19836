"""The Sankey chart. A click on a cluster picks it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from dash import Input, State
from dash.development.base_component import Component
from PIL import ImageColor

from ...core.analysis.compare.clusterings import NamedCluster, Ribbon
from ..shell.wiring import clientside
from ..widgets.charts import chart, figure, plain
from .state import PICK

GRAPH = "compare-sankey"
MOST_CLUSTERS = 14  # on each side; more would push the figures out of sight
TITLE_HEIGHT, LEAST_HEIGHT, GAP, THICKNESS = 20, 220, 11, 14  # pixels
EDGE = 0.001  # Plotly ignores a place of 0
PLAIN, LIT, FADED = 0.35, 0.75, 0.1  # opacities of a ribbon

Column = dict[NamedCluster, int]  # the members of each cluster, from the top down


def layout(ribbons: Sequence[Ribbon], pair: str, member: str) -> Component:
    sources = [(pair[0], ribbon.source) for ribbon in ribbons]
    targets = [(pair[1], ribbon.target) for ribbon in ribbons]
    left, right = _columns(ribbons)
    nodes = [(pair[0], one) for one in left] + [(pair[1], one) for one in right]
    height = max(LEAST_HEIGHT, TITLE_HEIGHT * max(len(left), len(right)))
    unlit = FADED if any(ribbon.is_lit for ribbon in ribbons) else PLAIN
    count = f"%{{value:,}} {member}s<extra></extra>"
    node = {
        "label": [cluster.title for _, cluster in nodes],
        "color": [cluster.colour for _, cluster in nodes],
        "customdata": [plain(cluster.name or cluster.title) for _, cluster in nodes],
        "hovertemplate": f"%{{customdata}}: {count}",
        "x": [EDGE] * len(left) + [1 - EDGE] * len(right),
        "y": _middles([left, right], height),
        "pad": GAP,
        "thickness": THICKNESS,
        "line": {"width": 0},
    }
    link = {
        "source": list(map(nodes.index, sources)),
        "target": list(map(nodes.index, targets)),
        "value": [ribbon.count for ribbon in ribbons],
        "color": [_tint(one.source.colour, LIT if one.is_lit else unlit) for one in ribbons],
        "hovertemplate": f"%{{source.label}} → %{{target.label}}: {count}",
    }
    picks = [None if one.key is None else f"{letter}{one.key}" for letter, one in nodes]
    trace = {"type": "sankey", "arrangement": "fixed", "node": node, "link": link, "meta": picks}
    margin = THICKNESS // 2
    return chart(
        figure([trace], margin=dict.fromkeys("lrtb", margin)), height + 2 * margin, id=GRAPH
    )


def _columns(ribbons: Sequence[Ribbon]) -> tuple[Column, Column]:
    """The largest first on the left, and on the right each cluster level with its members.

    Plotly's own order would change with every pick, since that splits the ribbons.
    """
    sent, received, levels = (
        Counter[NamedCluster](),
        Counter[NamedCluster](),
        Counter[NamedCluster](),
    )
    for ribbon in ribbons:
        sent[ribbon.source] += ribbon.count
        received[ribbon.target] += ribbon.count
    left = sorted(sent, key=lambda one: (one.key is None, -sent[one], one.title))
    for ribbon in ribbons:
        levels[ribbon.target] += left.index(ribbon.source) * ribbon.count
    right = sorted(
        received, key=lambda one: (one.key is None, levels[one] / received[one], one.title)
    )
    return {one: sent[one] for one in left}, {one: received[one] for one in right}


def _middles(columns: Sequence[Column], height: int) -> list[float]:
    """The middle of each bar as a share of the height. Both columns fill all of it."""
    bars = height - GAP * (max(map(len, columns)) - 1)
    middles = []
    for column in columns:
        sizes = np.array(list(column.values())) * bars / sum(column.values())
        gap = (height - bars) / max(len(column) - 1, 1)
        middles += ((sizes.cumsum() - sizes / 2 + gap * np.arange(len(column))) / height).tolist()
    return middles


def _tint(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*ImageColor.getrgb(colour), opacity)


clientside(
    "compare.pickInChart",
    Input(GRAPH, "clickData"),
    State(GRAPH, "figure"),
    State(PICK, "data"),
    State(PICK, "id"),
    prevent_initial_call=True,
)
