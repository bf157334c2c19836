"""What the services for routes and for tracks have in common."""

from typing import TYPE_CHECKING, ClassVar

from ..errors import InputError
from .store.datasets import Dataset

if TYPE_CHECKING:
    from .workspace import Workspace

DATASETS_IN_MEMORY = 4

_CONTENTS = {"trips": "trips on roads", "tracks": "camera tracks"}


class DatasetService:
    """Answers queries from a workspace's datasets of one kind."""

    kind: ClassVar[str]

    def __init__(self, workspace: "Workspace") -> None:
        self._database, self._datasets = workspace.database, workspace.datasets
        self._runs, self._cache = workspace.runs, workspace.cache
        self._scheduler = workspace.scheduler

    def _dataset(self, id_or_name: str) -> Dataset:
        dataset = self._datasets.get(id_or_name)
        if dataset.kind != self.kind:
            held, wanted = _CONTENTS[dataset.kind], _CONTENTS[self.kind]
            raise InputError(f"{dataset.name} holds {held}, not {wanted}.")
        return dataset
