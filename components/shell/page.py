"""The page, and which screen it shows for a URL."""

from urllib.parse import parse_qsl

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html, remount
from dash.development.base_component import Component
from werkzeug.datastructures import MultiDict

from ...core.errors import InputError, PathlensError
from ...core.workspace.store.datasets import Dataset
from ..screens import SCREENS
from . import address, connection, downloads, header, messages
from .screen import Screen, View
from .theme import THEME
from .wiring import callback, workspace
from .wording import for_screen

RECENT = "recent-datasets"  # a store: the ids of those that this tab has shown, the last first


def layout() -> Component:
    parts = [
        html.Div(id="page"),
        downloads.layout(),
        messages.layout(),
        connection.layout(),
        *address.layout(),
        dcc.Store(RECENT, storage_type="session"),
    ]
    page: Component = dmc.MantineProvider(parts, theme=THEME, defaultColorScheme="auto")
    return page


@callback(
    Output("page", "children"),
    Output(RECENT, "data"),
    Input(address.VISIT, "data"),
    State(RECENT, "data"),
)
def show(visit: dict[str, str], recent: list[str] | None) -> tuple[Component, list[str]]:
    if visit.get("isRestart"):
        messages.notify(connection.RESTARTED, lasting=True)
    params = MultiDict(parse_qsl(visit["search"].removeprefix("?")))
    datasets = workspace().datasets.all()
    used = [one for shown in recent or [] for one in datasets if one.id == shown]
    screen, dataset = None, None
    try:
        dataset = workspace().datasets.get(params["dataset"]) if "dataset" in params else None
        screen = _screen_at(visit["path"], dataset or next(iter(used + datasets), None))
        dataset = _dataset_for(screen, dataset, used, datasets)
        is_empty = screen.kinds and dataset is None
        content = _nothing_yet(screen) if is_empty else screen.layout(View(params, dataset))
    except PathlensError as error:
        start = dmc.Anchor("Start afresh", href=screen.path if screen else "/")
        title = "This view cannot be opened"
        content = messages.empty_state("alert", title, for_screen(error), start)
    bar = html.Header(header.layout(SCREENS, screen, datasets, dataset), className="header")
    page: Component = remount(html.Div([bar, html.Main(content, className="screen")]))
    return page, list(dict.fromkeys(one.id for one in (dataset, *used) if one))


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


def _dataset_for(
    screen: Screen, named: Dataset | None, used: list[Dataset], datasets: list[Dataset]
) -> Dataset | None:
    """The one that the URL names, else the last used, else the newest that the screen can show."""
    if screen.kinds:
        offered = (named, *used, *datasets)
        return next((one for one in offered if one and one.kind in screen.kinds), None)
    return named or (used[0] if used and screen.keeps_dataset else None)


def _nothing_yet(screen: Screen) -> Component:
    kinds = " or ".join(screen.kinds)
    start = dmc.Anchor("Import a file", href="/data")
    text = f"This workspace has no {kinds} yet."
    return messages.empty_state(screen.icon, f"Bring your {kinds}", text, start)
