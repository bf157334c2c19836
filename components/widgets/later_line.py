"""A sentence that takes longer to work out than the result that it is about."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from dash import Input, Output, html
from dash.development.base_component import Component

from ..shell.wiring import callback, clientside, workspace
from .job_watch import JobWatch, Tick, follow, status_of
from .widget import Part, Widget


@dataclass(frozen=True)
class Sentence:
    request: Hashable
    work: Callable[[], str]  # runs in the background
    meanwhile: str


class LaterLine(Widget):
    text = Part()

    @property
    def watch(self) -> JobWatch:
        return JobWatch(f"{self.screen}-later", self.pane)

    def layout(self, tooltip: str = "") -> Component:
        watch = html.Div(self.watch.layout(), hidden=True)
        return html.Div([html.P(id=self.text, title=tooltip), watch], className="later-line result")

    def says(self, ask: Callable[..., Sentence | None], *inputs: Input) -> None:
        """`ask` gets the values of the `inputs`. The earlier sentence is hidden as they change."""
        hide = Output(self.text, "style", allow_duplicate=True)
        clientside("jobs.hideSentence", hide, *inputs, prevent_initial_call=True)

        @callback(
            Output(self.watch.status, "data"),
            Output(self.text, "children"),
            Output(self.text, "style"),
            Input(self.watch.tick, "data"),
            *inputs,
            prevent_initial_call=True,
        )
        def say(tick: Tick, *values: Any) -> tuple[object, str | None, None]:
            if (sentence := ask(*values)) is None:
                workspace().jobs.forget(tick["key"])
                return None, None, None
            job = follow(tick, sentence.request, sentence.work)
            status = status_of(job)
            is_running = status["state"] == "running"
            return status, sentence.meanwhile if is_running else job.result or status["text"], None
