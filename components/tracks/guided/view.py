"""How a guided step is laid out, and how its requests are answered.

As in an open cell, these are plain requests, which `assets/tracks/guided/` sends one after another.
They name tracks by id, since a mend renumbers them.
"""

from functools import partial

from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component
from flask import Response

from ....core.tracks.labelling.labels import TrackLabels
from ....core.workspace.jobs import Job
from ....core.workspace.track_query import TrackQuery
from ...shell.requests import read_request, respond
from ...shell.screen import View
from ...shell.wiring import callback, clientside, endpoints, workspace
from ...widgets.job_watch import PATIENCE_S, JobWatch, Tick, follow, new_tick, status_of
from ...widgets.maps.scene import NO_GROUP, dataset_source
from ...widgets.panel import tabs
from .. import filters, navigation
from ..labelling.history import Question, replay
from ..labelling.tools import history_buttons, question_dialog
from ..state import AUTHOR, DATASET, FILTER, SCENE
from . import gates, review, suggest
from .step import Asked, Shown, Step

URL = "/tracks/steps"
STEPS = {step.name: step for step in (gates.STEP, suggest.STEP, review.STEP)}

WATCH = JobWatch("tracks", "step")
HEADLINE, LISTING, PROMPT, BUTTONS = "step-headline", "step-listing", "step-prompt", "step-buttons"
SETUP = "step-setup"
READY = "step-ready"  # true once the step's slow work is done


def layout(view: View, query: TrackQuery, step: Step) -> list[Component]:
    dataset, params = query.dataset, list(view.params.items(multi=True))
    waiting = [html.H2("Comparing the tracks"), html.P("This is done once for a set of tracks.")]
    listing = [html.Div(className="gate-list"), html.Div(id=LISTING)]
    panel = [
        navigation.layout(query, step.name),
        html.Div(waiting, id=HEADLINE, className="headline"),
        tabs("step-tab", {"List": listing, "Filter": [filters.layout(dataset, params)]}, "List")
        if step.takes_filter
        else html.Div([*listing, dcc.Store(FILTER, data=[])], className="step-listing"),
        html.Div(
            [navigation.add_recording(dataset), navigation.onward(query, step.onward)],
            className="panel-foot",
        ),
    ]
    tick = new_tick()  # the work runs while the browser builds the screen
    _follow(tick, step, dataset, patience_s=0)
    scene = [
        SCENE.layout(dataset_source(dataset), attribution=view.dataset.credit),
        html.Div(WATCH.layout(tick=tick), className="stage-progress floating"),
    ]
    tools = [
        html.Div(id=BUTTONS, className="step-buttons"),
        html.Div(className="label-field") if step.takes_labels else None,
        *history_buttons(),
    ]
    below = [
        html.Div(id=PROMPT, className="step-prompt", tabIndex=-1),
        html.Div(tools, className="step-tools"),
    ]
    stage = [
        html.Div([*scene, html.Div(className="step-status", role="status")], className="stage"),
        html.Div(below, className="step-below"),
        question_dialog(),
    ]
    setup = {"step": step.name, "dataset": dataset, "url": URL, "scene": SCENE.clicked}
    stores = [dcc.Store(SETUP, data=setup), dcc.Store(READY)]
    return [html.Div(panel, className="panel"), html.Div(stage, className="step-stage"), *stores]


@callback(
    Output(WATCH.status, "data"),
    Output(READY, "data"),
    Input(WATCH.tick, "data"),
    State(SETUP, "data"),
    State(DATASET, "data"),
)
def prepare(tick: Tick, setup: dict[str, str], dataset: str) -> tuple[object, object]:
    status = status_of(_follow(tick, STEPS[setup["step"]], dataset, PATIENCE_S))
    return status, status["state"] == "done" or no_update


def _follow(tick: Tick, step: Step, dataset: str, patience_s: float) -> Job[object]:
    return follow(tick, dataset, partial(step.prepare, workspace().labelling, dataset), patience_s)


clientside(
    "tracks.openStep",
    Input(READY, "data"),
    State(SETUP, "data"),
    State(AUTHOR, "data"),
    State(FILTER, "data"),
    prevent_initial_call=True,
)


@endpoints.post(f"{URL}/<any({', '.join(STEPS)}):name>/<action>")
def answer_step(name: str, action: str) -> Response:
    """Every answer is the whole view. An action that the step lacks only refreshes it."""
    step, asked, note = STEPS[name], read_request(Asked), None
    if action in ("undo", "redo"):
        done = replay(asked.labels, asked.author, asked.agreed, undo=action == "undo")
        if isinstance(done, Question):
            return respond({"question": done})
        note, asked.place.case = done.note, ""
    elif action in step.actions:
        note = step.actions[action](asked)
    return respond({"note": note, **_view(asked, step.show(asked))})


def _view(asked: Asked, shown: Shown) -> dict[str, object]:
    shortcuts = asked.labels.shortcuts()
    parts = (shown.headline, shown.listing, shown.prompt, shown.buttons)
    return {
        "children": dict(zip((HEADLINE, LISTING, PROMPT, BUTTONS), parts, strict=True)),
        "place": asked.place,
        "history": asked.labels.next_steps(asked.author),
        "names": shown.names,
        "shortcuts": shortcuts,
        "source": dataset_source(asked.dataset),
        "ids": shown.labels.ids,
        "colours": _colour_keys(shown.labels, shortcuts),
        "focus": shown.focus,
        "peers": shown.peers,
        "gates": shown.gates,
    }


def _colour_keys(labels: TrackLabels, shortcuts: dict[str, str]) -> list[int]:
    """Labels with a digit come first, so that a new label leaves their colours as they are."""
    names = [label for _, label in sorted(shortcuts.items())] + sorted(
        filter(None, set(labels.labels))
    )
    keys: dict[str | None, int] = {name: key for key, name in enumerate(dict.fromkeys(names))}
    return [keys.get(label, NO_GROUP) for label in labels.labels]
