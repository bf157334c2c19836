"""Keeping the run on the map, under a name."""

from ...core.drawing.captions import counted, filter_phrases
from ...core.errors import InputError
from ...core.workspace.store.runs import Run
from ..shell.wiring import workspace
from ..widgets.save_run import SaveRun
from .state import SHOWN, Shown, final_query

FORM = SaveRun("routes")


def save(name: str, shown: Shown | None) -> Run:
    if (query := final_query(shown)) is None:
        raise InputError("Wait for the routes, then save them.")
    service = workspace().routes
    size = counted(len(service.solve(query).routes), "route")
    return service.save_run(name or ", ".join([size, *filter_phrases(query.filter)[:3]]), query)


FORM.saves_with(save, SHOWN)
