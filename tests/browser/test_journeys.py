"""A whole piece of work for each kind of user, from an empty workspace to the files they send."""

import json
import re
import zipfile
from urllib.parse import parse_qs, urlsplit

import geopandas as gpd
import numpy as np
import polars as pl
import shapely
from PIL import Image
from playwright.sync_api import expect

from support.compare import figures, keep, open_compare, pane, wait_for_comparison
from support.dashboard import draw_area, drawn_routes, exported, name_route, take_suggested_k
from support.files import fan_of_tracks, gps_table, write_network
from support.importing import import_and_open
from support.labelling import settled, type_keys
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 1200)
HOURS = TRIPS.started % 86_400 // 3600  # Lisbon keeps UTC in November
IN_MORNING, AT_NIGHT = (HOURS >= 7) & (HOURS < 10), (HOURS >= 22) | (HOURS < 6)
NAMES = ["Harbour", "São Bento", "007", "<b>Ring</b>", "Campus & Hospital"]


def area_in_url(page):
    expect(page).to_have_url(re.compile("ends-in"))
    return shapely.from_wkt(parse_qs(urlsplit(page.url).query)["ends-in"][0])


def read_offline(browser, path):
    """The page's text, after checking that it asks for nothing but itself."""
    with browser.new_context(offline=True) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        expect(page.get_by_role("img").first).to_be_visible()
        return page.locator("body").inner_text()


def test_a_planner_goes_from_gps_to_named_routes_and_a_report(page, browser, tmp_path):
    (fixes := gps_table(TOWN, TRIPS)).write_csv(tmp_path / "gps.csv")
    page.goto("/")
    import_and_open(page, tmp_path / "gps.csv", write_network(tmp_path / "roads.csv", TOWN))
    expect(drawn_routes(page)).to_have_count(10)

    open_compare(page)
    expect(pane(page, "A").get_by_role("heading")).to_contain_text("Morning")
    expect(pane(page, "B").get_by_role("heading")).to_contain_text("Night")
    counts = [str(period.sum()) for period in (IN_MORNING, AT_NIGHT)]
    expect(figures(page, re.compile("^Trips$"))).to_have_text(counts)
    keep(page, "B")

    draw_area(page, "End in", [(450, 110), (900, 110), (900, 680), (450, 680)])
    ends = fixes.unique("trip_id", keep="last", maintain_order=True)["lon", "lat"].to_numpy()
    wanted = AT_NIGHT & shapely.contains_xy(area_in_url(page), *ends.T)
    assert 50 < wanted.sum() < AT_NIGHT.sum()
    expect(page.locator(".headline")).to_contain_text(f" {wanted.sum()} trips")

    k = take_suggested_k(page)
    for number, name in enumerate(NAMES, 1):
        name_route(page, number, name)
    page.get_by_role("button", name=f"Export 1 of {k}").click()
    page.get_by_role("menuitem", name="all routes").click()
    page.get_by_role("button", name="Export", exact=True).click()

    package = exported(page, "routes.gpkg").rename(tmp_path / "sent.gpkg")
    routes, trips = (gpd.read_file(package, layer=layer) for layer in ("routes", "trips"))
    assert (len(routes), list(routes["name"][:5])) == (k, NAMES)
    expect(page.locator(".ag-cell.route-row-number").first).to_have_text(str(routes["number"][0]))
    assert len(trips) == routes["trips"].sum() > wanted.sum() / 2
    as_given = set(TRIPS.table.filter(wanted).rows())
    assert set(zip(trips["trip_id"], trips["kind"], strict=True)) <= as_given
    assert list(trips["route_name"]) == list(routes["name"][trips["route"]])

    report = read_offline(browser, exported(page, "report.html").rename(tmp_path / "sent.html"))
    for words in [*NAMES, f"{k} routes cover", "22:00–06:00", "ending in an area"]:
        assert words in report


def test_an_engineer_goes_from_tracks_and_a_picture_to_labels(page, tmp_path):
    given = fan_of_tracks()
    given.write_csv(tmp_path / "tracks.csv")
    Image.new("RGB", (600, 600), "tan").save(tmp_path / "scene.png")
    page.goto("/")
    import_and_open(page, tmp_path / "tracks.csv", tmp_path / "scene.png")
    expect(page.locator(".cells .thumbnail:not(.waiting)")).to_have_count(20)
    expect(page.locator(".cells .suggested")).to_have_count(1)

    page.get_by_role("button", name="Compare").click()
    wait_for_comparison(page, 3)
    groups = figures(page, re.compile("^Groups$")).all_inner_texts()
    keep(page, "ABC"[groups.index("4")])
    settled(page)
    expect(page.locator(".scene .leaflet-tile-pane img")).to_have_js_property("naturalWidth", 600)

    labels = ["to the shop", "to the lift", "wrong way", "007"]
    type_keys(page, " " + "".join(f"{label}\n" for label in labels))
    expect(page.get_by_text("48 of 48 tracks labelled")).to_be_visible()

    with zipfile.ZipFile(exported(page, "labelled.csv")) as archive:
        table, manifest = sorted(archive.namelist(), key=lambda name: name.endswith(".json"))
        rows = pl.read_csv(archive.read(table), schema_overrides={"label": pl.String})
        assert "alpha" in str(json.loads(archive.read(manifest)))
    assert np.array_equal(rows.select(given.columns).sort("track_id", "frame"), given)
    ways = rows.select(pl.col("track_id").str.head(1), "label").unique()
    assert sorted(ways["label"]) == sorted(labels)
    assert ways["track_id"].n_unique() == len(labels)
