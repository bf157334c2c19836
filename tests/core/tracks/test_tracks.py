import numpy as np
import polars as pl

from pathlens.core.tracks.tracks import Tracks


def boxes(heights):
    """Three tracks whose boxes have these heights and stand ever lower in the picture."""
    foot, height = np.linspace(300, 900, 9), np.broadcast_to(heights, 9).astype(float)
    place = {"track_id": list("aaabbbccc"), "frame": range(9), "x": 50.0, "y": foot - height / 2}
    return Tracks(
        pl.DataFrame(place | {"left": 40, "top": foot - height, "width": 20, "height": height})
    )


def test_from_the_side_a_track_is_at_its_feet_and_so_is_any_part_of_it():
    tracks = boxes([100, 100, 100, 300, 400, 500, 600, 700, 800])
    assert tracks.places.values[:, 1].tolist() == np.linspace(300, 900, 9).tolist()
    assert tracks.take(np.array([0])).places.values[:, 1].tolist() == [300, 375, 450]
    assert tracks.points.values[:, 1].tolist() == tracks.rows["y"].to_list()


def test_from_above_a_track_is_at_its_centre():
    for heights in (40, [40, 60, 35, 50, 45, 30, 60, 40, 45]):
        assert np.array_equal(boxes(heights).places.values, boxes(heights).points.values)


def test_a_point_that_the_file_gives_beside_its_box_is_kept():
    tracks = boxes(np.linspace(100, 800, 9))
    given = Tracks(tracks.rows.with_columns(y=pl.col("top")))
    assert np.array_equal(given.places.values, given.points.values)
