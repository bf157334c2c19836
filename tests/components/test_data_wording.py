import pytest

from pathlens.components.data.wording import choices_named, problem_text


@pytest.mark.parametrize(
    ("message", "shown", "choices"),
    [
        ("Fixes are 15 s apart; --interval changes that.", "Fixes are 15 s apart.", ["interval"]),
        (
            "a--crs.csv has no column for x or y. Say which with --column x=NAME --column y=NAME.",
            "a--crs.csv has no column for x or y.",
            ["trips.x", "trips.y"],
        ),
        (
            "It is no rule. Leave it out with --network-column oneway=",
            "It is no rule.",
            ["network.oneway"],
        ),
        ("--interval must be above 0.", "The interval must be above 0.", ["interval"]),
        ("Cannot read /my work/pathlens-uploads/0a/files/a.zip.", "Cannot read a.zip.", []),
        ("Nothing to change; all is well.", "Nothing to change; all is well.", []),
    ],
)
def test_an_option_in_a_message_becomes_a_control(message, shown, choices):
    assert problem_text(message) == shown
    assert choices_named(message, "trips") == choices
