"""The same lines, scored in each period of the week."""

from functools import partial

import dash_mantine_components as dmc
import polars as pl
from dash import Input, Output, html
from dash.development.base_component import Component

from ...shell.wiring import callback, workspace
from ...widgets.icons import icon
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from ..state import Shown
from .state import SHOWN, TAB, final_query

TITLE = "Periods"
WATCH = JobWatch("lines", "periods")
TABLE, DOWNLOAD = "lines-periods", "lines-periods-download"

HEADINGS = {
    "period": "Trips that start",
    "trips": "Trips",
    "riders": "Riders",
    "share": "Share",
    "existing_riders": "Today",
}


def layout() -> list[Component]:
    download = dmc.Button(
        "Download as CSV",
        id=DOWNLOAD,
        leftSection=icon("download", 14),
        className="needs-result",
        variant="default",
        size="compact-xs",
    )
    return [WATCH.layout(), html.Div(id=TABLE, className="result"), download]


@callback(
    Output(WATCH.status, "data"),
    Output(TABLE, "children"),
    Output(DOWNLOAD, "display"),
    Input(SHOWN, "data"),
    Input(TAB, "value"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def show(shown: Shown | None, tab: str, tick: Tick) -> tuple[object, object, str]:
    if (query := final_query(shown)) is None or tab != TITLE:
        return (
            None,
            html.P("The periods are counted once there is a result.", className="hint"),
            "none",
        )
    service = workspace().lines
    if not (plan := service.solve(query)).is_timed:
        return None, html.P("These trips have no times, so no periods.", className="hint"), "none"
    job = follow(tick, query, partial(service.analysis(query).periods, plan))
    if job.result is None:
        return status_of(job), None, "none"
    table = job.result if query.existing else job.result.drop("existing_riders")
    note = "Trips are those too long to walk. Each line has a column: scroll sideways for more."
    return None, [_table(table), html.P(note, className="hint")], "block"


def _table(periods: pl.DataFrame) -> Component:
    titles = [HEADINGS.get(name) or name.replace("line_", "Line ") for name in periods.columns]
    rows = [
        html.Tr([html.Th(period, scope="row"), *(html.Td(_figure(cell)) for cell in cells)])
        for period, *cells in periods.rows()
    ]
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in titles]))
    table = html.Table([head, html.Tbody(rows)], className="figures")
    return html.Div(table, className="line-periods", tabIndex="0")


def _figure(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.0%}"
