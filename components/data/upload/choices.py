"""The controls that correct a draft. An empty one shows what pathlens worked out by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ....core.errors import InputError
from ....core.io.options import Understood
from ....core.workspace.importing.drafts import NO_COLUMN, Draft
from ..parts import callout
from ..wording import COLUMNS, choices_named, column_name, crs_name, problem_text

_SEARCHED_FROM = 20  # options


@dataclass(frozen=True)
class Choice:
    key: str  # in `Draft.choices`
    label: str
    found: str | None = None  # what holds while the user says nothing
    options: Mapping[str, str] | None = None  # None for free text
    question: str = ""
    is_main: bool = False


def choice_id(key: object) -> dict[str, object]:
    return {"choice": key}


def answers(
    ids: Sequence[Mapping[str, str]], values: Sequence[str | None]
) -> dict[str, str | None]:
    """What the controls hold, as `Upload.correct` takes it."""
    return {id["choice"]: value for id, value in zip(ids, values, strict=True)}


def listed(options: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"value": value, "label": label} for value, label in options.items()]


def column_choices(kind: str, understood: Understood, main: Sequence[str]) -> list[Choice]:
    if not understood.available_columns:
        return []
    options = {name: column_name(name) for name in understood.available_columns}
    unfound = "None" if understood.format else "Automatic"
    return [
        Choice(
            key=f"{kind}.{role}",
            label=label,
            found=column_name(understood.columns.get(role, unfound)),
            options={**options, NO_COLUMN: "None"},
            question=f"Which column is “{label}”?",
            is_main=role in main,
        )
        for role, label in COLUMNS[kind].items()
    ]


def crs_choice(understood: Understood, is_main: bool) -> Choice:
    found = crs_name(understood.crs) if understood.crs else "Automatic"
    question = "Which coordinate system? Give its code, such as EPSG:32629 for UTM zone 29N."
    return Choice("crs", "Coordinates", found, question=question, is_main=is_main)


def control(choice: Choice, draft: Draft, **more: object) -> Component:
    said = draft.choices.get(choice.key)
    props = {
        "id": choice_id(choice.key),
        "label": choice.label,
        "placeholder": choice.found or "",
        "size": "xs",
        "className": "data-choice",
        **more,
    }
    if choice.options is None:
        text: Component = dmc.TextInput(value=said or "", debounce=True, **props)
        return text
    # A column that was chosen in a file since replaced stays listed, so that it can be taken back.
    stale = {said: said} if said and said not in choice.options else {}
    options = listed({**choice.options, **stale})
    select: Component = dmc.Select(
        data=options, value=said, clearable=True, searchable=len(options) > _SEARCHED_FROM, **props
    )
    return select


def form(choices: Sequence[Choice], draft: Draft, problem: InputError | None) -> Component:
    """A problem comes first, with the controls that settle it. Rare choices are folded away."""
    named = choices_named(problem, draft.subject) if problem else []
    asked = [choice for choice in choices if choice.key in named and choice.question]
    rest = [choice for choice in choices if choice not in asked]
    main = [control(choice, draft) for choice in rest if choice.is_main]
    rare = [control(choice, draft) for choice in rest if not choice.is_main]
    replies = [_reply(choice, draft, choice is asked[0]) for choice in asked]
    more = [html.Summary("More settings"), html.Div(rare, className="data-grid")]
    return html.Div(
        [
            callout(problem_text(problem), "ask" if asked else "wrong", *replies)
            if problem
            else None,
            html.Div(main, className="data-grid"),
            html.Details(more) if rare else None,
        ]
    )


def _reply(choice: Choice, draft: Draft, is_first: bool) -> Component:
    """The keyboard goes from one question to the next."""
    focus = {"input": {"autoFocus": is_first}}
    return control(choice, draft, label=choice.question, placeholder="", attributes=focus)
