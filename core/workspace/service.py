"""What `Workspace.routes` and `Workspace.tracks` have in common."""

from dataclasses import dataclass
from typing import ClassVar

from ..analysis.cache import Cache
from ..errors import InputError
from .store.database import Database
from .store.datasets import Dataset, Datasets
from .store.runs import Runs

DATASETS_IN_MEMORY = 4

_CONTENTS = {"trips": "trips on roads", "tracks": "camera tracks"}


@dataclass(eq=False)
class DatasetService:
    """Answers queries about a workspace's datasets of one kind."""

    kind: ClassVar[str]

    _database: Database
    _datasets: Datasets
    _runs: Runs
    _cache: Cache
    _scheduler: str | None

    def __post_init__(self) -> None:
        """A subclass sets up what it keeps in memory here."""

    def _dataset(self, id_or_name: str) -> Dataset:
        dataset = self._datasets.get(id_or_name)
        if dataset.kind != self.kind:
            held, wanted = _CONTENTS[dataset.kind], _CONTENTS[self.kind]
            raise InputError(f"{dataset.name} holds {held}, not {wanted}.")
        return dataset
