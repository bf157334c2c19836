"""Matching on the workers of a Dask cluster, with the kernels that one machine uses."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from ..parallel.dask import connect, result_of
from .graph import RoadGraph
from .network import RoadNetwork
from .pieces import Chunk, Pieces, match_chunk
from .trips import GpsTrips

if TYPE_CHECKING:
    from distributed import Client, Future

FIXES_PER_TASK = 100_000  # enough work to outweigh a task's way through the scheduler
TASKS_PER_THREAD = 4  # sent ahead: no worker waits, and the scheduler holds few fixes


def match_on_cluster(
    network: RoadNetwork, batches: Iterable[tuple[GpsTrips, str]], scheduler: str
) -> Iterator[tuple[GpsTrips, list[Pieces]]]:
    """Each batch with the pieces of its chunks. The next batch starts before this one ends.

    A batch comes with the name that its progress goes by.
    """
    unfinished: deque[tuple[GpsTrips, str, int]] = deque()

    def chunks() -> Iterator[Chunk]:
        for gps, stage in batches:
            split = Chunk.split(gps, FIXES_PER_TASK)
            unfinished.append((gps, stage, len(split)))
            yield from split

    with connect(scheduler) as client:
        parts: list[Pieces] = []
        for task in _tasks(client, network, chunks()):
            _, stage, size = unfinished[0]
            parts.append(result_of(task, stage, len(parts), size))
            if len(parts) == size:
                yield unfinished.popleft()[0], parts
                parts = []


def _tasks(
    client: "Client", network: RoadNetwork, chunks: Iterator[Chunk]
) -> Iterator["Future[Pieces]"]:
    # Inputs travel inside their tasks. Scattered data would be lost with the worker that held it.
    graph = client.submit(partial(RoadGraph.of, network), pure=False)
    ahead = TASKS_PER_THREAD * client.scheduler_info()["total_threads"]
    running: deque[Future[Pieces]] = deque()
    for chunk in chunks:
        running.append(client.submit(partial(match_chunk, chunk=chunk), graph, pure=False))
        if len(running) > ahead:
            yield running.popleft()
    yield from running
