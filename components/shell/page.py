"""The page, and which screen it shows for a URL."""

from urllib.parse import parse_qsl

import dash_mantine_components as dmc
from dash import Input, Output, State, html, remount
from dash.development.base_component import Component
from werkzeug.datastructures import MultiDict

from ...core.errors import InputError, PathlensError
from ...core.workspace.store.datasets import Dataset
from ..screens import SCREENS
from . import address, header, messages
from .screen import Screen, View
from .theme import THEME
from .wiring import callback, workspace


def layout() -> Component:
    parts = [html.Div(id="page"), messages.layout(), *address.layout()]
    page: Component = dmc.MantineProvider(parts, theme=THEME, defaultColorScheme="auto")
    return page


@callback(Output("page", "children"), Input(address.VISIT, "data"))
def show(visit: dict[str, str]) -> Component:
    params = MultiDict(parse_qsl(visit["search"].removeprefix("?")))
    datasets = workspace().datasets.all()
    screen, dataset = None, None
    try:
        dataset = workspace().datasets.get(params["dataset"]) if "dataset" in params else None
        screen = _screen_at(visit["path"], dataset or next(iter(datasets), None))
        if screen.kinds and (dataset is None or dataset.kind not in screen.kinds):
            dataset = next((one for one in datasets if one.kind in screen.kinds), None)
        is_empty = screen.kinds and dataset is None
        content = _nothing_yet(screen) if is_empty else screen.layout(View(params, dataset))
    except PathlensError as error:
        start = dmc.Anchor("Start afresh", href=screen.path if screen else "/")
        content = messages.empty_state("alert", "This view cannot be opened", str(error), start)
    bar = html.Header(header.layout(SCREENS, screen, datasets, dataset), className="header")
    page: Component = remount(html.Div([bar, html.Main(content, className="screen")]))
    return page


@callback(Input(header.PICKER, "value"), State(address.VISIT, "data"), prevent_initial_call=True)
def open_dataset(dataset_id: str, visit: dict[str, str]) -> None:
    dataset = workspace().datasets.get(dataset_id)
    able = [screen for screen in SCREENS if dataset.kind in screen.kinds] or SCREENS
    screen = next((screen for screen in able if screen.path == visit["path"]), able[0])
    address.go(address.link(screen.path, [("dataset", dataset.id)]))


def _screen_at(path: str, dataset: Dataset | None) -> Screen:
    """The screen for a path. The front page is the first that can show the dataset."""
    if path == "/":
        return next((one for one in SCREENS if dataset and dataset.kind in one.kinds), SCREENS[0])
    for screen in SCREENS:
        if screen.path == path:
            return screen
    raise InputError(f"pathlens has no screen at {path}.")


def _nothing_yet(screen: Screen) -> Component:
    kinds = " or ".join(screen.kinds)
    start = dmc.Anchor("Import a file", href="/data")
    text = f"This workspace has no {kinds} yet."
    return messages.empty_state(screen.icon, f"Bring your {kinds}", text, start)
