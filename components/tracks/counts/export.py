"""The Export menu of the counts. Each file follows the interval and the filter."""

from pathlib import Path

import dash_mantine_components as dmc
from dash import ALL, Input, State, ctx, set_props
from dash.development.base_component import Component

from ....core.io.tables.spreadsheets import write_csv
from ....core.tracks.counts import interval_seconds
from ....core.workspace.params import Params
from ...shell.downloads import EXPORT, download_in_background
from ...shell.wiring import callback, workspace
from ...widgets.job_watch import Tick
from ...widgets.menu import menu
from .. import crops
from ..filters import Filter
from ..state import DATASET, EVERY, FILTER

SECTIONS = {
    "Counts": {"counts.csv": "CSV", "counts.xlsx": "Excel"},
    "With a row per track": {"tracks.csv": "CSV", "tracks.xlsx": "Excel, with the counts"},
}


def layout(dataset: str) -> Component:
    items: list[Component] = []
    for section, files in SECTIONS.items():
        items += [dmc.MenuLabel(section), *(_item(file, title) for file, title in files.items())]
    return menu("download", "Export", [*items, *crops.menu_items(dataset)])


def _item(file: str, title: str) -> Component:
    name = dmc.Text(file, size="xs", c="dimmed")
    item: Component = dmc.MenuItem(
        title, id={"counts-export": file.replace(".", "/")}, rightSection=name, py=4
    )
    return item


@callback(
    Input({"counts-export": ALL}, "n_clicks"),
    State(DATASET, "data"),
    State(EVERY, "value"),
    State(FILTER, "data"),
    State(EXPORT.tick, "data"),
    prevent_initial_call=True,
)
def export(clicks: list[int | None], dataset: str, every: str, params: Params, tick: Tick) -> None:
    if not any(clicks):
        return
    service, only = workspace().labelling, Filter.from_params(params).by_class_and_time(dataset)
    stem, extension = ctx.triggered_id["counts-export"].split("/")

    def write(path: Path) -> None:
        if (stem, extension) == ("tracks", "csv"):
            write_csv(service.track_rows(dataset, only), path)
        else:
            seconds = interval_seconds(every)
            service.export_counts(path, dataset, seconds, only, with_tracks=stem == "tracks")

    name = f"{workspace().datasets.get(dataset).name} {stem}"
    set_props(EXPORT.tick, {"data": download_in_background(tick, name, f".{extension}", write)})
