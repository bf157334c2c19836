"""Threads for serial `nogil` kernels.

Numba's own `parallel=True` aborts when two web requests enter it at once. Chunks on a pool do not,
and they give progress, cancelling and results that do not depend on the number of threads.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from ..progress import report

Item = TypeVar("Item")
Result = TypeVar("Result")

POOL_NAME = "pathlens-kernel"
_is_alone = ContextVar("is_alone", default=False)


@contextmanager
def on_this_thread() -> Iterator[None]:
    """Keep the block's work off the pool, where it would wait behind whatever is queued."""
    token = _is_alone.set(True)
    try:
        yield
    finally:
        _is_alone.reset(token)


def thread_count() -> int:
    return int(os.environ.get("PATHLENS_THREADS") or os.cpu_count() or 1)


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, POOL_NAME)


def map_threads(
    work: Callable[[Item], Result], items: Iterable[Item], stage: str | None = None
) -> list[Result]:
    """Run `work` on each item and return the results in order. A `stage` reports progress."""
    todo = list(items)
    # A pool thread that waited for the pool could wait for ever.
    is_in_pool = threading.current_thread().name.startswith(POOL_NAME)
    inline = len(todo) < 2 or is_in_pool or _is_alone.get()
    futures = [] if inline else [_pool(thread_count()).submit(work, item) for item in todo]
    results = []
    try:
        for index, item in enumerate(todo):
            if stage:
                report(stage, index, len(todo))
            results.append(work(item) if inline else futures[index].result())
    finally:
        wait([future for future in futures if not future.cancel()])
    return results


def map_chunks(
    work: Callable[[int, int], Result], count: int, chunk: int, stage: str | None = None
) -> list[Result]:
    """Run `work(start, stop)` over `range(count)`, `chunk` at a time. Results are in order."""
    return map_threads(
        lambda start: work(start, min(start + chunk, count)), range(0, count, chunk), stage
    )
