"""Say what a file is when it was taken for delimited text and is not."""

import re

from ...errors import InputError
from ..sources import not_utf8

_CONVERT = "Save it as CSV or GPX; GPSBabel converts most such files."
# How a file begins, and what to tell its owner.
_KINDS = {
    rb"PK\x03\x04": "a zip archive. If it is a workbook or KMZ, end its name in .xlsx or .kmz. "
    "Otherwise unpack it first.",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "compressed. End its name in .gz, .bz2 or .xz to match.",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "packed with 7-Zip, RAR or Zstandard. Unpack it.",
    rb"\xd0\xcf\x11\xe0": "an old or locked Office file. Save it as .xlsx, with no password.",
    rb"PAR1[\x00-\x1f]": "Parquet. End its name in .parquet.",
    rb"SQLite format 3\0": "a database. If it is a GeoPackage, end its name in .gpkg. "
    "Otherwise save its table as CSV.",
    rb"%PDF-": "a PDF. Give the table that it was made from.",
    rb".{8}\.FIT": f"a FIT recording, which pathlens does not read. {_CONVERT}",
    rb"\$G[A-Z]{4},": f"a log of NMEA sentences, which pathlens does not read. {_CONVERT}",
    rb"\s*<(?i:!doctype html|html)": "a web page, not data. Download the file again.",
    rb"\s*<(?:\?xml|gpx|kml)": "XML. If it is GPX or KML, end its name in .gpx or .kml. "
    "Otherwise save it as CSV or GPX.",
    rb'[\s\[]*\{\s*"': "JSON. End its name in .json.",
}
# Of all text, only UTF-16 has many of these bytes.
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19]")
_UTF16 = re.compile(rb"\xff\xfe|\xfe\xff|\0?(?:[^\0]\0){3}")


def check_is_text(block: bytes, name: str) -> None:
    """Refuse a file whose first bytes show it to be of another kind than delimited text."""
    head = block[:4096]
    for start, kind in _KINDS.items():
        if re.match(rb"(?s)(?:\xef\xbb\xbf)?(?:%s)" % start, head):
            raise InputError(f"{name} is {kind}")
    if _UTF16.match(head):
        raise not_utf8(name)
    if 20 * len(_CONTROLS.findall(head)) > len(head):
        raise InputError(f"{name} is a binary file of a kind that pathlens does not read.")
    if b"\0" in block:
        raise InputError(f"{name} has zero bytes in its text. Remove them, or export it again.")
