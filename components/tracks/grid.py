"""The grid: a thumbnail for each block size and alpha, filling in as the cells finish."""

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.tracks.grouping.grid import ALPHAS, most_different
from ...core.workspace.params import Params
from ...core.workspace.track_query import TrackQuery
from ...core.workspace.tracks import EditedCell
from ..shell import address
from ..shell.screen import View
from ..shell.wiring import callback, workspace
from ..widgets.controls.cell_sliders import block_unit, short
from ..widgets.job_watch import JobWatch, Tick, follow, status_of
from ..widgets.panel import compare_button
from ..widgets.widget import attributes
from . import navigation, to_compare
from .labelling import known_labels
from .parts import kinds_of, labelled_bar, picture_note
from .state import DATASET, GRID_SETTINGS, IMPORTED, PATH
from .thumbnails import Thumbnails

WATCH = JobWatch("tracks", "grid")
CELLS, SUGGESTION, LABELLED = "tracks-cells", "tracks-suggestion", "tracks-grid-labelled"
SUBSET = "tracks-subset"
DRAWN = "tracks-drawn"  # what the cells were last drawn from

SUBSETS = {"all": "All cells", "different": "Most different"}
AXES = (
    "Across, larger blocks (w) overlook small differences of position. "
    "Down, more merging (α) gives fewer, broader groups."
)
DIFFERENT_CELLS = 6
# The first thumbnail should not wait for the next look at the job.
PATIENCE_S = 0.1

Cells = dict[tuple[float, float], EditedCell]


def layout(view: View, query: TrackQuery) -> list[Component]:
    count = len(workspace().tracks.tracks(query.dataset))
    headline = [
        html.H2(f"Choose how to group {counted(count, 'track')}"),
        html.P("Open the cell with the fewest groups that still keeps unlike paths apart."),
    ]
    advanced = [html.Summary("Advanced"), GRID_SETTINGS.layout(query.settings)]
    sections = [
        html.P(AXES, className="hint"),
        html.Div(id=SUGGESTION, className="tracks-suggestion"),
        picture_note(view.dataset),
        html.Div([html.Div(id=LABELLED), known_labels.layout()]),
        html.Details(advanced, open=query.settings != TrackQuery("").settings),
    ]
    panel = [
        navigation.layout(query, "groups"),
        html.Div(headline, className="headline"),
        html.Div(sections, className="sections"),
        html.Div(navigation.add_recording(query.dataset), className="panel-foot"),
    ]
    tools = [_subsets(view.params.get("cells")), WATCH.layout(), compare_button(to_compare.GRID)]
    bar = html.Div(tools, className="grid-bar")
    credit = html.P(view.dataset.credit, className="hint")
    stage = [bar, html.Div(id=CELLS, className="grid-room"), credit, dcc.Store(DRAWN)]
    return [html.Div(panel, className="panel"), html.Div(stage, className="stage grid-stage")]


def _subsets(chosen: str | None) -> Component:
    control: Component = dmc.SegmentedControl(
        id=SUBSET,
        data=[{"value": value, "label": title} for value, title in SUBSETS.items()],
        value=chosen if chosen in SUBSETS else "all",
        size="xs",
        **attributes(aria_label="Cells to show"),
    )
    return control


@callback(
    Output(WATCH.status, "data"),
    Output(DRAWN, "data"),
    Output(CELLS, "children"),
    Output(SUGGESTION, "children"),
    Output(LABELLED, "children"),
    Input(GRID_SETTINGS.value, "data"),
    Input(SUBSET, "value"),
    Input(IMPORTED, "data"),
    Input(WATCH.tick, "data"),
    State(DATASET, "data"),
    State(DRAWN, "data"),
)
def fill(
    settings: Params, subset: str, imported: str | None, tick: Tick, dataset: str, drawn: str | None
) -> tuple[object, ...]:
    service, query = workspace().tracks, TrackQuery.from_params([("dataset", dataset), *settings])
    analysis = service.analysis(query)
    status = status_of(follow(tick, query, lambda: sum(1 for _ in analysis.grid()), PATIENCE_S))
    ready = [w for w in analysis.block_sizes if analysis.known(w)]
    if (now := repr((settings, subset, imported, ready))) == drawn:
        return status, *[no_update] * 4
    cells = {(cell.w, cell.alpha): cell for cell in service.finished_cells(query)}
    suggested = service.cell(query) if analysis.suggested_w in ready else None
    thumbnails = Thumbnails(query, service.label_of_each(dataset))
    is_whole = subset == "all" or not cells
    shown = _whole(thumbnails, cells, suggested) if is_whole else _different(thumbnails, cells)
    bar = labelled_bar(kinds_of(service.known_labels(dataset)))
    return status, now, shown, _suggestion(thumbnails, suggested), bar


def _whole(thumbnails: Thumbnails, cells: Cells, suggested: EditedCell | None) -> Component:
    query = thumbnails.query
    ws, steps = workspace().tracks.analysis(query).block_sizes, ALPHAS
    unit = block_unit(query.dataset)
    parts: list[Component] = [html.Span(), *(_axis("w", short(w) + unit) for w in ws)]
    tags = _nearest(suggested) if suggested else {}
    for alpha in steps:
        parts.append(_axis("α", short(alpha)))
        for w in ws:
            cell = cells.get((w, alpha))
            parts.append(
                thumbnails.finished(cell, tag=tags.get((w, alpha)))
                if cell
                else thumbnails.waiting(w, alpha)
            )
    shape = {"--columns": str(len(ws)), "--rows": str(len(steps))}
    return html.Div(parts, className="cells", style=shape)


def _nearest(suggested: EditedCell) -> dict[tuple[float, float], str]:
    """The grid's cell nearest to the suggested one, whose alpha seldom falls on a row."""
    alpha = min(ALPHAS, key=lambda row: abs(row - suggested.alpha))
    return {(suggested.w, alpha): "Suggested" if alpha == suggested.alpha else "Near suggested"}


def _axis(symbol: str, value: str) -> Component:
    return html.Span([f"{symbol} ", html.Strong(value)], className="grid-axis")


def _different(thumbnails: Thumbnails, cells: Cells) -> Component:
    picked = most_different(list(cells.values()), DIFFERENT_CELLS)
    parts = [thumbnails.finished(cells[cell.w, cell.alpha], is_named=True) for cell in picked]
    return html.Div(parts, className="cells few-cells")


def _suggestion(thumbnails: Thumbnails, cell: EditedCell | None) -> list[Component]:
    w = workspace().tracks.analysis(thumbnails.query).suggested_w
    start = dmc.Anchor(
        "Label the suggested cell",
        href=thumbnails.href(w, cell.alpha if cell else None),
        underline="never",
        className="link-button",
    )
    if cell is None:
        return [thumbnails.waiting(w, None), start]
    return [thumbnails.finished(cell, tag="Suggested", is_named=True), start]


@callback(
    address.remembered(),
    Input(GRID_SETTINGS.value, "data"),
    Input(SUBSET, "value"),
    State(DATASET, "data"),
    prevent_initial_call=True,
)
def write_url(settings: Params, subset: str, dataset: str) -> dict[str, str]:
    cells = [] if subset == "all" else [("cells", subset)]
    return address.remember(address.link(PATH, [("dataset", dataset), *settings, *cells]))
