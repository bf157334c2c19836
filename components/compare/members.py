"""How far two panes agree: the headline, and a Sankey chart of how their members move."""

from functools import partial

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, State, html, no_update
from dash.development.base_component import Component

from ...core.analysis.compare.clusterings import Agreement, agreement, ribbons, road_difference
from ...core.drawing.captions import counted
from ...core.workspace.compared import PaneResult, TripResult
from ..shell.wiring import callback, clientside, workspace
from ..widgets.job_watch import JobWatch, Tick, follow, status_of
from ..widgets.widget import attributes
from . import chance, sankey
from .lights import LIGHTS, lights, overlaps
from .panes.frame import badge
from .state import MATCHED, PAIR, PICK, SHOWN, PaneQueries, picked_members, results_of

WATCH = JobWatch("compare-findings", "members")
HEADLINE, FLOWS, PICKER = "compare-headline", "compare-flows", "compare-picker"

# Words for an adjusted Rand index of at least this much.
VERDICTS = {0.995: "agree", 0.8: "nearly agree", 0.4: "partly agree", -np.inf: "differ widely"}


def headline() -> Component:
    lines = _lines("Comparing…", "The first result for a dataset takes longest.")
    parts = [html.Div(lines, id=HEADLINE, className="result"), chance.layout()]
    return html.Div(parts, className="headline", **attributes(aria_live="polite"))


def layout() -> Component:
    return html.Div([WATCH.layout(), html.Div(id=FLOWS, className="result")])


def picker(cluster: str) -> Component:
    """A list of all clusters, for picking by keyboard or picking one too small to click."""
    select: Component = dmc.Select(
        id=PICKER,
        placeholder=f"Pick a {cluster}",
        searchable=True,
        clearable=True,
        clearButtonProps={"aria-label": "Clear the pick"},
        comboboxProps={"width": 340, "position": "bottom-start"},
        limit=300,
        size="xs",
        flex=1,
        miw=110,
        **attributes(aria_label=f"Pick a {cluster}"),
    )
    return select


WATCH.marks_outdated(Input(SHOWN, "data"))


@callback(
    Output(WATCH.status, "data"),
    Output(MATCHED, "data"),
    Output(LIGHTS, "data"),
    Input(SHOWN, "data"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def find_members(shown: PaneQueries, tick: Tick) -> tuple[object, ...]:
    """Assign trips or tracks to their clusters in a job. Later callbacks reuse the result."""
    results = results_of(shown)
    job = follow(tick, tuple(results.items()), partial(overlaps, results))
    status = status_of(job)
    if status["state"] == "running":
        return status, no_update, no_update
    if job.result is None:
        return status, None, None
    return status, shown, lights(results, job.result)


@callback(
    Output(HEADLINE, "children"),
    Output(FLOWS, "children"),
    Input(MATCHED, "data"),
    Input(PAIR, "value"),
    Input(PICK, "data"),
    prevent_initial_call=True,
)
def show(matched: PaneQueries | None, pair: str, pick: str | None) -> tuple[object, object]:
    results = results_of(matched)
    if missing := [letter for letter in pair if letter not in results]:
        waiting = f"Waiting for {' and '.join(missing)}"
        return _lines(waiting, "The panes show what is holding this up."), None
    a, b = (results[letter] for letter in pair)
    found = agreement(a.clustering, b.clustering)
    words = _verdict(" and ".join(pair), a, b, found)
    if not found.shared:
        return words, None
    if (lit := picked_members(results, pick)) is None:
        lit = np.zeros_like(a.clustering.present)
    bands = ribbons(a.clustering, b.clustering, lit, sankey.MOST_CLUSTERS)
    title = [badge(pair[0]), html.H3(f"How {a.member}s move"), badge(pair[1])]
    return words, [html.Div(title, className="flows-title"), sankey.layout(bands, pair, a.member)]


def _verdict(names: str, a: PaneResult, b: PaneResult, found: Agreement) -> list[Component]:
    members = counted(found.shared, a.member)
    roads = None
    if isinstance(a, TripResult) and isinstance(b, TripResult):
        network = workspace().routes.network(a.query.dataset)
        shared = road_difference(network, a.routes, b.routes).shared
        roads = f"{names} share {shared:.0%} of their roads"
    if (index := found.adjusted_rand) is None:
        few = f"only {members}" if found.shared else f"no {a.member}"
        return _lines(roads or names, f"They have {few} in common, so no agreement to measure.")
    verdict = next(words for least, words in VERDICTS.items() if index >= least)
    whose = f"on all {members}" if found.is_everyone else f"on the {members} that they share"
    scale = f" {whose} (adjusted Rand index: 1 is the same, 0 is chance)."
    return _lines(roads or f"{names} {verdict}", [html.Strong(f"Agreement {index:.2f}"), scale])


def _lines(title: str, text: str | list[Component | str]) -> list[Component]:
    return [html.H2(title), html.P(text)]


@callback(Output(PICKER, "data"), Input(MATCHED, "data"), prevent_initial_call=True)
def offer_clusters(matched: PaneQueries | None) -> list[dict[str, str]]:
    return [
        {
            "value": f"{letter}{cluster.key}",
            "label": " · ".join(
                dict.fromkeys([letter, cluster.title, cluster.name or cluster.title])
            ),
        }
        for letter, result in results_of(matched).items()
        for cluster in result.clustering.clusters
    ]


clientside(
    "compare.pickInList",
    Output(PICKER, "value"),
    Input(PICKER, "value"),
    Input(PICKER, "data"),
    Input(PICK, "data"),
    State(PICK, "id"),
    prevent_initial_call=True,
)
