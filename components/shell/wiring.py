"""How a screen's file declares its callbacks and endpoints before any app exists.

`dash.callback` hands its callbacks to the first app alone, so a second app would have none.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from dash import ClientsideFunction, Dash
from flask import Blueprint, current_app

from ...core.workspace.workspace import Workspace

Function = TypeVar("Function", bound=Callable[..., Any])

endpoints = Blueprint("pathlens", __name__)
_steps: list[Callable[[Dash], object]] = []


def callback(*dependencies: Any, **options: Any) -> Callable[[Function], Function]:
    """`dash.callback`, for every app."""

    def declare(function: Function) -> Function:
        _steps.append(lambda app: app.callback(*dependencies, **options)(function))
        return function

    return declare


def clientside(function: str, *dependencies: Any, **options: Any) -> None:
    """A callback in the browser: "routes.join" calls what `assets/main.js` names so."""
    script = ClientsideFunction(*function.split("."))
    declare: Callable[..., None] = Dash.clientside_callback
    _steps.append(lambda app: declare(app, script, *dependencies, **options))


def wire(app: Dash, served: Workspace) -> None:
    app.server.extensions["workspace"] = served
    app.server.register_blueprint(endpoints)
    for step in _steps:
        step(app)


def workspace() -> Workspace:
    """The workspace of the request in hand. A background job has no request: pass it in."""
    served: Workspace = current_app.extensions["workspace"]
    return served
