"""The notice that covers every screen while the server is away."""

import secrets

from dash import html
from dash.development.base_component import Component
from flask import Response, current_app

from ..widgets.widget import attributes
from .messages import empty_state
from .wiring import endpoints

STOPPED = (
    "Start it again, and this page will come back by itself. "
    "What you changed after it stopped was not saved."
)
RESTARTED = (
    "pathlens is back. An import or export that was under way has stopped, so start it again."
)


def layout() -> Component:
    title = "pathlens is not running"
    notice = empty_state("alert", title, STOPPED)
    return html.Dialog(notice, id="offline", role="alertdialog", **attributes(aria_label=title))


@endpoints.get("/alive")
def name_this_start() -> Response:
    """A text that differs each time the server is started."""
    name = current_app.extensions.setdefault("start", secrets.token_hex(8))
    return Response(name, mimetype="text/plain", headers={"Cache-Control": "no-store"})
