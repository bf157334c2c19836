"""Changing the lines by hand, with undo. assets/routes/lines/ sends a `Request` for each change."""

import time
from dataclasses import dataclass
from typing import Any, TypedDict

from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.errors import InputError
from ....core.routes.lines import editing
from ....core.routes.lines.editing import Point
from ....core.routes.lines.settings import BusLine
from ....core.workspace.line_query import LineQuery
from ....core.workspace.params import Params
from ...shell.messages import notify, show_error
from ...shell.wiring import callback, clientside, workspace
from ...widgets.file_picker import ChosenFile, FilePicker, on_disk
from ...widgets.icons import icon_button
from ...widgets.line_search import line_count, params_of, with_controls
from ..state import Shown
from . import card, result
from .buttons import action_button, action_props
from .state import MAP, QUERY, SHOWN, K, final_query, key_of

PICKER = FilePicker("lines", "pin")
INVITATION = "Pin lines from a file"
UNDO, REDO, UNPIN_ALL = "lines-undo", "lines-redo", "lines-unpin-all"
# Stores.
REQUEST = "lines-request"
ANSWERED = "lines-answered"  # changes when a request has been carried out or refused
HISTORY = "lines-history"

STEPS_KEPT = 50


@dataclass(frozen=True)
class Request:
    action: str
    number: int = 0  # of the line
    index: int = 0  # of its point
    points: tuple[Point, ...] = ()


class History(TypedDict):
    undo: list[Params]  # the queries before each change, the latest last
    redo: list[Params]


def layout() -> Component:
    steps = [
        icon_button(name, name.title(), id=id, size=26, disabled=True, **action_props(name))
        for name, id in (("undo", UNDO), ("redo", REDO))
    ]
    tools = [
        action_button("draw", "Draw a line", "edit"),
        PICKER.layout("pin", INVITATION),
        html.Div(action_button("unpin-all", "Unpin all"), id=UNPIN_ALL, hidden=True),
        html.Div(steps, className="line-steps"),
        dcc.Store(REQUEST),
        dcc.Store(ANSWERED),
        dcc.Store(HISTORY, data={"undo": [], "redo": []}),
    ]
    return html.Div(tools, className="routes-pins line-tools")


OUTPUTS = {
    "query": Output(QUERY, "data", allow_duplicate=True),
    "count": Output(K.slider, "value", allow_duplicate=True),
    "selected": Output(MAP.selected, "data", allow_duplicate=True),
    "history": Output(HISTORY, "data", allow_duplicate=True),
    "answered": Output(ANSWERED, "data", allow_duplicate=True),
    "card": Output(card.CARD.body, "children", allow_duplicate=True),
    **result.picture_outputs(allow_duplicate=True),
}
UNCHANGED: dict[str, object] = dict.fromkeys(OUTPUTS, no_update)


@callback(
    output=OUTPUTS,
    inputs=[Input(REQUEST, "data")],
    state=[State(QUERY, "data"), State(SHOWN, "data"), State(HISTORY, "data")],
    prevent_initial_call=True,
)
def carry_out(
    sent: dict[str, Any], params: Params, shown: Shown | None, history: History
) -> dict[str, object]:
    request, query = Request(**sent), LineQuery.from_params(params)
    try:
        if request.action in history:
            outputs = _step(query, history, is_undo=request.action == "undo")
        elif request.action == "unpin-all":
            outputs = _change(query, query.without_pins(query.pinned_numbers), history)
        elif final_query(shown) == query:
            edited = _edited(query, request)
            outputs = _change(query, edited, history)
            if request.action.endswith("-point"):  # the card's own callback is two answers away
                outputs = outputs | {"card": card.contents(edited, [key_of(request.number)])}
        else:
            raise InputError("Wait for the lines, then edit them.")
    except Exception as error:  # the browser waits for an answer, to put its points back
        show_error(error)
        outputs = UNCHANGED
    return outputs | {"answered": time.time()}


