"""Pieces of work that will be needed later, done on the cores that their caller leaves idle."""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Generic, TypeVar

from .threads import POOL_NAME, thread_count

Result = TypeVar("Result")


class Deferred(Generic[Result]):
    """Calling gives the result, and does the work there and then if no spare core has begun it."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work: Callable[[], Result] | None = work
        self._lock = threading.Lock()
        if spare := thread_count() - 1:
            wanted = weakref.ref(self)  # so that work which nobody waits for is dropped
            _spare_pool(spare).submit(lambda: (deferred := wanted()) and deferred())

    def __call__(self) -> Result:
        with self._lock:
            if self._work:
                self._result, self._work = self._work(), None
        return self._result


@cache
def _spare_pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, f"{POOL_NAME}-spare")
