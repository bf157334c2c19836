"""A link that asks for one small file, such as a line to pin or a table of labels."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from dash import MATCH, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ..shell.downloads import safe_name, scratch_folder
from ..shell.wiring import clientside
from .icons import icon
from .widget import Part, Widget


class ChosenFile(TypedDict):
    name: str
    contents: str  # a data URL


class FilePicker(Widget):
    file = Part()  # `data`: a `ChosenFile`, on every choice, even of the same file
    words = Part()  # `children`: the link's text
    upload = Part()

    def layout(self, symbol: str, words: str) -> Component:
        text = html.Span([icon(symbol, 14), " ", html.Span(words, id=self.words)])
        # Every type is accepted: Dash would drop a file of another type without a word.
        upload = dcc.Upload(text, id=self.upload, disable_click=True)
        # The label names the file field, and opens it on a click.
        return html.Label([upload, dcc.Store(self.file)], className="file-picker")


@contextmanager
def on_disk(file: ChosenFile) -> Iterator[Path]:
    """The file under its own name, for as long as the `with` lasts."""
    with scratch_folder() as folder:
        path = folder / safe_name(file["name"])
        path.write_bytes(base64.b64decode(file["contents"].partition(",")[2]))
        yield path


_any = FilePicker(MATCH, MATCH)

clientside(
    "files.take",
    Output(_any.file, "data"),
    Output(_any.upload, "contents"),
    Input(_any.upload, "contents"),
    State(_any.upload, "filename"),
    prevent_initial_call=True,
)
