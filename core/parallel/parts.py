"""Parts of the trips on the workers of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..progress import report
from ..routes.sampling.partitions import Part, Parts, Result, ThreadParts
from .dask import connect, result_of

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True)
class ClusterParts(Parts[Part]):
    """Each part is a task's result, so the scheduler rebuilds the parts of a worker that dies."""

    client: "Client"
    parts: Sequence[object]  # the parts, or their futures

    def each(self, work: Callable[[Part], Result], stage: str) -> list[Result]:
        futures = self.client.map(work, self.parts, pure=False)
        return [result_of(one, stage, done, len(futures)) for done, one in enumerate(futures)]

    def then(self, work: Callable[[Part], Result], stage: str) -> "ClusterParts[Result]":
        report(stage)
        return ClusterParts(self.client, self.client.map(work, self.parts, pure=False))

    def only(self, some: slice) -> "ClusterParts[Part]":
        return ClusterParts(self.client, self.parts[some])


@contextmanager
def spread(parts: Sequence[Part], scheduler: str | None) -> Iterator[Parts[Part]]:
    """The parts on the workers of this scheduler or, with none, on this machine's threads."""
    if not scheduler:
        yield ThreadParts(parts)
        return
    with connect(scheduler) as client:
        yield ClusterParts(client, parts)
