"""The formats in which routes and bus lines can be exported, by extension."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ...routes.lines.settings import DEFAULT_HEADWAY_MIN
from . import layers, lines
from .gtfs import check_headway, write_feed
from .layers import Layer
from .lines import LineExport
from .picture import draw_left_out, draw_lines, draw_picture, save_picture
from .report import ReportFacts, write_line_report, write_report
from .routes import ROUTE_FORMATS, ExportFormat, RouteExport


def route_formats(facts: ReportFacts) -> dict[str, ExportFormat[RouteExport]]:
    def write_picture(path: Path, export: RouteExport) -> None:
        save_picture(path, draw_picture(export, facts.credit, facts.filter))

    return ROUTE_FORMATS | {
        ".png": ExportFormat("Map as PNG", write_picture),
        ".html": ExportFormat("Report as HTML", partial(write_report, facts=facts)),
    }


def line_formats(
    facts: ReportFacts, headway_min: float = DEFAULT_HEADWAY_MIN
) -> dict[str, ExportFormat[LineExport]]:
    def write_picture(path: Path, export: LineExport) -> None:
        save_picture(path, (draw_lines if export.lines else draw_left_out)(export, facts.credit))

    def of_lines(write: Callable[[Path, Layer], None]) -> Callable[[Path, LineExport], None]:
        return lambda path, export: write(path, export.lines_layer())

    check_headway(headway_min)
    return {
        ".geojson": ExportFormat("GeoJSON", of_lines(layers.write_geojson)),
        ".zip": ExportFormat("GTFS feed", partial(write_feed, headway_min=headway_min)),
        ".gpkg": ExportFormat("GeoPackage", lines.write_geopackage),
        ".parquet": ExportFormat("GeoParquet", of_lines(layers.write_geoparquet)),
        ".csv": ExportFormat("CSV", of_lines(layers.write_wkt_table)),
        ".gpx": ExportFormat("GPX", of_lines(layers.write_gpx)),
        ".png": ExportFormat("Map as PNG", write_picture),
        ".html": ExportFormat("Report as HTML", partial(write_line_report, facts=facts)),
    }
