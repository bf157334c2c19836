"""A refused value is marked at its field, and the other fields still count."""

from datetime import date

import pytest

from pathlens.app import create_app
from pathlens.components.widgets.controls import filters, route_settings, track_settings
from pathlens.components.widgets.controls.date_field import typed_day
from pathlens.core.errors import InputError
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.workspace import Workspace
from support.towns import grid_town, random_trips

BEFORE = [("hours", "7-10"), ("dates", "2024-03-01.."), ("trip-length", "9000..")]
SHOWN = {"hours": ("7", "10"), "dates": ("2024-03-01", ""), "lengths": (9, ""), "tags": []}


@pytest.fixture(scope="module")
def collect(tmp_path_factory):
    """The params and the marked fields, when Monday is chosen along with other changes."""
    workspace, town = Workspace(tmp_path_factory.mktemp("workspace")), grid_town(4)
    dataset = import_trips(workspace, town, random_trips(town, 30), "Town")
    server = create_app(workspace).server

    def collect(**changes):
        with server.app_context():
            fixed = {"weekdays": ["0"], "areas": {}, "before": BEFORE, "dataset": dataset.id}
            params, errors = filters.collect(**SHOWN | changes, **fixed)
        return dict(params), {name for name, error in errors.items() if error}

    return collect


@pytest.mark.parametrize(
    ("changes", "marked"),
    [
        ({"hours": ("10", "10")}, {"until_hour"}),
        ({"dates": ("2024-02-31", "")}, {"first_date"}),
        ({"dates": ("2024-03-01", "2024-02-01")}, {"first_date", "last_date"}),
        ({"lengths": (9, 3)}, {"shortest", "longest"}),
        ({"tags": ["kin"]}, {"where"}),
        ({"tags": ["kin=a"]}, {"where"}),
    ],
)
def test_a_refused_condition_stays_as_it_was(collect, changes, marked):
    assert collect(**changes) == ({**collect()[0], "weekdays": "mon"}, marked)
    assert collect()[0]["hours"] == "7-10"


def test_a_half_typed_column_leaves_the_whole_ones_in_force(collect):
    assert collect(tags=["kin", "KIND=a"])[0]["where"] == "KIND=a"


@pytest.mark.parametrize("text", ["2024-03-01", " 2024/3/1 ", "2024.03.01"])
def test_a_day_is_read_year_first(text):
    assert typed_day(text) == date(2024, 3, 1)


@pytest.mark.parametrize("text", ["03/04/2024", "2024-02-30", "2024-03", "24-03-01", "soon"])
def test_no_other_text_is_taken_for_a_day(text):
    with pytest.raises(InputError):
        typed_day(text)


def test_refused_route_lengths_can_be_corrected_after_a_change_of_method():
    shown = {name: option_default(name) for name in route_settings.OPTIONS}
    shown |= {"min_length_m": 9, "max_length_m": 3, "seed": 5}
    answer = route_settings.collect(shown, "", [("method", "k-center")])
    assert answer["value"] == [("seed", "5")]
    assert answer["errors"]["max_length_m"].startswith("Not used")
    assert not any(answer["disabled"].values())


def option_default(name):
    return next(iter(route_settings.OPTIONS[name].form.choices or [""]))


def test_weights_that_the_distance_cannot_use_do_not_hold_the_distance_back():
    shown = {"preset": "default", "distance": "t", "engine": "compiled"}
    params, reason, marks = track_settings.collect(shown, [0, 0, 0, 1], [("weights", "0,0,0,1")])
    assert (dict(params)["distance"], "weights" in dict(params)) == ("t", False)
    assert reason.startswith("Not used") and all(marks)
