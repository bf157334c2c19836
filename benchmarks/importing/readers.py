"""The same simulated trips in every form: the time to read them, and to import them.

    python -m benchmarks.importing.readers [--trips 1500 20000 200000] [--forms tracks.kml]
        [--commands] [--browser]

`pathlens.read_trips` is timed in CPU time, and checked against the fixes that were written.
Chromium is timed from choosing the files, on one server that has made an import before.
"""

import argparse
import json
import os
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import polyline
from playwright.sync_api import Page

from benchmarks.browser import new_page, server
from benchmarks.commands import run
from benchmarks.common import print_table
from benchmarks.inputs.cases import Size, write_case
from benchmarks.measuring import cpu_timed, timed
from pathlens.core.api.readers import match, read_network, read_trips
from pathlens.core.io.exports.routes import write_matches
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips
from tests.support.dashboard import chromium

LON, LAT = pl.col("lon"), pl.col("lat")
ISO_TIME = pl.from_epoch("time").dt.to_string("%Y-%m-%dT%H:%M:%SZ").alias("time")


def by_trip(fixes: pl.DataFrame, cell: pl.Expr, separator: str) -> pl.DataFrame:
    trips = fixes.group_by("trip_id", maintain_order=True)
    return trips.agg(start_time=ISO_TIME.first(), line=cell.str.join(separator))


def write_hemispheres(fixes: pl.DataFrame, path: Path) -> None:
    east, north = (pl.when(axis < 0) for axis in (LON, LAT))
    letters = {"E/W": east.then(pl.lit("W")).otherwise(pl.lit("E"))}
    letters["N/S"] = north.then(pl.lit("S")).otherwise(pl.lit("N"))
    fixes.with_columns(LON.abs(), LAT.abs(), **letters).write_csv(path)


def write_lettered(fixes: pl.DataFrame, path: Path) -> None:
    def lettered(axis: pl.Expr, letters: str) -> pl.Expr:
        letter = pl.when(axis < 0).then(pl.lit(letters[0])).otherwise(pl.lit(letters[1]))
        return axis.abs().cast(pl.String) + letter

    fixes.with_columns(lettered(LON, "WE"), lettered(LAT, "SN")).write_csv(path)


def write_encoded(fixes: pl.DataFrame, path: Path) -> None:
    trips = fixes.group_by("trip_id", maintain_order=True)
    lines = trips.agg(start_time=ISO_TIME.first(), polyline=pl.concat_list(LAT, LON))
    lines.with_columns(pl.col("polyline").map_elements(_encoded, pl.String)).write_csv(path)


def _encoded(points: pl.Series) -> str:
    return str(polyline.encode(points.to_list()))


def write_geojson_cells(fixes: pl.DataFrame, path: Path) -> None:
    lines = by_trip(fixes, pl.format("[{}, {}]", LON, LAT), ", ")
    line = '{"type": "LineString", "coordinates": [' + pl.col("line") + "]}"
    lines.with_columns(line=line).write_csv(path)


def write_timed_lines(fixes: pl.DataFrame, path: Path) -> None:
    lines = by_trip(fixes, pl.format("[{},{},0,{}]", LON, LAT, "time"), ",")
    features = (
        f'{{"type":"Feature","properties":{{"trip_id":{json.dumps(trip)}}},'
        f'"geometry":{{"type":"LineString","coordinates":[{line}]}}}}'
        for trip, _, line in lines.iter_rows()
    )
    path.write_text(f'{{"type":"FeatureCollection","features":[{",".join(features)}]}}')


def write_nested(fixes: pl.DataFrame, path: Path) -> None:
    points = pl.struct(ISO_TIME, LON, LAT)
    fixes.group_by("trip_id", maintain_order=True).agg(points=points).write_json(path)


def as_kml(lines: pl.DataFrame, shape: str) -> str:
    marks = (
        f"<Placemark><name>{trip}</name>{shape.format(line)}</Placemark>\n"
        for trip, _, line in lines.iter_rows()
    )
    spaces = 'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    return f"<kml {spaces}><Document>{''.join(marks)}</Document></kml>"


def write_kml(fixes: pl.DataFrame, path: Path) -> None:
    fix = pl.format("<when>{}</when><gx:coord>{} {} 0</gx:coord>", ISO_TIME, LON, LAT)
    path.write_text(as_kml(by_trip(fixes, fix, "\n"), "<gx:Track>{}</gx:Track>"))


def write_kmz(fixes: pl.DataFrame, path: Path) -> None:
    lines = by_trip(fixes, pl.format("{},{},0", LON, LAT), " ")
    shape = "<LineString><coordinates>{}</coordinates></LineString>"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("doc.kml", as_kml(lines, shape))


