import io
import zipfile

import numpy as np
import pytest

from pathlens.core.errors import InputError
from support.trip_files import MORNING, ids, read_text

LINE = [[-8.6, 41.15], [-8.598, 41.151], [-8.596, 41.152]]
WHENS = [f"<when>2024-03-14T10:00:{n}0Z</when>" for n in range(3)]
COORDS = [f"<gx:coord>{x} {y} 90</gx:coord>" for x, y in LINE]
LISTED = "\n-8.6, 41.15,0\n\t-8.598,41.151 -8.596,41.152,0 "
PATH = f"<LineString><coordinates>{LISTED}</coordinates></LineString>"


def kml(*parts):
    spaces = 'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    return f"<kml {spaces}><Document>{''.join(parts)}</Document></kml>"


def named(tag, name, *parts):
    return f"<{tag}><name>{name}</name>{''.join(parts)}</{tag}>"


def track(part=slice(None)):
    return f"<gx:Track>{''.join(WHENS[part] + COORDS[part])}</gx:Track>"


def points(name=None):
    return "".join(
        named(
            "Placemark",
            name or x,
            f"<TimeStamp>{when}</TimeStamp>",
            f"<Point><coordinates>{x},{y}</coordinates></Point>",
        )
        for when, (x, y) in zip(WHENS, LINE, strict=True)
    )


@pytest.mark.parametrize(
    "body",
    [
        named("Placemark", "a", track()),
        named(
            "Placemark",
            "a",
            f"<gx:MultiTrack>{track(slice(1))}{track(slice(1, 3))}</gx:MultiTrack>",
        ),
        named("Placemark", "a", track()) + named("Placemark", "drawn again", PATH) + points(),
        named("Folder", "a", points(), named("Placemark", "drawn again", PATH)),
    ],
)
def test_tracks_and_timed_points_give_one_trip(tmp_path, body):
    file = read_text(tmp_path, kml(body), name="day.kml")
    assert ids(file) == ["a"]
    assert file.trips.fixes.values.tolist() == LINE
    assert (file.trips.times - MORNING).tolist() == [0, 10, 20]


@pytest.mark.parametrize(
    "body", [points("a") + points("b"), "".join(named("Folder", name, points()) for name in "ab")]
)
def test_points_are_grouped_by_repeated_names_or_by_folders(tmp_path, body):
    assert ids(read_text(tmp_path, kml(body), name="day.kml")) == ["a", "b"]


def test_a_kmz_keeps_each_lines_start_folder_and_data(tmp_path):
    data = '<ExtendedData><Data name="driver"><value>007</value></Data></ExtendedData>'
    start = "<TimeSpan><begin>2024-03-14T10:00:00Z</begin></TimeSpan>"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        line = named("Placemark", "a", start, data, PATH)
        archive.writestr("doc.kml", kml(named("Folder", "Monday", line)))
        archive.writestr("files/icon.png", b"\x89PNG")
    trips = read_text(tmp_path, packed.getvalue(), name="day.kmz", interval=5).trips
    assert trips.table["trip_id", "folder", "driver"].rows() == [("a", "Monday", "007")]
    np.testing.assert_array_equal(trips.times - MORNING, [0, 5, 10])


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "other.kml").write_text(kml(named("Placemark", "a", track())))
    link = "<NetworkLink><Link><href>other.kml</href></Link></NetworkLink>"
    with pytest.raises(InputError, match="follows no links"):
        read_text(tmp_path, kml(link), name="day.kml")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.kmz", b"PK\x03\x04 cut short", "damaged"),
        ("a.kml", b"<gpx/>", "not KML"),
        ("a.kml", kml(track())[:-9], "not valid KML"),
        ("a.bin", b"PK\x03\x04\0\0", "a zip archive"),
        ("a.fit", b"\x0e\x10\xd9\x07\0\0\0\0.FIT", "a FIT recording"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "Office file"),
        ("a.tcx", b'<?xml version="1.0"?><TrainingCenterDatabase/>', "is XML"),
        ("a.txt", b'{"lat": 1, "lon": 2}', "is JSON"),
        ("a.log", b"$GPRMC,100000,A,4109.0,N,00837.2,W", "NMEA"),
        ("a.csv", b"lat,lon\n41.1\0\0,-8.6\n", "zero bytes"),
        ("a.pb", bytes(range(256)), "binary file"),
    ],
)
def test_a_file_that_is_not_understood_is_refused_for_its_true_cause(
    tmp_path, name, content, cause
):
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path, content, name=name)
