import json
import zipfile

import geopandas as gpd
import gtfs_guru
import polars as pl
import pytest
import shapely

from pathlens.core import Workspace
from support.bus_lines import node, street, town
from support.feeds import ends_table, feed_tables, write_feed
from support.files import write_network

TOWN = town()
LIMITS = "--walk 150 --max-length 3000"
FILES = f"lines ends.csv --network town.csv {LIMITS}"


@pytest.fixture(autouse=True)
def files(pathlens):
    write_network("town.csv", TOWN)
    ends_table().write_csv("ends.csv")
    write_feed("today.zip")


def read_json(done):
    return json.loads(done.out)


def test_new_lines_add_to_todays_and_every_export_agrees(pathlens, tmp_path):
    command = f"{FILES} -k 1 --existing today.zip"
    tables = "--stops s.csv --periods p.csv --riders r.csv"
    found = read_json(pathlens(f"{command} --json -o lines.geojson {tables}"))
    (line,) = found["lines"]
    assert found["riders"] - found["existing_riders"] == line["only_riders"] > 50
    assert 0.9 < found["expected_share"] <= found["share"]

    directions = gpd.read_file("lines.geojson")
    assert directions.geom_type.tolist() == ["LineString"] * 2
    assert directions.geometry[0].coords[-1] == directions.geometry[1].coords[0]
    riders = pl.read_csv("r.csv")
    assert len(riders) == 300
    sums = riders.select("too_long_to_walk", "rides", "line_1").sum().row(0)
    assert sums == (found["trips"], found["riders"], line["riders"])
    assert pl.read_csv("p.csv")["riders"].sum() == found["riders"]
    assert pl.read_csv("s.csv")["boardings"].sum() == line["riders"]

    for suffix in ("gpkg", "parquet", "csv", "gpx", "png", "html"):
        pathlens(f"{command} -o lines.{suffix}")
    assert len(gpd.read_file("lines.gpkg", layer="stops")) == len(pl.read_csv("s.csv"))
    assert (
        f"{found['riders']} of the {found['trips']} trips" in (tmp_path / "lines.html").read_text()
    )


@pytest.mark.parametrize("shape", ["two-way", "loop"])
def test_the_gtfs_feed_passes_a_validator_and_reads_back(pathlens, shape):
    found = read_json(pathlens(f"{FILES} -k 2 --shape {shape} --json -o new.zip --headway 7.5"))
    result = gtfs_guru.validate("new.zip")
    assert [notice.code for notice in result.errors()] == []
    assert {notice.code for notice in result.warnings()} <= {"missing_recommended_file"}
    frequencies = pl.read_csv(zipfile.ZipFile("new.zip").read("frequencies.txt"))
    assert set(frequencies["headway_secs"]) == {450}
    again = read_json(pathlens(f"{FILES} -k 0 --existing new.zip --json"))
    assert again["existing_riders"] == pytest.approx(found["riders"], abs=1)


@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "parquet", "csv", "gpx", "png", "html"])
def test_todays_network_alone_exports_no_line(pathlens, suffix):
    assert "Today’s lines" in pathlens(f"{FILES} -k 0 --existing today.zip -o out.{suffix}").out


def test_exported_lines_can_be_pinned_and_an_area_kept_out_of(pathlens, tmp_path):
    first = read_json(pathlens(f"{FILES} -k 1 --json -o first.geojson"))
    pinned = read_json(pathlens(f"{FILES} -k 0 --pin first.geojson --json"))
    assert (len(pinned["lines"]), pinned["riders"]) == (1, first["riders"])
    area = shapely.LineString(TOWN.junctions[[node(6, 8), node(6, 10)]]).buffer(3e-4)
    (tmp_path / "park.geojson").write_text(shapely.to_geojson(area))
    pathlens(f"{FILES} -k 1 --keep-out park.geojson -o round.gpkg")
    assert not gpd.read_file("round.gpkg", layer="lines").intersects(area).any()
    assert gpd.read_file("first.geojson").intersects(area).any()


