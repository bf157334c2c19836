"""A saved run: what it records, and what can be done with it."""

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.workspace.line_query import LineQuery
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.store.datasets import Dataset
from ...core.workspace.store.runs import Run
from ...core.workspace.track_query import TrackQuery
from ..compare.view import compare_link, pane_of, run_link
from ..shell import address
from ..shell.messages import notify
from ..shell.wiring import callback, workspace
from ..widgets import phrases
from ..widgets.icons import icon, icon_button
from ..widgets.widget import Part, Widget, attributes

PATH = "/runs"


class RunCard(Widget):
    """`pane` is the run's id."""

    star = Part()
    name = Part()
    delete = Part()

    def layout(self, run: Run, dataset: Dataset) -> Component:
        star = icon_button("star", "Star", id=self.star, **attributes(aria_pressed=_flag(run)))
        name = dmc.TextInput(
            id=self.name,
            value=run.name,
            debounce=True,
            rightSection=icon("edit", 14),
            rightSectionPointerEvents="none",
            variant="unstyled",
            className="run-name",
            **attributes(aria_label="Name of the run", data_saved=run.name),
        )
        facts = [
            html.Div([html.Dt(title), html.Dd(text)])
            for title, text in _facts(run, dataset).items()
        ]
        return html.Article(
            [
                html.Div([star, name, *_links(run), self._delete()], className="run-heading"),
                html.P(run.summary),
                html.Dl(facts),
                _command(run),
                dcc.Store(self.id("run"), data=run.id),
            ],
            className="run",
        )

    def _delete(self) -> Component:
        question = [
            dmc.Text("Delete this run? Its data, names and labels stay.", size="xs", flex=1),
            dmc.Button("Delete it", id=self.delete, color="red.9", size="xs"),
        ]
        popover: Component = dmc.Popover(
            [
                dmc.PopoverTarget(icon_button("trash", "Delete")),
                dmc.PopoverDropdown(dmc.Group(question, wrap="nowrap")),
            ],
            position="bottom-end",
            width=300,
            trapFocus=True,
            returnFocus=True,
        )
        return popover


def _flag(run: Run) -> str:
    return "true" if run.starred else "false"


def _links(run: Run) -> list[Component]:
    """Not Mantine's anchors: they decode an address, which would undo the escapes in this one."""
    compare, reopen = compare_link(pane_of(run)), run_link(run)
    return [
        dcc.Link([icon("compare", 14), html.Span("Compare")], href=compare),
        dcc.Link(
            [icon("tracks" if run.kind == "tracks" else "routes", 14), html.Span("Open")],
            href=reopen,
            className="open",
        ),
    ]


def _facts(run: Run, dataset: Dataset) -> dict[str, str]:
    if run.kind == "routes":
        query = RouteQuery.from_params(run.params)
        size = dataset.size_at(query.revision)
        data, kept = counted(size, "trip"), phrases.trip_filter(query.filter)
        choices = ([] if query.capacity else [f"k {query.k}"]) + phrases.route_choices(query)
        seed = query.settings.seed
    elif run.kind == "lines":
        plan = LineQuery.from_params(run.params)
        data = counted(dataset.size_at(plan.revision), "trip")
        kept, seed = phrases.trip_filter(plan.filter), plan.settings.seed
        choices = ["Bus lines", f"k {plan.k}", *phrases.line_choices(plan)]
    else:
        cell = TrackQuery.from_params(run.params)
        data, kept = counted(dataset.size, "track"), []
        choices = phrases.track_cell(cell) + phrases.track_choices(cell.settings)
        seed = cell.settings.seed
    return {
        "Data": f"{dataset.name} · {data}",
        "Filter": " · ".join(kept) or "None",
        "Parameters": " · ".join(choices),
        "Seed": str(seed),
        "Version": run.version,
        "Saved": f"{run.saved_here:%Y-%m-%d %H:%M}",
    }


def _command(run: Run) -> Component:
    command = run.command_in(workspace().path)
    copy = dmc.CopyButton(
        [icon("copy", 14), "Copy"],
        copiedChildren=[icon("check", 14), "Copied"],
        value=command,
        variant="default",
        size="compact-xs",
    )
    return html.Div([html.Code(command, tabIndex="0"), copy], className="run-command")


_any = RunCard("runs", MATCH)


@callback(
    Output(_any.star, "aria-pressed"),
    Input(_any.star, "n_clicks"),
    State(_any.id("run"), "data"),
    prevent_initial_call=True,
)
def toggle_star(_: int, run_id: str) -> str:
    runs = workspace().runs
    runs.star(run_id, not runs.get(run_id).starred)
    return _flag(runs.get(run_id))


@callback(
    Output(_any.name, "value"),
    Output(_any.name, "data-saved"),
    Input(_any.name, "value"),
    State(_any.id("run"), "data"),
    prevent_initial_call=True,
)
def rename(name: str, run_id: str) -> tuple[str, str]:
    """Rename the run. If the field is emptied, it shows the old name again."""
    runs = workspace().runs
    if name.strip() not in ("", runs.get(run_id).name):
        runs.rename(run_id, name)
        notify("Renamed.")
    saved = runs.get(run_id).name
    return saved, saved


@callback(Input(_any.delete, "n_clicks"), State(_any.id("run"), "data"), prevent_initial_call=True)
def delete(_: int, run_id: str) -> None:
    run = workspace().runs.get(run_id)
    workspace().runs.delete(run_id)
    notify(f"Deleted “{run.name}”.")
    address.go(PATH)
