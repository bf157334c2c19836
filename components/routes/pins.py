"""Routes that must stay, such as an existing bus line. The slider then counts the others."""

import base64
from collections.abc import Iterable

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.routes.settings import RouteSettings
from ...core.workspace.params import Params
from ...core.workspace.route_query import RouteQuery
from ..shell.downloads import scratch_folder
from ..shell.messages import notify
from ..shell.wiring import callback, workspace
from ..widgets.icons import icon
from .state import BASE_QUERY, PINS

UPLOAD, WORDS, UNPIN = "routes-pin-upload", "routes-pin-words", "routes-unpin"
INVITATION = "Pin a route from GeoJSON"


def layout() -> Component:
    words = html.Span([icon("pin", 14), " ", html.Span(INVITATION, id=WORDS)])
    # The label names the file field, and opens it on a click.
    upload = html.Label(dcc.Upload(words, id=UPLOAD, accept=".geojson,.json", disable_click=True))
    unpin = dmc.Button(id=UNPIN, display="none", variant="default", size="compact-xs")
    return html.Div([upload, unpin], className="routes-pins")


def as_params(paths: Iterable[tuple[int, ...]]) -> Params:
    query = RouteQuery("", settings=RouteSettings(pinned=tuple(dict.fromkeys(paths))))
    return [pair for pair in query.to_params() if pair[0] == "pin-path"]


@callback(
    Output(PINS, "data", allow_duplicate=True),
    Output(UPLOAD, "contents"),
    Input(UPLOAD, "contents"),
    State(BASE_QUERY, "data"),
    running=[(Output(WORDS, "children"), "Matching the line to the roads…", INVITATION)],
    prevent_initial_call=True,
)
def pin_file(contents: str, base: Params) -> tuple[Params, None]:
    # Few runs pin a route, so the reader and the matcher are not loaded at start-up.
    from ...core.io.geo.geodata import read_lines
    from ...core.roads.matching import match_lines

    query = RouteQuery.from_params(base)
    with scratch_folder() as folder:
        file = folder / "route.geojson"
        file.write_bytes(base64.b64decode(contents.partition(",")[2]))
        lines = read_lines(file)
    network = workspace().routes.network(query.dataset)
    paths = match_lines(network, lines)
    notify(f"Pinned {counted(len(paths), 'route')}. The slider counts the others.")
    return as_params([*query.settings.pinned, *paths]), None


@callback(
    Output(PINS, "data", allow_duplicate=True), Input(UNPIN, "n_clicks"), prevent_initial_call=True
)
def unpin_all(_: int) -> Params:
    return []


@callback(Output(UNPIN, "children"), Output(UNPIN, "display"), Input(PINS, "data"))
def offer_unpinning(pins: Params) -> tuple[str, str]:
    return f"Unpin {counted(len(pins), 'route')}", "block" if pins else "none"