@callback(
    output=OUTPUTS,
    inputs=[Input(PICKER.file, "data")],
    state=[State(QUERY, "data"), State(HISTORY, "data")],
    running=[(Output(PICKER.words, "children"), "Matching to the roads…", INVITATION)],
    prevent_initial_call=True,
)
def pin_file(file: ChosenFile, params: Params, history: History) -> dict[str, object]:
    before = LineQuery.from_params(params)
    with on_disk(file) as path:
        query = workspace().lines.pin_file(before, path)
    added = line_count(query) - line_count(before)
    notify(f"Pinned {counted(added, 'line')}." if added else "Those lines are pinned already.")
    return _change(before, query, history)


def _edited(query: LineQuery, request: Request) -> LineQuery:
    service, number = workspace().lines, request.number
    if request.action == "unpin":
        return query.without_pins([number])
    if request.action == "pin":
        line = service.solve(query).by_number[number]
        return service.edit(query, number, line).with_edits_pinned()
    edited = service.edit(query, number or None, _new_line(query, request))
    service.solve(edited)  # it searches for nothing, so the figures come with this answer
    return edited


def _new_line(query: LineQuery, request: Request) -> BusLine | None:
    service = workspace().lines
    roads = service.analysis(query).roads
    if request.action == "draw":
        return editing.draw_line(roads, request.points)
    line = service.solve(query).by_number[request.number]
    match request.action:
        case "move-point":
            return editing.move_point(roads, line, request.index, request.points[0])
        case "add-point":
            return editing.add_point(roads, line, request.points[0])
        case "remove-point":
            return editing.remove_point(roads, line, request.index)
    return None


def _change(before: LineQuery, query: LineQuery, history: History) -> dict[str, object]:
    if query == before:
        return UNCHANGED
    undo = [*history["undo"], params_of(before)][-STEPS_KEPT:]
    return _show(before, query) | {"history": History(undo=undo, redo=[])}


def _step(now: LineQuery, history: History, *, is_undo: bool) -> dict[str, object]:
    """Undo or redo. The filter, the limits and today's network stay as the controls show them."""
    source, target = (history["undo"], history["redo"])[:: 1 if is_undo else -1]
    if not source:
        return UNCHANGED
    query = with_controls(LineQuery.from_params(source[-1]), now)
    undo, redo = (source[:-1], [*target, params_of(now)])[:: 1 if is_undo else -1]
    return _show(now, query) | {"history": History(undo=undo, redo=redo)}


def _show(before: LineQuery, query: LineQuery) -> dict[str, object]:
    outputs = UNCHANGED | {"query": params_of(query)}
    if plan := workspace().lines.known(query):
        outputs |= result.picture(query, plan)
    numbers, earlier = (set(one.with_edits_pinned().numbers) for one in (query, before))
    if len(numbers) != len(earlier):
        outputs |= {"count": len(numbers), "selected": _new_keys(before, query)}
    elif before.settings.pinned != query.settings.pinned:  # the other lines are searched anew
        outputs["selected"] = _new_keys(before, query)
    return outputs


def _new_keys(before: LineQuery, query: LineQuery) -> list[int]:
    """Of a line that has just been drawn or pinned, so that its card opens."""
    now, earlier = (set(one.with_edits_pinned().pinned_numbers) for one in (query, before))
    return [key_of(number) for number in now - earlier] if len(now - earlier) == 1 else []


clientside(
    "lines.offerTools",
    Output(UNDO, "disabled"),
    Output(REDO, "disabled"),
    Output(UNPIN_ALL, "hidden"),
    Input(HISTORY, "data"),
    Input(QUERY, "data"),
)
clientside("lines.answered", Input(ANSWERED, "data"), prevent_initial_call=True)
clientside("lines.showPoints", Input(result.POINTS, "data"), Input(MAP.selected, "data"))
