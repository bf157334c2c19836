"""The open cell in words: its headline, how much is labelled, and the labels with their digits."""

from collections import Counter
from collections.abc import Mapping, Sequence

from dash import html
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.tracks.labelling.labels import TrackLabels
from ....core.workspace.tracks import EditedCell
from ...shell.wiring import workspace
from ...widgets.widget import attributes
from ..filters import Filter
from ..parts import cell_name, kinds_of, labelled_bar, mislabelled_count

HEADLINE, LABEL_LIST = "tracks-headline", "tracks-labels"
# An import may bring a label for every track.
MOST_LISTED = 60


def headline() -> Component:
    lines = [html.H2("No groups yet"), html.P("The first result for a dataset takes longest.")]
    return html.Div(lines, id=HEADLINE, className="headline result")


def label_list() -> Component:
    return html.Div(id=LABEL_LIST, className="label-list")


def children_by_id(
    cell: EditedCell, labels: TrackLabels, shortcuts: Mapping[str, str], chosen: Filter
) -> Mapping[str, Sequence[Component | None]]:
    dataset, total = cell.query.dataset, len(labels.ids)
    title = f"{counted(cell.group_count, 'group')} of {counted(total, 'track')}"
    note = cell_name(dataset, cell.w, cell.alpha)
    # Labels given group by group always agree with the groups, so a 0 would be false comfort.
    if wrong := mislabelled_count(cell, workspace().tracks.label_of_each(dataset)):
        note += f" · {wrong:,} mislabelled"
    lines = [html.H2(title), html.P(note), chosen.note(dataset), labelled_bar(kinds_of(labels))]
    if cell.query.run:
        lines.append(_saved_run(workspace().runs.get(cell.query.run).name))
    return {HEADLINE: lines, LABEL_LIST: _rows(labels, shortcuts)}


def commonest_first(labels: TrackLabels) -> list[str]:
    return [label for label, _ in Counter(filter(None, labels.labels)).most_common()]


def _saved_run(name: str) -> Component:
    words = html.P(["The saved run ", html.Strong(name), ". Its groups stay as they were saved."])
    edit = html.Button("Edit these groups", **attributes(data_action="edit"))
    return html.Div([words, edit], className="saved-run")


def _rows(labels: TrackLabels, shortcuts: Mapping[str, str]) -> list[Component]:
    pairs = zip(labels.labels, labels.is_suggested.tolist(), strict=True)
    counts = Counter(label for label, is_suggested in pairs if label and not is_suggested)
    digits = digits_of(shortcuts)
    names = list(dict.fromkeys([*digits, *sorted(counts)]))
    if not names:
        text = "Select a group, type its label and press Enter. Each new label gets a digit, "
        return [html.P(f"{text}so the next such group takes one key.", className="hint")]
    rows = [label_row(name, digits.get(name), counts[name]) for name in names[:MOST_LISTED]]
    if len(names) > MOST_LISTED:
        rows.append(html.P(f"And {len(names) - MOST_LISTED:,} more.", className="hint"))
    return rows


def digits_of(shortcuts: Mapping[str, str]) -> dict[str, str]:
    return {label: digit for digit, label in sorted(shortcuts.items())}


def label_row(label: str, digit: str | None, count: int) -> Component:
    parts = [html.Kbd(digit), html.Span(label), html.Span(f"{count:,}", className="hint")]
    return html.Button(parts, title=f"Give the label “{label}”", **attributes(data_label=label))
