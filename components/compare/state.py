"""What the parts of the Compare screen share. The browser holds params and keys, never data.

a pane's controls → its query → its result → SHOWN → members.py → MATCHED → the chart, the lights
"""

from collections.abc import Sequence

from ...core.arrays import Bools
from ...core.workspace.compared import PaneResult, pane_result
from ...core.workspace.params import Params
from ..shell.wiring import workspace
from .view import LETTERS

TAB = "compare-tab"
PAIR = "compare-pair"  # `value`: `Arrangement.pair`
DIFFERENCE = "compare-difference"  # `checked`: `Arrangement.difference`

# Stores.
ASKED = "compare-asked"  # the params that each pane's controls ask for
SHOWN = "compare-shown"  # `PaneQueries`
MATCHED = "compare-matched"  # SHOWN, once the members of all its results are known
NEXT = "compare-next"  # the URL of another arrangement, to go to
PICK = "compare-pick"  # `Arrangement.pick`

PaneQueries = Sequence[Params | None]  # of each pane's final result, if it has one

# Okabe and Ito's, dark enough for a white letter.
PANE_COLOURS = ("#0072b2", "#c25400", "#00805d", "#aa4499")


def results_of(queries: PaneQueries | None) -> dict[str, PaneResult]:
    """The result of each pane that has one, by the pane's letter."""
    lettered = zip(LETTERS, queries or (), strict=False)
    return {letter: pane_result(workspace(), params) for letter, params in lettered if params}


def picked_members(results: dict[str, PaneResult], pick: str | None) -> Bools | None:
    for letter, result in results.items():
        for cluster in result.clustering.clusters if pick and pick[0] == letter else ():
            if pick == f"{letter}{cluster.key}":
                return result.clustering.members(cluster)
    return None
