import base64
import io
import re
from dataclasses import replace

import numpy as np
import shapely
from PIL import Image, ImageColor

from pathlens.core.drawing.palette import ACCENT, colour_of
from pathlens.core.io.exports.picture import draw_picture, save_picture
from pathlens.core.io.exports.report import ReportFacts, write_report
from pathlens.core.routes.filters import TripFilter
from support.exports import export_of
from support.towns import grid_town, random_trips

TOWN = grid_town(5)
EXPORT = export_of(TOWN, random_trips(TOWN, 24))


def test_the_picture_shows_the_selected_routes_and_no_other(tmp_path):
    save_picture(tmp_path / "map.png", draw_picture(replace(EXPORT, selected=[1]), "© Someone"))
    pixels = np.array(Image.open(tmp_path / "map.png"))
    colours = [ImageColor.getrgb(colour_of(route.key)) for route in EXPORT.solution.routes[:2]]
    assert [(pixels == colour).all(axis=2).any() for colour in colours] == [False, True]


def test_the_report_needs_no_other_file_and_keeps_names_as_text(tmp_path):
    markup = "<script>alert(1)</script>"
    export = replace(EXPORT, names=[markup] * len(EXPORT.names))
    curve = [replace(EXPORT.solution, routes=(), objective_m=1e6), EXPORT.solution]
    chosen = TripFilter(hours=(7, 10), where=(("kind", markup),))
    facts = ReportFacts(markup, markup, chosen, markup, lambda: curve)
    write_report(tmp_path / "r.html", export, facts)

    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in page
    assert all(words in page for words in ("&lt;script&gt;", "07:00–10:00", "k = 2"))
    (source,) = re.findall(r'(?:src|href)="([^"]*)"', page)
    picture = base64.b64decode(source.removeprefix("data:image/png;base64,"))
    assert Image.open(io.BytesIO(picture)).width > 1000


def test_the_report_says_when_trips_start_and_draws_the_filter_s_area(tmp_path):
    (trips,) = EXPORT.trips()
    monday_night = 1_372_717_800  # 2013-07-01 22:30 UTC
    timed = replace(trips, started=monday_night + np.arange(len(trips)) % 3 * 3600.0)
    export = replace(EXPORT, trips=lambda: [timed], time_zone="Europe/Lisbon")
    chosen = TripFilter(starts_in=shapely.MultiPoint(TOWN.junctions[[0, 12]]).envelope.wkt)
    write_report(tmp_path / "r.html", export, ReportFacts(filter=chosen))
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "2 days from Monday 1 July 2013 to Tuesday 2 July 2013, in the hours 23:00–02:00" in page
    assert "No trip leaves the map." in page
    pictures = (np.array(draw_picture(export, "", one)) for one in (None, chosen))
    outlined = [(pixels == ImageColor.getrgb(ACCENT)).all(axis=2).any() for pixels in pictures]
    assert outlined == [False, True]


def test_no_two_of_fifty_routes_share_a_colour():
    assert len({colour_of(key) for key in range(50)}) == 50
