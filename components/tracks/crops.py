"""Exporting pictures of the labelled tracks, cut from their video."""

from functools import partial

import dash_mantine_components as dmc
from dash import Input, State, set_props
from dash.development.base_component import Component

from ..shell.downloads import EXPORT, download_in_background
from ..shell.wiring import callback, workspace
from ..widgets.job_watch import Tick
from .state import DATASET

ITEM = "tracks-crops"


def menu_items(dataset: str) -> list[Component]:
    has_video = workspace().tracks.has_video(dataset)
    item = dmc.MenuItem(
        "Crops by label",
        id=ITEM,
        disabled=not has_video,
        rightSection=dmc.Text("crops.zip" if has_video else "needs a video", size="xs", c="dimmed"),
        py=4,
    )
    return [dmc.MenuLabel("Pictures"), item]


@callback(
    Input(ITEM, "n_clicks"),
    State(DATASET, "data"),
    State(EXPORT.tick, "data"),
    prevent_initial_call=True,
)
def export(_: int, dataset: str, tick: Tick) -> None:
    write = partial(workspace().labelling.export_crops, dataset=dataset)
    name = f"{workspace().datasets.get(dataset).name} crops"
    set_props(EXPORT.tick, {"data": download_in_background(tick, name, ".zip", write)})
