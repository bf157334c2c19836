"""Gates: named zones and lines that label tracks "A to B". The browser draws and moves them."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from dash import html
from numpy.typing import ArrayLike

from ....core.arrays import Floats
from ....core.drawing.captions import counted
from ....core.tracks.labelling.gates import Gate
from ....core.workspace.labelling import LabellingService
from ...shell.wiring import workspace
from ..labelling.tools import button
from ..parts import kinds_of, labelled_bar
from .step import Asked, Shown, Step, prompt

HOW = (
    "A track is labelled “A to B” by the first and the last gate that it meets. Gates with one "
    "name act as one. A label that you gave stays."
)


def show(asked: Asked) -> Shown:
    service, gates = workspace().tracks, asked.labels.gates()
    known = service.known_labels(asked.dataset)
    pairs = zip(known.labels, known.sources, strict=True)
    movements = {label for label, source in pairs if source == "gate"}
    if gates:
        title = f"{counted(len(gates), 'gate')}, {counted(len(movements), 'movement')}"
        missing = known.labels.count(None)
        text = f"In grey, {counted(missing, 'track')} with no label." if missing else None
        words = "Drag a gate's name to move it. Click it, then drag a corner to change its shape."
        asking = prompt("Name the gates, and fit them to the scene", words)
    else:
        title, text = "No gates yet", "Gates label every track that passes two of them."
        words = "Have zones suggested from where tracks begin and end, or draw your own."
        asking = prompt("Where do tracks enter and leave?", words)
    bar = labelled_bar(kinds_of(workspace().labelling.labels(asked.dataset)))
    buttons = [
        button("suggest", "Suggest gates", kind="" if gates else "primary"),
        button("draw-zone", "Draw a zone"),
        button("draw-line", "Draw a line"),
    ]
    return Shown(
        [html.H2(title), html.P(text), bar],
        [html.P(HOW, className="hint")],
        asking,
        buttons,
        known,
        gates=_converted(gates, service.sketch(asked.dataset).from_tracks),
    )


def suggest(asked: Asked) -> str:
    if not (gates := workspace().labelling.suggested_gates(asked.dataset)):
        return "Too few tracks begin or end in one place. Draw the gates yourself."
    earlier = " Undo brings back the earlier ones." if asked.labels.gates() else ""
    asked.labels.set_gates(gates, asked.author)
    return f"Suggested {counted(len(gates), 'gate')}.{earlier}"


def change(asked: Asked) -> None:
    sketch = workspace().tracks.sketch(asked.dataset)
    asked.labels.set_gates(_converted(asked.gates, sketch.to_tracks), asked.author)


def _converted(gates: Iterable[Gate], convert: Callable[[ArrayLike], Floats]) -> list[Gate]:
    return [replace(gate, points=tuple(map(tuple, convert(gate.points)))) for gate in gates]


STEP = Step(
    "gates",
    "suggest",
    LabellingService.suggested,
    {"suggest": suggest, "change": change},
    show,
    takes_labels=False,
)
