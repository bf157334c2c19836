"""Where chunks are matched: on this machine's threads, or on the workers of a Dask cluster."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ..parallel.dask import connect, result_of
from ..parallel.threads import map_threads, thread_count
from .fixes.chunks import Chunk
from .graph import RoadGraph

if TYPE_CHECKING:
    from distributed import Client, Future

FIXES_PER_CHUNK = 50_000  # a twentieth of a second's work
SMALLEST_SHARE = 0.25  # of that, to which chunks shrink so that every thread has several
FIXES_PER_TASK = 100_000  # enough work to outweigh a task's way through the scheduler
TASKS_PER_THREAD = 4  # sent ahead: no worker waits, and the scheduler holds few fixes

Label = TypeVar("Label")
Result = TypeVar("Result")


class Workers(Protocol):
    def map(
        self,
        work: Callable[..., Result],
        jobs: Iterable[tuple[Label, Chunk, str]],
        *shared: object,
        effort: int = 1,
    ) -> Iterator[tuple[Label, list[Result]]]:
        """Give each job's label with `work(graph, *shared, part)` for the parts of its chunk.

        A job comes with the name that its progress goes by. Parts are smaller for more `effort`.
        """


@contextmanager
def workers_for(graph: RoadGraph, scheduler: str | None) -> Iterator[Workers]:
    if not scheduler:
        yield _Threads(graph)
        return
    with connect(scheduler) as client:
        # Inputs travel inside tasks. Scattered data would be lost with the worker that held it.
        yield _Cluster(client, client.submit(partial(RoadGraph.of, graph.network), pure=False))


@dataclass(frozen=True)
class _Threads:
    graph: RoadGraph

    def map(
        self,
        work: Callable[..., Result],
        jobs: Iterable[tuple[Label, Chunk, str]],
        *shared: object,
        effort: int = 1,
    ) -> Iterator[tuple[Label, list[Result]]]:
        for label, chunk, stage in jobs:
            most = FIXES_PER_CHUNK / effort
            even = len(chunk.times) / (TASKS_PER_THREAD * thread_count())
            parts = chunk.split(math.ceil(min(max(even, SMALLEST_SHARE * most), most)))
            yield label, map_threads(partial(work, self.graph, *shared), parts, stage)


@dataclass(frozen=True)
class _Cluster:
    client: "Client"
    graph: "Future[RoadGraph]"

    def map(
        self,
        work: Callable[..., Result],
        jobs: Iterable[tuple[Label, Chunk, str]],
        *shared: object,
        effort: int = 1,
    ) -> Iterator[tuple[Label, list[Result]]]:
        """The next job starts before this one ends."""
        unfinished: deque[tuple[Label, str, int]] = deque()

        def parts() -> Iterator[Chunk]:
            for label, chunk, stage in jobs:
                split = chunk.split(max(FIXES_PER_TASK // effort, 1))
                unfinished.append((label, stage, len(split)))
                yield from split

        results: list[Result] = []
        for task in self._tasks(work, parts(), shared):
            _, stage, size = unfinished[0]
            results.append(result_of(task, stage, len(results), size))
            if len(results) == size:
                yield unfinished.popleft()[0], results
                results = []

    def _tasks(
        self, work: Callable[..., Result], parts: Iterator[Chunk], shared: tuple[object, ...]
    ) -> Iterator["Future[Result]"]:
        sent = [self.client.submit(partial(_same, value), pure=False) for value in shared]
        ahead = TASKS_PER_THREAD * self.client.scheduler_info()["total_threads"]
        running: deque[Future[Result]] = deque()
        for part in parts:
            task = partial(work, chunk=part)
            running.append(self.client.submit(task, self.graph, *sent, pure=False))
            if len(running) > ahead:
                yield running.popleft()
        yield from running


def _same(value: Any) -> Any:
    return value
