from dataclasses import replace

import pytest

from pathlens.components.compare.kinds import LINES, ROUTES, kind_of
from pathlens.components.widgets import line_search
from pathlens.components.widgets.line_search import line_count, params_of, steered
from pathlens.core.errors import InputError
from pathlens.core.routes.filters import TripFilter
from pathlens.core.routes.lines.settings import BusLine
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.line_query import LineQuery
from pathlens.core.workspace.workspace import Workspace
from support.towns import grid_town, random_trips

LINE = BusLine(((4, 8), (9, 5)), (1, 3))
FOUND = LineQuery("town", k=5)
EDITED = FOUND.with_line(3, LINE)


def test_the_slider_counts_drawn_lines_but_not_removed_ones():
    assert line_count(EDITED) == 5
    assert line_count(EDITED.with_line(6, LINE)) == 6
    assert line_count(EDITED.with_line(1, None)) == 4


def test_controls_that_have_not_changed_leave_the_edits_alone():
    assert steered(EDITED, 5, LineQuery("")) == EDITED


@pytest.mark.parametrize(("count", "trips"), [(7, TripFilter()), (5, TripFilter(hours=(7, 10)))])
def test_a_new_search_keeps_an_edited_line_under_its_number(count, trips):
    query = steered(EDITED, count, LineQuery("", filter=trips))
    assert (query.dataset, query.filter, query.edits) == ("town", trips, ())
    assert [(pin.number, pin.line) for pin in query.settings.pinned] == [(3, LINE)]
    assert line_count(query) == count


def test_the_slider_stops_at_the_pinned_lines_and_says_why(monkeypatch):
    said = []
    monkeypatch.setattr(line_search, "notify", said.append)
    assert line_count(steered(EDITED, 0, LineQuery(""))) == 1
    assert "1 pinned line" in said[0]


def test_compare_takes_either_goal_but_not_both(tmp_path):
    town = grid_town(4)
    dataset = import_trips(Workspace(tmp_path), town, random_trips(town, 10), "Town")
    lines, corridors = params_of(replace(FOUND, dataset=dataset.id)), [("dataset", dataset.id)]
    assert (kind_of(dataset, [lines]), kind_of(dataset, [corridors])) == (LINES, ROUTES)
    with pytest.raises(InputError, match="not both"):
        kind_of(dataset, [lines, corridors])
