"""A dataset's import report: what was read, what was set aside and why."""

import dash_mantine_components as dmc
from dash import ALL, Input, State, ctx, dcc, html
from dash.development.base_component import Component
from flask import Response

from ...core.drawing.captions import counted, suitability_line
from ...core.drawing.mercator import corners_of
from ...core.io.options import Understood
from ...core.io.tables.spreadsheets import write_csv
from ...core.workspace.importing.import_report import (
    account_of_taking_back,
    reasons_of,
    remarks_on,
    set_aside_rows,
)
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.store.datasets import Dataset, ImportBatch
from ..shell import address
from ..shell.downloads import download
from ..shell.messages import notify
from ..shell.wiring import callback, endpoints, workspace
from ..widgets.icons import icon
from ..widgets.maps.density import density_url
from ..widgets.maps.scene import dataset_source
from ..widgets.panel import facts
from . import early_routes, manage
from .parts import callout, notes, section
from .state import DATASET, MAP, check_link, report_link
from .upload.dropping import pick_button
from .upload.preview import SCENE
from .wording import (
    COLUMNS,
    DATE_ORDERS,
    FORMATS,
    column_name,
    contents,
    crs_name,
    day_of,
    scene_of,
    some_of,
)

DOWNLOAD, TAKE_BACK = "data-set-aside", "data-take-back"
NEXT_SCREENS = {"trips": ("Find routes", "routes"), "tracks": ("Group the tracks", "tracks")}


def layout(dataset: Dataset, *, with_routes: bool = False) -> Component:
    title = html.Div([html.H2(dataset.name), *manage.layout(dataset)], className="data-title")
    batches = [_revision(dataset, revision) for revision in range(dataset.revision, 0, -1)]
    parts = [title, html.P(_summary(dataset), className="hint"), _actions(dataset), *batches]
    if roads := dataset.network_understood:
        edges = len(workspace().routes.network(dataset.id))
        parts.append(section("Roads", f"{roads.format} · {edges:,} edges", notes(roads.notes)))
    report = html.Div([*parts, dcc.Store(DATASET, data=dataset.id)], className="panel")
    routes = [early_routes.final_layout()] if with_routes and dataset.kind == "trips" else []
    stage = html.Div([_picture(dataset), *routes], className="stage")
    return html.Div([report, stage], className="data-report")


def _summary(dataset: Dataset) -> str:
    if dataset.kind == "trips":
        return f"{contents(dataset)} · times in {dataset.time_zone}"
    return " · with a ".join(filter(None, [contents(dataset), scene_of(dataset)]))


def _actions(dataset: Dataset) -> Component:
    label, screen = NEXT_SCREENS[dataset.kind]
    opener = dmc.Anchor(
        [icon(screen), label],
        href=address.link(f"/{screen}", [("dataset", dataset.id)]),
        className="menu-button data-open",
        underline="never",
    )
    words = "Append trips" if dataset.kind == "trips" else "Add a recording"
    append = pick_button(words, append_to=dataset.id, leftSection=icon("plus"))
    return html.Div([opener, append], className="data-actions")


def _picture(dataset: Dataset) -> Component:
    if dataset.kind == "tracks":
        return SCENE.layout(dataset_source(dataset.id), attribution=dataset.credit, linked=False)
    corners = corners_of(workspace().routes.network(dataset.id))
    tiles = density_url(RouteQuery(dataset.id))
    return MAP.layout(tiles, corners, attribution=dataset.credit, linked=False)


def _revision(dataset: Dataset, revision: int) -> Component:
    batch = dataset.batches[revision - 1]
    title = f"{'Imported' if revision == 1 else 'Appended'} {day_of(batch.added)}"
    if batch.takes_back:
        gone = f"{counted(batch.size, dataset.kind.removesuffix('s'))} left the dataset."
        kept = html.P(f"{gone} Runs that were saved with them keep them.", className="hint")
        return section(f"Taken back {day_of(batch.added)}", some_of(batch.sources), kept)
    return section(
        title,
        some_of(batch.sources),
        _figures(batch, dataset.kind),
        notes(remarks_on(batch)),
        None if batch.match_error is None else _check_link(dataset),
        _take_back_button(revision) if revision in dataset.undoable else None,
        *(_set_aside(batch, dataset.kind, revision) if batch.set_aside else []),
        _suitability(batch),
        _table("How it was read", _understanding(batch.understood, dataset.kind)),
        notes(batch.understood.notes),
    )


