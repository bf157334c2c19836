"""From the slider and the other controls to the query."""

from dash import Input, Output, State, dcc, no_update
from dash.development.base_component import Component

from ....core.workspace.line_query import LineQuery
from ....core.workspace.params import Params
from ...shell.wiring import callback
from ...widgets.line_search import line_count, params_of, steered, with_controls
from .state import EXISTING, FILTERS, LIMITS, MAP, QUERY, K, key_of


def layout(query: LineQuery) -> Component:
    return dcc.Store(QUERY, data=params_of(query))


@callback(
    Output(QUERY, "data"),
    Output(K.slider, "value"),
    Output(MAP.selected, "data", allow_duplicate=True),
    Input(K.slider, "value"),
    Input(FILTERS.value, "data"),
    Input(LIMITS.value, "data"),
    Input(EXISTING, "value"),
    State(QUERY, "data"),
    State(MAP.selected, "data"),
    prevent_initial_call=True,
)
def steer(
    count: int, trips: Params, limits: Params, existing: str | None, params: Params, keys: list[int]
) -> tuple[object, object, object]:
    before = LineQuery.from_params(params)
    network = [("existing", existing)] if existing else []
    controls = LineQuery.from_params([*trips, *limits, *network])
    query = steered(before, count, controls)
    # After another search, a number that is not pinned stands for an unrelated line.
    is_same_search = not before.edits and with_controls(before, controls) == before
    lasting = map(key_of, query.numbers if is_same_search else query.pinned_numbers)
    kept = sorted(set(keys).intersection(lasting))
    return (
        no_update if query == before else params_of(query),
        no_update if line_count(query) == count else line_count(query),
        no_update if query == before or kept == sorted(keys) else kept,
    )
