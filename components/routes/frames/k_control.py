"""A curve and the k slider, as one control: the slider is the curve's x axis."""

from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ....core.drawing.palette import ACCENT
from ...shell.wiring import clientside
from ...widgets.charts import chart, figure
from ...widgets.job_watch import JobWatch
from ...widgets.widget import Part, Widget

# assets/routes/routes.css lines the slider up with these margins.
MARGIN = {"l": 36, "r": 14, "t": 6, "b": 0}

Trace = dict[str, Any]
Span = tuple[int, int]  # the slider's two ends


class KControl(Widget):
    slider = Part()
    plot = Part()  # `children`: from `curve`
    suggested = Part()  # `data`: the k to offer, or None
    beyond_end = Part()  # `data`: changes when a suggestion takes k past the slider's end
    graph = Part()
    suggest = Part()

    @property
    def watch(self) -> JobWatch:
        return JobWatch(self.screen, "curve")

    def layout(
        self,
        title: str,
        hint: str,
        k: int,
        span: Span,
        leads: dict[str, Any],
        *,
        is_off: bool = False,
    ) -> Component:
        """`leads` is from the `follows` of the map."""
        words = [html.Strong(f"{title} (k)"), html.Div(hint, className="hint")]
        suggest = dmc.Button(id=self.suggest, variant="light", size="compact-xs", display="none")
        slider = dmc.Slider(
            id=self.slider,
            value=k,
            min=span[0],
            max=span[1],
            marks=marks(span),
            disabled=is_off,
            labelAlwaysOn=True,
            thumbLabel=title,
            size="sm",
        )
        return html.Div(
            [
                html.Div([html.Div(words), suggest], className="elbow-title"),
                html.Div([html.Div(id=self.plot), self.watch.layout()], className="elbow-plot"),
                html.Div(slider, **leads),
                dcc.Store(self.suggested),
                dcc.Store(self.beyond_end),
            ],
            className="elbow",
        )

    def curve(
        self, main: Trace, others: list[Trace], span: Span, suggested: int | None, **y_axis: object
    ) -> Component | None:
        """`main` has a `y` for each k from its `x0`. The `others` go from 0 to 1 on axis "y2"."""
        if len(main["y"]) < 2:
            return None
        traces = [{**main, "mode": "lines", "line": {"color": ACCENT, "width": 2}}, *others]
        if suggested and suggested - main["x0"] < len(main["y"]):
            ring = {"size": 9, "color": "white", "line": {"color": ACCENT, "width": 2}}
            point = {
                "x": [suggested],
                "y": [main["y"][suggested - main["x0"]]],
                "cliponaxis": False,
            }
            traces.append({**point, "mode": "markers", "marker": ring, "hoverinfo": "skip"})
        shown = figure(
            traces,
            margin=MARGIN,
            hovermode="x",
            xaxis={"range": span, "visible": False},
            yaxis={"nticks": 5, "ticklabelstandoff": 4, **y_axis},
            yaxis2={"overlaying": "y", "visible": False, "fixedrange": True, "range": [-0.1, 1.05]},
        )
        return chart(shown, "100%", id=self.graph)


def marks(span: Span) -> list[dict[str, object]]:
    least, most = span
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 200) if most <= 7 * step)
    return [{"value": k, "label": str(k)} for k in sorted({least, *range(step, most + 1, step)})]


_any = KControl(MATCH, MATCH)

clientside(
    "routes.offerSuggestion",
    Output(_any.suggest, "children"),
    Output(_any.suggest, "display"),
    Input(_any.suggested, "data"),
    prevent_initial_call=True,
)
clientside(
    "routes.takeSuggestion",
    Output(_any.slider, "value", allow_duplicate=True),
    Output(_any.beyond_end, "data"),
    Input(_any.suggest, "n_clicks"),
    State(_any.suggested, "data"),
    State(_any.slider, "max"),
    prevent_initial_call=True,
)
clientside(
    "routes.takePoint",
    Input(_any.graph, "clickData"),
    State(_any.slider, "id"),
    prevent_initial_call=True,
)
clientside(
    "glimpses.lookAhead",
    Input(JobWatch(MATCH, "curve").status, "data"),
    State(KControl(MATCH).slider, "id"),
    prevent_initial_call=True,
)
