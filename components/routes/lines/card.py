"""The card of the selected line: its riders, when they travel, and how full it is on the way."""

from dash import Input, Output, html
from dash.development.base_component import Component

from ....core.drawing.lines import length_warning
from ....core.drawing.palette import colour_of
from ....core.routes.lines.figures import LineFigures
from ....core.workspace.line_query import LineQuery
from ...shell.wiring import callback, workspace
from ...widgets.charts import chart, figure, plain
from ...widgets.panel import facts
from ..frames.card import MapCard
from ..parts import hours_chart, name_field, renames_with
from ..state import Shown
from . import table
from .buttons import action_button
from .state import MAP, RENAMED, SHOWN, final_query, key_of, selected_lines

CARD = MapCard("lines")
EDITING_HINT = "Drag a point, or the line itself. A double click takes a point away."


def layout() -> Component:
    return CARD.layout("Click a line to edit it. Drop a GTFS feed here to build on today’s lines.")


CARD.closes_by_emptying(MAP.selected)


@callback(
    Output(CARD.box, "hidden"),
    Output(CARD.body, "children"),
    Input(SHOWN, "data"),
    Input(MAP.selected, "data"),
    prevent_initial_call=True,
)
def show(shown: Shown | None, keys: list[int]) -> tuple[bool, object]:
    query = final_query(shown)
    body = contents(query, keys) if query and keys else []
    return not body, body


def contents(query: LineQuery, keys: list[int]) -> list[Component | None]:
    lines = selected_lines(workspace().lines.solve(query), keys)
    if len(lines) == 1:
        return _one_line(query, lines[0])
    return _several(lines) if lines else []


def _one_line(query: LineQuery, line: LineFigures) -> list[Component | None]:
    key, length = key_of(line.number), "round" if line.line.is_loop else "each_way"
    colour, warning = colour_of(key), length_warning(line, query.settings)
    figures = {
        "riders": f"{line.riders:,}",
        "only_on_it": f"{line.only_riders:,}",
        length: f"{line.length_m / 1000:.1f} km",
    }
    if line.running_s:
        figures["to_run"] = f"{line.running_s / 60:.0f} min"
    return [
        name_field({"rename-line": key}, line.number, colour, line.name, "Name of the line"),
        facts(**figures),
        html.P(warning, className="hint refusal"),
        _load_chart(line, colour),
        hours_chart(line.riders_by_hour, colour, "riders"),
        html.P(EDITING_HINT, className="hint"),
        html.Div(_buttons(query, line.number), className="line-buttons"),
    ]


def _several(lines: list[LineFigures]) -> list[Component | None]:
    """Their riders are not added up, as a trip may be able to ride more than one of them."""
    length_km = sum(one.length_m for line in lines for one in line.directions) / 1000
    hint = html.P("Select one line to see its riders, or to edit it.", className="hint")
    return [html.H2(f"{len(lines)} lines"), facts(in_all_directions=f"{length_km:.1f} km"), hint]


def _load_chart(line: LineFigures, colour: str) -> Component:
    """The way back runs from right to left, so that both ways have a place at the same x."""
    traces = []
    for side, one in zip(line.direction_names, line.directions, strict=True):
        shares = [stop.along_m / one.length_m for stop in one.stops]
        is_back = side == "back"
        traces.append(
            {
                "x": [(1 - share if is_back else share) * line.length_m / 1000 for share in shares],
                "y": [*one.load, 0],
                "text": [plain(stop.name) for stop in one.stops],
                "mode": "lines",
                "line": {"color": colour, "shape": "hv", "dash": "2px,2px" if is_back else "solid"},
                "hovertemplate": f"%{{text}}<br>{side}: %{{y:,}} on board<extra></extra>",
            }
        )
    riders = {"nticks": 3, "automargin": True, "tickformat": "~s", "ticklabelstandoff": 8}
    margin = {"l": 6, "r": 14, "t": 6, "b": 18}
    plot = figure(traces, margin=margin, xaxis={"ticksuffix": " km"}, yaxis=riders)
    legend = None if line.line.is_loop else html.Span(" out ──  back ┄┄", className="hint")
    return html.Div([html.H3(["Load along the line", legend]), chart(plot, 78)])


def _buttons(query: LineQuery, number: int) -> list[Component]:
    is_kept = number in query.with_edits_pinned().pinned_numbers
    pin = ("unpin", "Unpin" if number in query.pinned_numbers else "Search again")
    action, label = pin if is_kept else ("pin", "Pin this line")
    return [
        action_button(action, label, "pin", number),
        action_button("remove", "Remove", "trash", number),
    ]


renames_with(table.rename, "rename-line", SHOWN, RENAMED)
