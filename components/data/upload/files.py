"""The uploaded files, each with what it was taken for."""

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ....core.workspace.importing.drafts import Draft, Entry
from ...widgets.icons import icon
from ...widgets.widget import attributes
from ..wording import SYMBOLS, bytes_in_words
from .choices import choice_id, listed

KINDS = {
    "trips": "GPS trips",
    "network": "Road network",
    "lines": "Today’s bus lines",
    "tracks": "Camera tracks",
    "picture": "Scene picture",
    "video": "Video",
    "labels": "Labels",
    "unused": "Leave out",
}


def layout(draft: Draft) -> list[Component]:
    """The list of files, in the order of their guessed kinds, so a correction moves no row."""
    entries = sorted(draft.entries, key=lambda entry: list(KINDS).index(entry.guess))
    return [_row(entry, draft.kind_of(entry)) for entry in entries]


def _row(entry: Entry, kind: str) -> Component:
    others = f"and {len(entry.files) - 1:,} more · " if len(entry.files) > 1 else ""
    what = dmc.Select(
        id=choice_id(entry.choice),
        data=listed(KINDS),
        value=kind,
        allowDeselect=False,
        size="xs",
        w=132,
        **attributes(aria_label=f"What {entry.name} holds"),
    )
    parts = [
        icon(SYMBOLS[kind]),
        html.Strong(entry.name.rpartition("/")[2], title=entry.name),
        html.Span(others + bytes_in_words(entry.size), className="hint"),
        what,
    ]
    return html.Div(parts, className=f"data-file data-file-{kind}")
