"""Checking a match: trips with their fixes over their paths, and places where the map is wrong."""

from functools import lru_cache
from typing import Any

import dash_leaflet as dl
import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component

from ...core.arrays import Floats
from ...core.drawing.captions import counted
from ...core.drawing.mercator import corners_of, on_map
from ...core.errors import InputError
from ...core.roads.network import RoadNetwork
from ...core.roads.review import OTHER_TRIPS, WORST_TRIPS, Disagreement, MatchReview
from ...core.roads.trips import MatchedTrips
from ...core.workspace import Workspace
from ...core.workspace.importing.import_report import review_of
from ...core.workspace.store.datasets import Dataset
from ..shell.wiring import callback, workspace
from ..widgets.maps.density import roads_url
from ..widgets.maps.road_map import RoadMap
from ..widgets.panel import facts, tabs
from .parts import notes
from .state import report_link

MAP = RoadMap("data-check")
CHECKED, TAB, PAGE = "data-checked", "data-check-tab", "data-check-page"
TRIP, PLACE = "data-check-trip", "data-check-place"
PREVIOUS, NEXT = "data-check-previous", "data-check-next"
TRIPS_TAB, PLACES_TAB = "Trips", "Where the map disagrees"
MOST_FIXES = 2000  # drawn of one trip
VIEW = {"padding": [50, 50], "maxZoom": 17, "animate": False}


def layout(dataset: Dataset) -> Component:
    review = _review(workspace(), dataset.id, dataset.revision)
    pages = {TRIPS_TAB: _trips_page(review, dataset), PLACES_TAB: _places_page(review)}
    panel = [
        html.H2(f"The match of {dataset.name}"),
        dmc.Anchor("Back to the report", href=report_link(dataset.id), size="xs"),
        tabs(TAB, pages, TRIPS_TAB),
        dcc.Store(CHECKED, data=[dataset.id, dataset.revision]),
    ]
    corners = corners_of(workspace().routes.network(dataset.id))
    road_map = MAP.layout(roads_url(dataset.id), corners, attribution=dataset.credit, linked=False)
    return html.Div(
        [html.Div(panel, className="panel"), html.Div(road_map, className="stage")],
        className="data-report data-check",
    )


@lru_cache(maxsize=2)
def _review(served: Workspace, dataset: str, revision: int) -> MatchReview:
    review = review_of(served, dataset, revision)
    if review is None or not len(review.trips):
        raise InputError("This dataset holds no GPS fixes to check its paths against.")
    return review


def _trips_page(review: MatchReview, dataset: Dataset) -> list[Component | None]:
    which = (
        "Every trip"
        if len(review.trips) == dataset.size
        else f"The {WORST_TRIPS} trips with the least confidence and {OTHER_TRIPS} drawn by chance"
    )
    pages = dmc.Pagination(id=PAGE, total=len(review.trips), value=1, size="sm", withControls=False)
    back, onward = (
        dmc.Button(words, id=id, variant="default", size="compact-xs")
        for words, id in (("Previous", PREVIOUS), ("Next", NEXT))
    )
    key = [
        html.Span(words, className=f"data-key data-key-{name}")
        for name, words in (("start", "First fix"), ("fix", "Fixes"), ("path", "Matched path"))
    ]
    return [
        html.P(f"{which}, worst first.", className="hint"),
        html.Div([back, onward, pages], className="data-pager"),
        html.Div(id=TRIP, role="status"),
        html.P(key, className="hint"),
    ]


def _places_page(review: MatchReview) -> list[Component | None]:
    if not review.places:
        return [html.P("There is no place where several trips disagree with the map.")]
    choices = [
        dmc.Radio(value=str(number), label=_title(place), size="xs")
        for number, place in enumerate(review.places)
    ]
    words = "The map may be out of date here. Choose a place to see it."
    group = dmc.RadioGroup(dmc.Stack(choices, gap=8), id={PLACE: 0}, value="0", label=words)
    return [group]


def _title(place: Disagreement) -> str:
    what = "against a one-way rule" if place.is_one_way else "where the map has no road"
    where = f" {'on' if place.is_one_way else 'near'} {place.street}" if place.street else ""
    return f"{counted(place.trips, 'trip')} {what}{where}"


