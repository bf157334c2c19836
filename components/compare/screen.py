"""How the Compare screen is laid out, and how it reads and writes its URL."""

from dataclasses import replace

import dash_mantine_components as dmc
from dash import Input, State, dcc, html
from dash.development.base_component import Component

from ...core.workspace.params import Params
from ...core.workspace.store.datasets import Dataset
from ..shell import address
from ..shell.screen import Screen, View
from ..shell.wiring import callback
from ..widgets.widget import attributes
from . import actions, convergence, difference, figures, members
from .kinds import kind_of
from .lights import LIGHTS, TAKERS
from .panes.frame import badge
from .state import ASKED, DIFFERENCE, MATCHED, NEXT, PAIR, PICK, SHOWN, TAB
from .view import FEWEST_PANES, LETTERS, Arrangement


def layout(view: View) -> Component:
    dataset, asked = view.dataset, _arrangement_in(view)
    count = len(asked.panes)
    panes = [
        kind_of(dataset, asked.panes).pane(dataset, index, count, params)
        for index, params in enumerate(asked.panes)
    ]
    if asked.difference:
        panes.append(difference.layout(dataset))
    elif count % 2:
        panes.append(actions.add_tile())
    return html.Div(
        [
            html.Div([members.headline(), _tabs(dataset, asked)], className="panel"),
            html.Div(panes, className="panes", **attributes(data_panes=str(count))),
            dcc.Store(PICK, data=asked.pick),
            *(dcc.Store(name) for name in (ASKED, SHOWN, MATCHED, NEXT, LIGHTS, TAKERS)),
        ],
        className=f"workbench compare compare-{dataset.kind}",
    )


def _arrangement_in(view: View) -> Arrangement:
    dataset = view.dataset
    asked = Arrangement.read(view.params, dataset.id)
    if len(asked.panes) < FEWEST_PANES:
        panes = kind_of(dataset, asked.panes).starting_queries(
            dataset, next(iter(asked.panes), None)
        )
        asked = replace(asked, panes=panes)
    pair = asked.pair if asked.pair in asked.pairs else Arrangement.pair
    return replace(asked, pair=pair, difference=asked.difference and dataset.kind == "trips")


def _tabs(dataset: Dataset, asked: Arrangement) -> Component:
    findings = [_choices(dataset, asked), members.layout(), figures.layout(), convergence.layout()]
    names = [dmc.TabsTab("Side by side", value="findings")]
    pages = [dmc.TabsPanel(findings, value="findings", tabIndex=0)]
    for index, params in enumerate(asked.panes):
        label = attributes(aria_label=f"Settings of {LETTERS[index]}")
        names.append(dmc.TabsTab(badge(LETTERS[index]), value=str(index), **label))
        settings = kind_of(dataset, asked.panes).settings(dataset, index, params)
        pages.append(
            dmc.TabsPanel([actions.saved_runs(dataset, asked, index), *settings], value=str(index))
        )
    bar = html.Div([dmc.TabsList(names), actions.add_button(len(asked.panes))], className="tab-bar")
    tabs: Component = dmc.Tabs([bar, *pages], id=TAB, value="findings", className="panel-tabs")
    return tabs


def _choices(dataset: Dataset, asked: Arrangement) -> Component:
    pair = dmc.Select(
        id=PAIR,
        data=[{"value": pair, "label": " and ".join(pair)} for pair in asked.pairs],
        value=asked.pair,
        allowDeselect=False,
        display="block" if len(asked.pairs) > 1 else "none",
        size="xs",
        w=96,
        **attributes(aria_label="The pair to compare"),
    )
    switch = dmc.Switch(
        id=DIFFERENCE,
        label="Difference map",
        checked=asked.difference,
        display="block" if dataset.kind == "trips" else "none",
        size="xs",
    )
    row: Component = dmc.Group(
        [pair, members.picker(kind_of(dataset, asked.panes).cluster), switch], gap=10
    )
    return row


@callback(
    address.remembered(),
    Input(ASKED, "data"),
    Input(PAIR, "value"),
    Input(PICK, "data"),
    State(DIFFERENCE, "checked"),
    State(MATCHED, "data"),
    prevent_initial_call=True,
)
def write_url(
    panes: list[Params], pair: str, pick: str | None, has_map: bool, matched: object
) -> dict[str, str]:
    # On arrival the URL is only spelled out in full, which is no step for Back to undo.
    return address.remember(Arrangement(panes, pair, pick, has_map).url, replace=matched is None)


SCREEN = Screen("Compare", "compare", layout, kinds=("trips", "tracks"))
