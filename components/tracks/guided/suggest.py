"""Asking about the track that teaches most, until the suggestions can be trusted."""

from collections import Counter

from dash import html
from dash.development.base_component import Component

from ....core.analysis.tracks.labelling import Suggested
from ....core.drawing.captions import counted
from ....core.tracks.labelling.suggestions import Question
from ....core.workspace.labelling import LabellingService
from ...shell.wiring import workspace
from ..labelling.summary import MOST_LISTED, digits_of, label_row
from ..labelling.tools import button
from ..parts import kinds_of, labelled_bar
from .step import Asked, Shown, Step, close_ups, label_words, prompt, track_name


def show(asked: Asked) -> Shown:
    suggested, place = workspace().labelling.suggested(asked.dataset), asked.place
    labels, skipped = suggested.labels, set(place.skipped)
    question = suggested.question([n for n, track in enumerate(labels.ids) if track in skipped])
    if place.case not in labels.ids:
        place.case = labels.ids[question.track] if question else ""
    headline = _headline(suggested, question)
    if not place.case:
        advice = "Click a track to change its label, or go on to Review."
        listing = _listing(asked, suggested, suggested.names)
        return Shown(headline, listing, prompt("Nothing is left to ask", advice), [], labels)
    track = labels.ids.index(place.case)
    alike = question.alike.tolist() if question and question.track == track else []
    names = suggested.alternatives(track) if suggested.names else []
    words = label_words(labels, track) or ["Type a name for its movement, and press Enter. "]
    if len(alike) > 1:
        words.append(f"Your answer also speaks for {counted(len(alike) - 1, 'track')} like it.")
    buttons = [
        button("confirm", "Accept", "Enter", kind="primary")
        if labels.is_suggested[track]
        else None,
        button("skip", "Skip", "Space"),
    ]
    asking = prompt(
        track_name(asked.dataset, track), *words, picture=close_ups(asked.dataset, track)
    )
    listing = _listing(asked, suggested, names)
    return Shown(headline, listing, asking, buttons, labels, [track], alike, names)


def _headline(suggested: Suggested, question: Question | None) -> list[Component | None]:
    tally = suggested.labels.tally()
    is_enough = question is None or not question.is_worthwhile
    if not is_enough:
        title, text = "Which movement is this?", "Keep going: answers still change the suggestions."
    elif not suggested.names:
        title, text = "Nothing is labelled", "Click a track, and type its label."
    elif tally["doubtful"]:
        title, text = "You can stop here", "More answers teach little. Review has the doubtful."
    else:
        title, text = "You can stop here", "No label is doubtful."
    accept = button(
        "confirm-all",
        f"Accept {counted(tally['sure'], 'sure suggestion')}",
        "Shift Enter",
        kind="primary" if is_enough else "",
    )
    bar = labelled_bar(kinds_of(suggested.labels))
    return [html.H2(title), html.P(text), bar, accept if tally["sure"] else None]


def _listing(asked: Asked, suggested: Suggested, names: list[str]) -> list[Component]:
    if not names:
        text = (
            "Your labels will be listed here. Name them “A to B” for an origin-destination table."
        )
        return [html.P(text, className="hint")]
    digits, counts = digits_of(asked.labels.shortcuts()), Counter(suggested.labels.labels)
    hint = "Type a label's digit, or its initials and Tab. The counts include suggestions."
    rows = [label_row(name, digits.get(name), counts[name]) for name in names[:MOST_LISTED]]
    return [html.P(hint, className="hint"), html.Div(rows, className="label-list")]


def label(asked: Asked) -> str:
    track, asked.place.case = asked.place.case, ""
    if not track:
        return "Click a track first."
    asked.labels.label([track], asked.value, asked.author)
    return f"Track {track} is “{asked.value}”."


def confirm(asked: Asked) -> str:
    track = asked.place.case
    if not workspace().labelling.accept(asked.dataset, asked.author, [track]):
        return "Nothing is suggested here. Type a label."
    asked.place.case = ""
    return f"Accepted the label of track {track}."


def confirm_all(asked: Asked) -> str:
    asked.place.case = ""
    accepted = workspace().labelling.accept(asked.dataset, asked.author)
    return f"Accepted {counted(accepted, 'suggestion')}." if accepted else "No suggestion is sure."


def skip(asked: Asked) -> None:
    asked.place.skipped.append(asked.place.case)
    asked.place.case = ""


def pick(asked: Asked) -> None:
    asked.place.case = asked.value


STEP = Step(
    "suggest",
    "review",
    LabellingService.suggested,
    {"label": label, "confirm": confirm, "confirm-all": confirm_all, "skip": skip, "pick": pick},
    show,
)
