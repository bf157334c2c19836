"""The bar above every screen: where to go, which dataset, and light or dark."""

from collections.abc import Sequence

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ...core.workspace.store.datasets import Dataset
from ..widgets.icons import icon
from ..widgets.widget import attributes
from .address import link
from .screen import Screen

PICKER = "dataset-picker"


def layout(
    screens: Sequence[Screen], shown: Screen | None, datasets: list[Dataset], chosen: Dataset | None
) -> list[Component]:
    return [
        html.H1([html.Img(src="/assets/favicon.svg", alt="", width=24), "pathlens"]),
        html.Nav([_tab(screen, screen is shown, chosen) for screen in screens]),
        _picker(datasets, chosen),
        dmc.ColorSchemeToggle(
            lightIcon=icon("sun", 18),
            darkIcon=icon("moon", 18),
            color="gray",
            **attributes(aria_label="Switch between light and dark"),
        ),
    ]


def _tab(screen: Screen, current: bool, chosen: Dataset | None) -> Component:
    """A link to a screen, which keeps the dataset if that screen can show it."""
    params = [("dataset", chosen.id)] if chosen and chosen.kind in screen.kinds else []
    tab: Component = dmc.Anchor(
        [icon(screen.icon), screen.title],
        href=link(screen.path, params),
        underline="never",
        **attributes(aria_current="page" if current else "false"),
    )
    return tab


def _picker(datasets: list[Dataset], chosen: Dataset | None) -> Component:
    groups: dict[str, list[dict[str, str]]] = {}
    for dataset in datasets:
        groups.setdefault(dataset.kind, []).append({"value": dataset.id, "label": dataset.name})
    picker: Component = dmc.Select(
        id=PICKER,
        data=[{"group": kind.title(), "items": items} for kind, items in groups.items()],
        value=chosen.id if chosen else None,
        placeholder="Open a dataset",
        leftSection=icon("data"),
        allowDeselect=False,
        size="xs",
        w=280,
        **attributes(aria_label="Dataset"),
    )
    return picker
