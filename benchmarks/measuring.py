"""Measuring time and peak memory."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Result = TypeVar("Result")

PATHLENS = [sys.executable, "-m", "pathlens.cli"]


def timed(
    work: Callable[[], Result], clock: Callable[[], float] = time.perf_counter
) -> tuple[Result, float]:
    began = clock()
    return work(), clock() - began


def cpu_timed(work: Callable[[], Result]) -> tuple[Result, float]:
    return timed(work, time.process_time)


@contextmanager
def peak_of(memory: Callable[[], int]) -> Iterator[list[int]]:
    """A list whose one item is the most that `memory` has said so far."""
    peak, done = [memory()], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            peak[0] = max(peak[0], memory())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def measured(work: Callable[[], object], memory: Callable[[], int]) -> str:
    with peak_of(memory) as peak:
        return cell_of(timed(work)[1], peak[0])


def cell_of(seconds: float, peak_bytes: int) -> str:
    return f"{seconds:.2f} s, {peak_bytes / 1e9:.1f} GB"
