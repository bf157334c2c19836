"""Keeping the open cell as a run, under a name."""

from ...core.workspace.params import Params
from ...core.workspace.store.runs import Run
from ..shell.wiring import workspace
from ..widgets.save_run import SaveRun
from .parts import cell_name
from .state import SHOWN, shown_query

FORM = SaveRun("tracks")


def save(name: str, shown: Params | None) -> Run:
    service, query = workspace().tracks, shown_query(shown)
    cell = service.cell(query)
    return service.save_run(name or cell_name(query.dataset, cell.w, cell.alpha), query)


FORM.saves_with(save, SHOWN)
