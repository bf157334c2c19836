"""A sentence that takes longer to work out than the result that it is about."""

from collections.abc import Callable, Hashable

from dash import Output, html
from dash.development.base_component import Component

from ..shell.wiring import workspace
from .job_watch import JobWatch, Status, Tick, follow, status_of
from .widget import Part, Widget

PATIENCE_S = 0.1  # the sentence about an earlier result must not linger


class LaterLine(Widget):
    """Give a callback `outputs` and the `watch`'s tick, and return `say` or `silence`."""

    text = Part()

    @property
    def watch(self) -> JobWatch:
        return JobWatch(f"{self.screen}-later", self.pane)

    @property
    def outputs(self) -> list[Output]:
        return [Output(self.watch.status, "data"), Output(self.text, "children")]

    def layout(self) -> Component:
        watch = html.Div(self.watch.layout(), hidden=True)
        return html.Div([html.P(id=self.text), watch], className="later-line result")


def say(
    tick: Tick, request: Hashable, sentence: Callable[[], str | None], meanwhile: str
) -> tuple[Status | None, str | None]:
    job = follow(tick, request, sentence, PATIENCE_S)
    status = status_of(job)
    return status, meanwhile if status["state"] == "running" else job.result or status["text"]


def silence(tick: Tick) -> tuple[Status | None, str | None]:
    workspace().jobs.forget(tick["key"])
    return None, None
