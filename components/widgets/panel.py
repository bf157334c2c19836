"""Pieces of the panel beside a map or a scene, and of the buttons above it."""

from collections.abc import Mapping, Sequence

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from .icons import icon


def tabs(
    id: str, pages: Mapping[str, Sequence[Component | None]], first: str, hidden: str = ""
) -> Component:
    """A `hidden` page has no tab, but is there for its callbacks."""
    names = dmc.TabsList([dmc.TabsTab(name, value=name) for name in pages if name != hidden])
    panels = [dmc.TabsPanel(page, value=name) for name, page in pages.items()]
    made: Component = dmc.Tabs([names, *panels], id=id, value=first, className="panel-tabs")
    return made


def facts(**values: str) -> Component:
    """Figures side by side, each above its name."""
    pairs = [
        html.Div([html.Strong(value), html.Span(name.replace("_", " "), className="hint")])
        for name, value in values.items()
    ]
    return html.Div(pairs, className="facts")


def compare_button(id: str) -> Component:
    button: Component = dmc.Button(
        "Compare", id=id, leftSection=icon("compare"), variant="default", size="xs"
    )
    return button
