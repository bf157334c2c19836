"""Doubtful labels and the tracker's faults, each with its reason and one key to mend it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import compress

from dash import html
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.parallel.spare_cores import Deferred
from ....core.tracks.labelling.labels import TrackLabels
from ....core.workspace.labelling import LabellingService
from ...shell.wiring import workspace
from ...widgets.widget import attributes
from ..filters import Filter
from ..labelling.tools import button
from ..parts import kinds_of, labelled_bar, moved_camera_notes
from .cases import KINDS, Case, all_cases, of_kind
from .step import (
    Action,
    Asked,
    Shown,
    Step,
    close_ups,
    label_words,
    prompt,
    track_name,
    tracks_labelled,
)

ROWS_BEFORE, ROWS = 2, 40
MANY_DOUBTFUL = 50
DONE = {"broken": "Joined", "duplicate": "Dropped", "jump": "Split", "label": "Relabelled"}


def prepare(service: LabellingService, dataset: str) -> None:
    """The tracker's faults are found on another core, since they do not depend on the labels."""
    analysis = service.analysis(dataset)
    faults = Deferred(lambda: analysis.faults)
    service.suggested(dataset)
    faults()
    service.findings(dataset)


def show(asked: Asked) -> Shown:
    prepare(workspace().labelling, asked.dataset)
    suggested, place = workspace().labelling.suggested(asked.dataset), asked.place
    labels, every = suggested.labels, all_cases(asked)
    cases = of_kind(every, place.kind)
    keys = [case.key for case in cases]
    position = keys.index(place.case) if place.case in keys else place.position
    place.position = max(min(position, len(cases) - 1), 0)
    headline = _headline(asked, labels, len(cases) or len(every))
    listing = [
        _kinds(every, place.kind),
        _quicker_way(cases, place.kind),
        _rows(cases, place.position),
    ]
    if not cases:
        place.case = ""
        advice = "Choose another kind, or go on to Counts." if every else "Go on to Counts."
        return Shown(headline, listing, prompt("Nothing to review here", advice), [], labels)
    case = cases[place.position]
    place.case, track = case.key, labels.ids.index(case.track)
    focus, peers = _drawn(case, labels)
    words = [_reason(case), " ", *label_words(labels, track)]
    title = f"{KINDS[case.kind].title} · {track_name(asked.dataset, track)}"
    asking = prompt(title, *words, picture=close_ups(asked.dataset, track))
    names = suggested.alternatives(track) if suggested.names else []
    return Shown(headline, listing, asking, _buttons(case), labels, focus, peers, names)


def _headline(asked: Asked, labels: TrackLabels, count: int) -> list[Component | None]:
    chosen = Filter.from_params(asked.filter)
    kinds = list(compress(kinds_of(labels), chosen.keeps(asked.dataset)))
    return [
        html.H2(f"{count:,} to review" if count else "Nothing to review"),
        chosen.note(asked.dataset),
        labelled_bar(kinds) if kinds else None,
        *moved_camera_notes(asked.dataset),
    ]


def _kinds(cases: list[Case], chosen: str) -> Component:
    counts = Counter(case.kind for case in cases)
    titles = {"": f"All {len(cases):,}"} | {
        name: f"{kind.title} {counts[name]:,}"
        for name, kind in KINDS.items()
        if counts[name] or name == chosen
    }
    chips = [
        button("list", title, data_value=name, aria_pressed=str(name == chosen).lower())
        for name, title in titles.items()
    ]
    return html.Div(chips, className="review-kinds")


def _quicker_way(cases: list[Case], kind: str) -> Component | None:
    if kind == "doubtful" and len(cases) > MANY_DOUBTFUL:
        return html.P(
            "With so many, Suggest is quicker: an answer settles several.", className="hint"
        )
    if len(cases) < 2 or kind not in KINDS or not KINDS[kind].mends_all:
        return None
    return button("confirm-all", f"Mend all {len(cases):,}", "Shift Enter")


def _rows(cases: list[Case], position: int) -> Component:
    first = max(position - ROWS_BEFORE, 0)
    rows = [
        html.Button(
            [html.Span(f"Track {case.track}"), html.Span(KINDS[case.kind].title, className="hint")],
            **attributes(
                data_action="open-case",
                data_value=case.key,
                aria_current=str(number == position).lower(),
            ),
        )
        for number, case in enumerate(cases[first : first + ROWS], first)
    ]
    return html.Div(rows, className="label-list review-list")


