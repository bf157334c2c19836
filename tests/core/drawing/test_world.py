import pytest

from pathlens.core.drawing.world import Place, land


@pytest.mark.parametrize(
    ("place", "region", "position"),
    [
        (Place(-87.65, 41.87), "United States", "41.87° N, 87.65° W"),
        (Place(149.13, -35.28), "Australia", "35.28° S, 149.13° E"),
        (Place(-39.65, 41.87), "The open sea", "41.87° N, 39.65° W"),
    ],
)
def test_a_place_is_named_and_drawn_where_it_lies(place, region, position):
    assert (place.region, place.position) == (region, position)
    width, height = land().size
    pixel = int((place.lon + 180) / 360 * width), int((90 - place.lat) / 180 * height)
    assert bool(land().getpixel(pixel)) != place.is_at_sea
