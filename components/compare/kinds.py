"""What differs between comparing routes and comparing tracks."""

from collections.abc import Callable
from dataclasses import dataclass

from dash.development.base_component import Component

from ...core.workspace.params import Params
from ...core.workspace.store.datasets import Dataset
from .panes import routes, tracks


@dataclass(frozen=True)
class Kind:
    cluster: str
    starting_queries: Callable[[Dataset, Params | None], list[Params]]
    variation: Callable[[Params], Params]
    pane: Callable[[Dataset, int, int, Params], Component]
    settings: Callable[[Dataset, int, Params], list[Component]]


KINDS = {
    name: Kind(cluster, pane.starting_queries, pane.variation, pane.layout, pane.settings)
    for name, cluster, pane in (("trips", "route", routes), ("tracks", "group", tracks))
}
