import json

import pytest

from pathlens.core.errors import InputError
from pathlens.core.io.tables import json_records
from pathlens.core.io.trips import read_trips
from support.trip_files import MORNING, ids, read_text

POINTS = [{"t": MORNING + 10 * n, "lat": 41.15 + n / 1000, "lon": -8.6} for n in range(3)]
FIXES = [{"trip_id": trip} | point for trip in (1, 2) for point in POINTS]
COLUMNS = {key: [fix[key] for fix in FIXES] for key in FIXES[0]}


def lines(records):
    return "\r\n".join(map(json.dumps, records)) + "\n\n"


def shape(fix):
    return {"type": "Point", "coordinates": [fix["lon"], fix["lat"]]}


def vehicle_position(fix):
    place = {"latitude": fix["lat"], "longitude": fix["lon"]}
    return {"trip": {"tripId": fix["trip_id"]}, "position": place, "timestamp": fix["t"]}


def phone_record(fix):
    return {
        "deviceTag": fix["trip_id"],
        "latitudeE7": round(fix["lat"] * 1e7),
        "longitudeE7": round(fix["lon"] * 1e7),
        "timestampMs": str(fix["t"] * 1000),
        "activity": [{"timestampMs": "1", "activity": [{"type": "STILL"}]}],
    }


FORMS = {
    "records": FIXES,
    "lines": lines(FIXES),
    "wrapped": {"status": "ok", "errors": [], "data": {"items": FIXES}},
    "columns": COLUMNS,
    "pandas": {key: dict(enumerate(cells)) for key, cells in COLUMNS.items()},
    "keyed fixes": {f"k{n}": fix for n, fix in enumerate(FIXES)},
    "keyed trips": {"trips": {"1": POINTS, "2": POINTS}},
    "lists": [POINTS, POINTS],
    "trips": {"trips": [{"id": n, "timestamp": 5, "points": POINTS} for n in (1, 2)]},
    "trip a line": lines({"trip_id": n, "legs": [{"points": POINTS}]} for n in (1, 2)),
    "trips of lists": [
        {"trip_id": n} | {key: [point[key] for point in POINTS] for key in POINTS[0]}
        for n in (1, 2)
    ],
    "feed": {
        "header": {"timestamp": MORNING + 99},
        "entity": [{"id": n, "vehicle": vehicle_position(fix)} for n, fix in enumerate(FIXES)],
    },
    "phone": {"locations": [phone_record(fix) for fix in FIXES]},
    "timeline": {
        "semanticSegments": [
            {
                "startTime": 5,
                "timelinePath": [
                    {"point": f"{at['lat']}°, {at['lon']}°", "time": at["t"]} for at in POINTS
                ],
            }
        ]
        * 2
    },
    "points in cells": [{"trip_id": f["trip_id"], "t": f["t"], "at": shape(f)} for f in FIXES],
    "features": lines(
        {
            "type": "Feature",
            "geometry": shape(f),
            "properties": {"trip_id": f["trip_id"], "t": f["t"]},
        }
        for f in FIXES
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_records_give_the_same_trips_however_they_are_nested(tmp_path, form):
    content = FORMS[form] if isinstance(FORMS[form], str) else json.dumps(FORMS[form], indent=1)
    file = read_text(tmp_path, content, name="trips.json")
    assert ids(file) == ["1", "2"]
    assert file.trips.fixes.values.ravel().tolist() == pytest.approx(
        [fix[axis] for fix in FIXES for axis in ("lon", "lat")]
    )
    assert file.trips.times.tolist() == COLUMNS["t"]


@pytest.mark.parametrize(
    "line",
    [
        {"map": {"summary_polyline": "obdzF~tns@gE?"}},
        {"geometry": {"type": "LineString", "coordinates": [[-8.6, 41.15], [-8.6, 41.151]]}},
    ],
)
def test_a_trips_line_comes_before_its_start_and_its_stops(tmp_path, line):
    trip = {"id": 7, "start_latlng": [41.15, -8.6], "stops": POINTS} | line
    trips = read_text(tmp_path, json.dumps([trip]), name="a.json").trips
    assert trips.fixes.values.tolist() == [[-8.6, 41.15], [-8.6, 41.151]]
    assert "lat" not in trips.table


def test_long_ids_and_late_keys_are_kept(tmp_path):
    records = [FIXES[0] | {"trip_id": 2**64 + 1}, FIXES[1] | {"trip_id": "x", "fare": 5}]
    table = read_text(tmp_path, lines(records), name="a.jsonl").trips.table
    assert table.rows() == [("x", 5), (str(2**64 + 1), None)]


def test_long_json_lines_are_read_as_needed_and_keep_late_keys(tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "_RECORDS_AT_A_TIME", 2)
    monkeypatch.setattr(json_records, "_TEXT_AT_A_TIME", 10)
    monkeypatch.setattr(json_records, "_PARSED_AT_ONCE", 0)
    records = [FIXES[0] | {"trip_id": n, "kind": "app"} for n in range(4)]
    records += [FIXES[0] | {"trip_id": f"x{n}", "fare": n} for n in range(2)]
    table = read_text(tmp_path, "\ufeff" + lines(records), name="a.jsonl").trips.table
    assert table.rows()[3:] == [("3", "app", None), ("x0", None, 0), ("x1", None, 1)]
    (tmp_path / "a.jsonl").write_text(lines(records) + "\n{broken")
    assert len(read_trips(tmp_path / "a.jsonl", max_rows=3).trips) == 3
    with pytest.raises(InputError, match="not valid JSON"):
        read_trips(tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lines(FIXES)[:-9], "not valid JSON.*line 6"),
        ("[1, 2]", "no records"),
        ("[" * 10**5, "JSON"),
    ],
    ids=["cut short", "numbers", "too deep"],
)
def test_other_json_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path, content, name="a.jsonl")


@pytest.mark.parametrize(
    "geometry",
    [
        {
            "type": "LineString",
            "coordinates": [[-120.2, 38.5], [-120.95, 40.7], [-126.453, 43.252]],
        },
        "_p~iF~ps|U_ulLnnqC_mqNvxq`@",
    ],
    ids=["geojson", "encoded"],
)
def test_an_osrm_reply_gives_its_route_and_not_its_waypoints(tmp_path, geometry):
    ends = [{"name": "", "location": place} for place in ([-120.2, 38.5], [-126.453, 43.252])]
    reply = {"code": "Ok", "waypoints": ends, "routes": [{"geometry": geometry, "legs": []}]}
    (fixes,) = read_text(tmp_path, json.dumps(reply), name="reply.json").trips.fixes
    assert fixes[:, 1] == pytest.approx([38.5, 40.7, 43.252])


@pytest.mark.parametrize("odd", range(len(FIXES)))
@pytest.mark.parametrize("more, indent", [({"speed": float("nan")}, None), ({}, 1)])
def test_a_loose_record_among_strict_lines_loses_none(tmp_path, monkeypatch, odd, more, indent):
    monkeypatch.setattr(json_records, "_TEXT_AT_A_TIME", 1)
    records = [json.dumps(fix) for fix in FIXES]
    records[odd] = json.dumps(FIXES[odd] | more, indent=indent)
    file = read_text(tmp_path, "\n".join(records), name="a.jsonl")
    assert file.trips.times.tolist() == COLUMNS["t"]
    assert not file.understood.notes