def write_gpx(fixes: pl.DataFrame, path: Path) -> None:
    fix = pl.format('<trkpt lat="{}" lon="{}"><time>{}</time></trkpt>', LAT, LON, ISO_TIME)
    tracks = (
        f"<trk><name>{trip}</name><trkseg>{line}</trkseg></trk>\n"
        for trip, _, line in by_trip(fixes, fix, "\n").iter_rows()
    )
    path.write_text(f'<gpx xmlns="http://www.topografix.com/GPX/1/1">{"".join(tracks)}</gpx>')


def write_edges(fixes: pl.DataFrame, path: Path) -> None:
    network = read_network(path.with_name("roads.csv"))
    write_matches(path, network, [match(fixes, network)])


FORMS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    "plain.csv": pl.DataFrame.write_csv,
    "iso-times.csv": lambda fixes, path: fixes.with_columns(ISO_TIME).write_csv(path),
    "hemisphere-columns.csv": write_hemispheres,
    "hemisphere-letters.csv": write_lettered,
    "scaled.csv": lambda fixes, path: fixes.with_columns(
        (pl.col("lon", "lat") * 1e7).round().cast(pl.Int64)
    ).write_csv(path),
    "one-cell.csv": lambda fixes, path: fixes.select(
        "trip_id", "time", position=pl.format("{}, {}", LAT, LON)
    ).write_csv(path),
    "encoded.csv": write_encoded,
    "geojson-cells.csv": write_geojson_cells,
    "timed-lines.geojson": write_timed_lines,
    "records.json": lambda fixes, path: fixes.with_columns(ISO_TIME).write_json(path),
    "records.jsonl": lambda fixes, path: fixes.with_columns(ISO_TIME).write_ndjson(path),
    "nested.json": write_nested,
    "tracks.kml": write_kml,
    "lines.kmz": write_kmz,
    "tracks.gpx": write_gpx,
    "fixes.parquet": pl.DataFrame.write_parquet,
    "edges.csv": write_edges,
}


def reading(file: Path, network: RoadNetwork, fixes: pl.DataFrame) -> str:
    trips, seconds = cpu_timed(partial(read_trips, file, network))
    if isinstance(trips, GpsTrips):
        written = np.sort(fixes["lon", "lat"].to_numpy(), axis=0)
        is_right = np.allclose(np.sort(trips.fixes.values, axis=0), written, rtol=0, atol=1e-5)
    else:
        is_right = len(trips) == pl.read_csv(file)["trip_id"].n_unique()
    if not is_right:
        raise SystemExit(f"{file.name} was misread.")
    return f"{seconds:.2f} s"


def importing(file: Path, roads: Path) -> str:
    words = "import", file, "--network", roads, "--workspace", f"{file}-workspace"
    (cell, _), cpu_s = timed(partial(run, *words), lambda: sum(os.times()[2:4]))
    return f"{cell}; CPU {cpu_s:.1f} s"


def uploading(page: Page, file: Path, roads: Path) -> str:
    page.goto("/data")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    began = time.perf_counter()
    chooser.value.set_files([file, roads])
    page.locator("#data-start:enabled").wait_for()
    previewed = time.perf_counter() - began
    page.locator("#data-start").click()
    page.locator(".data-report").wait_for()
    return f"{previewed:.1f} s, {time.perf_counter() - began:.1f} s"


def rows(folder: Path, forms: list[str], commands: bool, page: Page | None) -> Iterator[list[str]]:
    fixes, roads = pl.read_csv(folder / "gps.csv"), folder / "roads.csv"
    network = read_network(roads)
    if page:
        fixes.head(10_000).write_csv(first := folder / "first.csv")
        uploading(page, first, roads)
    for form in forms:
        FORMS[form](fixes, file := folder / form)
        yield [
            form,
            f"{file.stat().st_size / 1e6:.0f} MB",
            reading(file, network, fixes),
            importing(file, roads) if commands else "",
            uploading(page, file, roads) if page else "",
        ]
        file.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, nargs="+", default=[1_500, 20_000, 200_000])
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--commands", action="store_true", help="also time `pathlens import`")
    parser.add_argument("--browser", action="store_true", help="also time the Data screen")
    args, faults = parser.parse_args(), list[str]()
    header = ["Size", "`read_trips`, CPU", "`pathlens import`", "Chromium: preview, report"]
    for trips in args.trips:
        with ExitStack() as held:
            folder, page = Path(held.enter_context(tempfile.TemporaryDirectory())), None
            write_case(folder, Size(trips, 0))
            if args.browser:
                url, _ = held.enter_context(server(folder / "workspace"))
                page = held.enter_context(new_page(held.enter_context(chromium()), url, faults))
            found = rows(folder, args.forms, args.commands, page)
            print_table([f"{trips:,} trips", *header], found)
    if faults:
        raise SystemExit(f"Faults in the browser: {faults}")


if __name__ == "__main__":
    main()
