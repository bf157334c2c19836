"""Pieces of the form and the report."""

from collections.abc import Iterable, Sequence
from typing import Literal

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ..shell.wording import for_screen
from ..widgets.icons import icon
from ..widgets.widget import STAYS_MOUNTED

_SYMBOLS = {"ask": "info", "wrong": "alert", "good": "check"}


def callout(text: str, tone: Literal["ask", "wrong", "good"], *more: Component | None) -> Component:
    content = [icon(_SYMBOLS[tone]), html.Div([html.P(text), *more])]
    return html.Div(content, className=f"data-callout data-{tone}", role="note")


def section(title: str, summary: str, *content: Component | None) -> Component:
    heading = html.H3([title, html.Span(summary, className="hint")])
    return html.Section([heading, *content], className="data-section")


def dialog(id: str, title: str, content: Sequence[Component]) -> Component:
    modal: Component = dmc.Modal(
        html.Div(list(content), className="data-dialog"), id=id, title=title, **STAYS_MOUNTED
    )
    return modal


def notes(sentences: Iterable[str]) -> Component | None:
    items = [html.Li(for_screen(sentence)) for sentence in sentences]
    return html.Ul(items, className="hint data-notes") if items else None
