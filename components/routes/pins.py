"""Routes that must stay, such as an existing bus line. The slider then counts the others."""

import dash_mantine_components as dmc
from dash import Input, Output, State, html, no_update
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.workspace.params import Params
from ...core.workspace.route_query import RouteQuery
from ..shell.messages import notify
from ..shell.wiring import callback, workspace
from ..widgets.file_picker import ChosenFile, FilePicker, on_disk
from ..widgets.widget import attributes
from .state import BASE_QUERY, PINS, K, query_of

PICKER = FilePicker("routes")
UNPIN, NOTES = "routes-unpin", "routes-pin-notes"
INVITATION = "Pin a route from a file"


def layout() -> Component:
    unpin = dmc.Button(id=UNPIN, display="none", variant="default", size="compact-xs")
    notes = html.Div(id=NOTES, className="routes-pin-notes", **attributes(aria_live="polite"))
    row = html.Div([PICKER.layout("pin", INVITATION), unpin], className="routes-pins")
    return html.Div([notes, row])


def as_params(query: RouteQuery) -> Params:
    return [pair for pair in query.to_params() if pair[0] in ("pin-path", "pin-name", "numbers")]


@callback(
    Output(PINS, "data", allow_duplicate=True),
    Output(NOTES, "children", allow_duplicate=True),
    Input(PICKER.file, "data"),
    State(BASE_QUERY, "data"),
    State(K, "value"),
    running=[(Output(PICKER.words, "children"), "Matching the line to the roads…", INVITATION)],
    prevent_initial_call=True,
)
def pin_file(file: ChosenFile, base: Params, k: int) -> tuple[object, list[Component]]:
    # Few runs pin a route, so the readers and the matcher are not loaded at start-up.
    from ...core.analysis.routes.pins import read_pins

    service, query = workspace().routes, query_of(base, k)
    with on_disk(file) as path:
        added = read_pins(service.network(query.dataset), [path], query.line_names)
    notes: list[Component] = [html.P(note) for note in added.notes]
    if not added.names:
        return no_update, notes
    pinned = service.repinned(query, query.pins | added.names)
    if not notes:  # it would cover them
        count = counted(len(added.names), "route")
        notify(f"Pinned {count} from {file['name']}. The slider counts the others.")
    return as_params(pinned), notes


@callback(
    Output(PINS, "data", allow_duplicate=True),
    Output(NOTES, "children", allow_duplicate=True),
    Input(UNPIN, "n_clicks"),
    prevent_initial_call=True,
)
def unpin_all(_: int) -> tuple[Params, None]:
    return [], None


@callback(Output(UNPIN, "children"), Output(UNPIN, "display"), Input(PINS, "data"))
def offer_unpinning(params: Params) -> tuple[str, str]:
    count = len(RouteQuery.from_params(params).pins)
    return f"Unpin {counted(count, 'route')}", "block" if count else "none"
