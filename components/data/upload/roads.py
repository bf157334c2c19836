"""Where the trips' roads come from: a file, another dataset, or OpenStreetMap."""

from dataclasses import replace

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.io.networks.files import candidates
from ....core.workspace.importing.preview import Preview
from ...shell.wiring import workspace
from ..parts import callout, notes, section
from . import download
from .choices import Choice, choice_id, column_choices, control, crs_choice, form, listed
from .download import MODES
from .dropping import pick_button
from .reading import roads_hold_crs

# These are in the node table or name a layer, so they are typed and not picked.
TYPED = {"node": "Node table: id", "x": "Node table: x", "y": "Node table: y", "layer": "Layer"}
WAYS = {"yes": "Two-way", "no": "One-way"}
MODE = Choice("mode", "Travel by", "Car, or foot at walking pace", MODES, is_main=True)
MOSTLY = 0.5


def layout(seen: Preview) -> Component:
    summary = counted(len(seen.network), "road edge") if seen.network else ""
    has_file = seen.draft.holding("network") and not seen.draft.appends_to
    content = _from_files(seen) if has_file else _from_elsewhere(seen)
    return section("Roads", summary, _far_away(seen), *content)


def _from_files(seen: Preview) -> list[Component | None]:
    understood = seen.roads.understood
    typed = [
        Choice(f"network.{role}", label, understood.columns.get(role), None, f"{label}?")
        for role, label in TYPED.items()
    ]
    of_tables = [
        *column_choices("network", understood, ()),
        Choice("two_way", "Roads with no one-way rule", "Automatic", WAYS),
        *typed,
    ]
    is_osm = understood.format == "OpenStreetMap"
    choices = [MODE] if is_osm else [*of_tables, replace(MODE, is_main=False)]
    choices += [crs_choice(understood, True)] if roads_hold_crs(seen) else []
    fields = form([*_which_network(seen), *choices], seen.draft, seen.roads.problem)
    return [fields, notes(understood.notes)]


def _which_network(seen: Preview) -> list[Choice]:
    names = {name: name for name in candidates(seen.draft.files("network"))}
    question = "Which one are the trips on?"
    choice = Choice("network_file", "Network", seen.roads.file, names, question, is_main=True)
    return [choice] if len(names) > 1 else []


def _from_elsewhere(seen: Preview) -> list[Component | None]:
    draft = seen.draft
    names = {one.id: one.name for one in workspace().datasets.all() if one.kind == "trips"}
    lender = control(Choice("roads", "Use the roads of a dataset", options=names), draft)
    if draft.roads_from in names:
        ways = listed({"": "Make a new dataset", "yes": "Append to the dataset"})
        value = draft.choices.get("append", "")
        append = dmc.SegmentedControl(id=choice_id("append"), data=ways, value=value, size="xs")
        return [html.Div([None if draft.appends_to else lender, append], className="fields")]
    ask = "These trips need a road network. Drop one here, or get it another way."
    # Lists of edge ids have no place until their own network gives them one.
    fetch = None if seen.trips is None else download.button()
    buttons = dmc.Group([pick_button("Choose a file"), fetch], gap="xs")
    return [callout(ask, "ask", buttons, *([lender] if names or draft.roads_from else []))]


def _far_away(seen: Preview) -> Component | None:
    if (share := seen.share_on_network) >= MOSTLY:
        return None
    return callout(
        f"{'Most' if share else 'All'} of the first fixes lie outside this network, and would be "
        "set aside. Check the coordinates, and that these are the right roads.",
        "wrong",
    )
