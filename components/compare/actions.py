"""Adding, duplicating, filling, removing and keeping panes. Each goes to a new URL."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, ctx, html, set_props
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.errors import InputError
from ...core.workspace.compared import LineResult, PaneResult, RouteResult, TrackResult, pane_result
from ...core.workspace.params import Params
from ...core.workspace.store.datasets import Dataset
from ..shell import address
from ..shell.messages import notify
from ..shell.wiring import callback, clientside, workspace
from ..widgets.icons import icon
from ..widgets.line_search import line_count
from ..widgets.phrases import line_choices, route_choices, track_cell, track_choices, trip_filter
from .kinds import kind_of
from .panes.frame import EVERY, named_run
from .state import ASKED, DIFFERENCE, NEXT, PAIR, PICK
from .view import LETTERS, Arrangement, pane_of, run_link

NAME_LENGTH = 100
# The fields of an `Arrangement`.
ARRANGEMENT = [
    State(ASKED, "data"),
    State(PAIR, "value"),
    State(PICK, "data"),
    State(DIFFERENCE, "checked"),
]


def add_button(count: int) -> Component:
    button: Component = dmc.Button(
        "Add pane",
        id={"add-pane": "button"},
        leftSection=icon("plus", 14),
        disabled=count == len(LETTERS),
        variant="default",
        size="compact-xs",
    )
    return button


def add_tile() -> Component:
    """The tile for adding a pane, which fills the corner that three panes leave."""
    words: list[Component | str] = [icon("plus", 22), "Add a fourth pane"]
    return html.Button(words, id={"add-pane": "tile"}, className="pane-tile")


def saved_runs(dataset: Dataset, asked: Arrangement, index: int) -> Component:
    kind = kind_of(dataset, asked.panes).name
    runs = [run for run in workspace().runs.all() if (run.dataset, run.kind) == (dataset.id, kind)]
    select: Component = dmc.Select(
        id={"fill": index},
        label="Fill from a saved run",
        placeholder="Choose one" if runs else "None of this dataset is saved yet",
        data=[{"value": run.id, "label": "★ " * run.starred + run.name} for run in runs],
        disabled=not runs,
        size="xs",
    )
    return select


@callback(Input({"add-pane": ALL}, "n_clicks"), ARRANGEMENT, prevent_initial_call=True)
def add(clicks: list[int | None], *state: Any) -> None:
    if any(clicks):
        now = Arrangement(*state)
        kind = kind_of(workspace().datasets.get(now.dataset), now.panes)
        _open(now.adding(kind.variation(now.panes[-1])))


@callback(
    Input(EVERY.duplicate, "n_clicks"),
    Input(EVERY.remove, "n_clicks"),
    Input({"fill": ALL}, "value"),
    ARRANGEMENT,
    prevent_initial_call=True,
)
def rearrange(
    duplicated: list[int | None], removed: list[int | None], filled: list[str | None], *state: Any
) -> None:
    """Copy or remove a pane, or fill it with a run. The page is then built anew."""
    now = Arrangement(*state)
    for index, (run, is_copied, is_removed) in enumerate(
        zip(filled, duplicated, removed, strict=True)
    ):
        if run:
            return _open(now.filling(index, pane_of(workspace().runs.get(run))))
        if is_copied:
            return _open(now.adding(now.panes[index]))
        if is_removed:
            notify(_account_of_removing(index, len(now.panes)))
            return _open(now.removing(index))
    return None


def _account_of_removing(index: int, count: int) -> str:
    moves = [f"{LETTERS[later]} is now {LETTERS[later - 1]}" for later in range(index + 1, count)]
    return " ".join([f"Removed {LETTERS[index]}.", *(f"{move}." for move in moves)])


@callback(Input(DIFFERENCE, "checked"), ARRANGEMENT, prevent_initial_call=True)
def toggle_difference(_: bool, *state: Any) -> None:
    _open(Arrangement(*state))


def _open(arrangement: Arrangement) -> None:
    """Open these panes. The browser does it, as only it knows where the maps are looking."""
    set_props(NEXT, {"data": arrangement.url})


clientside(
    "compare.goKeepingView",
    Input(NEXT, "data"),
    State(address.ADDRESS, "id"),
    prevent_initial_call=True,
)


@callback(
    Input(EVERY.keep, "n_clicks"),
    State(EVERY.query, "data"),
    State(EVERY.shown, "data"),
    prevent_initial_call=True,
)
def keep(clicks: list[int | None], asked: list[Params], shown: list[Params | None]) -> None:
    if not any(clicks):
        return
    index = ctx.triggered_id["pane"]
    if shown[index] != asked[index]:
        raise InputError(f"{LETTERS[index]} has no result to keep yet.")
    result = pane_result(workspace(), asked[index])
    run = named_run(asked[index]) or result.keep(" · ".join(_description(result))[:NAME_LENGTH])
    notify(f"Kept as “{run.name}”, under Runs.")
    # Tracks go on in the pane's own cell, where the groups can still be edited.
    if isinstance(result, TrackResult):
        address.go(address.link("/tracks", result.cell.query.to_params()))
    else:
        address.go(run_link(run))


def _description(result: PaneResult) -> list[str]:
    if isinstance(result, RouteResult):
        size = counted(len(result.solution.routes), "route")
        return [size, *route_choices(result.query), *trip_filter(result.query.filter)]
    if isinstance(result, LineResult):
        size = counted(line_count(result.query), "bus line")
        return [size, *line_choices(result.query), *trip_filter(result.query.filter)]
    cell = result.query.at(result.cell.w, result.cell.alpha)
    return [
        counted(result.cell.group_count, "group"),
        *track_choices(cell.settings),
        *track_cell(cell),
    ]
