import numpy as np
import pytest
import shapely
from hypothesis import given, settings

from pathlens.core.errors import InputError
from pathlens.core.tracks.labelling.gates import Gate, ends_of
from pathlens.core.tracks.labelling.movements import movements
from pathlens.core.tracks.labelling.zones import suggested_gates
from support.scenes import NAMES, awkward_tracks, tracks_of, traffic


def square(name, x, y, reach=10):
    return Gate(
        name, tuple(shapely.box(x - reach, y - reach, x + reach, y + reach).exterior.coords)
    )


WEST, EAST = square("west", 0, 0), Gate("east", ((90, -10), (90, 10)), is_zone=False)


@pytest.mark.parametrize(
    ("path", "movement"),
    [
        ([(0, 0), (100, 0)], "west to east"),
        ([(100, 0), (50, 0), (0, 0)], "east to west"),
        ([(-50, 0), (200, 0)], "west to east"),  # through both in one step
        ([(0, 0), (50, 0)], None),
        ([(0, 50), (100, 50)], None),
        ([(0, 0), (100, 30)], None),  # past the line's end
        ([(0, 0), (50, 0), (0, 5)], "west to west"),
        ([(100, 0), (40, 0), (100, 5)], "east to east"),
        ([(100, 0), (89, 0), (91, 0), (89, 0), (60, 0)], None),  # wavering on a line
    ],
)
def test_a_movement_is_the_first_and_the_last_gate_met(path, movement):
    assert (
        movements(tracks_of([np.array(path), np.array([(0, 0), (100, 0)])]), [WEST, EAST])[0]
        == movement
    )


@pytest.mark.parametrize(
    ("path", "movement"),
    [
        ([(0, 0), (20, 0), (50, 0)], None),  # through both, and lost
        ([(0, 0), (20, 0)], "west to west"),
        ([(-20, 0), (0, 0), (0, 60), (20, 60), (20, 0), (20, -20)], "west to west"),
        ([(0, 0), (20, 0), (100, 0)], "west to east"),
    ],
)
def test_gates_with_one_name_act_as_one(path, movement):
    tracks = tracks_of([np.array(path), np.array([(0, 0), (100, 0)])])
    assert movements(tracks, [WEST, square("west", 20, 0), EAST])[0] == movement


@pytest.mark.parametrize("origin", ["west", "ramp to A1", "to Leith", "(a) way to (b)", "way to"])
@pytest.mark.parametrize("destination", ["east (bus)", "road to town", "to town"])
def test_a_movement_gives_back_the_names_of_its_gates(origin, destination):
    gates = [square(origin, 0, 0), square(destination, 100, 0)]
    (label,) = movements(tracks_of([np.array([(0, 0), (100, 0)])]), gates)
    assert ends_of(label) == (origin, destination)


def test_movements_agree_with_shapely():
    rng = np.random.default_rng(0)
    gates = [square(name, x, 50, 14) for name, x in zip("abc", (15, 50, 85), strict=True)]
    paths = list(rng.uniform(0, 100, (300, 2, 2)))
    for path, found in zip(paths, movements(tracks_of(paths), gates), strict=True):
        line = shapely.LineString(path)
        parts = {gate.name: line.intersection(shapely.Polygon(gate.points)) for gate in gates}
        met = sorted((line.project(part.centroid), name) for name, part in parts.items() if part)
        if len(met) > 1:
            assert found == f"{met[0][1]} to {met[-1][1]}"
        else:
            assert found in (None, *(f"{name} to {name}" for _, name in met))


def test_zones_are_suggested_where_tracks_end_and_not_where_they_break():
    tracks, truth = traffic(30)
    broken = [path[: 8 + n] for n, path in enumerate(list(tracks.points)[:5])]
    gates = suggested_gates(tracks_of([*tracks.points, *broken]))
    assert len(gates) == 3
    found = dict(zip(truth, movements(tracks, gates), strict=True))
    assert found[NAMES[0]] == found[NAMES[1]] == "top left to top right"
    assert found[NAMES[2]] == "top right to top left"
    assert found[NAMES[4]] == "top left to bottom"


@settings(max_examples=20)
@given(awkward_tracks)
def test_any_tracks_can_be_given_gates(tracks):
    gates = suggested_gates(tracks)
    assert len({gate.name for gate in gates}) == len(gates)
    assert len(movements(tracks, gates)) == len(tracks)


@pytest.mark.parametrize(
    ("name", "points"),
    [(" ", WEST.points), ("a", ((0, 0), (1, 1))), ("a", ((0, 0), (1, 1), (np.nan, 0)))],
)
def test_a_gate_needs_a_name_and_a_shape(name, points):
    with pytest.raises(InputError, match="needs"):
        Gate(name, points)
