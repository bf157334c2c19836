"""How long work tells whoever is watching how far it is, and learns that it should stop."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float, float], None]

WAIT_S = 0.1  # how soon a wait for a lock notices Cancel

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


class Cancelled(BaseException):
    """Raised by a listener to stop the work. `except Exception` does not catch it."""


def report(stage: str, done: float = 0, total: float = 0) -> None:
    """Say that `done` of `total` is finished; a total of 0 means unknown. May raise `Cancelled`."""
    if listener := _listener.get():
        listener(stage, done, total)


def is_watched() -> bool:
    return _listener.get() is not None


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def one_step(stage: str, done: float, total: float) -> Iterator[None]:
    """Whatever is reported inside counts as this one report, so that a bar does not jump about."""
    outer = _listener.get()
    report(stage, done, total)
    with reporting_to(outer and (lambda *_: outer(stage, done, total))):
        yield


@contextmanager
def holding(lock: threading.Lock, stage: str) -> Iterator[None]:
    """Hold the lock. The wait for it is reported as `stage`, so that it can be cancelled."""
    while not lock.acquire(timeout=WAIT_S):
        report(stage)
    try:
        yield
    finally:
        lock.release()
