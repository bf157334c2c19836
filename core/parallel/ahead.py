"""Work that goes on beside its caller, so that neither leaves a core idle."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from ..progress import WAIT_S, Cancelled, report, reporting_to
from .threads import thread_count

Item = TypeVar("Item")


def one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """The items in order. Each after the first is made while the caller uses the one before."""
    coming = iter(items)

    def take_one() -> list[Item]:
        return list(islice(coming, 1))

    taken = take_one()
    while taken:
        with meanwhile(take_one) as following:
            yield taken.pop()
            taken = following()


@contextmanager
def meanwhile(work: Callable[[], Item]) -> Iterator[Callable[[], Item]]:
    """Run `work` on a thread during the block, which gets a function that waits for the result.

    The work's progress is reported only during that wait. Leaving the block cancels it.
    """
    if thread_count() == 1:
        yield work
        return
    latest: tuple[str, float, float] | None = None
    is_wanted = True

    def listen(stage: str, done: float, total: float) -> None:
        nonlocal latest
        if not is_wanted:
            raise Cancelled
        latest = stage, done, total

    def result() -> Item:
        is_done = False
        while not is_done:  # even finished work reports once, which is how Cancel is noticed
            is_done = bool(wait([future], WAIT_S).done)
            if latest:
                report(*latest)
        return future.result()

    with ThreadPoolExecutor(1, "pathlens-ahead") as thread:
        future = thread.submit(reporting_to(listen)(work))
        try:
            yield result
        finally:
            is_wanted = False
