"""Progress, with Cancel, for work in the background.

A callback starts its work with `follow`, and is called again until that work has ended:

    @callback(Output(watch.status, "data"), Output(...), Input(watch.tick, "data"), Input(...))
    def show(tick, value):
        job = follow(tick, value, partial(slow, value))
        return status_of(job), draw(job.result) if job.state == "done" else no_update

Dash drops a callback's answer once it has been called anew, so a stale result is never shown.
"""

import secrets
from collections.abc import Callable, Hashable
from typing import Literal, TypedDict, TypeVar

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from ...core.workspace.jobs import Job
from ..shell.wiring import callback, clientside, workspace
from ..shell.wording import for_screen
from .widget import Part, Widget

Result = TypeVar("Result")

# Work that ends sooner answers at once, and shows no progress.
PATIENCE_S = 0.25
# How often progress is told after that. The end of the work is still told at once.
PROGRESS_EVERY_S = 0.7


class Tick(TypedDict):
    key: str  # made with the layout, so that each tab has jobs of its own
    count: int


class Status(TypedDict):
    state: str
    text: str
    share: float | None


class JobWatch(Widget):
    tick = Part()  # `data`: an Input of your callback
    status = Part()  # `data`: an Output of your callback; None hides the widget
    box = Part()
    text = Part()
    bar = Part()
    button = Part()
    mark = Part()

    def marks_outdated(self, *controls: Input) -> None:
        """Mark the result as out of date from a change to `controls` until the job is done.

        Meanwhile elements of the class "result" fade, and those of "needs-result" refuse to act.
        This holds in the watch's `.pane`, or else in the whole page.
        Name the watch's screen: `MATCH` in its place would take in every watch there is.
        """
        clientside(
            "jobs.markAsked",
            Output(self.mark, "className", allow_duplicate=True),
            *controls,
            State(self.status, "data"),
            prevent_initial_call=True,
        )
        clientside(
            "jobs.markUnfinished",
            Output(self.mark, "className"),
            Input(self.status, "data"),
            prevent_initial_call=True,
        )

    def layout(
        self, storage: Literal["memory", "session"] = "memory", tick: Tick | None = None
    ) -> Component:
        """With "session", the watch finds its job again after a reload.

        With a `tick`, it takes over a job that was begun while the screen was being built.
        """
        line = [
            html.Span(id=self.text, role="status"),
            dmc.Button("Cancel", id=self.button, size="compact-xs", variant="default"),
        ]
        return html.Div(
            [
                html.Div(line, className="job-line"),
                html.Div(html.Div(id=self.bar), className="job-bar"),
                html.Span(id=self.mark),
                dcc.Store(self.tick, data=dict(tick or new_tick()), storage_type=storage),
                dcc.Store(self.status),
            ],
            id=self.box,
            className="job job-done",
        )


def new_tick() -> Tick:
    return Tick(key=secrets.token_hex(8), count=0)


def follow(
    tick: Tick, request: Hashable, work: Callable[[], Result], patience_s: float = PATIENCE_S
) -> Job[Result]:
    """The watch's job for `request`. It is started if need be, and replaces any other."""
    jobs = workspace().jobs
    before, job = jobs.get(tick["key"]), jobs.start(tick["key"], request, work)
    job.wait(PROGRESS_EVERY_S if job is before and patience_s else patience_s)
    return job


def status_of(job: Job[Result]) -> Status:
    state, failure = job.state, for_screen(job.error)
    texts = {"running": f"{job.stage}…", "failed": failure, "cancelled": "Cancelled."}
    return Status(state=state, text=texts.get(state, ""), share=job.share)


_any = JobWatch(MATCH, MATCH)

clientside(
    "jobs.show",
    Output(_any.box, "className"),
    Output(_any.text, "children"),
    Output(_any.bar, "style"),
    Output(_any.button, "children"),
    Input(_any.status, "data"),
    State(_any.tick, "data"),
    State(_any.tick, "id"),
    prevent_initial_call=True,
)


@callback(
    Input(_any.button, "n_clicks"),
    State(_any.status, "data"),
    State(_any.tick, "data"),
    State(_any.tick, "id"),
    prevent_initial_call=True,
)
def cancel_or_retry(_: int, status: Status, tick: Tick, tick_id: dict[str, str]) -> None:
    jobs = workspace().jobs
    if status["state"] != "running":
        jobs.forget(tick["key"])
        set_props(tick_id, {"data": {**tick, "count": tick["count"] + 1}})
    elif job := jobs.get(tick["key"]):
        job.cancel()
