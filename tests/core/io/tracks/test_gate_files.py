import json

import geopandas
import pytest

from pathlens.core.errors import InputError
from pathlens.core.io.tracks.gates import read_gates, write_gates
from pathlens.core.tracks.labelling.gates import Gate

GATES = [Gate("Süd", ((0, 0), (9, 0), (9, 5.5))), Gate("north", ((1, 2), (3, 4)), is_zone=False)]


def test_gates_come_back_from_geojson_which_others_can_read(tmp_path):
    write_gates(path := tmp_path / "gates.geojson", GATES)
    assert read_gates(path) == GATES
    assert geopandas.read_file(path).geom_type.tolist() == ["Polygon", "LineString"]


def test_the_sections_of_otanalytics_are_gates(tmp_path):
    line = {"id": "1", "name": "north", "type": "line"}
    line["coordinates"] = [{"x": 1, "y": 2}, {"x": 3, "y": 4}]
    (path := tmp_path / "a.otflow").write_text(json.dumps({"sections": [line], "flows": []}))
    assert read_gates(path) == GATES[1:]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,x,y", "no file of gates"),
        ('{"features": []}', "0 gates"),
        (
            '{"features": [{"id": 1, "geometry": {"type": "Point", "coordinates": [1, 2]}}]}',
            "Point",
        ),
        ('{"features": [{"geometry": {"type": "LineString", "coordinates": [[1, 2]]}}]}', "name"),
    ],
)
def test_other_files_are_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "gates.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_gates(path)
