"""What every view that takes labels has: buttons with their keys, undo, questions and answers."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec
from dash import html
from dash.development.base_component import Component
from flask import Response, request

from ....core.errors import InputError
from ...widgets.icons import icon
from ...widgets.widget import attributes

Request = TypeVar("Request")

QUESTION = "tracks-question"


def button(
    action: str, title: str, key: str | None = None, *, kind: str = "", hint: str = "", **data: str
) -> Component:
    """`assets/tracks/events.js` answers its click."""
    return html.Button(
        [html.Span(title), key and html.Kbd(key, **attributes(aria_hidden="true"))],
        title=hint or None,
        className=f"tool {kind}",
        **attributes(data_action=action, **data),
    )


def history_buttons() -> list[Component]:
    return [
        html.Button(icon(step), className="tool", **attributes(data_action=step, aria_label=name))
        for step, name in (("undo", "Undo"), ("redo", "Redo"))
    ]


def question_dialog() -> Component:
    """`assets/tracks/controls/question.js` fills it in."""
    return html.Dialog(
        [html.H2(id=QUESTION), html.P(), html.Form(method="dialog")],
        className="tracks-question",
        **attributes(aria_labelledby=QUESTION),
    )


def read_request(kind: type[Request]) -> Request:
    try:
        return msgspec.json.decode(request.data, type=kind)
    except msgspec.DecodeError as error:
        raise InputError(f"The request cannot be read: {error}. Reload the page.") from None


def respond(answer: Mapping[str, object]) -> Response:
    """An answer may hold Dash's components."""
    content = msgspec.json.encode(answer, enc_hook=lambda part: part.to_plotly_json())
    return Response(content, mimetype="application/json")