def _figures(batch: ImportBatch, kind: str) -> Component:
    made = {"more by splitting": batch.extra} if batch.extra else {}
    counts = {f"{kind} read": batch.read, **made, **batch.outcomes}
    return facts(**{name: f"{count:,}" for name, count in counts.items()})


def _check_link(dataset: Dataset) -> Component:
    link: Component = dmc.Anchor("Check the match", href=check_link(dataset.id), size="xs")
    return link


def _take_back_button(revision: int) -> Component:
    button: Component = dmc.Button(
        "Take back this append",
        id={TAKE_BACK: revision},
        leftSection=icon("undo", 14),
        w="fit-content",
        variant="default",
        size="compact-xs",
    )
    return button


def _set_aside(batch: ImportBatch, kind: str, revision: int) -> list[Component | None]:
    tables = [
        _table(heading, {why[0].upper() + why[1:]: f"{n:,}" for why, n in reasons.items()})
        for heading, reasons in reasons_of(batch, kind).items()
    ]
    button = dmc.Button(
        "Download what was set aside",
        id={DOWNLOAD: revision},
        leftSection=icon("download", 14),
        variant="default",
        size="compact-xs",
    )
    return [*tables, button]


def _understanding(understood: Understood, kind: str) -> dict[str, str]:
    labels, found = COLUMNS[kind], understood.columns
    columns = {label: column_name(found[role]) for role, label in labels.items() if role in found}
    crs = {"Coordinates": crs_name(understood.crs)} if understood.crs else {}
    dates = {"Dates": DATE_ORDERS[understood.date_order]} if understood.date_order else {}
    return {"Format": FORMATS.get(understood.format, understood.format), **columns, **crs, **dates}


def _table(caption: str, values: dict[str, str]) -> Component | None:
    rows = [html.Tr([html.Th(name, scope="row"), html.Td(value)]) for name, value in values.items()]
    return html.Table([html.Caption(caption), html.Tbody(rows)]) if rows else None


def _suitability(batch: ImportBatch) -> Component | None:
    if batch.lors_agreement is None:
        return None
    figures = suitability_line(batch.lors_agreement, batch.successive_probability or 0)
    evidence = html.P(figures, className="hint")
    verdict = batch.advice or "These trips suit the default distance (EBD)."
    return callout(verdict, "ask" if batch.advice else "good", evidence)


@callback(Input({DOWNLOAD: ALL}, "n_clicks"), State(DATASET, "data"), prevent_initial_call=True)
def ask_for_set_aside(clicks: list[int | None], dataset: str) -> None:
    if any(clicks):
        address.fetch(f"/datasets/{dataset}/{ctx.triggered_id[DOWNLOAD]}/set-aside.csv")


@callback(Input({TAKE_BACK: ALL}, "n_clicks"), State(DATASET, "data"), prevent_initial_call=True)
def take_back(clicks: list[int | None], dataset: str) -> None:
    if any(clicks):
        left = workspace().datasets.take_back(dataset, ctx.triggered_id[TAKE_BACK])
        notify(account_of_taking_back(left))
        address.go(report_link(left.id))


@endpoints.get("/datasets/<dataset_id>/<int:revision>/set-aside.csv")
def send_set_aside(dataset_id: str, revision: int) -> Response:
    dataset = workspace().datasets.get(dataset_id)
    rows = set_aside_rows(workspace(), dataset.id, revision)
    return download(f"{dataset.name} set aside", ".csv", lambda path: write_csv(rows, path))
