"""The dashboard's app and server. `python app.py` serves the default workspace."""

import errno
import gc
import logging
import mimetypes
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.server import BaseWSGIServer, MultiSocketServer, create_server

from pathlens.components.shell.guard import guard, is_loopback
from pathlens.core.errors import InputError, PathlensError
from pathlens.core.workspace.jobs import cancel_all_jobs
from pathlens.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from dash import Dash

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8050
# Most threads only wait for a background job, and a browser opens six connections.
THREADS = 32
# A request is held whole before the guard sees it. Files are uploaded in smaller pieces.
LARGEST_REQUEST = 64 * 2**20
# How long a busy thread keeps Python to itself. A request needs a dozen turns, and Python's own
# 5 ms would make a slider wait for every job.
TURN_S = 0.0005

# The page names their scripts only if they have been imported.
COMPONENT_LIBRARIES = ("dash_mantine_components", "dash_leaflet", "dash_ag_grid")
SCRIPT_FOLDERS = ("/assets/", "/_dash-component-suites/")
INDEX = """<!DOCTYPE html>
<html lang="en">
  <head>
    {%metas%}<title>{%title%}</title>
    <link rel="icon" href="/assets/favicon.svg">
    {%css%}
    <script type="module" src="/assets/main.js"></script>
  </head>
  <body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""
# Python takes these from the Windows registry, which may call them text. Browsers then refuse them.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(workspace: Workspace, token: str | None = None) -> "Dash":
    """Without a `token`, the app answers only requests that are addressed to loopback."""
    from pathlens.components.shell import page
    from pathlens.components.shell.wiring import wire

    app = _bare_app(token)
    app.layout = page.layout()
    wire(app, workspace)
    return app


def _bare_app(token: str | None) -> "Dash":
    """The page and its scripts, with no screen."""
    from dash import Dash, html

    from pathlens.components.shell import messages

    for library in COMPONENT_LIBRARIES:
        import_module(library)
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = Dash(
        __name__,
        title="pathlens",
        update_title=None,
        index_string=INDEX,
        assets_folder=str(Path(__file__).parent / "assets"),
        assets_ignore=r"\.js$",  # main.js imports the other modules
        suppress_callback_exceptions=True,  # a screen's components exist only while it is shown
        on_error=messages.show_error,
        enable_mcp=False,
    )
    app.renderer = ""  # main.js starts it, once the callbacks that it will call exist
    app.layout = html.Div()
    guard(app.server, token)
    return app


def _starting_app(bare: "Dash", whole: Future["Dash"]) -> WSGIApplication:
    """Sends the page and its scripts while the screens load, so the browser works meanwhile."""

    def answer(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        path = request["PATH_INFO"]
        is_page = path.count("/") == 1 and "text/html" in request.get("HTTP_ACCEPT", "")
        is_early = not whole.done() and (is_page or path.startswith(SCRIPT_FOLDERS))
        server: WSGIApplication = (bare if is_early else whole.result()).server
        return server(request, respond)

    return answer


class Server:
    """Listens from the moment it is made, so a browser can start while Dash is still loading.

    Port 0 takes any free port.
    """

    def __init__(self, workspace: Workspace, host: str, port: int) -> None:
        self._workspace, self._listener = workspace, _listen(host, port)
        self._token = None if is_loopback(host) else secrets.token_urlsafe(24)
        name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
        name = f"[{name}]" if ":" in name else name
        search = f"?token={self._token}" if self._token else ""
        self.url = f"http://{name}:{self._listener.getsockname()[1]}/{search}"

    @cached_property
    def whole_app(self) -> Future["Dash"]:
        return ThreadPoolExecutor(1).submit(create_app, self._workspace, self._token)

    @cached_property
    def waitress(self) -> BaseWSGIServer | MultiSocketServer:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        bare = _bare_app(self._token)
        return create_server(
            _starting_app(bare, self.whole_app),
            sockets=[self._listener],
            threads=THREADS,
            connection_limit=400,
            asyncore_use_poll=True,  # select() fails on file numbers above 1023
            max_request_body_size=LARGEST_REQUEST,
            recv_bytes=2**20,  # the default of 8 kB makes a large upload take minutes
            ident="pathlens",
        )


def serve(
    workspace: Workspace,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    open_browser: bool = True,
) -> None:
    """Serve until interrupted."""
    server = Server(workspace, host, port)
    tempfile.tempdir = str(workspace.scratch())  # so that no request writes outside the workspace
    gc.disable()  # loading makes objects by the hundred thousand, and none is garbage
    if is_new := not workspace.datasets.all():
        _add_demo(workspace)
    print(f"pathlens is at {server.url}  (Ctrl+C stops it)", file=sys.stderr, flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    sys.setswitchinterval(TURN_S)
    waitress = server.waitress
    threading.Thread(target=_once_loaded, args=[server, is_new], daemon=True).start()
    try:
        waitress.run()
    finally:
        cancel_all_jobs()


def _once_loaded(server: Server, is_new: bool) -> None:
    server.whole_app.result()
    gc.freeze()
    gc.enable()
    from pathlens.core.drawing.roads import warm_up

    warm_up()  # while the browser builds the screen
    if is_new:
        from pathlens.core.workspace.precompile import compile_path_search

        compile_path_search()


def _add_demo(workspace: Workspace) -> None:
    threading.Thread(target=_precompile, daemon=True).start()
    from pathlens.core.workspace.importing.demo import ensure_demo

    ensure_demo(workspace)


def _precompile() -> None:
    """Compile in other processes. If that fails, kernels are compiled when they are needed."""
    command = [sys.executable, "-P", "-m", "pathlens.core.workspace.precompile"]
    start = partial(subprocess.Popen, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    start(command).wait()
    with start([*command, "later"]) as later, suppress(AttributeError, OSError):  # as on Windows
        os.setpriority(os.PRIO_PROCESS, later.pid, 19)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            advice = "Stop the program that has it, or choose another with --port."
            raise InputError(f"Port {port} is in use. {advice}") from error
        raise InputError(f"Cannot serve on {host}, port {port}: {error}.") from error


if __name__ == "__main__":
    try:
        serve(Workspace())
    except PathlensError as error:
        sys.exit(str(error))
