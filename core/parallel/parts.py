"""Data in parts, held by this process or by Dask workers. Functions are sent to the parts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from .dask import connect, result_of
from .spare_cores import Deferred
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
    def then(self, work: Callable[[Part], Result]) -> "Parts[Result]":
        """Start `work` on each part, and return at once. Its results stay there, as new parts."""

    @abstractmethod
    def only(self, some: slice) -> "Parts[Part]":
        """Select a slice of the parts."""


@dataclass(frozen=True)
class ThreadParts(Parts[Part]):
    """Parts in this process, worked on by its threads."""

    parts: Sequence[Callable[[], Part]]

    def each(self, work: Callable[[Part], Result], stage: str) -> list[Result]:
        return map_threads(partial(_apply, work), self.parts, stage)

    def then(self, work: Callable[[Part], Result]) -> "ThreadParts[Result]":
        return ThreadParts([Deferred(partial(_apply, work, part)) for part in self.parts])

    def only(self, some: slice) -> "ThreadParts[Part]":
        return ThreadParts(self.parts[some])


def _apply(work: Callable[[Part], Result], part: Callable[[], Part]) -> Result:
    return work(part())


@dataclass(frozen=True)
class DaskParts(Parts[Part]):
    """Parts on Dask workers. Each is a task's result, so Dask rebuilds it if its worker dies."""

    client: "Client"
    parts: Sequence[object]  # the parts, or their futures

    def each(self, work: Callable[[Part], Result], stage: str) -> list[Result]:
        futures = self.client.map(work, self.parts, pure=False)
        return [result_of(one, stage, done, len(futures)) for done, one in enumerate(futures)]

    def then(self, work: Callable[[Part], Result]) -> "DaskParts[Result]":
        return DaskParts(self.client, self.client.map(work, self.parts, pure=False))

    def only(self, some: slice) -> "DaskParts[Part]":
        return DaskParts(self.client, self.parts[some])


@contextmanager
def spread(parts: Sequence[Part], scheduler: str | None) -> Iterator[Parts[Part]]:
    """Put the parts on this scheduler's workers or, with none, keep them in this process."""
    if not scheduler:
        yield ThreadParts([partial(parts.__getitem__, at) for at in range(len(parts))])
        return
    with connect(scheduler) as client:
        yield DaskParts(client, parts)