@callback(
    Output(PAGE, "value"),
    Input(PREVIOUS, "n_clicks"),
    Input(NEXT, "n_clicks"),
    State(PAGE, "value"),
    State(PAGE, "total"),
    prevent_initial_call=True,
)
def turn_page(_back: int, _onward: int, page: int, total: int) -> int:
    return min(page + 1, total) if ctx.triggered_id == NEXT else max(page - 1, 1)


@callback(
    Output(MAP.overlay, "children"),
    Output(MAP.leaflet, "viewport"),
    Output(TRIP, "children"),
    Input(TAB, "value"),
    Input(PAGE, "value"),
    Input({PLACE: ALL}, "value"),
    State(CHECKED, "data"),
)
def show(tab: str, page: int, place: list[str], checked: list[Any]) -> tuple[Any, ...]:
    review, network = _review(workspace(), *checked), workspace().routes.network(checked[0])
    trip = review.trips.slice(page - 1, page)
    layers, shown = (
        _place_layers(network, review.places, int(place[0]))
        if tab == PLACES_TAB and place
        else _trip_layers(network, trip)
    )
    points = np.array(on_map(network, shown))
    bounds = [points.min(axis=0).tolist(), points.max(axis=0).tolist()]
    return layers, {"bounds": bounds, "transition": "fitBounds", "options": VIEW}, _about(trip)


def _about(trip: MatchedTrips) -> list[Component | None]:
    assert trip.fixes is not None
    record, remarks = trip.recorded[0], []
    if record["bridges"]:
        remarks.append(f"The path goes round {counted(record['bridges'], 'gap')} in the map.")
    if trip.piece_counts[0] > 1:
        remarks.append(f"It is cut into {trip.piece_counts[0]} pieces.")
    elif trip.leaves_map[0]:
        remarks.append("It starts or ends where its path could not follow.")
    figures = facts(
        confidence=f"{trip.confidence[0]:.0%}",
        path=f"{record['path_m'] / 1000:.1f} km",
        fixes=f"{len(trip.fixes[0]):,}",
    )
    return [html.H3(f"Trip {trip.table['trip_id'][0]}"), figures, notes(remarks)]


def _trip_layers(network: RoadNetwork, trip: MatchedTrips) -> tuple[list[Component], Floats]:
    """The layers, and the points to bring into view. Wild or far fixes do not widen the view."""
    assert trip.fixes is not None
    fixes = trip.fixes[0][(np.abs(trip.fixes[0]) <= (180, 90)).all(axis=1)]
    fixes = fixes[np.linspace(0, len(fixes) - 1, min(len(fixes), MOST_FIXES)).astype(int)]
    lines, points = [network.line_of(piece) for piece in trip.pieces], on_map(network, fixes)
    layers = [
        _lines([on_map(network, line) for line in lines], "data-check-path"),
        _lines([points], "data-check-trace"),
        _lines([[point, point] for point in points], "data-check-fixes"),
        _lines([[points[0], points[0]]], "data-check-start"),
    ]
    path = np.concatenate(lines)
    is_near = (np.abs(fixes - path.mean(axis=0)) <= 1.5 * np.ptp(path, axis=0).max()).all(axis=1)
    return layers, np.r_[path, fixes[is_near]]


def _place_layers(
    network: RoadNetwork, places: list[Disagreement], chosen: int
) -> tuple[list[Component], Floats]:
    others = [on_map(network, line) for place in places for line in place.lines]
    lines = [on_map(network, line) for line in places[chosen].lines]
    layers = [_lines(others, "data-check-places"), _lines(lines, "data-check-place")]
    return layers, np.concatenate(places[chosen].lines)


def _lines(positions: list[list[list[float]]], class_name: str) -> Component:
    # Leaflet reads a class only once, so the id keeps a layer from being reused for another.
    line: Component = dl.Polyline(
        id=f"{class_name}-lines",
        positions=positions,
        className=class_name,
        interactive=False,
        smoothFactor=0,
    )
    return line
