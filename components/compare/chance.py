"""How far two random halves of the same trips differ, so that noise is not read as change."""

from functools import partial

from dash import Input
from dash.development.base_component import Component

from ...core.drawing.captions import halves_line
from ...core.workspace.compared import TripResult
from ..widgets.later_line import LaterLine, Sentence
from .state import MATCHED, PAIR, PaneQueries, results_of

LINE = LaterLine("compare")


def layout() -> Component:
    return LINE.layout()


def by_chance(matched: PaneQueries | None, pair: str) -> Sentence | None:
    results = results_of(matched)
    candidates = [
        (letter, result)
        for letter in pair
        if isinstance(result := results.get(letter), TripResult) and result.routes
    ]
    if len(candidates) < len(pair):
        return None
    letter, result = min(candidates, key=lambda one: one[1].size)  # fewer trips, more noise
    if not result.query.k:  # nothing was searched for
        return None
    waiting = "Measuring how far results differ by chance…"
    return Sentence((letter, result), partial(_sentence, letter, result), waiting)


def _sentence(letter: str, result: TripResult) -> str:
    if (shared := result.shared_by_halves()) is None:
        return f"{letter} has too few trips to tell how far results differ by chance."
    return halves_line(shared)


LINE.says(by_chance, Input(MATCHED, "data"), Input(PAIR, "value"))
