"""Renaming and deleting a dataset."""

import dash_mantine_components as dmc
from dash import Input, Output, State, ctx, html
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.workspace.store.datasets import Dataset
from ..shell import address
from ..shell.messages import notify
from ..shell.wiring import callback, workspace
from ..widgets.icons import icon_button
from ..widgets.widget import STAYS_MOUNTED, attributes
from .parts import dialog
from .state import DATASET, PATH, report_link
from .wording import contents, scene_of

NAME, RENAME = "data-new-name", "data-rename"
ASK, DIALOG, LOSSES, KEEP, DELETE = (
    f"data-delete-{part}" for part in ("ask", "dialog", "losses", "no", "yes")
)


def layout(dataset: Dataset) -> list[Component]:
    return [_renamer(dataset), icon_button("trash", "Delete", id=ASK), _confirmation(dataset)]


def _renamer(dataset: Dataset) -> Component:
    form = [
        dmc.TextInput(
            id=NAME,
            label="Name of the dataset",
            value=dataset.name,
            debounce=True,
            flex=1,
            size="xs",
            **attributes(data_saved=dataset.name),
        ),
        dmc.Button("Save", id=RENAME, size="xs"),
    ]
    dropdown = dmc.PopoverDropdown(dmc.Group(form, align="end", gap="xs"))
    popover: Component = dmc.Popover(
        [dmc.PopoverTarget(icon_button("edit", "Rename")), dropdown],
        position="bottom-end",
        width=340,
        trapFocus=True,
        returnFocus=True,
        **STAYS_MOUNTED,
    )
    return popover


def _confirmation(dataset: Dataset) -> Component:
    buttons = [
        dmc.Button(
            "Keep it", id=KEEP, variant="default", size="xs", **attributes(data_autofocus="true")
        ),
        dmc.Button("Delete for good", id=DELETE, color="red.9", size="xs"),
    ]
    content = [
        html.P("This cannot be undone. With the dataset go:"),
        html.Ul(id=LOSSES),
        html.P("The files that you imported it from are not touched.", className="hint"),
        dmc.Group(buttons, justify="end", gap="xs"),
    ]
    return dialog(DIALOG, f"Delete “{dataset.name}”?", content)


@callback(
    Input(RENAME, "n_clicks"),
    Input(NAME, "n_submit"),
    State(NAME, "value"),
    State(DATASET, "data"),
    prevent_initial_call=True,
)
def rename(_clicks: int, _submits: int, name: str, dataset: str) -> None:
    address.go(report_link(workspace().datasets.rename(dataset, name).id))


@callback(
    Output(DIALOG, "opened"),
    Output(LOSSES, "children"),
    Input(ASK, "n_clicks"),
    Input(KEEP, "n_clicks"),
    State(DATASET, "data"),
    prevent_initial_call=True,
)
def ask(_asked: int, _kept: int, dataset: str) -> tuple[bool, list[Component]]:
    """Ask before deleting. What would be lost is counted now, as another tab may add to it."""
    losses = _losses(workspace().datasets.get(dataset))
    return ctx.triggered_id == ASK, [html.Li(loss) for loss in losses]


def _losses(dataset: Dataset) -> list[str]:
    runs = sum(run.dataset == dataset.id for run in workspace().runs.all())
    saved = [counted(runs, "saved run")] if runs else []
    if dataset.kind == "trips":
        return [f"its {contents(dataset)} and its roads", *saved, "any names you gave its routes"]
    labels = len(workspace().tracks.labels(dataset.id).all())
    kept = " and its ".join(filter(None, [contents(dataset), scene_of(dataset)]))
    labelled = [f"the labels of {counted(labels, 'track')}"] if labels else []
    return [f"its {kept}", *labelled, *saved, "any groups you edited by hand"]


@callback(Input(DELETE, "n_clicks"), State(DATASET, "data"), prevent_initial_call=True)
def delete(_: int, dataset_id: str) -> None:
    dataset = workspace().datasets.get(dataset_id)
    workspace().datasets.delete(dataset.id)
    notify(f"Deleted “{dataset.name}”.")
    address.go(PATH)
