"""What differs between comparing corridors, bus lines and tracks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dash.development.base_component import Component

from ...core.errors import InputError
from ...core.workspace.params import Params
from ...core.workspace.store.datasets import Dataset
from ...core.workspace.store.runs import is_about_lines
from .panes import lines, routes, tracks


@dataclass(frozen=True)
class Kind:
    name: str  # as a saved run has it
    cluster: str
    starting_queries: Callable[[Dataset, Params | None], list[Params]]
    variation: Callable[[Params], Params]
    pane: Callable[[Dataset, int, int, Params], Component]
    settings: Callable[[Dataset, int, Params], list[Component]]


ROUTES, LINES, TRACKS = (
    Kind(name, cluster, pane.starting_queries, pane.variation, pane.layout, pane.settings)
    for name, cluster, pane in (
        ("routes", "route", routes),
        ("lines", "line", lines),
        ("tracks", "group", tracks),
    )
)


def kind_of(dataset: Dataset, panes: Sequence[Params]) -> Kind:
    if dataset.kind == "tracks":
        return TRACKS
    goals = {is_about_lines(pane) for pane in panes}
    if len(goals) > 1:
        raise InputError("Compare shows either corridors or bus lines, but not both at once.")
    return LINES if True in goals else ROUTES
