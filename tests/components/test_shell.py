"""The server's side of the shell, with no browser."""

import http.client
import mimetypes
import re
import socket
import subprocess
import sys
import threading
from functools import partial
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest

from pathlens import app
from pathlens.app import Server, create_app
from pathlens.components.shell.downloads import download_in_background
from pathlens.components.shell.wording import for_screen
from pathlens.components.widgets.charts import plain
from pathlens.components.widgets.job_watch import new_tick
from pathlens.core.errors import InputError
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.route_query import RouteQuery
from pathlens.core.workspace.workspace import Workspace
from support.dashboard import serving
from support.exports import write_routes
from support.towns import grid_town, random_trips

CALLBACKS = "/_dash-update-component"


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
def client(workspace):
    return create_app(workspace).server.test_client()


@pytest.mark.parametrize("host", ["localhost:8050", "127.0.0.1:8050", "[::1]:8050"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test", "127.0.0.1.test", ""])
def test_other_names_are_refused(client, host):
    assert client.get("/", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.test"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_writes_from_other_sites_are_refused(client, headers):
    assert client.post(CALLBACKS, json={}, headers=headers).status_code == 403


@pytest.mark.parametrize(("use", "status"), [("document", 200), ("image", 403), ("iframe", 403)])
def test_other_sites_may_link_but_not_embed(client, use, status):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": use}
    assert client.get("/routes", headers=headers).status_code == status


def test_a_token_is_needed_once_and_then_leaves_the_address(workspace):
    client = create_app(workspace, "s3cret").server.test_client()
    for path in ("/", "/?token=wröng", "/_dash-layout", "/assets/main.js"):
        assert client.get(path).status_code == 403
    assert client.get("/routes?k=3&token=s3cret").location == "http://localhost/routes?k=3"
    assert client.get("/_dash-layout").status_code == 200


def test_an_address_beyond_loopback_gets_a_token(workspace, monkeypatch):
    monkeypatch.setattr("pathlens.app._listen", lambda *_: socket.create_server(("127.0.0.1", 0)))
    with serving(workspace, "0.0.0.0") as url:
        address = urlsplit(url)
        for query, status in (("", 403), (address.query, 302)):
            connection = http.client.HTTPConnection("127.0.0.1", address.port)
            connection.request("GET", f"/?{query}")
            assert connection.getresponse().status == status
            connection.close()


def test_a_busy_port_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(InputError, match="in use"):
        Server(workspace, "127.0.0.1", other.getsockname()[1])


def test_a_huge_request_is_refused_before_it_is_sent(workspace):
    with (
        serving(workspace) as url,
        socket.create_connection(("127.0.0.1", urlsplit(url).port)) as s,
    ):
        head = f"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {3 * 2**30}\r\n"
        s.sendall(f"{head}\r\n".encode())
        assert b" 413 " in s.recv(100)


def test_modules_are_served_as_scripts_even_if_the_system_calls_them_text(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    client = create_app(Workspace(tmp_path / "other")).server.test_client()
    with client.get("/assets/main.js") as response:
        assert response.mimetype == "text/javascript"
        assert response.cache_control.no_cache  # an upgrade must not mix old and new modules


def test_assets_do_not_lead_out_of_their_folder(client):
    assert client.get("/assets/..%2fapp.py").status_code == 404


def test_a_download_is_named_safely_and_leaves_nothing_behind(client, workspace):
    town = grid_town(4)
    dataset = import_trips(workspace, town, random_trips(town, 30), '../a"b\r\nX-Evil: 1')
    export = workspace.routes.export(RouteQuery(dataset.id, 2))
    with client.application.test_request_context():
        write = partial(write_routes, export=export)
        key = download_in_background(new_tick(), dataset.name, ".geojson", write)["key"]
    workspace.jobs.get(key).wait()
    with client.get(f"/download/{key}") as response:
        assert b"FeatureCollection" in response.data
        assert response.headers["Content-Disposition"].endswith('="_a_b_X-Evil_ 1.geojson"')
    assert not list(workspace.scratch().iterdir())
    assert client.get(f"/download/{key}").status_code == 204  # a reload does not repeat it


def test_the_page_and_its_scripts_are_sent_while_the_screens_load(workspace, monkeypatch):
    loaded, load = threading.Event(), app.create_app
    monkeypatch.setattr(app, "create_app", lambda *given: loaded.wait() and load(*given))

    def get(path, **headers):
        with urlopen(Request(url + path, headers=headers), timeout=60) as response:
            return response.read()

    def scripts():
        return sorted(
            re.findall(r'<script[^>]* src="(.*?)"', get("/", Accept="text/html").decode())
        )

    with serving(workspace) as url:
        try:
            early = scripts()
            assert all(map(get, early))
        finally:
            loaded.set()
        assert b"RoadMap" in get("/_dash-dependencies")
        assert scripts() == early


def test_the_screens_load_without_libraries_that_a_first_map_does_not_need():
    script = "import sys, pathlens.components.screens; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not {"scipy.spatial", "scipy.sparse", "requests", "sklearn", "av", "dask"} & loaded
    assert {name for name in loaded if re.fullmatch(r"dash_\w+", name)} == {
        *app.COMPONENT_LIBRARIES
    }


def test_each_start_of_the_server_has_its_own_name(client, workspace):
    other = create_app(workspace).server.test_client()
    assert client.get("/alive").text == client.get("/alive").text != other.get("/alive").text


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("It has no saved run '5fb91102'.", "It has no such saved run. It may have been deleted."),
        ("It has no dataset 'Porto'.", "It has no dataset 'Porto'."),
        ("It is read-only. Work in a copy: `pathlens backup` makes one.", "It is read-only."),
        ("Fixes are 15 s apart; --interval changes that.", "Fixes are 15 s apart."),
        ("Check the columns (--column), then retry.", "Check the columns, then retry."),
        ("/ws/pathlens-scratch/a/tmp1/bus 7.gpx is empty.", "bus 7.gpx is empty."),
    ],
)
def test_messages_on_screen_hold_no_ids_commands_or_server_folders(message, shown):
    assert for_screen(message) == shown


@pytest.mark.parametrize("path", ["/tracks/thumbnail.jpg", "/tiles/density/1/0/0.png"])
def test_a_bad_request_is_answered_in_plain_text(client, path):
    response = client.get(f"{path}?dataset=<b>")
    assert (response.status_code, response.mimetype) == (400, "text/plain")
    assert "no dataset" in response.text


def test_plotly_reads_no_markup_in_a_name():
    assert plain("<b>5%{x}") == "&lt;b&gt;5&#37;{x}"