def _reason(case: Case) -> str:
    finding, count = case.finding, len(case.tracks)
    return KINDS[case.kind].reason.format(
        other=finding and finding.other,
        label=finding and finding.better_label,
        count="the one" if count == 1 else f"the {count:,}",
    )


def _drawn(case: Case, labels: TrackLabels) -> tuple[list[int], list[int]]:
    """The tracks to draw boldly, and those to pick out behind them."""
    number = {track: index for index, track in enumerate(labels.ids)}
    track, other = number[case.track], case.finding and case.finding.other
    if case.kind == "label":
        return [track], [number[one] for one in case.tracks]
    if other:
        return [track, number[other]], []
    return [track], tracks_labelled(labels, labels.labels[track]) if case.kind == "doubtful" else []


def _buttons(case: Case) -> list[Component | None]:
    keep = button("dismiss", "Keep", ".", hint="It is right as it is: list it no more")
    drop = button("drop", "Drop", "Del", hint="Leave the track out of the counts and exports")
    return [
        button("confirm", KINDS[case.kind].mend, "Enter", kind="primary"),
        keep if case.kind in DONE else drop,
        button("skip", "Skip", "Space"),
    ]


def _on_case(act: Callable[[Asked, Case], str]) -> Action:
    """An action on the case that the user saw. It then goes on to the one after."""

    def action(asked: Asked) -> str:
        cases = of_kind(all_cases(asked), asked.place.kind)
        keys = [case.key for case in cases]
        if asked.place.case not in keys:
            return "That is no longer listed, so nothing was done." if cases else ""
        position = keys.index(asked.place.case)
        note = act(asked, cases[position])
        asked.place.case = keys[(position + 1) % len(keys)]
        return note

    return action


def confirm(asked: Asked, case: Case) -> str:
    if case.finding is None or case.kind not in DONE:
        return dismiss(asked, case)
    workspace().labelling.mend(asked.dataset, [case.finding], asked.author)
    return f"{DONE[case.kind]} {_named(case)}."


def dismiss(asked: Asked, case: Case) -> str:
    """Take a case to be right as it is. For a doubtful label, that is to accept it."""
    if case.finding is None:
        workspace().labelling.accept(asked.dataset, asked.author, [case.track])
        return f"Accepted the label of {_named(case)}."
    workspace().labelling.dismiss(asked.dataset, [case.finding], asked.author)
    return f"Kept {_named(case)}."


def drop(asked: Asked, case: Case) -> str:
    workspace().labelling.drop(asked.dataset, [case.track], asked.author)
    return f"Dropped track {case.track}."


def label(asked: Asked, case: Case) -> str:
    asked.labels.label(case.tracks, asked.value, asked.author)
    return f"Labelled {_named(case)} “{asked.value}”."


def _named(case: Case) -> str:
    return f"track {case.track}" if len(case.tracks) == 1 else counted(len(case.tracks), "track")


def confirm_all(asked: Asked) -> str | None:
    kind = asked.place.kind
    if kind not in KINDS or not KINDS[kind].mends_all:
        return None
    findings = [case.finding for case in of_kind(all_cases(asked), kind) if case.finding]
    if not findings:
        return None
    workspace().labelling.mend(asked.dataset, findings, asked.author)
    return f"{DONE[kind]} {counted(len(findings), 'track')}."


def move(asked: Asked, by: int) -> None:
    asked.place.case, asked.place.position = "", asked.place.position + by


def list_kind(asked: Asked) -> None:
    asked.place.kind, asked.place.case, asked.place.position = asked.value, "", 0


def open_case(asked: Asked) -> None:
    asked.place.case = asked.value


ACTIONS: dict[str, Action] = {
    "confirm": _on_case(confirm),
    "dismiss": _on_case(dismiss),
    "drop": _on_case(drop),
    "label": _on_case(label),
    "confirm-all": confirm_all,
    "skip": partial(move, by=1),
    "back": partial(move, by=-1),
    "list": list_kind,
    "open-case": open_case,
}
STEP = Step("review", "counts", prepare, ACTIONS, show, takes_filter=True)
