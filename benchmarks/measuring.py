"""Measuring time and peak memory."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import psutil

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


def measured_in(process: psutil.Process, work: Callable[[], object]) -> str:
    """With the CPU time that the process spends meanwhile, which other programs hardly change."""
    with peak_of(lambda: process.memory_info().rss) as peak:
        (_, seconds), cpu = timed(lambda: timed(work), lambda: sum(process.cpu_times()[:2]))
        return cell_of(seconds, peak[0], cpu)


def cell_of(seconds: float, peak_bytes: int, cpu: float | None = None) -> str:
    spent = "" if cpu is None else f" (CPU {cpu:.2f})"
    return f"{seconds:.2f} s{spent}, {peak_bytes / 1e9:.1f} GB"
