"""What the parts of the Routes screen share. The browser holds params and keys, never data.

controls → BASE_QUERY and K → result.py → SHOWN → the table, the detail, quality, exports…
"""

from collections.abc import Callable, Sequence
from typing import TypedDict

from ...core.routes.solution import Solution
from ...core.workspace.params import Params
from ...core.workspace.route_query import RouteQuery
from ..widgets.controls.filters import Filters
from ..widgets.controls.route_settings import Advanced
from ..widgets.maps.road_map import RoadMap
from .frames.k_control import KControl

PATH = "/routes"

MAP = RoadMap("routes")
FILTERS = Filters("routes")
ADVANCED = Advanced("routes")
K_CONTROL = KControl("routes")
K = K_CONTROL.slider
WALK = "routes-walk"  # the slider
TAB = "routes-tab"

# Stores.
SOURCE = "routes-source"  # params: the dataset and its revision
PINS = "routes-pins"  # params
BASE_QUERY = "routes-base-query"  # params: all of a query but k
SHOWN = "routes-shown"  # a `Shown`, or None
SETTLED = "routes-settled"  # BASE_QUERY, once one of its results is on the map
ROAD = "routes-road"  # the edges of the road that was clicked
METHOD = "routes-method"  # set when the routes on the map come from another method
RENAMED = "routes-renamed"  # changes when a route's name does
# SHOWN while that tab is open, else None: a closed tab costs the slider nothing.
ON_TAB = {tab: f"routes-on-{tab}" for tab in ("Quality", "Advanced", "Changes")}


class Shown(TypedDict):
    params: Params
    is_preview: bool


# Gives the route with a key its name, and returns a new value for the store that tells of it.
Rename = Callable[[Shown | None, int, str], float]


def query_of(base: Params, k: int) -> RouteQuery:
    return RouteQuery.from_params([*base, ("k", str(k))])


def final_query(shown: Shown | None) -> RouteQuery | None:
    """The query whose result is on the map, or None while that is only a preview."""
    return RouteQuery.from_params(shown["params"]) if shown and not shown["is_preview"] else None


def indices_of(solution: Solution, keys: Sequence[int]) -> list[int]:
    return [index for index, route in enumerate(solution.routes) if route.key in keys]
