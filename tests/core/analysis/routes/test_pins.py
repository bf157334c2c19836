import json

import numpy as np
import pytest

from pathlens.core.analysis.routes.pins import read_pins
from pathlens.core.errors import InputError
from support.exports import export_of, write_routes
from support.towns import grid_town, random_trips

TOWN = grid_town()
PATH = tuple(
    int(np.flatnonzero((TOWN.tail == node) & (TOWN.head == node + 1))[0]) for node in range(7)
)
LINE = TOWN.line_of(np.array(PATH))


def saved(folder, *parts):
    shape = {"type": "MultiLineString", "coordinates": [part.tolist() for part in parts]}
    feature = {"type": "Feature", "properties": {"name": "Bus 7"}, "geometry": shape}
    (file := folder / "seven.geojson").write_text(json.dumps(feature))
    return file


@pytest.mark.parametrize("suffix", [".geojson", ".gpx"])
def test_exported_routes_come_back_exactly_under_their_names(tmp_path, suffix):
    export = export_of(TOWN, random_trips(TOWN, 9), selected=[0, 1, 2])
    write_routes(file := tmp_path / f"routes{suffix}", export)
    pins = read_pins(TOWN, [file])
    paths = (route.edges for route in export.solution.routes)
    assert (pins.names, pins.notes) == (dict(zip(paths, export.names, strict=True)), [])


@pytest.mark.parametrize("order", [1, -1])
def test_a_line_with_a_small_gap_is_one_route(tmp_path, order):
    points = np.linspace(LINE[0], LINE[-1], 41)
    pins = read_pins(TOWN, [saved(tmp_path, *[points[:20], points[20:]][::order])])
    assert (pins.names, pins.notes) == ({PATH: "Bus 7"}, [])


def test_what_lies_off_the_map_is_told(tmp_path):
    beyond = LINE[-1] + (LINE[-1] - LINE[0]) / 2
    pins = read_pins(TOWN, [saved(tmp_path, np.r_[LINE, [beyond]])])
    assert list(pins.names) == [PATH]
    assert "“Bus 7” in seven.geojson" in pins.notes[0] and "left out" in pins.notes[0]


def test_a_line_is_pinned_only_once(tmp_path):
    pins = read_pins(TOWN, [saved(tmp_path, LINE)], [PATH])
    assert not pins.names and "pinned already" in pins.notes[0]


@pytest.mark.parametrize("parts", [[LINE + 1], []])
def test_a_refusal_names_the_file(tmp_path, parts):
    with pytest.raises(InputError, match=r"seven\.geojson"):
        read_pins(TOWN, [saved(tmp_path, *parts)])
