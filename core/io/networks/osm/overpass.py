"""Query an Overpass server within its usage policy: give a name, and wait for a free slot."""

import json
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from importlib.metadata import version
from itertools import takewhile
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import requests

Element = dict[str, Any]
Say = Callable[[str], None]  # shows the stage of the work, and raises `Cancelled` after Cancel

QUERY_S = 180  # how long the server may work on a query
BUSY_PAUSE_S = 30  # after a refusal that names no time
_TIMEOUTS_S = (20, QUERY_S + 30)  # to connect, and between bytes
_STAGE = "Downloading roads"
_BUSY = (429, 504)
_TRIES = 3
_LONGEST_PAUSE_S = 300
_CANCEL_CHECK_S = 0.1
_CHUNK_BYTES = 2**16


def ask(server: str, query: str, say: Say) -> list[Element]:
    """The elements that answer `query`. A busy server is waited for, but not for ever."""
    base = server.rstrip("/").removesuffix("/interpreter")
    form = {"data": f"[out:json][timeout:{QUERY_S}];{query}"}
    for tries_left in reversed(range(_TRIES)):
        _, status = _send("GET", f"{base}/status", say)
        _pause(_seconds_to_a_slot(status.decode(errors="replace")), say)
        response, body = _send("POST", f"{base}/interpreter", say, form)
        if response.status_code not in _BUSY or not tries_left:
            break
        asked = response.headers.get("Retry-After", "")
        _pause(int(asked) if asked.isdecimal() else BUSY_PAUSE_S, say)
    response.raise_for_status()
    answer = json.loads(body)
    if "remark" in answer:  # it ran out of time or memory, and sent only a part
        raise ValueError(answer["remark"])
    return list(answer["elements"])


def _seconds_to_a_slot(status: str) -> int:
    """Read the wait from the server's status page. It is 0 if the page names none."""
    if re.search(r"^[1-9]\d* slots? available now", status, re.MULTILINE):
        return 0
    waits = re.findall(r"^Slot available after: \S+ in (\d+) seconds", status, re.MULTILINE)
    return min(map(int, waits), default=0)


def _pause(seconds: float, say: Say) -> None:
    if seconds > _LONGEST_PAUSE_S:
        raise TimeoutError(f"it is busy for the next {seconds / 60:.0f} minutes")
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        say(f"The server is busy. Asking again in {left:.0f} s")
        time.sleep(min(left, _CANCEL_CHECK_S))


def _send(
    method: str, url: str, say: Say, form: dict[str, str] | None = None
) -> tuple["requests.Response", bytes]:
    """Send the request on a thread of its own, so that Cancel need not wait for the answer."""
    import requests

    headers = {"User-Agent": f"pathlens/{version('pathlens')}"}
    outcome: Future[tuple[requests.Response, bytes]] = Future()
    unwanted = threading.Event()

    def request() -> None:
        try:
            with requests.request(
                method, url, data=form, headers=headers, timeout=_TIMEOUTS_S, stream=True
            ) as response:
                chunks = takewhile(
                    lambda _: not unwanted.is_set(), response.iter_content(_CHUNK_BYTES)
                )
                outcome.set_result((response, b"".join(chunks)))
        except Exception as error:
            outcome.set_exception(error)

    say(_STAGE)
    threading.Thread(target=request, daemon=True).start()  # a pool's thread would hold up the exit
    try:
        while not wait([outcome], _CANCEL_CHECK_S).done:
            say(_STAGE)
    finally:
        unwanted.set()
    return outcome.result()
