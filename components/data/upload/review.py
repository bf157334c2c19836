"""An upload under review: the form beside the preview. Both follow every correction."""

from collections.abc import Callable
from functools import partial

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, dcc, html, no_update, remount
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from ....core.errors import InputError
from ....core.workspace.importing.drafts import Draft
from ....core.workspace.importing.preview import Preview, preview_of
from ....core.workspace.importing.uploads import Upload
from ...shell.wiring import callback, workspace
from ...widgets.icons import icon
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from ..parts import callout
from ..state import UPLOAD, VERSION, import_key, upload_of
from ..wording import choices_named, problem_text
from . import download, files, preview, reading, roads, submit
from .choices import answers, choice_id
from .dropping import pick_button

WATCH = JobWatch("data", "preview")
TITLE, FILES, FORM, STAGE = "data-heading", "data-files", "data-form", "data-stage"


def layout(upload: Upload) -> list[Component]:
    draft = upload.draft
    more = pick_button(
        "Add files", variant="subtle", size="compact-xs", leftSection=icon("plus", 14)
    )
    heading = html.H2(_title(draft), id=TITLE)
    title = dmc.Group([heading, more], justify="space-between")
    form = [title, html.Div(files.layout(draft), id=FILES), html.Div(id=FORM)]
    panel = [
        html.Div(html.Fieldset(form, id=submit.FIELDS), className="data-form"),
        submit.layout(upload),
    ]
    stage = [html.Div(id=STAGE), html.Div(WATCH.layout(), className="stage-progress floating")]
    return [
        html.Div(panel, className="panel"),
        html.Div(stage, className="stage"),
        download.layout(),
        dcc.Store(VERSION, data=draft.version),
    ]


@callback(
    Output(VERSION, "data"),
    Input(choice_id(ALL), "value"),
    State(choice_id(ALL), "id"),
    State(VERSION, "data"),
    State(UPLOAD, "data"),
    prevent_initial_call=True,
)
def correct(
    values: list[str | None], keys: list[dict[str, str]], shown: str, upload_id: str
) -> object:
    """A form that was just drawn triggers every control, and may be older than the draft."""
    is_redrawn = len(ctx.triggered_prop_ids) == len(keys) > 1
    touched = {} if is_redrawn else answers(keys, values)
    version = _under_review(upload_id).correct(touched).version
    return no_update if version == shown else version


@callback(
    Output(WATCH.status, "data"),
    Output(TITLE, "children"),
    Output(FILES, "children"),
    Output(FORM, "children"),
    Output(STAGE, "children"),
    Output(submit.READY, "data"),
    Input(VERSION, "data"),
    Input(WATCH.tick, "data"),
    State(UPLOAD, "data"),
)
def show(_: str, tick: Tick, upload_id: str) -> tuple[object, ...]:
    upload = _under_review(upload_id)
    draft = upload.draft
    job = follow(tick, draft.version, partial(preview_of, workspace(), upload, draft))
    status = status_of(job)
    if (seen := job.result) is None:
        return status, *[no_update] * 5
    stage = remount(preview.layout(seen, upload_id))
    return None, _title(draft), files.layout(draft), _form(seen), stage, submit.readiness(seen)


def _under_review(upload_id: str) -> Upload:
    """A quick import may use up the files before the field that was left for it is heard from."""
    try:
        return upload_of(upload_id)
    except InputError:
        if workspace().jobs.get(import_key(upload_id)):
            raise PreventUpdate from None
        raise


def _title(draft: Draft) -> str:
    names = {dataset.id: dataset.name for dataset in workspace().datasets.all()}
    target = names.get(draft.appends_to or "")
    return f"Append to “{target}”" if target else "Check, then import"


def _form(seen: Preview) -> list[Component | None]:
    problem = callout(problem_text(seen.problem), "ask") if seen.problem else None
    return [problem, _at_sea(seen), *(section(seen) for section in _sections(seen))]


def _at_sea(seen: Preview) -> Component | None:
    if not (seen.place and seen.place.is_at_sea):
        return None
    where = f"This data would lie in the open sea, at {seen.place.position}."
    return callout(f"{where} Check its coordinate system, and which column is which.", "wrong")


def _sections(seen: Preview) -> list[Callable[[Preview], Component]]:
    """The review's sections, with any that needs an answer first."""
    draft, unread = seen.draft, seen.data.problem
    if not draft.holding(draft.subject):
        return [roads.layout] if draft.holding("network") else []
    if draft.subject == "tracks":
        return [reading.layout]
    if unread and (seen.roads.problem or "roads" in choices_named(unread, "trips")):
        return [roads.layout]
    if seen.network:
        return [reading.layout, roads.layout]
    return [reading.layout] if unread else [roads.layout, reading.layout]
