"""Requests that the scripts make past Dash, and their answers."""

from typing import TypeVar

import msgspec
from flask import Response, request

from ...core.errors import InputError

Request = TypeVar("Request")


def read_request(kind: type[Request]) -> Request:
    try:
        return msgspec.json.decode(request.data, type=kind)
    except msgspec.DecodeError as error:
        raise InputError(f"The request cannot be read: {error}. Reload the page.") from None


def respond(answer: object) -> Response:
    """An answer may hold Dash's components."""
    content = msgspec.json.encode(answer, enc_hook=lambda part: part.to_plotly_json())
    return Response(content, mimetype="application/json")
