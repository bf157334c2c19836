"""The gallery, its tools and its keys. `assets/tracks/open_cell.js` works them."""

from dataclasses import dataclass

from dash import Input, State, dcc, html
from dash.development.base_component import Component

from ....core.tracks.classes import ANY_CLASS, classes_of
from ....core.workspace.store.datasets import Dataset
from ...shell.wiring import clientside, workspace
from ...widgets.widget import attributes
from ..state import AUTHOR, FILTER, IMPORTED, REGROUPED, SCENE, SHOWN
from . import edits, key_frames
from .tools import button, history_buttons, question_dialog

SETUP = "tracks-setup"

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
    Tool("accept", "Accept", "Keep the selection's suggested labels", ".", LABELLING),
    Tool("split", "Split", "Part each selected group in two", "/", GROUPS),
    Tool("merge", "Merge", "Make one group of the selected groups", "+", GROUPS),
    Tool("merge", "New group", "Make a group of the selected tracks", "+", OF_TRACKS),
    Tool("move", "Move", "Move the selected tracks to another group", ">", OF_TRACKS),
    Tool("drop", "Move here", "Put the tracks in the selected group", "Enter", MOVING),
    Tool("showGroups", "Cancel", "Leave the tracks where they are", "Esc", MOVING),
)
HINTS = (
    ("← →", "select", f"{LABELLING} {MOVING}"),
    ("a–z", "type a label", LABELLING),
    ("1–9", "label", LABELLING),
    (".", "accept", LABELLING),
    ("Space", "next unlabelled", LABELLING),
    ("Del", "unlabel", LABELLING),
    ("Enter", "its tracks", GROUPS),
    ("Esc", "back to groups", OF_TRACKS),
)


def layout(dataset: Dataset) -> list[Component]:
    tools = [
        html.Div([_button(view) for view in VIEWS], className="gallery-views"),
        html.Div(className="label-field", **attributes(data_modes=LABELLING)),
        *map(_button, TOOLS),
        *history_buttons(),
    ]
    hints = [
        html.Span([html.Kbd(key), text], **attributes(data_modes=modes))
        for key, text, modes in HINTS
    ]
    return [
        html.Div(tools, className="gallery-tools"),
        html.Div(className="gallery result"),
        html.Div(
            [html.Div(className="gallery-status", role="status"), html.Div(hints)],
            className="gallery-hints hint",
        ),
        question_dialog(),
        dcc.Store(SETUP, data=_setup(dataset)),
    ]


def _button(tool: Tool) -> Component:
    return button(tool.action, tool.title, tool.key, hint=tool.hint, data_modes=tool.modes)


def _setup(dataset: Dataset) -> dict[str, object]:
    version = workspace().tracks.version(dataset.id)
    classes = classes_of(version.tracks)
    return {
        "version": version.digest,
        "ids": version.tracks.ids.to_list(),
        "classes": None if set(classes) == {ANY_CLASS} else classes,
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
    State(FILTER, "data"),
    prevent_initial_call=True,
)
clientside("tracks.filter", Input(FILTER, "data"), prevent_initial_call=True)
clientside("tracks.refresh", Input(IMPORTED, "data"), prevent_initial_call=True)
