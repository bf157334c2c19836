"""The text form of a query: the same (name, text) pairs serve as URL and as command-line flags."""

from dataclasses import fields, is_dataclass
from typing import Any

from ..options import option_of

Params = list[tuple[str, str]]


def read_params(kind: Any, params: Params) -> dict[str, Any]:
    """The fields of this dataclass that the params set. Other names are ignored."""
    values: dict[str, Any] = {}
    for field in fields(kind):
        if isinstance(field.type, type) and is_dataclass(field.type):
            values[field.name] = field.type(**read_params(field.type, params))
            continue
        option = option_of(field)
        if given := [option.read(text) for name, text in params if name == option.name]:
            values[field.name] = tuple(given) if option.many else given[-1]
    return values


def write_params(query: Any, default: Any) -> Params:
    """The fields that differ from the default's, in the order of their declaration."""
    params: Params = []
    for field in fields(query):
        value, usual = getattr(query, field.name), getattr(default, field.name)
        if is_dataclass(value):
            params += write_params(value, usual)
        elif value != usual:
            option = option_of(field)
            items = value if option.many else [value]
            params += [(option.name, option.form.write(item)) for item in items]
    return params
