"""What every view that takes labels has: buttons with their keys, undo and questions."""

from dash import html
from dash.development.base_component import Component

from ...widgets.icons import icon
from ...widgets.widget import attributes

QUESTION = "tracks-question"


def button(
    action: str, title: str, key: str | None = None, *, kind: str = "", hint: str = "", **data: str
) -> Component:
    """`assets/tracks/events.js` answers its click."""
    return html.Button(
        [html.Span(title), key and html.Kbd(key, **attributes(aria_hidden="true"))],
        title=hint or None,
        className=f"tool {kind}",
        **attributes(data_action=action, **data),
    )


def history_buttons() -> list[Component]:
    return [
        html.Button(icon(step), className="tool", **attributes(data_action=step, aria_label=name))
        for step, name in (("undo", "Undo"), ("redo", "Redo"))
    ]


def question_dialog() -> Component:
    """`assets/tracks/controls/question.js` fills it in."""
    return html.Dialog(
        [html.H2(id=QUESTION), html.P(), html.Form(method="dialog")],
        className="tracks-question",
        **attributes(aria_labelledby=QUESTION),
    )
