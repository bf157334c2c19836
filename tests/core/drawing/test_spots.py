import numpy as np

from pathlens.core.drawing.spots import Spots, spot_names
from support.towns import grid_town


def test_a_place_with_no_street_name_is_told_by_its_distance_and_direction():
    town = grid_town()
    here = np.array(town.centre)
    places = here + np.array([[0, 0.02], [-0.02, -0.015], [0.001, 0], [0.02, 0]])
    spots = Spots(
        places, np.ones(4, np.int64), [None, None, None, "Quay"], [True, False, False, False]
    )
    assert spot_names(town, spots, here) == [
        "2.2 km north, off the map",
        "2.4 km southwest",
        "near here",
        "near Quay",
    ]


def test_two_places_on_one_street_are_told_apart():
    town = grid_town()
    here = np.array(town.centre)
    spots = Spots(np.array([here, here + 0.02]), np.ones(2, np.int64), ["Quay"] * 2, [False] * 2)
    assert spot_names(town, spots, here) == ["near Quay", "elsewhere near Quay"]
