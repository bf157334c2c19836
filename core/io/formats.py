"""Every file format that pathlens reads, with its title, its suffixes and its reader.

Readers are named as "module:function" below this package, and imported on first use, so that
telling a file's format loads no heavy library. The comment on each group gives their signature.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal

from .sources import SourceFile


@dataclass(frozen=True)
class FileFormat:
    title: str
    suffixes: str  # separated by spaces
    reader: str
    test: str | None = None  # a function that checks the content, where the suffix cannot tell
    holds: Literal["trips", "network", "picture", "video"] | None = None  # None: the content tells
    name: str | None = None  # for --format

    def has_suffix(self, suffix: str) -> bool:
        return suffix in self.suffixes.split()

    def accepts(self, content: object) -> bool:
        return not self.test or bool(resolve_name(f"{__package__}.{self.test}")(content))

    def read(self, *args: object, **options: object) -> Any:
        return resolve_name(f"{__package__}.{self.reader}")(*args, **options)


_TEXT, _PARQUET = "tables.delimited:open_text", ".parquet .pq .geoparquet"
_OSM = "networks.osm.reader:read_osm"
CSV = FileFormat("CSV", ".csv .tsv .tab .txt .dat .log", _TEXT)  # and any file of no other format
SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")
SHAPEFILE_EXTRAS = (".qix", ".sbn", ".sbx", ".qmd", ".qpj", ".shp.xml")  # indexes and metadata

# reader(file, known_column_names) -> Table. A table may hold trips, tracks, roads or labels.
TABLES = (
    CSV,
    FileFormat("CSV", ".track", _TEXT, holds="trips"),
    FileFormat("CSV", ".arcs .nodes", _TEXT, holds="network"),
    FileFormat("Excel", ".xlsx .xlsm", "tables.workbooks:open_workbook"),
    FileFormat("Parquet", _PARQUET, "tables.parquet:open_parquet"),
    FileFormat("JSON", ".json .jsonl .ndjson .geojsonl", "tables.json_records:open_json"),
)
# reader(file, beside=, kind=, layer=) -> GeoFeatures. These may hold trips, roads, lines or areas.
GIS_FILES = (
    FileFormat("GeoJSON", ".geojson", "geo.geojson:read_geojson"),
    FileFormat("GeoJSON", ".json", "geo.geojson:read_geojson", "geo.geojson:is_geojson"),
    FileFormat("GeoPackage", ".gpkg", "geo.gdal:read_geopackage"),
    FileFormat("Shapefile", ".shp", "geo.gdal:read_shapefile"),
    FileFormat("GeoParquet", _PARQUET, "geo.geoparquet:read_geoparquet", "tables.parquet:is_geo"),
)
# reader(file) -> Table, with a row per fix or per line, and column names from `trips.ROLES`.
TRIP_FILES = (
    FileFormat("GPX", ".gpx", "trips.formats.gpx:read_gpx", holds="trips", name="gpx"),
    FileFormat("KML", ".kml .kmz", "trips.formats.kml:read_kml", holds="trips", name="kml"),
)
# reader(file, options) -> (Roads, Understood)
NETWORK_FILES = (
    FileFormat("OpenStreetMap", ".osm .pbf", _OSM, holds="network"),
    FileFormat("OpenStreetMap", ".xml", _OSM, "networks.files:is_osm_xml"),
    FileFormat("GraphML", ".graphml", "networks.graphs:read_graphml", holds="network"),
)


def _tracks(name: str, title: str, module: str, test: str, reader: str) -> FileFormat:
    """A format of tracks, which is known by its content whatever the file is called."""
    where = f"tracks.formats.{module}"
    return FileFormat(title, "", f"{where}:{reader}", f"{where}:{test}", name=name)


# test(table) and reader(table, max_rows) -> ParsedFile
TRACK_TABLES = (
    _tracks("sdd", "Stanford Drone", "positional", "is_sdd", "read_sdd"),
    _tracks("eth", "ETH", "positional", "is_eth", "read_eth"),
    _tracks("mot", "MOTChallenge", "positional", "is_mot", "read_mot"),
)
# test(first_bytes) and reader(file, max_rows) -> ParsedFile
TRACK_FILES = (
    _tracks("cvat", "CVAT for video", "cvat", "is_cvat", "read_cvat"),
    _tracks("ottrk", "OpenTrafficCam", "ottrk", "is_ottrk", "read_ottrk"),
    _tracks("edinburgh", "Edinburgh", "pedestrian_lists", "is_edinburgh", "read_edinburgh"),
    _tracks("ucy", "UCY", "pedestrian_lists", "is_ucy", "read_ucy"),
)
# test(files) and reader(files, max_rows) -> ParsedFile, for a folder with a file for each frame
TRACK_FOLDERS = (_tracks("yolo", "Ultralytics YOLO", "yolo", "is_yolo", "read_yolo"),)
_PICTURES = ".jpg .jpeg .png .webp .bmp .tif .tiff .gif"
_VIDEOS = (
    ".mp4 .m4v .mov .avi .mkv .webm .mpg .mpeg .ts .mts .m2ts .wmv .asf .flv .ogv .h264 .h265 .hevc"
)
# The camera's scene: reader(path) -> Image, and reader(path, frames) -> list[Image]
SCENE_FILES = (
    FileFormat("Picture", _PICTURES, "video:load_image", holds="picture"),
    FileFormat("Video", _VIDEOS, "video:read_frames", holds="video"),
)
FILE_FORMATS = (
    TABLES
    + GIS_FILES
    + TRIP_FILES
    + NETWORK_FILES
    + TRACK_TABLES
    + TRACK_FILES
    + TRACK_FOLDERS
    + SCENE_FILES
)


def format_of(file: SourceFile, among: Iterable[FileFormat]) -> FileFormat | None:
    """The first of these formats that has the file's suffix and accepts its content."""
    suffix = file.suffix
    return next((one for one in among if one.has_suffix(suffix) and one.accepts(file)), None)


def by_name(formats: Iterable[FileFormat]) -> dict[str, FileFormat]:
    """Those of the formats that --format can name."""
    return {format.name: format for format in formats if format.name}


def list_titles(formats: Iterable[FileFormat]) -> str:
    """The titles for a message, such as "CSV, Excel or Parquet"."""
    *others, last = dict.fromkeys(format.title for format in formats)
    return f"{', '.join(others)} or {last}" if others else last
