"""The online base map, against a tile server on this machine."""

import io
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect

from pathlens.components.compare.view import compare_link
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.route_query import RouteQuery
from support.compare import pane, wait_for_comparison
from support.dashboard import drawn_routes
from support.towns import grid_town, random_trips

TILES = ".map-online .leaflet-tile-loaded"


@pytest.fixture
def tile_server():
    """Its address, and the path and referrer of each request."""
    asked, tile = [], io.BytesIO()
    Image.new("RGB", (256, 256), "tan").save(tile, "png")

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Referer"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(tile.getvalue())

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def tiles_in(part):
    """The zoom, x and y of each tile that is shown."""
    urls = part.locator(TILES).evaluate_all("(tiles) => tiles.map((tile) => tile.src)")
    return {tuple(map(int, re.findall(r"\d+", url)[-3:])) for url in urls}


def test_tiles_are_fetched_once_switched_on_and_in_every_pane(
    page, url, workspace, faults, tile_server
):
    address, asked = tile_server
    town = grid_town(6)
    dataset = import_trips(workspace, town, random_trips(town, 200), "Town")
    page.goto("/routes?k=2&max-k=3")
    expect(drawn_routes(page)).to_have_count(2)
    page.get_by_role("button", name="Base map").click()
    page.get_by_label("Tile URL").fill(address + "/{z}/{x}/{y}.png")
    page.get_by_label("Attribution").fill("<b>Town hall</b>")
    assert asked == []
    page.get_by_role("switch", name="Online base map").check()
    expect(page.locator(TILES).first).to_be_visible()
    expect(page.locator(".leaflet-control-attribution")).to_contain_text("<b>Town hall</b>")

    page.goto(compare_link(*(RouteQuery(dataset.id, k).to_params() for k in (2, 3))))
    wait_for_comparison(page, 2)
    first, second = pane(page, "A"), pane(page, "B")
    for one in (first, second):
        expect(one.locator(TILES).first).to_be_visible()
    zoom = max(tiles_in(first))[0]
    first.get_by_role("button", name="Zoom in").click()
    for one in (first, second):
        expect(one.locator(f'{TILES}[src^="{address}/{zoom + 1}/"]').first).to_be_visible()

    first.get_by_role("button", name="Base map").click()
    page.get_by_role("switch", name="Online base map").uncheck()
    expect(page.locator(".map-online")).to_have_count(0)
    assert {referrer for _, referrer in asked} == {f"{url}/"}
    faults[:] = [fault for fault in faults if not fault.startswith(f"A request to {address}/")]
