import json
from pathlib import Path

import polars as pl
import pytest

from pathlens.core.workspace import Workspace
from support import REAL_DATA, needs_real_data
from support.files import write_matched
from support.towns import grid_town, random_trips

ON_TOWN = "--network roads.csv"


def result(done):
    return {name: value for name, value in json.loads(done.out).items() if name != "seconds"}


def test_routes_gives_json_assignments_and_a_map_that_agree(pathlens):
    done = pathlens(f"routes trips.csv {ON_TOWN} -k 4 --json --assignments a.csv -o r.geojson")
    found, assigned = json.loads(done.out), pl.read_csv("a.csv", schema_overrides={"trip_id": str})
    assert set(found["seconds"]) == {"load", "match", "cluster"}
    assert assigned.columns == ["trip_id", "route", "distance_m"]
    assert assigned["trip_id"].to_list() == [f"{n:04}" for n in range(200)]
    assert assigned["distance_m"].sum() == pytest.approx(found["objective_m"])
    assert assigned["route"].null_count() == found["unserved"]
    assert [(assigned["route"] == n).sum() for n in range(4)] == [
        r["trips"] for r in found["routes"]
    ]
    assert len(json.loads(Path("r.geojson").read_text())["features"]) == 4


def test_raw_trips_give_the_routes_of_their_matching(pathlens):
    pathlens(f"match gps.csv {ON_TOWN} -o matched.csv")
    assert Path("matched.csv").read_text().startswith("trip_id,edges\n0000,")
    raw, matched = (
        pathlens(f"routes {f} {ON_TOWN} -k 4 --json") for f in ("gps.csv", "matched.csv")
    )
    assert result(raw) == result(matched)


def test_the_elbow_never_rises_and_holds_the_result_at_each_k(pathlens):
    curve = result(pathlens(f"elbow trips.csv {ON_TOWN} --max-k 12 --json"))
    assert curve["k"] == list(range(1, 13))
    shorter = result(pathlens(f"elbow trips.csv {ON_TOWN} --max-k 2 --json"))
    assert shorter["suggested_k"] == curve["suggested_k"] > 2
    assert curve["objective_m"] == sorted(curve["objective_m"], reverse=True)
    at_seven = result(pathlens(f"routes trips.csv {ON_TOWN} -k 7 --json --workspace other"))
    assert at_seven["objective_m"] == curve["objective_m"][6]


def test_a_changed_file_never_gets_the_old_result(pathlens):
    before = result(pathlens(f"routes trips.csv {ON_TOWN} -k 3 --json"))
    write_matched("trips.csv", random_trips(grid_town(), 200, seed=1))
    assert result(pathlens(f"routes trips.csv {ON_TOWN} -k 3 --json")) != before


def test_the_command_of_a_saved_run_repeats_it(pathlens):
    pathlens(f"import trips.csv {ON_TOWN} --name 'my town'")
    options = "-k 3 --hours 6-22 --where kind=app --trip-length 300.. --seed 4 --refine scan --json"
    first = result(pathlens(f"routes --dataset 'my town' {options} --save 'by day'"))
    (run,) = Workspace().runs.all()
    assert run.command in pathlens("runs").out
    Workspace().runs.delete(run.id)
    assert result(pathlens(run.command.removeprefix("pathlens") + " --json")) == first
    assert result(pathlens(f"routes trips.csv {ON_TOWN} {options}")) == first
    assert first["trips"] < 100


def test_an_exported_route_can_be_pinned(pathlens):
    kept = result(pathlens(f"routes trips.csv {ON_TOWN} -k 5 --json --select 4 -o bus.geojson"))
    found = result(pathlens(f"routes trips.csv {ON_TOWN} -k 2 --json --pin bus.geojson"))
    assert len(found["routes"]) == 3
    assert [r["edges"] for r in found["routes"] if r["pinned"]] == [kept["routes"][4]["edges"]]


@pytest.mark.parametrize(
    ("name", "mark"), [("m.png", b"PNG"), ("r.html", b"<html"), ("r.gpx", b"<gpx")]
)
def test_the_extension_picks_the_format(pathlens, name, mark):
    pathlens(f"routes trips.csv {ON_TOWN} -k 3 -o {name}")
    assert mark in Path(name).read_bytes()[:200]


