import base64
import io
import re
from dataclasses import replace

import numpy as np
from PIL import Image, ImageColor

from pathlens.core.drawing.palette import colour_of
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
