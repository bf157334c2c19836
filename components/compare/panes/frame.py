"""The frame of a pane: its letter, title and buttons, around its sliders and its map or scene."""

from collections.abc import Sequence

import dash_mantine_components as dmc
from dash import ALL, MATCH, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ....core.workspace.params import Params
from ....core.workspace.store.runs import Run
from ...shell.wiring import clientside, workspace
from ...widgets.icons import icon, icon_button
from ...widgets.job_watch import JobWatch
from ...widgets.widget import Part, Widget, attributes
from ..state import ASKED, PANE_COLOURS, PICK, SHOWN, TAB
from ..view import FEWEST_PANES, LETTERS, pane_of


class Pane(Widget):
    """`screen` tells panes of routes from those of tracks."""

    query = Part()  # `data`: the params that its controls ask for
    shown = Part()  # `data`: the params of the result in it, once that is final
    title = Part()
    summary = Part()
    light = Part()  # `children`: where the picked members are in this pane
    adjust = Part()
    duplicate = Part()
    remove = Part()
    keep = Part()

    @property
    def watch(self) -> JobWatch:
        return JobWatch(self.screen, self.pane)

    def layout(self, params: Params, count: int, sliders: Component, view: Component) -> Component:
        letter = LETTERS[self.pane]
        heading = [badge(letter), html.H2(id=self.title), *self._buttons(letter, count)]
        notes = [
            html.P(id=self.summary, className="result"),
            html.P(id=self.light, className="result", role="status"),
            self.watch.layout(),
        ]
        return html.Section(
            [
                html.Div(heading, className="pane-heading"),
                html.Div(sliders, className="pane-sliders"),
                html.Div([view, html.Div(notes, className="pane-notes")], className="pane-view"),
                dcc.Store(self.query, data=params),
                dcc.Store(self.shown),
            ],
            className="pane",
            **attributes(aria_label=f"Pane {letter}"),
        )

    def marks_outdated(self) -> None:
        """For the panes of one `screen`. With any screen, the pattern would fit every watch."""
        self.watch.marks_outdated(Input(self.query, "data"))

    def _buttons(self, letter: str, count: int) -> list[Component]:
        is_full, is_needed = count == len(LETTERS), count == FEWEST_PANES
        keep = dmc.Button(
            "Keep",
            id=self.keep,
            leftSection=icon("save", 14),
            variant="light",
            size="compact-xs",
            className="needs-result",
            attributes={"root": {"title": "Save it as a run, and open it"}},
        )
        return [
            icon_button("settings", f"Set up {letter}", id=self.adjust, size=26),
            icon_button("copy", f"Duplicate {letter}", id=self.duplicate, **_small(is_full)),
            icon_button("close", f"Remove {letter}", id=self.remove, **_small(is_needed)),
            keep,
        ]


def _small(is_hidden: bool) -> dict[str, object]:
    return {"size": 26, "display": "none" if is_hidden else None}


def badge(letter: str) -> Component:
    colour = PANE_COLOURS[LETTERS.index(letter)]
    return html.Span(letter, className="pane-badge", style={"background": colour})


def title_of(params: Params, phrases: Sequence[str]) -> Component:
    """A pane's title, which for a saved run is its name."""
    run = named_run(params)
    title = run.name if run else " · ".join(phrases)
    return html.Span(title, title=title)


def named_run(params: Params) -> Run | None:
    """The saved run that a pane was filled from, as long as the pane still shows it."""
    asked = {(name, text) for name, text in params}
    return next((run for run in workspace().runs.all() if set(pane_of(run)) == asked), None)


EVERY, _any = Pane(ALL, ALL), Pane(MATCH, MATCH)

for _store, _parts in ((ASKED, EVERY.query), (SHOWN, EVERY.shown)):
    clientside(
        "compare.gather",
        Output(_store, "data"),
        Input(_parts, "data"),
        State(_store, "data"),
        State(PICK, "data"),
        State(PICK, "id"),
    )
clientside(
    "compare.adjust",
    Input(_any.adjust, "n_clicks"),
    State(_any.adjust, "id"),
    State(TAB, "id"),
    prevent_initial_call=True,
)