def test_capacity_decides_k(pathlens):
    found = result(pathlens(f"routes trips.csv {ON_TOWN} --capacity 25 --json"))
    assert max(route["trips"] for route in found["routes"]) <= 25


def test_appending_says_what_changed(pathlens):
    pathlens(f"import trips.csv {ON_TOWN}")
    write_matched("more.csv", random_trips(grid_town(), 20, seed=1))
    assert "Trips before" in pathlens("append trips more.csv -k 3").out
    assert " 220 " in pathlens("datasets").out


def test_ids_with_commas_or_padding_name_the_same_roads_and_trips(pathlens, tmp_path):
    lines = [f"LINESTRING ({n / 500} 41, {(n + 1) / 500} 41)" for n in range(3)]
    pl.DataFrame({"id": ["1,234", "1", "234"], "wkt": lines}).write_csv("roads.csv")
    fixes = [f"007{' ' * (n % 2)},{n * 10},{n / 1000},41" for n in range(7)]
    (tmp_path / "gps.csv").write_text("\n".join(["trip_id,time,lon,lat", *fixes]))
    pathlens(f"match gps.csv {ON_TOWN} -o out.csv")
    assert (tmp_path / "out.csv").read_text() == 'trip_id,edges\n007,"1,234 1 234"\n'
    (tmp_path / "out.csv").write_text('trip_id,edges\n007,"1,234"\n')
    found = result(pathlens(f"routes out.csv {ON_TOWN} -k 1 --json"))
    assert found["routes"][0]["edges"] == ["1,234"]


def test_the_table_shows_quality_on_request(pathlens):
    table = pathlens(f"routes trips.csv {ON_TOWN} -k 3 --quality").out
    assert "Comes back" in table and "silhouette" in table and "Avenue" in table


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"routes absent.csv {ON_TOWN} -k 3", "absent.csv"),
        ("routes trips.csv -k 3", "--network"),
        (f"routes trips.csv {ON_TOWN}", "-k or --capacity"),
        (f"routes trips.csv {ON_TOWN} -k 500", "distinct"),
        (f"routes trips.csv {ON_TOWN} -k 3 -o routes.docx", "routes.docx"),
        (f"routes trips.csv {ON_TOWN} -k 3 -o trips.csv", "one of the inputs"),
        (f"routes trips.csv {ON_TOWN} -k 3 --hours morning", "like 7-10"),
        (f"match tracks.csv {ON_TOWN} -o out.csv", "No trip lies on the road network"),
        ("routes --dataset nowhere -k 3", "no dataset"),
        ("import gps.csv", "--network"),
        (f"routes trips.csv {ON_TOWN} -k 3 -o a.csv --assignments a.csv", "Two outputs"),
        (f"routes trips.csv {ON_TOWN} -k 3 --ends-in gps.csv -o gps.csv", "one of the inputs"),
        (f"routes trips.csv {ON_TOWN} -k 3 --ends-in polygons.gpkg", "Cannot read polygons.gpkg"),
        (f"routes trips.csv {ON_TOWN} -k 3 --select 0", "--select goes with -o"),
        (f"match . {ON_TOWN} -o gps.csv", "one of the inputs"),
        (f"match gps.csv {ON_TOWN} -o out.parquet", "would hold CSV"),
        ("routes --dataset trips -k 3 --time-zone Asia/Tokyo", "--time-zone goes with files"),
    ],
)
def test_a_mistake_gets_one_plain_message(pathlens, line, message):
    done = pathlens(line, fails=True)
    assert message in done.err.splitlines()[-1]
    assert done.out == "" and "Traceback" not in done.err


@needs_real_data
def test_real_porto_trips_import_and_cluster(pathlens):
    porto = REAL_DATA / "road" / "porto"
    pathlens(f"import {porto}/trips_1500.csv.gz --network {porto}/edges.csv.gz")
    found = result(pathlens("routes --dataset trips_1500 -k 10 --json"))
    assert Workspace().datasets.get("trips_1500").batches[0].read == 1500
    assert found["trips"] > 1400 and len(found["routes"]) == 10
