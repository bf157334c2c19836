"""The tiles under a map of routes: a dataset's roads, shaded by the trips that a filter keeps."""

from ....core.drawing.roads import RoadLayer
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ....core.workspace.workspace import Workspace
from ...shell.wiring import workspace
from .tiles import tile_source


def roads_url(dataset_id: str) -> str:
    """Roads alone, which need no trips loaded."""
    return roads([("dataset", dataset_id)])


def density_url(query: RouteQuery) -> str:
    """The URL of the density tiles. It ignores k and settings, so the slider redraws none."""
    return density(fixed(RouteQuery(query.dataset, filter=query.filter, revision=query.revision)))


def fixed(query: RouteQuery) -> Params:
    """Params that name the same trips even after more are appended, as a tile's URL must."""
    return workspace().routes.fixed(query).to_params()


@tile_source
def roads(served: Workspace, params: Params) -> RoadLayer:
    return RoadLayer.of(served.routes.network(RouteQuery.from_params(params).dataset))


@tile_source
def density(served: Workspace, params: Params) -> RoadLayer:
    analysis = served.routes.analysis(RouteQuery.from_params(params))
    return RoadLayer.of(analysis.network, analysis.density())
