"""Pictures for a slider that is still moving. `assets/widgets/sliders/` asks for them past Dash.

A glimpse is only drawn. The table, the figures, the URL and exports wait for Dash's own answer, and
are marked as out of date until it comes.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from flask import Response

from ...core.errors import PathlensError
from ...core.workspace.params import Params
from ..shell.requests import read_request, respond
from ..shell.wiring import endpoints
from .widget import Id, attributes


class Asked(msgspec.Struct, rename="camel"):
    params: Params
    k: int = 0  # where a k slider's thumb is
    is_wanted: bool = False  # the thumb is there now, so a little work is worth doing


class Glimpse(msgspec.Struct, rename="camel"):
    picture: object
    is_rough: bool = False  # only a preview
    lasts: bool = False  # the same request will always have this picture


def glimpse_source(source: Callable[[Asked], Glimpse | None]) -> str:
    """Turn a function into the URL at which it answers. It gives None where it would be slow."""

    def answer() -> Response:
        asked, glimpse = read_request(Asked), None
        with suppress(PathlensError):  # Dash's own answer will say what is wrong
            glimpse = source(asked)
        return respond(glimpse)

    url = f"/glimpses/{source.__name__}"
    endpoints.add_url_rule(url, f"glimpse_{source.__name__}", answer, methods=["POST"])
    return url


def leads(
    source: str, query: str | Id, view: Id, answered: str | Id, **more: Any
) -> dict[str, Any]:
    """Props for the element around sliders. `Settings` in glimpses.js explains them."""
    settings = {"url": source, "query": query, "view": view, "answered": answered, **more}
    return attributes(data_leads=json.dumps(settings))
