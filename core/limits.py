"""The largest input pathlens takes. Anything larger is refused before work on it starts."""

from dataclasses import dataclass

from .errors import LimitError

GIB = 2**30


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    advice: str

    def check(self, amount: float, subject: str) -> None:
        if amount > self.most:
            raise LimitError(
                f"{subject} is past the limit of {self.most:,} {self.unit}. {self.advice}"
            )


FILE_BYTES = Limit(16 * GIB, "bytes in a file", "Split the file and append its parts.")
UNPACKED_BYTES = Limit(16 * GIB, "unpacked bytes", "Split the archive and append its parts.")
FIXES_PER_TRIP = Limit(2_000_000, "fixes in a trip", "Check that the id column is the right one.")
TRACKS = Limit(200_000, "tracks", "Split the recording by time.")
ROUTES = Limit(1_000, "routes (k)", "Ask for fewer routes.")
PIXELS = Limit(80_000_000, "pixels in a picture", "Use a smaller picture or video.")
WHOLE_FILE_BYTES = Limit(2 * GIB, "bytes in a file of this format", "Split it, or use CSV.")
PACKING_RATIO = Limit(250, "unpacked bytes for each packed byte", "Unpack it first.")
FILES = Limit(500_000, "files", "Join the files into one table with an id column.")
ROW_BYTES = Limit(128 * 2**20, "bytes in a row", "Check that it is a table and its quotes close.")
COLUMNS = Limit(2_000, "columns", "Check that it is a table with a row per line.")
TRIP_METRES = Limit(20_000_000, "metres in a trip", "Split long logs into trips.")
DOWNLOAD_AREA = Limit(5_000, "square kilometres", "Give an .osm.pbf extract of the region instead.")
TRACK_POINTS = Limit(50_000_000, "rows of tracks", "Split the recording by time.")
ROWS = Limit(500_000_000, "rows in a table", "Split the file and append its parts.")
SHEET_SPARSENESS = Limit(
    20, "cells in a sheet for each one with a value", "Delete stray cells, or save it as CSV."
)
SHEET_CELLS = Limit(50_000_000, "cells in a sheet", "Delete stray cells, or save it as CSV.")
LINES = Limit(100, "new bus lines (k)", "Ask for fewer lines.")
COUNTED_TRIPS = Limit(10_000_000, "trips in a table of counts", "Divide the counts by 10 or 100.")
COUNT_ROWS = Limit(1_000_000, "rows", "Count in longer intervals, or check the frame rate.")
