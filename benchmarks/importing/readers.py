"""The same simulated trips in every form: the time to read them, and to import them.

    python -m benchmarks.importing.readers [--trips 1500 20000 200000] [--forms tracks.kml]
        [--commands]

`pathlens.read_trips` is timed in CPU time, and checked against the fixes that were written.
"""

import argparse
import json
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import polyline

from benchmarks.commands import run
from benchmarks.common import print_table
from benchmarks.inputs.cases import Size, write_case
from benchmarks.measuring import cpu_timed, timed
from pathlens.core.api.readers import read_network, read_trips
from pathlens.core.roads.network import RoadNetwork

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
}


def reading(file: Path, network: RoadNetwork, fixes: pl.DataFrame) -> str:
    gps, seconds = cpu_timed(partial(read_trips, file, network))
    written = np.sort(fixes["lon", "lat"].to_numpy(), axis=0)
    if not np.allclose(np.sort(gps.fixes.values, axis=0), written, rtol=0, atol=1e-5):
        raise SystemExit(f"{file.name} was misread.")
    return f"{seconds:.2f} s"


def importing(file: Path, roads: Path) -> str:
    words = "import", file, "--network", roads, "--workspace", f"{file}-workspace"
    (cell, _), cpu_s = timed(partial(run, *words), lambda: sum(os.times()[2:4]))
    return f"{cell}; CPU {cpu_s:.1f} s"


def rows(folder: Path, forms: list[str], commands: bool) -> Iterator[list[str]]:
    fixes, roads = pl.read_csv(folder / "gps.csv"), folder / "roads.csv"
    network = read_network(roads)
    for form in forms:
        FORMS[form](fixes, file := folder / form)
        cells = [form, f"{file.stat().st_size / 1e6:.0f} MB", reading(file, network, fixes)]
        yield [*cells, importing(file, roads) if commands else ""]
        file.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, nargs="+", default=[1_500, 20_000, 200_000])
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--commands", action="store_true", help="also time `pathlens import`")
    args = parser.parse_args()
    for trips in args.trips:
        with tempfile.TemporaryDirectory() as folder:
            write_case(Path(folder), Size(trips, 0))
            header = [f"{trips:,} trips", "Size", "`read_trips`, CPU", "`pathlens import`"]
            print_table(header, rows(Path(folder), args.forms, args.commands))


if __name__ == "__main__":
    main()
