"""The open cell in words: its headline, how much is labelled, and the labels with their digits."""

from collections import Counter
from collections.abc import Mapping

from dash import html
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.workspace.tracks import EditedCell
from ...shell.wiring import workspace
from ...widgets.widget import attributes
from ..parts import LabelOfEach, cell_name, labelled_bar, mislabelled_count

HEADLINE, LABEL_LIST = "tracks-headline", "tracks-labels"
# An import may bring a label for every track.
MOST_LISTED = 60


def headline() -> Component:
    lines = [html.H2("No groups yet"), html.P("The first result for a dataset takes longest.")]
    return html.Div(lines, id=HEADLINE, className="headline")


def label_list() -> Component:
    return html.Div(id=LABEL_LIST, className="label-list")


def children_by_id(
    dataset: str, cell: EditedCell, labels: LabelOfEach, shortcuts: Mapping[str, str]
) -> dict[str, list[Component]]:
    title = f"{counted(cell.group_count, 'group')} of {counted(len(labels), 'track')}"
    note = cell_name(dataset, cell.w, cell.alpha)
    # Labels given group by group always agree with the groups, so a 0 would be false comfort.
    if wrong := mislabelled_count(cell, labels):
        note += f" · {wrong:,} mislabelled"
    lines = [html.H2(title), html.P(note), labelled_bar(labels)]
    if cell.query.run:
        lines.append(_saved_run(workspace().runs.get(cell.query.run).name))
    return {HEADLINE: lines, LABEL_LIST: _rows(labels, shortcuts)}


def _saved_run(name: str) -> Component:
    words = html.P(["The saved run ", html.Strong(name), ". Its groups stay as they were saved."])
    edit = html.Button("Edit these groups", **attributes(data_action="edit"))
    return html.Div([words, edit], className="saved-run")


def _rows(labels: LabelOfEach, shortcuts: Mapping[str, str]) -> list[Component]:
    counts = Counter(filter(None, labels))
    digits = {label: digit for digit, label in sorted(shortcuts.items())}
    names = list(dict.fromkeys([*digits, *sorted(counts)]))
    if not names:
        text = "Select a group, type its label and press Enter. Each new label gets a digit, "
        return [html.P(f"{text}so the next such group takes one key.", className="hint")]
    rows = [_row(name, digits.get(name), counts[name]) for name in names[:MOST_LISTED]]
    if len(names) > MOST_LISTED:
        rows.append(html.P(f"And {len(names) - MOST_LISTED:,} more.", className="hint"))
    return rows


def _row(label: str, digit: str | None, count: int) -> Component:
    parts = [html.Kbd(digit), html.Span(label), html.Span(f"{count:,}", className="hint")]
    return html.Button(
        parts, title=f"Label the selection “{label}”", **attributes(data_label=label)
    )
