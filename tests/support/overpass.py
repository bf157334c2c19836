"""A stand-in for an Overpass server, on loopback."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

LOOPBACK = ("127.0.0.1", "localhost")


def elements_of(network):
    """Straight two-way streets, such as those of `grid_town`, as OpenStreetMap has them."""
    places = dict(zip(network.tail.tolist(), network.lines.firsts.tolist(), strict=True))
    nodes = [{"type": "node", "id": n + 1, "lon": x, "lat": y} for n, (x, y) in places.items()]
    streets = zip(network.tail.tolist(), network.head.tolist(), network.names, strict=True)
    return nodes + [
        {
            "type": "way",
            "id": number,
            "nodes": [tail + 1, head + 1],
            "tags": {"highway": "residential", "name": name},
        }
        for number, (tail, head, name) in enumerate(streets, 1)
        if tail < head
    ]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(200, self.server.status_page)

    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.queries += parse_qs(form)["data"]
        self.server.answering.wait()
        statuses = self.server.statuses
        self._reply(statuses.pop(0) if statuses else 200, json.dumps(self.server.answer))

    def _reply(self, status, text):
        self.server.agents.add(self.headers["User-Agent"])
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        if self.server.retry_after is not None:
            self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def _loopback_only(resolve):
    def guarded(host, *args, **kwargs):
        assert host in LOOPBACK, f"a test tried to resolve {host}"
        return resolve(host, *args, **kwargs)

    return guarded


@contextmanager
def overpass_server(monkeypatch, network):
    """Serve `network` and point pathlens at it. No other host can be resolved meanwhile.

    The server has its `url`, and the `queries` and user `agents` received. These can be changed:
    its `answer`, the `statuses` of its next answers, `retry_after` and `status_page`. It hangs
    while `answering` is clear.
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.url = f"http://127.0.0.1:{server.server_port}/api"
    server.queries, server.agents = [], set()
    server.answer, server.statuses = {"elements": elements_of(network)}, []
    server.retry_after, server.status_page = "0", "Rate limit: 2\n2 slots available now.\n"
    server.answering = threading.Event()
    server.answering.set()
    monkeypatch.setenv("PATHLENS_OVERPASS_URL", server.url)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(socket, "gethostbyname", _loopback_only(socket.gethostbyname))
    monkeypatch.setattr(socket, "getaddrinfo", _loopback_only(socket.getaddrinfo))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.answering.set()
        server.shutdown()
        server.server_close()