@pytest.mark.parametrize("trips", [FILES, "lines --dataset ends"])
def test_a_pinned_line_keeps_the_name_in_its_file(pathlens, trips):
    pathlens("import ends.csv --network town.csv")
    shape = shapely.LineString(TOWN.junctions[street(9)])
    gpd.GeoDataFrame({"name": ["Quay"]}, geometry=[shape], crs=4326).to_file("quay.geojson")
    (line,) = read_json(pathlens(f"{trips} -k 0 --pin quay.geojson --json"))["lines"]
    assert line["name"] == "Quay"


@pytest.mark.parametrize("trips", [FILES, f"lines --dataset ends {LIMITS}"])
def test_several_files_of_todays_lines_count_together(pathlens, trips):
    pathlens("import ends.csv --network town.csv")
    pathlens(f"{FILES} -k 1 --existing today.zip -o tram.geojson")
    command = f"{trips} -k 0 --json --existing today.zip"
    buses, tram, both = (
        read_json(pathlens(words))["existing_riders"]
        for words in (
            command,
            command.replace("today.zip", "tram.geojson"),
            f"{command} --existing tram.geojson",
        )
    )
    assert max(buses, tram) < both <= buses + tram
    write_feed("far.zip", feed_tables((3, 3)))
    assert "another place" in pathlens(f"{command} --existing far.zip", fails=True).err


def test_a_saved_runs_command_repeats_it_without_the_feed(pathlens, tmp_path):
    pathlens("import ends.csv --network town.csv")
    found = pathlens(f"lines --dataset ends -k 1 {LIMITS} --existing today.zip --save plan --json")
    (tmp_path / "today.zip").unlink()
    (run,) = Workspace().runs.all()
    assert pathlens(run.command.removeprefix("pathlens ") + " --json").out == found.out


def test_a_saved_runs_command_keeps_its_pinned_lines_and_finds_no_more(pathlens):
    pathlens("import ends.csv --network town.csv")
    pathlens(f"lines --dataset ends -k 1 {LIMITS} -o first.geojson")
    found = pathlens(f"lines --dataset ends -k 1 {LIMITS} --pin first.geojson --save plan --json")
    (run,) = Workspace().runs.all()
    Workspace().runs.delete(run.id)
    assert len(read_json(found)["lines"]) == 2
    assert pathlens(run.command.removeprefix("pathlens ") + " --json").out == found.out


def test_names_stay_text_in_the_report(pathlens, tmp_path):
    tables = feed_tables()
    tables["stops"] = tables["stops"].with_columns(stop_name=pl.lit("<b>Mill</b>"))
    write_feed("odd.zip", tables)
    (tmp_path / "pin.json").write_text(
        shapely.to_geojson(shapely.LineString(TOWN.junctions[street(9)]))
    )
    pathlens(f"{FILES} -k 0 --existing odd.zip --pin pin.json -o report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;Mill" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Give the number of new lines"),
        ("-k -1", "must be 0 or more"),
        ("-k 101", "past the limit"),
        ("-k 1 --walk 5", "The walk must be"),
        ("-k 1 --max-length 30", "No line of 0 to 30 m"),
        ("-k 1 --existing none.zip", "none.zip"),
        ("-k 1 --existing today.zip -o today.zip", "is one of the inputs"),
        ("-k 1 --headway 10", "goes with a GTFS feed"),
        ("-k 1 --headway 0 -o new.zip", "The headway is"),
        ("-k 0 -o new.zip", "no new line"),
        ("-k 0 --select 3 -o new.csv", "There is no line 3"),
        ("-k 1 --keep-out 'POLYGON((0 0'", "must be a polygon"),
    ],
)
def test_a_mistake_gets_one_clear_message(pathlens, tmp_path, words, message):
    assert message in pathlens(f"{FILES} {words}", fails=True).err.splitlines()[-1]
    assert not list(tmp_path.glob("new.*"))
