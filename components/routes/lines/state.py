"""What the parts of the screen share. The browser holds params and keys, never data.

controls → steering.py → QUERY → result.py → SHOWN → the card, the periods, exports…
a drag or a button → editing.py → QUERY and SHOWN at once, as an edit needs no search
"""

from collections.abc import Sequence

from ....core.errors import InputError
from ....core.routes.lines.figures import LineFigures, PlanFigures
from ....core.workspace.line_query import LineQuery
from ...widgets.controls.filters import Filters
from ...widgets.controls.line_settings import LineLimits
from ...widgets.maps.road_map import RoadMap
from ..frames.k_control import KControl
from ..state import Shown

MAP = RoadMap("lines")
FILTERS = Filters("lines")
LIMITS = LineLimits("lines")
K = KControl("lines")
TAB = "lines-tab"
SLIDER_END = "lines-max-k"  # `value`
EXISTING = "lines-existing"  # `value`: the id of today's network, or None
SHOWS_LEFT_OUT = "lines-shows-left-out"  # `checked`

# Stores.
QUERY = "lines-query"  # params
SHOWN = "lines-shown"  # a `Shown`, or None
SETTLED = "lines-settled"  # params: the query with no k or edits, once a result of it is shown
RENAMED = "lines-renamed"  # changes when a line's name does


def final_query(shown: Shown | None) -> LineQuery | None:
    """The query whose result is on the map, or None while that is only a preview."""
    return LineQuery.from_params(shown["params"]) if shown and not shown["is_preview"] else None


def query_to(action: str, shown: Shown | None) -> LineQuery:
    """`final_query`, for an action that cannot do without it."""
    if (query := final_query(shown)) is None:
        raise InputError(f"Wait for the lines, then {action} them.")
    return query


def key_of(number: int) -> int:
    """What the map and the table know a line by."""
    return number - 1


def selected_lines(plan: PlanFigures, keys: Sequence[int]) -> list[LineFigures]:
    return [line for line in plan.lines if key_of(line.number) in keys]
