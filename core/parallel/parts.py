"""Data in parts, held by this process or by Dask workers. Functions are sent to the parts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from ..progress import report
from .dask import connect, result_of
from .threads import map_threads

if TYPE_CHECKING:
    from distributed import Client

Part = TypeVar("Part")
Result = TypeVar("Result")


class Parts(ABC, Generic[Part]):
    """Parts of some data. `work` must not change one, as Dask may run it on the same part again."""

    @abstractmethod
    def each(self, work: Callable[[Part], Result], stage: str) -> list[Result]:
        """Run `work` on each part, and return the results to this process."""

    @abstractmethod
    def then(self, work: Callable[[Part], Result], stage: str) -> "Parts[Result]":
        """Run `work` on each part, and keep the results where the parts are, as new parts."""

    @abstractmethod
    def only(self, some: slice) -> "Parts[Part]":
        """Select a slice of the parts."""


@dataclass(frozen=True)
class ThreadParts(Parts[Part]):
    """Parts in this process, worked on by its threads."""

    parts: Sequence[Part]

    def each(self, work: Callable[[Part], Result], stage: str) -> list[Result]:
        return map_threads(work, self.parts, stage)

    def then(self, work: Callable[[Part], Result], stage: str) -> "ThreadParts[Result]":
        return ThreadParts(self.each(work, stage))

    def only(self, some: slice) -> "ThreadParts[Part]":
        return ThreadParts(self.parts[some])


@dataclass(frozen=True)
class DaskParts(Parts[Part]):
    """Parts on Dask workers. Each is a task's result, so Dask rebuilds it if its worker dies."""

    client: "Client"
    parts: Sequence[object]  # the parts, or their futures

    def each(self, work: Callable[[Part], Result], stage: str) -> list[Result]:
        futures = self.client.map(work, self.parts, pure=False)
        return [result_of(one, stage, done, len(futures)) for done, one in enumerate(futures)]

    def then(self, work: Callable[[Part], Result], stage: str) -> "DaskParts[Result]":
        report(stage)
        return DaskParts(self.client, self.client.map(work, self.parts, pure=False))

    def only(self, some: slice) -> "DaskParts[Part]":
        return DaskParts(self.client, self.parts[some])


@contextmanager
def spread(parts: Sequence[Part], scheduler: str | None) -> Iterator[Parts[Part]]:
    """Put the parts on this scheduler's workers or, with none, keep them in this process."""
    if not scheduler:
        yield ThreadParts(parts)
        return
    with connect(scheduler) as client:
        yield DaskParts(client, parts)
