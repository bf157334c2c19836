"""The formats in which routes can be exported, by extension."""

from functools import partial

from .picture import write_picture
from .report import ReportFacts, write_report
from .routes import ROUTE_FORMATS, ExportFormat


def route_formats(facts: ReportFacts) -> dict[str, ExportFormat]:
    return ROUTE_FORMATS | {
        ".png": ExportFormat("Map as PNG", partial(write_picture, credit=facts.credit)),
        ".html": ExportFormat("Report as HTML", partial(write_report, facts=facts)),
    }
