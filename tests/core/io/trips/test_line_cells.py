import json

import numpy as np
import polars as pl
import polyline
import pytest

from support.trip_files import MORNING, ids, read_text

LINE = [[-8.6, 41.15], [-8.598, 41.151], [-8.596, 41.152]]
TIMED = [[*point, 90, MORNING + 20 * n] for n, point in enumerate(LINE)]
SHAPE = {"type": "LineString", "coordinates": LINE}


def table(*cells):
    return pl.DataFrame({"trip_id": range(len(cells)), "route": cells}).write_csv()


@pytest.mark.parametrize(
    "cell",
    [
        polyline.encode(LINE, 5, geojson=True),
        polyline.encode(LINE, 6, geojson=True),
        json.dumps(SHAPE),
        json.dumps(SHAPE, indent=1, sort_keys=True),
        f" {SHAPE} ",
        json.dumps({"type": "Feature", "properties": {"a": [1]}, "geometry": SHAPE}),
        json.dumps({"type": "MultiLineString", "coordinates": [LINE[:2], LINE[2:]]}),
        json.dumps([[*point, 90] for point in LINE]),
    ],
)
def test_a_line_in_a_cell_is_found_under_any_name(tmp_path, cell):
    trips = read_text(tmp_path, table(cell)).trips
    np.testing.assert_allclose(trips.fixes.values, LINE)
    assert np.isnan(trips.times).all()


@pytest.mark.parametrize("whole", [polyline.encode(LINE, geojson=True), json.dumps(SHAPE)])
def test_a_line_that_is_cut_short_is_reported(tmp_path, whole):
    file = read_text(tmp_path, table(whole, whole, whole[:-2]))
    assert file.trips.fixes.sizes.tolist() == [3, 3, 0]
    assert file.rejected["trip_id"].to_list() == ["2"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.geojson", json.dumps(SHAPE | {"coordinates": TIMED})),
        ("a.json", json.dumps({"type": "MultiLineString", "coordinates": [TIMED]})),
        ("a.csv", table(json.dumps(TIMED))),
        ("a.csv", table(json.dumps([[x, y, 1000 * t] for x, y, _, t in TIMED]))),
        ("a.csv", table(f"LINESTRING ZM ({','.join(' '.join(map(str, at)) for at in TIMED)})")),
        ("a.csv", table(f"LINESTRING M ({','.join(f'{x} {y} {t}' for x, y, _, t in TIMED)})")),
    ],
)
def test_a_last_coordinate_may_be_the_time(tmp_path, name, content):
    trips = read_text(tmp_path, content, name=name).trips
    assert trips.fixes.values.tolist() == LINE
    assert (trips.times - MORNING).tolist() == [0, 20, 40]


def test_an_encoded_line_may_start_on_the_prime_meridian(tmp_path):
    line = [[0, 51.48], [0.001, 51.481]]
    file = read_text(tmp_path, table(polyline.encode(line, geojson=True)))
    assert file.trips.fixes.values.tolist() == line


def test_totals_are_no_trip_where_there_are_no_times(tmp_path):
    file = read_text(tmp_path, f'trip_id,fare,polyline\n1,5,"{LINE}"\n2,4,\nTotal,9,\n')
    assert ids(file) == ["1", "2"]
    assert file.rejected["reason"].to_list() == ["it is a row of totals"]


def test_geojson_positions_written_as_text_keep_their_times(tmp_path):
    points = [[str(-8.6 + n / 1000), "41.15", "0", str(MORNING + 15 * n)] for n in range(3)]
    line = json.dumps({"type": "LineString", "coordinates": points})
    trips = read_text(tmp_path, line, name="trip.geojson").trips
    assert trips.times.tolist() == [MORNING, MORNING + 15, MORNING + 30]
