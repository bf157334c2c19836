"""The Sankey chart. A click on a cluster picks it."""

from collections.abc import Sequence

from dash import Input, State
from dash.development.base_component import Component
from PIL import ImageColor

from ...core.analysis.compare.clusterings import Ribbon
from ..shell.wiring import clientside
from ..widgets.charts import chart, figure, plain
from .state import PICK

GRAPH = "compare-sankey"
MOST_CLUSTERS = 14  # on each side; more would push the figures out of sight
TITLE_HEIGHT = 20
PLAIN, LIT, FADED = 0.35, 0.75, 0.1  # opacities of a ribbon


def layout(ribbons: Sequence[Ribbon], pair: str, member: str) -> Component:
    sources = [(pair[0], ribbon.source) for ribbon in ribbons]
    targets = [(pair[1], ribbon.target) for ribbon in ribbons]
    nodes = list(dict.fromkeys(sources + targets))
    unlit = FADED if any(ribbon.is_lit for ribbon in ribbons) else PLAIN
    count = f"%{{value:,}} {member}s<extra></extra>"
    node = {
        "label": [cluster.title for _, cluster in nodes],
        "color": [cluster.colour for _, cluster in nodes],
        "customdata": [plain(cluster.name or cluster.title) for _, cluster in nodes],
        "hovertemplate": f"%{{customdata}}: {count}",
        "pad": 11,
        "thickness": 14,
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
    height = f"max(28vh, {TITLE_HEIGHT * max(len(set(sources)), len(set(targets)))}px)"
    return chart(figure([trace], margin={"l": 0, "r": 0, "t": 6, "b": 6}), height, id=GRAPH)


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
