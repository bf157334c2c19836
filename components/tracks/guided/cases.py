"""What there is to review, and the words for each kind of case."""

from dataclasses import dataclass

from ....core.tracks.review.findings import Finding
from ...shell.wiring import workspace
from ..filters import Filter
from .step import Asked


@dataclass(frozen=True)
class Kind:
    title: str
    reason: str  # may name the {other} track, a {count} of tracks and a better {label}
    mend: str  # what Enter does
    mends_all: bool = False  # whether all its cases may be mended unseen


KINDS = {
    "doubtful": Kind("Doubtful", "No one label fits it well.", "Accept"),
    "label": Kind("Wrong label", "The tracks most like {count} here are “{label}”.", "Relabel"),
    "broken": Kind("Broken", "It seems to go on as track {other}, in amber.", "Join", True),
    "duplicate": Kind("Duplicate", "It repeats track {other}, in amber.", "Drop the copy", True),
    "jump": Kind("Jump", "It leaps, as if to another object.", "Split", True),
    "unusual": Kind("Unusual", "No other track moves like it.", "Keep"),
}


@dataclass(frozen=True)
class Case:
    kind: str
    track: str
    finding: Finding | None = None  # a doubtful label is no finding

    @property
    def key(self) -> str:
        return f"{self.kind} {self.track}"

    @property
    def tracks(self) -> tuple[str, ...]:
        """Those that a typed label goes to."""
        return (self.finding and self.finding.group) or (self.track,)


def all_cases(asked: Asked) -> list[Case]:
    """Those that pass the filter: the findings by urgency, then the doubtful, least sure first."""
    service = workspace().labelling
    suggested = service.suggested(asked.dataset)
    ids, kept = suggested.labels.ids, Filter.from_params(asked.filter).keeps(asked.dataset)
    cases = [Case(one.reason, one.track, one) for one in service.findings(asked.dataset)]
    if suggested.names:
        cases += [Case("doubtful", ids[track]) for track in suggested.doubtful()]
    shown = {ids[track] for track in kept.nonzero()[0]}
    return [case for case in cases if not shown.isdisjoint(case.tracks)]


def of_kind(cases: list[Case], kind: str) -> list[Case]:
    return [case for case in cases if case.kind == kind] if kind in KINDS else cases
