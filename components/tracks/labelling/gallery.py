"""The gallery, its tools and its keys. `assets/tracks/open_cell.js` works them."""

from dataclasses import dataclass

from dash import Input, State, dcc, html
from dash.development.base_component import Component

from ....core.workspace.store.datasets import Dataset
from ...shell.wiring import clientside, workspace
from ...widgets.icons import icon
from ...widgets.widget import attributes
from ..state import AUTHOR, IMPORTED, REGROUPED, SCENE, SHOWN
from . import edits, key_frames

SETUP, QUESTION = "tracks-setup", "tracks-question"

# What the gallery shows: groups, some groups' tracks, likely mistakes, or groups to move tracks to.
GROUPS, OF_TRACKS, MOVING = "groups", "tracks check", "moving"
LABELLING = f"{GROUPS} {OF_TRACKS}"


@dataclass(frozen=True)
class Tool:
    action: str  # an `Action` of assets/tracks/labelling.js
    title: str
    hint: str
    key: str | None = None
    modes: str = f"{LABELLING} {MOVING}"


VIEWS = (
    Tool("showGroups", "Groups", "A card for each group (Esc)"),
    Tool("showTracks", "Tracks", "A card for each track of the selected groups (Enter)"),
    Tool("check", "Check", "The tracks that fit their label or group worst (?)"),
)
TOOLS = (
    Tool("split", "Split", "Part each selected group in two", "/", GROUPS),
    Tool("merge", "Merge", "Make one group of the selected groups", "+", GROUPS),
    Tool("merge", "New group", "Make a group of the selected tracks", "+", OF_TRACKS),
    Tool("move", "Move", "Move the selected tracks to another group", ">", OF_TRACKS),
    Tool("drop", "Move here", "Put the tracks in the selected group", "Enter", MOVING),
    Tool("showGroups", "Cancel", "Leave the tracks where they are", "Esc", MOVING),
)
HINTS = (
    ("← →", "select", f"{LABELLING} {MOVING}"),
    ("Shift", "several", LABELLING),
    ("a–z", "new label", LABELLING),
    ("1–9", "label", LABELLING),
    ("Space", "next unlabelled", LABELLING),
    ("Del", "unlabel", LABELLING),
    ("Enter", "its tracks", GROUPS),
    ("Esc", "back to groups", OF_TRACKS),
    ("?", "check", GROUPS),
    ("Ctrl Z", "undo", LABELLING),
)


def layout(dataset: Dataset) -> list[Component]:
    history = [
        html.Button(icon(step), **attributes(data_action=step, aria_label=name))
        for step, name in (("undo", "Undo"), ("redo", "Redo"))
    ]
    tools = [
        html.Div([_button(view) for view in VIEWS], className="gallery-views"),
        html.Div(className="gallery-field", **attributes(data_modes=LABELLING)),
        html.Div(className="gallery-status", role="status"),
        *map(_button, TOOLS),
        *history,
    ]
    hints = [
        html.Span([html.Kbd(key), text], **attributes(data_modes=modes))
        for key, text, modes in HINTS
    ]
    return [
        html.Div(tools, className="gallery-tools"),
        html.Div(className="gallery"),
        html.Div(hints, className="gallery-hints hint"),
        _question(),
        dcc.Store(SETUP, data=_setup(dataset)),
    ]


def _question() -> Component:
    """`open_cell.js` fills it in. Cancel comes first, so that it takes an Enter typed ahead."""
    answers = [html.Button("Cancel", value=""), html.Button(value="yes")]
    return html.Dialog(
        [html.H2(id=QUESTION), html.P(), html.Form(answers, method="dialog")],
        className="gallery-question",
        **attributes(aria_labelledby=QUESTION),
    )


def _button(tool: Tool) -> Component:
    return html.Button(
        [tool.title, tool.key and html.Kbd(tool.key, **attributes(aria_hidden="true"))],
        title=tool.hint,
        **attributes(data_action=tool.action, data_modes=tool.modes),
    )


def _setup(dataset: Dataset) -> dict[str, object]:
    return {
        "ids": workspace().tracks.tracks(dataset.id).ids.to_list(),
        "keyFrames": key_frames.folder(dataset),
        "edits": edits.URL,
        "scene": SCENE.clicked,
        "regrouped": REGROUPED,
    }


clientside(
    "tracks.show",
    Input(SHOWN, "data"),
    State(SETUP, "data"),
    State(AUTHOR, "data"),
    prevent_initial_call=True,
)
clientside("tracks.refresh", Input(IMPORTED, "data"), prevent_initial_call=True)
